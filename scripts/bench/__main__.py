"""Measures the kit beside its baselines, in one run: `./dev python scripts/bench`.

It needs both cores free, the toolchains, `wrk`, and a Python 3.13 for Bowtie.
"""

import json
import os
import platform
import random
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import inputs
from measuring import cost, medians, server

from jevparity.catalogue import SUITE_VERSION
from jevparity.gating.policy import Policy
from jevparity.ports.build import build_folder
from jevparity.ports.config import load_port
from jevparity.ports.environment import cache_folder
from jevparity.ports.languages import languages
from jevparity.ports.scaffold import scaffold
from jevparity.protocol import encode
from jevparity.reports import output
from jevparity.results import load_report, save_report
from jevparity.running.publishing import publish

HERE = Path(__file__).resolve().parent
BIN = Path(sys.executable).parent
JEVPARITY = BIN / "jevparity"
BOWTIE = cache_folder() / "bowtie/bin/bowtie"
FEW, MANY = 1_000, 11_000
Row = tuple[str, ...]


def ratio(work: str, ours: str, beside: str, value: float, target: float, least: bool) -> Row:
    met = value >= target if least else value <= target
    bound = f"{'≥' if least else '≤'} {target:g}×"
    return work, ours, beside, f"{value:.2f}×", bound, "yes" if met else "**no**"


def own_cases(file: Path, port: str = "reference") -> tuple[object, ...]:
    return JEVPARITY, "run", port, "--fixtures", file, "-k", "own/", "--out", f"{file.stem}-out"


def loop_rate(client: str, origin: str, file: Path, calls: int) -> float:
    sdk = {"toolnexus": "toolnexus-python", "typesafe": "typesafe-python"}.get(client)
    python = build_folder(load_port(sdk)) / "bin/python" if sdk else sys.executable
    command = [python, HERE / "client_loop.py", client, origin, file, calls]
    return float(subprocess.check_output(list(map(str, command))))


def case_rates(seed: int) -> Iterator[Row]:
    files = [inputs.fixtures(Path(f"{n}.json"), seed, n) for n in (FEW, MANY)]
    theirs = [inputs.bowtie_cases(Path(f"{n}.jsonl"), seed, n) for n in (FEW, MANY)]

    def marginal(few: float, many: float) -> float:
        return (MANY - FEW) / (many - few)

    def with_pytest(file: Path) -> float:
        options = "--jevparity=reference", f"--jevparity-fixtures={file}", "-q"
        return cost(BIN / "pytest", *options, "-k", "own/").seconds

    def with_bowtie(file: Path) -> float:
        return cost(BOWTIE, "run", "-i", "direct:python-jsonschema", stdin=file).seconds

    def process_each(origin: str) -> float:
        request = json.loads(files[0].read_bytes())["entries"][0]["request"]
        options = {"base_url": origin, "model": "m", "api_key_env": "NO_KEY"}
        values = {name: encode(request[name]) for name in ("state", "questions")}
        Path("line").write_text(
            json.dumps({"id": 1, "op": "evaluate", "classifier": options} | values)
        )
        adapter = sys.executable, Path("alone/adapter.py")
        return 10 / sum(cost(*adapter, stdin=Path("line")).seconds for _ in range(10))

    scaffold("reference", Path("alone"))
    with server(sys.executable, HERE / "trivial_server.py", files[0]) as origin:
        rates = medians(
            cli=lambda: marginal(*(cost(*own_cases(file)).seconds for file in files)),
            pytest=lambda: marginal(*map(with_pytest, files)),
            bowtie=lambda: marginal(*map(with_bowtie, theirs)),
            bare=lambda: loop_rate("httpx", origin, files[1], MANY - FEW),
            process=partial(process_each, origin),
        )
    shown = {name: f"{rate:,.0f}/s" for name, rate in rates.items()}
    for name, beside, target in [
        ("bowtie", "Bowtie", 2),
        ("bare", "a bare httpx loop", 0.65),
        ("process", "a process for each case", 50),
    ]:
        yield ratio(
            "Wire cases, CLI",
            shown["cli"],
            f"{beside}, {shown[name]}",
            rates["cli"] / rates[name],
            target,
            True,
        )
    yield ratio(
        "Wire cases, pytest",
        shown["pytest"],
        f"the CLI, {shown['cli']}",
        rates["pytest"] / rates["cli"],
        0.5,
        True,
    )


