"""From samples to totals, spread, clearance and the comparison."""

from bisect import bisect_right
from collections import Counter
from statistics import fmean, median, stdev

from jevjudge.rules import CLEARANCE
from jevparity.live.probes import Probe
from jevparity.live.records import (
    Backend,
    Boundary,
    ChoiceAnswer,
    Comparison,
    NoulAnswer,
    Pair,
    Reading,
    Sample,
    Totals,
)


def totals(samples: list[Sample]) -> Totals:
    outcomes = Counter(sample.outcome for sample in samples)
    valid = [sample for sample in samples if sample.outcome == "valid"]
    times = [sample.ms for sample in valid]
    # A server may cache the prompt, which only a probe's first call does not gain from.
    firsts = {sample.probe: sample.ms for sample in reversed(valid)}
    counted = [sample for sample in valid if sample.input_tokens]
    costs = [sample.cost for sample in valid if sample.cost is not None]
    return Totals(
        valid=len(valid),
        malformed=outcomes["malformed"],
        failed=outcomes["failed"],
        requests=sum(sample.attempts for sample in samples),
        median_ms=median(times) if valid else None,
        first_ms=median(firsts.values()) if valid else None,
        slowest_ms=max(times, default=None),
        input_tokens=fmean(sample.input_tokens for sample in counted) if counted else None,
        output_tokens=fmean(sample.output_tokens for sample in counted) if counted else None,
        priced=len(costs),
        cost=fmean(costs) if costs else None,
        answers=sum(len(sample.answers) for sample in valid),
        from_logprobs=sum(len(sample.from_logprobs) for sample in valid),
    )


def readings(probes: list[Probe], samples: list[Sample]) -> list[Reading]:
    found = []
    for probe in probes:
        if valid := [s for s in samples if s.probe == probe.name and s.outcome == "valid"]:
            found += [_reading(probe, key, valid) for key in probe.questions]
    return found


def boundary(at: float, values: list[float]) -> Boundary:
    low, high = min(values), max(values)
    clearance = round(max(low - at, at - high, 0), 9)
    return Boundary(at, clearance, flipped=low < at <= high, clear=clearance >= CLEARANCE)


def compare(systemone: Backend, llm: Backend) -> Comparison:
    theirs = {(reading.probe, reading.question): reading for reading in llm.readings}
    pairs = [
        _pair(ours, theirs[ours.probe, ours.question])
        for ours in systemone.readings
        if (ours.probe, ours.question) in theirs
    ]
    return Comparison(
        _ratio(llm.totals.median_ms, systemone.totals.median_ms),
        _ratio(llm.totals.cost, systemone.totals.cost),
        pairs,
    )


def _reading(probe: Probe, key: str, samples: list[Sample]) -> Reading:
    edges = probe.boundaries.get(key, [])
    answers = [sample.answers[key] for sample in samples]
    if choices := [answer for answer in answers if isinstance(answer, ChoiceAnswer)]:
        verdicts = Counter(answer.choice for answer in choices)
        [(usual, _)] = verdicts.most_common(1)
        values = [answer.probabilities[usual] for answer in choices]
    else:
        values = [
            answer.noul if isinstance(answer, NoulAnswer) else answer.score
            for answer in answers
            if not isinstance(answer, ChoiceAnswer)
        ]
        names = probe.verdicts(key)
        verdicts = Counter(names[bisect_right(edges, value)] for value in values if edges)
    repeated = len(values) > 1
    return Reading(
        probe=probe.name,
        question=key,
        type=str(probe.questions[key]["type"]),
        count=len(values),
        mean=round(fmean(values), 6),
        sigma=round(stdev(values), 6) if repeated else None,
        spread=round(max(values) - min(values), 6) if repeated else None,
        verdicts=dict(verdicts.most_common()),
        intended=probe.intended.get(key),
        boundaries=[boundary(at, values) for at in edges],
    )


def _pair(ours: Reading, theirs: Reading) -> Pair:
    usual = [next(iter(reading.verdicts), None) for reading in (ours, theirs)]
    said = [
        f"{verdict} ({reading.mean:.2f})" if verdict else f"{reading.mean:.2f}"
        for verdict, reading in zip(usual, (ours, theirs), strict=True)
    ]
    agree = usual[0] == usual[1] if ours.verdicts else None
    return Pair(ours.probe, ours.question, said[0], said[1], agree)


def _ratio(value: float | None, base: float | None) -> float | None:
    return value / base if value is not None and base else None
