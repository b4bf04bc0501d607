"""Measures the kit beside its rivals, in one run: `./dev python scripts/bench [PART]...`.

It needs Linux, both cores free, the toolchains, `wrk`, a Python 3.13 for Bowtie, and this
repository's history. With no PART, it runs them all and writes reports/benchmark.md.
"""

import os
import platform
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir

import click
import comparisons
import scaling
from measuring import JEVPARITY, ROOT, cost
from rivals import BOWTIE, install_bowtie

from jevparity.catalogue import SUITE_VERSION

TABLES = comparisons, scaling
NAMES = [part.__name__ for table in TABLES for part in table.PARTS]


def lines(names: tuple[str, ...], seed: int) -> Iterator[str]:
    for table in TABLES:
        if parts := [part for part in table.PARTS if part.__name__ in names]:
            yield f"| {' | '.join(table.HEADER)} |\n|{'---|' * len(table.HEADER)}"
            yield from (f"| {' | '.join(row)} |" for part in parts for row in part(seed))
            yield ""
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
    bowtie = subprocess.check_output([BOWTIE, "--version"], text=True).split()[-1]
    versions = f"Python {platform.python_version()}, Bowtie {bowtie}"
    yield f"One run of suite {SUITE_VERSION}, on {machine}, {versions}, seed {seed}."


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(NAMES))
@click.option("--python313", default="python3.13", help="The Python that Bowtie is installed with.")
def main(parts: tuple[str, ...], python313: str) -> None:
    if shutil.which("wrk") is None:
        raise SystemExit("wrk is not on PATH")
    install_bowtie(python313)
    # An installed package has its bytecode, as the rivals do.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    printed = []
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        cost(JEVPARITY, "run", "reference", "sample-go", "sample-js", "-k", "fixture/base")
        for line in lines(parts or tuple(NAMES), secrets.randbelow(10**6)):
            print(line, flush=True)
            printed.append(line)
    if not parts:
        (ROOT / "reports/benchmark.md").write_text("\n".join(printed) + "\n", "utf-8")


main()
