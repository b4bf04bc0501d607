#!/bin/sh
# Checks the Elixir sample: mix format, then the compiler with warnings as errors.
# The formatter is part of Elixir, so fixtures/toolchains.yml pins it.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd drivers/sample-elixir

mix format --check-formatted adapter/*.ex sdk/*.ex language/client/adapter/*.ex
elixirc --warnings-as-errors -o "$scratch" sdk adapter
elixirc --warnings-as-errors -o "$scratch/client" adapter/pipe.ex language/client/adapter