def whole_runs(_seed: int) -> Iterator[Row]:
    def run(*arguments: object) -> float:
        return cost(JEVPARITY, "run", *arguments).seconds

    serial = Path("serial/port.toml")
    scaffold("reference", serial.parent)
    serial.write_text(f"processes = 1\n{serial.read_text()}")
    drivers = list(languages())
    times = medians(suite=run, serial=partial(run, serial))
    times |= medians(1, together=partial(run, *drivers), apart=lambda: sum(map(run, drivers)))
    single = inputs.bowtie_cases(Path("one.jsonl"), 0, 1)
    times |= medians(
        7,
        one=partial(run, "-k", "fixture/base"),
        help=lambda: cost(JEVPARITY, "--help").seconds,
        bowtie=lambda: cost(BOWTIE, "run", "-i", "direct:python-jsonschema", stdin=single).seconds,
    )
    for work, ours, beside, theirs, target in [
        ("The reference's suite", "suite", "one case at a time", "serial", 0.3),
        ("Every language", "together", "one after another", "apart", 0.5),
        ("Rerunning one case", "one", "Bowtie on one case", "bowtie", 1),
        ("`--help`", "help", "Bowtie on one case", "bowtie", 0.3),
    ]:
        yield ratio(
            work,
            f"{times[ours]:.2f} s",
            f"{beside}, {times[theirs]:.2f} s",
            times[ours] / times[theirs],
            target,
            False,
        )
    together = times["together"]
    yield ratio(
        "Every language", f"{together:.2f} s", "a fixed budget, 20.00 s", together / 20, 1, False
    )


def mocks(seed: int) -> Iterator[Row]:
    body = json.dumps(inputs.entry(random.Random(seed), options=4)["request"])
    settings = [
        'method = "POST"',
        'headers["Content-Type"] = "application/json"',
        f"body = [=[{body}]=]",
    ]
    Path("post.lua").write_text("".join(f"wrk.{setting}\n" for setting in settings))

    def under_load(program: Path) -> float:
        with server(program, "mock", "--port") as origin:
            command = ["wrk", "-t1", "-c8", "-d2s", "-s", "post.lua", f"{origin}/v1/systemone"]
            printed = subprocess.check_output(command, text=True)
        if "Non-2xx" in printed:
            raise SystemExit(printed)
        return float(re.findall(r"Requests/sec:\s*(\S+)", printed)[0])

    rates = medians(
        ours=partial(under_load, JEVPARITY), theirs=partial(under_load, BIN / "jevcompat")
    )
    yield ratio(
        "`jevparity mock`",
        f"{rates['ours']:,.0f}/s",
        f"`jevcompat mock`, {rates['theirs']:,.0f}/s",
        rates["ours"] / rates["theirs"],
        2,
        True,
    )


def libraries(seed: int) -> Iterator[Row]:
    for size, options in (("small", None), ("255 options", 255)):
        file = inputs.fixtures(Path("one.json"), seed, 1, options=options)
        with server(sys.executable, HERE / "trivial_server.py", file) as origin:
            clients = ("jevjudge", "typesafe", "toolnexus")
            rates = medians(
                5, **{name: partial(loop_rate, name, origin, file, 1500) for name in clients}
            )
        for name in clients[1:]:
            yield ratio(
                f"`evaluate`, {size}",
                f"{rates['jevjudge']:,.0f}/s",
                f"{name}, {rates[name]:,.0f}/s",
                rates["jevjudge"] / rates[name],
                1,
                True,
            )


