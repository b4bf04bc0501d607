#!/bin/sh
set -eu

npx --yes prettier@3.10.3 --no-config --print-width 100 --check \
    'drivers/**/*.mjs'
find drivers -name '*.mjs' -print0 | xargs -0 -n 1 node --check
