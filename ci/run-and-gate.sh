#!/usr/bin/env bash
# The GitHub Action's work. The gate alone decides, on a report that this very run wrote.
set -euo pipefail
jevparity=$1

ports=() run=() gate=(--github --out "$INPUT_OUT")
while IFS= read -r port; do
    if [[ -n $port ]]; then ports+=("$port"); fi
done <<<"$INPUT_PORT"
while IFS= read -r profile; do
    if [[ -n $profile ]]; then run+=(--profile "$profile"); fi
done <<<"$INPUT_PROFILE"
if [[ -n $INPUT_FIXTURES ]]; then run+=(--fixtures "$INPUT_FIXTURES"); fi
if [[ -n $INPUT_SDK ]]; then run+=(--sdk "$INPUT_SDK"); fi
if [[ -n $INPUT_KNOWN ]]; then gate+=(--known "$INPUT_KNOWN"); fi
if [[ -n $INPUT_POLICY ]]; then gate+=(--policy "$INPUT_POLICY"); fi
if [[ -n $INPUT_COMMIT ]]; then gate+=(--commit "$INPUT_COMMIT"); fi
case $INPUT_STRICT in
    true) gate+=(--strict) ;;
    false) ;;
    *) echo "::error::strict must be true or false" && exit 2 ;;
esac
if [[ ${#ports[@]} -eq 0 ]]; then echo "::error::port is empty" && exit 2; fi

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
"$jevparity" run --out "$fresh" ${run[@]+"${run[@]}"} -- "${ports[@]}" >/dev/null || true
"$jevparity" gate "${gate[@]}" "$fresh/report.json"
