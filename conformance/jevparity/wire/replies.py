"""Whether a reply fits its questions, allowing for two-decimal rounding."""

from collections.abc import Sequence

from jevparity.wire.json_data import Json, JsonObject, items, member, members, number

HALF_STEP = 0.005 + 1e-9
"""How far rounding can move a number. The excess absorbs the error of binary floats."""


def outcomes(question: JsonObject) -> list[str]:
    """The keys of a choice's or a score's probabilities."""
    if question["type"] == "choice":
        return list(members(question["criteria"]))
    return [str(level) for level in range(len(items(question["criteria"])))]


def reply_fault(questions: JsonObject, reply: Json) -> str | None:
    """The first way in which a parsed reply is invalid."""
    answers = member(reply, "answers")
    if not isinstance(answers, dict):
        return "it has no answers"
    if not isinstance(member(reply, "model"), str):
        return "it names no model"
    for side in ("input_tokens", "output_tokens"):
        count = member(reply, "usage", side)
        if type(count) is not int or count < 0:
            return "its usage lacks a token count"
    if answers.keys() != questions.keys():
        return "its answers are not those of the questions asked"
    for key, question in questions.items():
        if fault := _answer_fault(members(question), members(answers[key])):
            return f"answer {key!r} {fault}"
    return None


def possible_scores(shares: Sequence[float]) -> tuple[float, float]:
    """The lowest and highest mean level of any true distribution that rounds to these shares.

    Start each level at the least that it can be. The mass that is still needed to make 1 goes to
    the lowest levels first for the lowest mean, and to the highest first for the highest.
    """
    levels = range(len(shares))
    return _mean_filling(shares, levels), _mean_filling(shares, levels[::-1])


def _mean_filling(shares: Sequence[float], order: range) -> float:
    true = [_least(share) for share in shares]
    needed = 1 - sum(true)
    for level in order:
        added = min(needed, shares[level] + HALF_STEP - true[level])
        true[level] += added
        needed -= added
    return sum(level * share for level, share in enumerate(true))


def _least(share: float) -> float:
    return max(0, share - HALF_STEP)


def _within(value: Json, highest: float = 1) -> float | None:
    found = number(value)
    return found if found is not None and 0 <= found <= highest else None


def _answer_fault(question: JsonObject, answer: JsonObject) -> str | None:
    if answer.get("type") != question["type"]:
        return f"is not a {question['type']}"
    if question["type"] == "noul":
        return "is not a number from 0 to 1" if _within(answer.get("noul")) is None else None
    names, given = outcomes(question), members(answer.get("probabilities"))
    if given.keys() != set(names):
        return "has probabilities for other names than those offered"
    shares = [share for name in names if (share := _within(given[name])) is not None]
    if len(shares) < len(names) or _within(answer.get("confidence")) is None:
        return "has a probability or confidence that is not a number from 0 to 1"
    if not sum(map(_least, shares)) <= 1 <= sum(shares) + HALF_STEP * len(shares):
        return "has probabilities that do not add up to 1"
    if question["type"] == "choice":
        if (chosen := answer.get("choice")) not in names:
            return "chooses what was never offered"
        is_top = shares[names.index(str(chosen))] >= max(shares) - 2 * HALF_STEP
        return None if is_top else "does not choose its most probable option"
    if (score := _within(answer.get("score"), len(names) - 1)) is None:
        return "has a score outside the rubric"
    lowest, highest = possible_scores(shares)
    is_explained = lowest - HALF_STEP <= score <= highest + HALF_STEP
    return None if is_explained else "has a score that disagrees with its probabilities"
