# Reruns each real SDK's driver on its pinned release and on its newest, and shows what changed.
name: Newest releases
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  list:
    runs-on: ubuntu-latest
    outputs:
      drivers: ${{ steps.list.outputs.drivers }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: list
        run: |
          ./dev jevparity --version
          drivers=$(.venv/bin/python scripts/newest_releases.py)
          echo "drivers=$drivers" >>"$GITHUB_OUTPUT"
  run:
    needs: list
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        driver: ${{ fromJSON(needs.list.outputs.drivers) }}
    env:
      DRIVER: ${{ matrix.driver }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      # Findings, and a release that cannot be installed, are in the report, and fail no step here.
      - id: run
        run: |
          ./dev jevparity run "$DRIVER" --seed 1 --out "runs/pinned/$DRIVER" || [[ $? -le 2 ]]
          newest=$(.venv/bin/python scripts/newest_releases.py "$DRIVER")
          ./dev jevparity run "$DRIVER" --seed 1 --out "runs/newest/$DRIVER" --sdk "$newest" ||
            [[ $? -le 2 ]]
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: run-${{ matrix.driver }}
          path: runs
          if-no-files-found: error
  diff:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: run-*
          merge-multiple: true
          path: runs
      - id: diff
        run: |
          ./dev jevparity merge runs/pinned/* --out merged/pinned
          ./dev jevparity merge runs/newest/* --out merged/newest
          status=0
          ./dev jevparity diff merged/pinned merged/newest | tee merged/diff.txt || status=$?
          # Indented, so that Markdown shows it as it is.
          sed 's/^/    /' merged/diff.txt >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: merged
          path: merged
