"""Whether a reply fits its questions, allowing for two-decimal rounding."""

from typing import Any

from jevparity.wire.values import is_number

HALF_STEP = 0.005 + 1e-9


def outcomes(question: dict[str, Any]) -> list[str]:
    """The keys of a choice's or a score's probabilities."""
    if question["type"] == "choice":
        return list(question["criteria"])
    return [str(level) for level in range(len(question["criteria"]))]


def reply_fault(questions: dict[str, Any], reply: Any) -> str | None:
    """The first way in which a parsed reply is invalid."""
    if not isinstance(reply, dict) or not isinstance(reply.get("answers"), dict):
        return "it has no answers"
    if not isinstance(reply.get("model"), str):
        return "it names no model"
    usage = reply.get("usage")
    if not isinstance(usage, dict) or not all(
        type(usage.get(side)) is int and usage[side] >= 0
        for side in ("input_tokens", "output_tokens")
    ):
        return "its usage lacks a token count"
    if reply["answers"].keys() != questions.keys():
        return "its answers are not those of the questions asked"
    for key, question in questions.items():
        if fault := _answer_fault(question, reply["answers"][key]):
            return f"answer {key!r} {fault}"
    return None


def _within(value: Any, highest: float = 1) -> bool:
    return is_number(value) and 0 <= value <= highest


def _answer_fault(question: dict[str, Any], answer: Any) -> str | None:
    if not isinstance(answer, dict) or answer.get("type") != question["type"]:
        return f"is not a {question['type']}"
    if question["type"] == "noul":
        return None if _within(answer.get("noul")) else "is not a number from 0 to 1"
    names, shares = outcomes(question), answer.get("probabilities")
    if not isinstance(shares, dict) or shares.keys() != set(names):
        return "has probabilities for other names than those offered"
    if not all(map(_within, [*shares.values(), answer.get("confidence")])):
        return "has a probability or confidence that is not a number from 0 to 1"
    if abs(sum(shares.values()) - 1) > HALF_STEP * len(names):
        return "has probabilities that do not add up to 1"
    if question["type"] == "choice":
        if answer.get("choice") not in names:
            return "chooses what was never offered"
        is_top = shares[answer["choice"]] >= max(shares.values()) - 2 * HALF_STEP
        return None if is_top else "does not choose its most probable option"
    if not _within(answer.get("score"), len(names) - 1):
        return "has a score outside the rubric"
    mean = sum(level * shares[name] for level, name in enumerate(names))
    explained = abs(answer["score"] - mean) <= HALF_STEP * (1 + sum(range(len(names))))
    return None if explained else "has a score that disagrees with its probabilities"
