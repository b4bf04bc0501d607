"""A reply becomes a Decision only if it fits its questions. Nothing is repaired or defaulted."""

import copy
import json
import sys
from collections.abc import Collection
from typing import Any

from jevjudge import rounding
from jevjudge.decision import ChoiceAnswer, Decision, NoulAnswer, ScoreAnswer, TypedAnswer, Usage
from jevjudge.errors import InvalidReplyError
from jevjudge.questions import Choice, Noul, Question, Questions, Score

_NUMBER_TYPES = frozenset({int, float})


def parse_json(body: bytes | str) -> Any:
    """Parse a reply's body."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        pass  # Raised below: a chained error would carry the body, which may echo a secret.
    raise InvalidReplyError("the reply is not JSON")


def decode_decision(reply: Any, questions: Questions) -> Decision:
    """Check a parsed System One reply against the questions that it answers."""
    if not isinstance(reply, dict) or not isinstance(reply.get("answers"), dict):
        raise InvalidReplyError("the reply has no answers")
    if not isinstance(reply.get("model"), str):
        raise InvalidReplyError("the reply names no model")
    calibrated = reply.get("calibrated")
    if not isinstance(calibrated, bool | None):
        raise InvalidReplyError("calibrated is neither true nor false")
    answers = {}
    for key, question in questions.items():
        try:
            answers[key] = _answer(reply["answers"].get(key), question)
        except InvalidReplyError as error:
            raise InvalidReplyError(f"answer {key!r}: {error}") from None
    if len(answers) != len(reply["answers"]):
        raise InvalidReplyError("the reply answers a question that was not asked")
    return Decision(reply["model"], answers, _usage(reply.get("usage")), calibrated is not False)


def number_within(value: Any, name: str, highest: float = 1) -> float:
    """A JSON number from 0 to `highest`. Booleans, strings and NaN are not."""
    if type(value) not in _NUMBER_TYPES or not 0 <= value <= highest:
        raise InvalidReplyError(f"{name} is not a number from 0 to {highest}")
    return float(value)


def _answer(wire: Any, question: Question) -> TypedAnswer:
    if not isinstance(wire, dict):
        raise InvalidReplyError("it is missing")
    if isinstance(question, Noul):
        _check_type(wire, "noul")
        return NoulAnswer(number_within(wire.get("noul"), "noul"))
    if isinstance(question, Choice):
        return _choice(wire, question)
    return _score(wire, question)


def _check_type(wire: dict[str, Any], asked: str) -> None:
    # The ADR's shapes have no `type`, so only a wrong one is a fault.
    if wire.get("type", asked) != asked:
        raise InvalidReplyError(f"it is not a {asked} answer")


def _choice(wire: dict[str, Any], question: Choice) -> ChoiceAnswer:
    _check_type(wire, "choice")
    probabilities = _distribution(wire, question.criteria.keys())
    choice = wire.get("choice")
    if not isinstance(choice, str) or choice not in probabilities:
        raise InvalidReplyError("the choice was never offered")
    if not rounding.could_lead(probabilities[choice], probabilities.values()):
        raise InvalidReplyError("the choice is not the most probable option")
    return ChoiceAnswer(choice, probabilities, number_within(wire.get("confidence"), "confidence"))


def _score(wire: dict[str, Any], question: Score) -> ScoreAnswer:
    _check_type(wire, "score")
    legend = _legend(wire.get("legend"), question)
    probabilities = _distribution(wire, legend.keys())
    score = number_within(wire.get("score"), "score", len(legend) - 1)
    if not rounding.explains_score(score, [probabilities[level] for level in legend]):
        raise InvalidReplyError("the score disagrees with its probabilities")
    confidence = number_within(wire.get("confidence"), "confidence")
    return ScoreAnswer(score, probabilities, confidence, legend)


def legend_of(question: Score) -> dict[str, Any]:
    """The legend that a question implies. It shares nothing with the question."""
    return {str(level): copy.deepcopy(text) for level, text in enumerate(question.criteria)}


def _legend(given: Any, question: Score) -> dict[str, Any]:
    if not given:
        return legend_of(question)
    levels = [str(level) for level in range(len(question.criteria))]
    if not isinstance(given, dict) or given.keys() != set(levels):
        raise InvalidReplyError("the legend does not cover exactly the levels that were offered")
    return {level: given[level] for level in levels}


def _distribution(wire: dict[str, Any], names: Collection[str]) -> dict[str, float]:
    shares = wire.get("probabilities")
    if not shares:
        raise InvalidReplyError("it has no probabilities")
    if not isinstance(shares, dict) or shares.keys() != names:
        raise InvalidReplyError("the probabilities do not cover exactly what was offered")
    if not all(type(share) in _NUMBER_TYPES and 0 <= share <= 1 for share in shares.values()):
        raise InvalidReplyError("a probability is not a number from 0 to 1")
    if not rounding.explains_sum(shares.values()):
        raise InvalidReplyError("the probabilities do not add up to 1")
    return dict(shares)


def _usage(wire: Any) -> Usage:
    if not isinstance(wire, dict):
        raise InvalidReplyError("the reply has no usage")
    counts = wire.get("input_tokens"), wire.get("output_tokens")
    return decode_usage(*counts, wire.get("cost"))


def decode_usage(input_tokens: Any, output_tokens: Any, cost: Any) -> Usage:
    """Token counts are checked. The cost is a gateway's extra, so an odd one is dropped."""
    if not all(type(count) is int and count >= 0 for count in (input_tokens, output_tokens)):
        raise InvalidReplyError("a token count is not a whole number")
    is_a_cost = type(cost) in _NUMBER_TYPES and 0 <= cost < sys.float_info.max
    return Usage(input_tokens, output_tokens, cost if is_a_cost else None)
