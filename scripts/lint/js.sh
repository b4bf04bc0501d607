#!/bin/sh
set -eu

npx --yes prettier@3.10.3 --no-config --print-width 100 --check \
    'drivers/sample-js/**/*.mjs' 'drivers/typesafe-js/**/*.mjs'
find drivers/sample-js drivers/typesafe-js -name '*.mjs' -print0 | xargs -0 -n 1 node --check
