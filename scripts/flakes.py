"""Runs the reference many times with every core loaded: `./dev python scripts/flakes.py [RUNS]`.

Exits 1 unless all the runs pass, with equal results.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import msgspec

from jevparity.results import load_report


def one_run() -> tuple[int, bytes]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "jevparity", "run", "--strict", "--out", out]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            print(done.stdout, Path(out, "verdict.md").read_text("utf-8"))
        return done.returncode, msgspec.json.encode(load_report(Path(out)).ports)


def main(runs: int) -> int:
    # Each burner ends by itself once this process has gone.
    burn = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**6))"
    for _ in range(os.cpu_count() or 2):
        subprocess.Popen([sys.executable, "-c", burn])
    seen: Counter[tuple[int, bytes]] = Counter()
    for number in range(1, runs + 1):
        seen[one_run()] += 1
        print(f"{number} runs, {len(seen)} distinct result(s)", flush=True)
    return 0 if [status for status, _ in seen] == [0] else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 50))
