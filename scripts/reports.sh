#!/bin/sh
# Writes the current verdicts into reports/. Needs every toolchain, a Turkish locale and Chromium.
set -eu
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
languages=$(python -c 'from jevparity.ports.languages import languages; print(*languages())')

# A real SDK's findings give status 1, which is a verdict and not a fault of this script.
judged() { "$@" || [ $? -eq 1 ]; }
keep() {
    rm -rf "reports/$1"
    mkdir -p "reports/$1"
    cp "$scratch/$1"/verdict*.md "$scratch/$1"/badge-*.svg "reports/$1"
}

# shellcheck disable=SC2086
LC_ALL=C jevparity run $languages --strict --out "$scratch/seven-languages"
# shellcheck disable=SC2086
LC_ALL=tr_TR.UTF-8 jevparity run $languages --strict --out "$scratch/turkish"
cmp "$scratch/seven-languages/verdict.md" "$scratch/turkish/verdict.md"
keep seven-languages

judged jevparity run toolnexus-python --out "$scratch/toolnexus-python"
keep toolnexus-python
judged jevparity run typesafe-python typesafe-js --out "$scratch/official-sdks"
keep official-sdks

judged jevparity run toolnexus-python --sdk 0.18.0 --out "$scratch/old"
judged jevparity diff "$scratch/old" "$scratch/toolnexus-python" >reports/toolnexus-releases.txt

jevparity merge "$scratch/seven-languages" "$scratch/toolnexus-python" "$scratch/official-sdks" \
    --out "$scratch/all"
cp "$scratch/all/verdict.md" "$scratch/all/report.html" reports/
[ "$(id -u)" -eq 0 ] && sandbox=--no-sandbox || sandbox=
chromium --headless ${sandbox:+"$sandbox"} --disable-gpu --disable-background-networking --hide-scrollbars \
    --disable-component-update --disable-sync --disable-quic --no-first-run \
    --user-data-dir="$scratch/profile" --window-size=1500,1000 --screenshot=docs/report.png \
    "file://$scratch/all/report.html" 2>/dev/null
