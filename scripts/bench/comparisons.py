"""The kit beside a rival, a floor or its first release. Each part gives rows of one table."""

import json
import random
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import inputs
from measuring import (
    BIN,
    HERE,
    JEVPARITY,
    cost,
    medians,
    printed_number,
    rate_under_load,
    server,
)
from rivals import (
    FIRST_RELEASE,
    aiohttp_server,
    bowtie_seconds,
    first_release,
    fresh_clone,
    new_environment,
)

from jevparity.ports.build import build_folder
from jevparity.ports.config import load_port
from jevparity.ports.languages import languages
from jevparity.ports.packages import python_in

HEADER = "Work", "Ours", "Beside", "Ratio", "Target", "Met"
FEW, MANY = 1_000, 21_000
BURST = 10_000
Row = tuple[str, ...]


class Target(NamedTuple):
    """For a ratio of rates it is the least allowed, and for one of times the most."""

    ratio: float
    of_rates: bool

    def row(self, work: str, ours: float, rival: str, theirs: float) -> Row:
        found = ours / theirs
        is_met = found >= self.ratio if self.of_rates else found <= self.ratio
        shown = "{:,.0f}/s" if self.of_rates else "{:.2f} s"
        return (
            work,
            shown.format(ours),
            f"{rival}, {shown.format(theirs)}",
            f"{found:.2f}×",
            f"{'≥' if self.of_rates else '≤'} {self.ratio:g}×",
            "yes" if is_met else "**no**",
        )


at_least = partial(Target, of_rates=True)
at_most = partial(Target, of_rates=False)


def whole_runs(seed: int) -> Iterator[Row]:
    every_language = list(languages())
    for kit in (JEVPARITY, first_release()):
        cost(kit, "build", "typesafe-python", *every_language)
    for work, arguments, target, status_then in [
        ("The reference's whole suite", ["run"], 1.25, 0),
        ("The seven languages", ["run", *every_language], 1.25, 0),
        # The first release held every port to the ADR, which this client fails.
        ("typesafe-python's whole run", ["run", "typesafe-python"], 0.5, 1),
        ("`fuzz reference`, 1,000 examples", ["fuzz", "reference", "--seed", seed], 0.5, 0),
    ]:
        times = medians(
            ours=partial(_seconds, JEVPARITY, *arguments),
            then=partial(_seconds, first_release(), *arguments, status=status_then),
        )
        yield at_most(target).row(work, times["ours"], FIRST_RELEASE, times["then"])


def case_rates(seed: int) -> Iterator[Row]:
    files = [inputs.fixtures(Path(f"{n}.json"), seed, n) for n in (FEW, MANY)]
    bowties = [inputs.bowtie_cases(Path(f"{n}.jsonl"), seed, n) for n in (FEW, MANY)]

    def marginal(few: float, many: float) -> float:
        return (MANY - FEW) / (many - few)

    def with_cli(kit: Path, port: str) -> float:
        return marginal(*(_seconds(kit, *inputs.only(file, port)) for file in files))

    def with_pytest() -> float:
        pytest = BIN / "pytest", "--jevparity=reference", "-q", "-k", "own/"
        return marginal(*(_seconds(*pytest, f"--jevparity-fixtures={file}") for file in files))

    with (
        server(sys.executable, HERE / "fixed_server.py", files[0]) as fixed,
        server(*aiohttp_server(), files[0]) as on_aiohttp,
    ):
        rates = medians(
            go=partial(with_cli, JEVPARITY, "sample-go"),
            go_then=partial(with_cli, first_release(), "sample-go"),
            bowtie=lambda: marginal(*map(bowtie_seconds, bowties)),
            cli=partial(with_cli, JEVPARITY, "reference"),
            bare=partial(_client_rate, "httpx", fixed.origin, files[1], MANY - FEW),
            aiohttp=partial(_client_rate, "httpx", on_aiohttp.origin, files[1], MANY - FEW),
            pytest=with_pytest,
        )
    for work, ours, rival, theirs, target in [
        ("Wire cases on sample-go", "go", "Bowtie", "bowtie", 6),
        ("Wire cases on sample-go", "go", FIRST_RELEASE, "go_then", 1.5),
        ("Wire cases on the reference", "cli", "a bare httpx loop to aiohttp", "aiohttp", 0.8),
        ("Wire cases on the reference", "cli", "that loop to the mock's server", "bare", 0.8),
        ("The same, through pytest", "pytest", "the CLI", "cli", 0.5),
    ]:
        yield at_least(target).row(work, rates[ours], rival, rates[theirs])