def scale(seed: int) -> Iterator[Row]:
    """Each row is some work at one size, and at ten times that size."""

    def row(work: str, commands: list[tuple[object, ...]], status: int = 0) -> Row:
        costs = [cost(*command, status=status) for command in commands]
        cells = (f"{spent.seconds:.2f} s, {spent.megabytes:.0f} MB" for spent in costs)
        return work, *cells, f"{costs[1].seconds / costs[0].seconds:.1f}×"

    files = [inputs.fixtures(Path(f"{n}.json"), seed, n) for n in (10_000, 100_000)]
    outs = [Path(f"{file.stem}-out") for file in files]
    yield row("`run`: 10,000 cases", [own_cases(file) for file in files])
    # These runs were filtered, which a gate refuses once it has read them.
    yield row("`gate`: that report", [(JEVPARITY, "gate", out) for out in outs], status=2)
    yield row("`diff`: it and itself", [(JEVPARITY, "diff", out, out) for out in outs])
    yield row("`merge`: it and itself", [(JEVPARITY, "merge", out, out) for out in outs])
    yield row(
        "`fuzz`: 300 examples",
        [(JEVPARITY, "fuzz", "--seed", seed, "--examples", n) for n in (300, 3000)],
    )
    states = [
        inputs.fixtures(Path(f"s{n}.json"), seed, 20, state_bytes=n) for n in (500_000, 5_000_000)
    ]
    yield row(
        "`run sample-js`: 20 states of 0.5 MB", [own_cases(file, "sample-js") for file in states]
    )
    wide = [inputs.fixtures(Path(f"w{n}.json"), seed, 2000, options=n) for n in (25, 255)]
    yield row("`run`: 2,000 choices of 25 options (255)", [own_cases(file) for file in wide])
    views = [publish(load_report(out), Policy(), None) for out in outs]
    for name, render in {
        "report.json": lambda view: save_report(view.report, Path("saved.json")),
        "verdict.md": output.verdict,
        "junit.xml": lambda view: "".join(output.junit(view)),
        "report.html": lambda view: "".join(output.page(view)),
    }.items():
        times = []
        for view in (views[0], *views):  # The first compiles the template.
            started = time.perf_counter()
            render(view)
            times.append(time.perf_counter() - started)
        yield (
            f"{name}: 10,000 cases",
            *(f"{t * 1000:.0f} ms" for t in times[1:]),
            f"{times[2] / times[1]:.1f}×",
        )


def table(header: Row, rows: Iterator[Row]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |\n|{'---|' * len(header)}"
    for row in rows:
        yield f"| {' | '.join(row)} |"


@click.command(help=__doc__)
@click.argument(
    "parts",
    nargs=-1,
    type=click.Choice(["case_rates", "whole_runs", "mocks", "libraries", "scale"]),
)
@click.option("--python313", default="python3.13", help="The Python that Bowtie is installed with.")
def main(parts: tuple[str, ...], python313: str) -> None:
    if not BOWTIE.exists():
        subprocess.run([python313, "-m", "venv", BOWTIE.parent.parent], check=True)
        subprocess.run([BOWTIE.with_name("pip"), "install", "-q", "bowtie-json-schema"], check=True)
    if shutil.which("wrk") is None:
        raise SystemExit("wrk is not on PATH")
    subprocess.run([JEVPARITY, "build", "--all"], check=True, stdout=subprocess.DEVNULL)
    # An installed package has its bytecode, as the baselines do.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    cost(JEVPARITY, "run", "-k", "fixture/base", "--out", cache_folder() / "warm-up")
    seed = secrets.randbelow(10**6)
    bowtie = subprocess.check_output([BOWTIE, "--version"], text=True).split()[-1]
    chosen = [
        part
        for part in (case_rates, whole_runs, mocks, libraries)
        if not parts or part.__name__ in parts
    ]

    def lines() -> Iterator[str]:
        compared = (row for part in chosen for row in part(seed))
        yield from table(("Work", "Ours", "Beside", "Ratio", "Target", "Met"), compared)
        yield ""
        yield from table(
            ("Work", "That size", "Ten times", "Time grows"),
            scale(seed) if not parts or "scale" in parts else iter(()),
        )
        machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
        versions = f"Python {platform.python_version()}, Bowtie {bowtie}"
        yield f"\nOne run of suite {SUITE_VERSION}, on {machine}, {versions}, seed {seed}."

    printed = []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for line in lines():
            print(line, flush=True)
            printed.append(line)
    if not parts:
        (HERE.parent.parent / "reports/benchmark.md").write_text("\n".join(printed) + "\n", "utf-8")


main()
