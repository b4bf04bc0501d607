"""The measurements as Markdown, and as a few lines for the terminal."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from jevjudge.rules import CLEARANCE
from jevparity.live.records import Backend, Comparison, Measurements, Reading
from jevparity.mock.answers import MODEL
from jevparity.reports import text

MOCK_MODELS = frozenset({MODEL, "chat-mock"})
MOCK_WARNING = "A mock answered. Its numbers are made up, and say nothing about any model."
_ABSENT = "not reported"
_MOST_ERRORS = 5


def markdown(measured: Measurements) -> str:
    backends = measured.backends
    note = f" Note: {text.code(measured.note)}" if measured.note else ""
    columns = [_totals(backend) for backend in backends]
    parts = [
        f"**{MOCK_WARNING}**" if any(backend.mock for backend in backends) else "",
        f"Measured on {measured.date}, with {text.counted(measured.repeats, 'call')} "
        f"for each probe, one at a time.{note}",
        "\n".join(f"- {_introduction(backend, text.code)}" for backend in backends),
        _table(
            ["", *map(_label, backends)],
            ([name, *(column[name] for column in columns)] for name in columns[0]),
        ),
        *(part for backend in backends for part in _section(backend)),
        *(_comparison(measured.comparison, backends) if measured.comparison else []),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def terminal(measured: Measurements) -> Iterator[str]:
    if any(backend.mock for backend in measured.backends):
        yield MOCK_WARNING
    for backend in measured.backends:
        yield _introduction(backend, text.one_line)
        yield from (f"  {name}: {value}" for name, value in _totals(backend).items())
        yield from (f"  {line}" for line in _problems(backend, text.one_line))
        yield from (f"  Lacks clearance: {line}" for line in _unclear(backend, text.one_line))
    if measured.comparison and measured.comparison.pairs:
        yield _compared(measured.comparison, measured.backends)


def _label(backend: Backend) -> str:
    return f"{backend.style} (mock)" if backend.mock else backend.style


def _introduction(backend: Backend, quoted: Callable[[str], str]) -> str:
    names = [f"{'the mock ' * (name in MOCK_MODELS)}{quoted(name)}" for name in backend.models]
    params = f", with {quoted(json.dumps(backend.params))}" if backend.params else ""
    who = ", ".join(names) or "no valid reply"
    return f"{backend.style}: {who} at {quoted(backend.origin)}{params}"


def _totals(backend: Backend) -> dict[str, str]:
    totals = backend.totals
    cost = _shown(totals.cost, ".3g")
    judged = [reading for reading in backend.readings if reading.intended]
    right = sum(reading.verdicts.get(reading.intended or "", 0) for reading in judged)
    partly = f" ({totals.priced} of {totals.valid} priced)" * (0 < totals.priced < totals.valid)
    return {
        "Requests, with retries": f"{totals.requests:,}",
        "Valid replies": f"{totals.valid:,}",
        "Malformed replies": f"{totals.malformed:,}",
        "Failed calls": f"{totals.failed:,}",
        "Median latency, ms": _shown(totals.median_ms, ",.1f", "–"),
        "Median of first calls, ms": _shown(totals.first_ms, ",.1f", "–"),
        "Slowest, ms": _shown(totals.slowest_ms, ",.1f", "–"),
        "Tokens in, a call": _shown(totals.input_tokens, ",.0f"),
        "Tokens out, a call": _shown(totals.output_tokens, ",.0f"),
        "Dollars a call": cost + partly,
        "Answers read from logprobs": _of(
            totals.from_logprobs, totals.answers if backend.style == "llm" else 0
        ),
        "Verdicts as intended": _of(right, sum(reading.count for reading in judged)),
    }


def _section(backend: Backend) -> Iterator[str]:
    yield f"### Answers from {_label(backend)}"
    yield "\n".join(f"- {line}" for line in _problems(backend, text.code))
    if backend.readings:
        heading = ["Probe", "Question", "Mean", "σ", "Spread", "Verdicts", "Intended"]
        yield _table(heading, map(_row, backend.readings))
    if unclear := list(_unclear(backend, text.markdown)):
        yield f"These boundaries lack the clearance of {CLEARANCE}:"
        yield "\n".join(f"- {line}" for line in unclear)
    elif any(reading.boundaries for reading in backend.readings):
        yield f"Every boundary is at least {CLEARANCE} from the values seen."


def _row(reading: Reading) -> list[str]:
    verdicts = ", ".join(f"{verdict} × {count}" for verdict, count in reading.verdicts.items())
    return [
        text.markdown(reading.probe),
        text.markdown(f"{reading.question} ({reading.type})"),
        f"{reading.mean:.2f}",
        _shown(reading.sigma, ".3f", "–"),
        _shown(reading.spread, ".3f", "–"),
        text.markdown(verdicts or "–"),
        text.markdown(reading.intended or "–"),
    ]


def _problems(backend: Backend, quoted: Callable[[str], str]) -> Iterator[str]:
    errors = Counter((s.outcome, s.error) for s in backend.samples if s.error)
    for (outcome, error), count in errors.most_common(_MOST_ERRORS):
        yield f"{count} {outcome}: {quoted(error)}"
    if backend.stopped:
        yield f"Stopped early: {backend.stopped}"


def _unclear(backend: Backend, quoted: Callable[[str], str]) -> Iterator[str]:
    for reading in backend.readings:
        for edge in (edge for edge in reading.boundaries if not edge.clear):
            how = "on both sides of it" if edge.flipped else f"within {edge.clearance:.3f} of it"
            where = f"{quoted(reading.question)} in {quoted(reading.probe)}"
            yield f"{edge.at:g} for {where}: values fell {how}"


def _comparison(comparison: Comparison, backends: list[Backend]) -> Iterator[str]:
    if not comparison.pairs:
        return
    yield "### Side by side"
    yield _compared(comparison, backends)
    agreement = {True: "yes", False: "no", None: "–"}
    yield _table(
        ["Probe", "Question", *map(_label, backends), "Agree"],
        (
            [*map(text.markdown, (p.probe, p.question, p.systemone, p.llm)), agreement[p.agree]]
            for p in comparison.pairs
        ),
    )


def _compared(comparison: Comparison, backends: list[Backend]) -> str:
    votes = [pair.agree for pair in comparison.pairs if pair.agree is not None]
    latency, cost = (
        "unknown" if ratio is None else f"{ratio:,.2f}×"
        for ratio in (comparison.latency_ratio, comparison.cost_ratio)
    )
    return (
        f"{_label(backends[1])} against {_label(backends[0])}: latency {latency}, cost {cost}, "
        f"and the same verdict on {sum(votes)} of {text.counted(len(votes), 'question')}."
    )


def _table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _shown(value: float | None, style: str, absent: str = _ABSENT) -> str:
    return absent if value is None else format(value, style)


def _of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" if whole else "–"
