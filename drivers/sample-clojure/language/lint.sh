#!/bin/sh
# Checks the Clojure sample: Standard Clojure Style, then the compiler with warnings as errors.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd drivers/sample-clojure

npx --yes @chrisoakman/standard-clojure-style@0.29.0 check adapter sdk language/client

python3 prepare.py "$scratch"
# The compiler exits with 0 after a warning, so anything on stderr is the failure.
java -cp "adapter:sdk:$scratch/clojure.jar" -Dclojure.compile.path="$scratch/classes" \
    -Dclojure.compile.warn-on-reflection=true clojure.lang.Compile adapter 2>"$scratch/warnings" ||
    echo "the compiler failed" >>"$scratch/warnings"
cat "$scratch/warnings" >&2
test ! -s "$scratch/warnings"
