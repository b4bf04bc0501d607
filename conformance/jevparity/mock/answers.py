"""Well-formed answers: two decimals, a sum of exactly 1, and the service's confidence formulas."""

import hashlib
import math
import random
from collections.abc import Sequence
from typing import TypeAlias

from jevparity.wire.canonical import canonical
from jevparity.wire.json_data import Json, JsonObject, items, members
from jevparity.wire.replies import outcomes

Answer: TypeAlias = dict[str, Json]
MODEL = "jev-mock"
JITTER_SIGMA, JITTER_SPREAD = 0.015, 0.05
"""As ADR 0020 measured on a score from 0 to 3."""
BOX_EDGES = ("top", "left", "bottom", "right")


def weighted(question: JsonObject, weights: Sequence[float]) -> Answer:
    """Answer in proportion to a weight for each option or level; for a noul, false then true."""
    points = _hundredths(weights)
    if question["type"] == "noul":
        return {"type": "noul", "noul": _rounded(points[1] / 100)}
    count, top = len(points), max(range(len(points)), key=weights.__getitem__)
    names = outcomes(dict(question))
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
        "legend": dict(zip(names, items(question["criteria"]), strict=True)),
        "probabilities": shares,
        "confidence": _rounded(max(0, 1 - scatter / widest)) if widest else 1,
    }


def centred(question: JsonObject, value: float) -> Answer:
    """A noul or a score with this value, whose probability lies on the two nearest levels."""
    levels = range(outcome_count(question))
    return weighted(question, [max(0, 1 - abs(level - value)) for level in levels])


def valued(question: JsonObject, value: float) -> Answer:
    """As `centred`, up to the top level. A score's confidence is 0.95, so that guards trust it."""
    answer = centred(question, min(value, outcome_count(question) - 1))
    return answer if question["type"] == "noul" else answer | {"confidence": 0.95}


def boxed(edges: Sequence[float]) -> Answer:
    """A box with these edges, in the order of `BOX_EDGES`."""
    box = dict(zip(BOX_EDGES, map(_rounded, edges), strict=True))
    return {"type": "box", "box": box, "confidence": 0.95}


def outcome_count(question: JsonObject) -> int:
    return 2 if question["type"] == "noul" else len(outcomes(dict(question)))


def arbitrary(
    state: Json, questions: JsonObject, jitter: random.Random | None = None
) -> dict[str, Answer]:
    """Answers that depend only on the state and on each question, not on its key or neighbours."""
    base = hashlib.shake_128(canonical(state))
    answers = {}
    for key in questions:
        question = dict(members(questions[key]))
        stream = base.copy()
        stream.update(canonical(question))
        if question["type"] == "box":
            top, left, bottom, right = (byte / 255 * 0.45 for byte in stream.digest(4))
            answers[key] = boxed([top, left, 1 - bottom, 1 - right])
            continue
        weights: list[float] = [(byte + 1) ** 3 for byte in stream.digest(outcome_count(question))]
        if question["type"] == "choice":
            # In one order, so that ties and remainders fall alike however the options were sent.
            question["criteria"] = dict.fromkeys(sorted(members(question["criteria"])))
        answers[key] = weighted(question, _jittered(weights, jitter) if jitter else weights)
    return answers


def decision(answers: JsonObject, model: str = MODEL, input_tokens: int = 1) -> dict[str, Json]:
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
