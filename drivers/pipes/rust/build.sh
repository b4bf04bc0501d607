#!/bin/sh
# Builds the bundled Rust driver in this folder, on a copy, so that cargo writes nothing in the kit.
#   build.sh CRATE RELEASE-OR-PATH BUILD-FOLDER
set -eu
crate=$1 sdk=$2 build=$3

cp Cargo.toml adapter.rs "$(dirname "$0")/pipe.rs" "$build"
cd "$build"
if [ -d "$sdk" ]; then cargo add --quiet --path "$sdk"; else cargo add --quiet "$sdk"; fi
cargo generate-lockfile --quiet
id=$(cargo pkgid "$crate")
# All of the drivers share one target folder, since they share most of their dependencies.
SDK_VERSION=${id##*[@#]} cargo install --quiet --debug --locked --force --path . --root . \
    --target-dir ../cargo-target
