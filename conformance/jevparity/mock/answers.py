"""Well-formed answers: two decimals, a sum of exactly 1, and the service's confidence formulas."""

import hashlib
import math
import random
from collections.abc import Sequence
from typing import Any, TypeAlias

import msgspec

from jevparity.wire.replies import outcomes

Answer: TypeAlias = dict[str, Any]
MODEL = "jev-mock"
JITTER_SIGMA, JITTER_SPREAD = 0.015, 0.05
"""As ADR 0020 measured on a score from 0 to 3."""

_SORTED = msgspec.json.Encoder(order="sorted")


def weighted(question: dict[str, Any], weights: Sequence[float]) -> Answer:
    """Answer in proportion to a weight for each option or level; for a noul, false then true."""
    points = _hundredths(weights)
    if question["type"] == "noul":
        return {"type": "noul", "noul": _rounded(points[1] / 100)}
    count, top = len(points), max(range(len(points)), key=weights.__getitem__)
    names = outcomes(question)
    shares = {name: point / 100 or 0 for name, point in zip(names, points, strict=True)}
    if question["type"] == "choice":
        lead = (points[top] / 100 - 1 / count) / (1 - 1 / count) if count > 1 else 1
        return {
            "type": "choice",
            "choice": names[top],
            "probabilities": shares,
            "confidence": _rounded(max(0, lead)),
        }
    top = points.index(max(points))
    scatter = sum(point * abs(level - top) for level, point in enumerate(points)) / 100
    widest = sum(abs(level - (count - 1) / 2) for level in range(count)) / count
    return {
        "type": "score",
        "score": _rounded(sum(level * point for level, point in enumerate(points)) / 100),
        "legend": dict(zip(names, question["criteria"], strict=True)),
        "probabilities": shares,
        "confidence": _rounded(max(0, 1 - scatter / widest)) if widest else 1,
    }


def valued(question: dict[str, Any], value: float) -> Answer:
    """A noul or a score with this value. A score's confidence is 0.95, so that guards trust it."""
    count = 2 if question["type"] == "noul" else len(question["criteria"])
    value = min(value, count - 1)
    answer = weighted(question, [max(0, 1 - abs(level - value)) for level in range(count)])
    return answer if question["type"] == "noul" else answer | {"confidence": 0.95}


def arbitrary(state: Any, questions: dict[str, Any], jitter: random.Random | None = None) -> Answer:
    """Answers that depend only on the state and on each question, not on its key or neighbours."""
    base = hashlib.shake_128(_SORTED.encode(state))
    answers = {}
    for key, question in questions.items():
        stream = base.copy()
        stream.update(_SORTED.encode(question))
        count = 2 if question["type"] == "noul" else len(question["criteria"])
        weights: list[float] = [(byte + 1) ** 3 for byte in stream.digest(count)]
        if question["type"] == "choice":
            # In one order, so that ties and remainders fall alike however the options were sent.
            question = question | {"criteria": dict.fromkeys(sorted(question["criteria"]))}
        answers[key] = weighted(question, _jittered(weights, jitter) if jitter else weights)
    return answers


def decision(answers: Answer, model: str = MODEL, input_tokens: int = 1) -> dict[str, Any]:
    """A whole reply."""
    usage = {"input_tokens": input_tokens, "output_tokens": 0}
    return {"model": model, "answers": answers, "usage": usage}


def _jittered(weights: list[float], jitter: random.Random) -> list[float]:
    """Move a little probability between the leader and its neighbour."""
    if len(weights) < 2:
        return weights
    total = sum(weights)
    shares = [weight / total for weight in weights]
    top = shares.index(max(shares))
    beside = top - 1 if top else 1
    step = jitter.gauss(0, JITTER_SIGMA)
    step = max(-JITTER_SPREAD / 2, -shares[top], min(step, JITTER_SPREAD / 2, shares[beside]))
    shares[top] += step
    shares[beside] -= step
    return shares


def _hundredths(weights: Sequence[float]) -> list[int]:
    scale = 100 / sum(weights)
    exact = [weight * scale for weight in weights]
    points = [math.floor(share) for share in exact]
    by_remainder = sorted(range(len(points)), key=lambda at: points[at] - exact[at])
    for at in by_remainder[: 100 - sum(points)]:
        points[at] += 1
    return points


def _rounded(value: float) -> float:
    return round(value, 2) or 0  # The service writes zero without a point.