def starting(seed: int) -> Iterator[Row]:
    def by_this_readme() -> float:
        clone = fresh_clone("HEAD")
        started = time.perf_counter()
        cost(new_environment(clone / ".venv", clone) / "jevparity", "run", cwd=clone)
        return time.perf_counter() - started

    def by_the_first_readme() -> float:
        return cost("./dev", "jevparity", "run", cwd=fresh_clone(FIRST_RELEASE)).seconds

    times = medians(ours=by_this_readme, then=by_the_first_readme)
    yield at_most(0.5).row("Clone to first verdict", times["ours"], FIRST_RELEASE, times["then"])

    times = medians(
        7,
        one=partial(_seconds, JEVPARITY, "run", "-k", "fixture/base"),
        help=partial(_seconds, JEVPARITY, "--help"),
        bowtie=partial(bowtie_seconds, inputs.bowtie_cases(Path("one.jsonl"), seed, 1)),
    )
    yield at_most(1).row("Rerunning one case", times["one"], "Bowtie on one", times["bowtie"])
    yield at_most(0.3).row("`--help`", times["help"], "Bowtie on one", times["bowtie"])


def unrelated_pytest(_seed: int) -> Iterator[Row]:
    project = Path("unrelated").resolve()
    project.mkdir()
    (project / "test_sum.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
    alone = new_environment(Path("pytest-alone"), "pytest") / "pytest"
    beside = new_environment(Path("pytest-beside"), fresh_clone("HEAD")) / "pytest"

    def cpu(pytest: Path, *disabled: str) -> float:
        return cost(pytest, *(f"-pno:{name}" for name in disabled), cwd=project).cpu_seconds

    times = medians(
        21,
        alone=partial(cpu, alone),
        every=partial(cpu, beside),
        no_anyio=partial(cpu, beside, "anyio"),
        neither=partial(cpu, beside, "anyio", "pytest_httpserver"),
    )
    for work, ours in [
        ("An unrelated pytest run's CPU", "every"),
        ("The same, with anyio's plugin off", "no_anyio"),
        ("With pytest-httpserver's off too", "neither"),
    ]:
        yield at_most(1.2).row(work, times[ours], "without the kit", times["alone"])


def mocks(seed: int) -> Iterator[Row]:
    body = json.dumps(inputs.entry(random.Random(seed), options=4)["request"])

    def rate(program: Path) -> float:
        with server(program, "mock", "--port") as mock:
            return rate_under_load(f"{mock.origin}/v1/systemone", body)

    rates = medians(ours=partial(rate, JEVPARITY), theirs=partial(rate, BIN / "jevcompat"))
    yield at_least(2).row("`jevparity mock`", rates["ours"], "`jevcompat mock`", rates["theirs"])


def libraries(seed: int) -> Iterator[Row]:
    cost(JEVPARITY, "build", "typesafe-python", "toolnexus-python")
    for size, options in (("small", None), ("255 options", 255)):
        file = inputs.fixtures(Path("one.json"), seed, 1, options=options)
        with server(sys.executable, HERE / "fixed_server.py", file) as fixed:
            rate = partial(_client_rate, origin=fixed.origin, file=file, calls=1500)
            clients = ("jevjudge", "typesafe", "toolnexus")
            rates = medians(5, **{name: partial(rate, name) for name in clients})
        for name in clients[1:]:
            yield at_least(1).row(f"`evaluate`, {size}", rates["jevjudge"], name, rates[name])


def burst(seed: int) -> Iterator[Row]:
    file = inputs.fixtures(Path("one.json"), seed, 1)
    with server(sys.executable, HERE / "fixed_server.py", file) as fixed:
        rate = partial(_client_rate, origin=fixed.origin, file=file)
        limits = (1, 2, 4, 8, 16, 32, 64, 100)
        best = max(limits, key=lambda limit: rate("typesafe_async", calls=2000, at_once=limit))
        rates = medians(
            ours=partial(rate, "jevjudge_async", calls=BURST, at_once=BURST),
            theirs=partial(rate, "typesafe_async", calls=BURST, at_once=best),
        )
    work, rival = f"`aevaluate`, {BURST:,} at once", f"typesafe at its best, {best} at once"
    yield at_least(1).row(work, rates["ours"], rival, rates["theirs"])


def _seconds(*command: object, status: int = 0) -> float:
    return cost(*command, status=status).seconds


def _client_rate(client: str, origin: str, file: Path, calls: int, at_once: int = 1) -> float:
    package = client.removesuffix("_async")
    is_installed_apart = package in ("typesafe", "toolnexus")
    python = sys.executable
    if is_installed_apart:
        python = str(python_in(build_folder(load_port(f"{package}-python"))))
    return printed_number(python, HERE / "client_loop.py", client, origin, file, calls, at_once)


PARTS = whole_runs, case_rates, starting, unrelated_pytest, mocks, libraries, burst
