#!/bin/sh
# Checks the Java sample: google-java-format, then javac with warnings as errors.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd drivers/sample-java

# The last release that runs on Java 17.
formatter=com.google.googlejavaformat:google-java-format:1.28.0:jar:all-deps
mvn --batch-mode --quiet dependency:copy -Dartifact="$formatter" -DoutputDirectory="$scratch"
mvn --batch-mode --quiet dependency:copy-dependencies -DoutputDirectory="$scratch/lib"

client=language/client/adapter/Adapter.java
java -jar "$scratch"/google-java-format*.jar --dry-run --set-exit-if-changed adapter/*.java sdk/jev/*.java "$client"
javac --release 17 -Xlint:all -Werror -cp "$scratch/lib/*" -d "$scratch/classes" adapter/*.java sdk/jev/*.java
javac --release 17 -Xlint:all -Werror -cp "$scratch/lib/*" -d "$scratch/client" adapter/Pipe.java "$client"
