"""Work at one size, and at ten times that size. Each part gives rows of one table."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import inputs
from measuring import HERE, JEVPARITY, Cost, cost, rate_under_load, server
from msgspec.structs import replace

from jevparity.results import load_report, save_report

HEADER = "Work", "That size", "Ten times", "Time grows", "Memory grows"
Row = tuple[str, ...]


def _row(work: str, costs: Iterable[Cost]) -> Row:
    small, large = costs
    cells = (f"{spent.seconds:.2f} s, {spent.megabytes:.0f} MB" for spent in (small, large))
    growth = large.seconds / small.seconds, large.megabytes / small.megabytes
    return work, *cells, *(f"{factor:.1f}×" for factor in growth)


def _runs(port: object, files: Iterable[Path]) -> Iterator[Cost]:
    return (cost(JEVPARITY, *inputs.only(file, port)) for file in files)


def many_cases(seed: int) -> Iterator[Row]:
    files = [inputs.fixtures(Path(f"{n}.json"), seed, n) for n in (10_000, 100_000)]
    outs = list(map(inputs.out_of, files))
    yield _row("`run`: 10,000 cases", _runs("reference", files))
    # These runs were filtered, which a gate refuses once it has read them.
    yield _row("`gate`: that report", (cost(JEVPARITY, "gate", out, status=2) for out in outs))
    for command in ("diff", "merge"):
        costs = (cost(JEVPARITY, command, out, out) for out in outs)
        yield _row(f"`{command}`: it and itself", costs)
    fuzz = JEVPARITY, "fuzz", "--seed", seed, "--examples"
    yield _row("`fuzz`: 1,000 examples", (cost(*fuzz, n) for n in (1000, 10_000)))


def large_cases(seed: int) -> Iterator[Row]:
    sizes = (500_000, 5_000_000)
    files = (inputs.fixtures(Path("states.json"), seed, 20, state_bytes=n) for n in sizes)
    yield _row("`run sample-js`: 20 states of 0.5 MB", _runs("sample-js", files))
    files = (inputs.fixtures(Path("wide.json"), seed, 2000, options=n) for n in (25, 250))
    yield _row("`run`: 2,000 choices of 25 options", _runs("reference", files))


def one_function(seed: int) -> Iterator[Row]:
    files = [inputs.fixtures(Path(f"{n}.json"), seed, n) for n in (1000, 10_000)]
    for name in ("client.py", "client.mjs"):
        yield _row(f"`run {name}`: 1,000 cases", _runs(HERE / "one_function" / name, files))


def dialects(seed: int) -> Iterator[Row]:
    def thousand_requests(path: str, body: object) -> Cost:
        with server(JEVPARITY, "mock", "--port") as mock:
            rate = rate_under_load(mock.origin + path, json.dumps(body))
            return Cost(1000 / rate, mock.peak_megabytes())

    for dialect, (path, _) in inputs.DIALECTS.items():
        for streams in (False, True):
            bodies = (inputs.conversation(dialect, seed, n, streams) for n in (20, 200))
            work = f"`mock`, {dialect}{', streamed' * streams}: 1,000 requests of 20 turns"
            yield _row(work, (thousand_requests(path, body) for body in bodies))


def scoreboard(_seed: int) -> Iterator[Row]:
    kinds = ("typesafe-python", "sample-go", "reference")
    cost(JEVPARITY, "run", *kinds, "--out", "kinds")
    report, files = load_report(Path("kinds")), []
    for number in range(300):
        port = replace(report.ports[number % len(kinds)], name=f"port-{number}")
        files.append(Path(f"port-{number}.json"))
        save_report(replace(report, ports=[port]), files[-1])
    costs = (cost(JEVPARITY, "gate", *files[:n], "--out", f"all-{n}") for n in (30, 300))
    yield _row("`gate --out`: every format for 30 ports", costs)
    costs = (cost(sys.executable, HERE / "scoreboard_pages.py", n) for n in (30, 300))
    yield _row("The scoreboard's pages: 30 SDKs", costs)


def recordings(seed: int) -> Iterator[Row]:
    def until_it_replays(file: Path) -> Cost:
        started = time.perf_counter()
        with server(JEVPARITY, "mock", "--replay", file, "--port") as mock:
            return Cost(time.perf_counter() - started, mock.peak_megabytes())

    for kind, write, suffix in [("cassette", inputs.cassette, "yaml"), ("HAR", inputs.har, "har")]:
        files = [write(Path(f"{mb}.{suffix}"), seed, mb * 10**6) for mb in (10, 100)]
        yield _row(f"`run sample-go`: a 10 MB {kind}", _runs("sample-go", files))
        yield _row(f"`mock --replay`: loading that {kind}", map(until_it_replays, files))


PARTS = many_cases, large_cases, one_function, dialects, scoreboard, recordings
