"""Answers that a test has chosen. The rest of each is made to agree, by the service's formulas."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from jevparity.mock import answers
from jevparity.mock.answers import Answer
from jevparity.wire.json_data import Json, JsonObject, members
from jevparity.wire.replies import outcomes

ANY_QUESTION = "*"


class Misfit(ValueError):
    """A chosen answer that its question cannot have."""


@dataclass(frozen=True, slots=True)
class _Choice:
    key: str
    when: str


class ChosenAnswers:
    """Answers by question key.

    One with a `when` beats one without; then one for a key beats `*`; then the later wins.
    """

    def __init__(self) -> None:
        self._values: dict[_Choice, Json] = {}
        self._used: set[_Choice] = set()

    def choose(self, values: Mapping[str, Json], when: str = "") -> None:
        """Give these answers from now on, to each request whose state holds the text `when`."""
        for key, value in values.items():
            self._values.pop(_Choice(key, when), None)
            self._values[_Choice(key, when)] = value

    def unused(self) -> list[str]:
        """The keys that no question has had, which may be misspelt."""
        used = {choice.key for choice in self._used}
        return sorted({choice.key for choice in self._values} - used)

    def given(self, state: Json, questions: JsonObject) -> dict[str, Answer]:
        """The chosen answers to those of the questions that have one."""
        if not self._values:
            return {}
        self._used |= {choice for choice in self._values if choice.key in questions}
        text = msgspec.json.encode(state)
        applying = [c for c in self._values if msgspec.json.encode(c.when)[1:-1] in text]
        applying.sort(key=lambda choice: (bool(choice.when), choice.key != ANY_QUESTION))
        given = {}
        for key in questions:
            question = members(questions[key])
            for choice in reversed(applying):
                value = self._values[choice]
                if choice.key == key or (choice.key == ANY_QUESTION and _suits(question, value)):
                    self._used.add(choice)
                    given[key] = _answer(key, question, value)
                    break
        return given


def _suits(question: JsonObject, value: Json) -> bool:
    """Whether `*` is for this question. A risk of 2.5 is for a score, and not for a noul."""
    try:
        _answer(ANY_QUESTION, question, value)
    except Misfit:
        return False
    return True


def _answer(key: str, question: JsonObject, value: Json) -> Answer:
    try:
        if question["type"] == "box":
            return _box(value)
        if question["type"] != "noul" and isinstance(value, dict):
            return _distributed(question, value)
        if question["type"] == "choice":
            return _distributed(question, {str(value): 1})
        return answers.centred(question, _number(value, answers.outcome_count(question) - 1))
    except Misfit as misfit:
        what = f"the answer chosen for the {question['type']} {key!r}"
        raise Misfit(f"{what} does not fit it: {misfit}") from None


def _distributed(question: JsonObject, stated: JsonObject) -> Answer:
    """The outcomes that are not named share what is left."""
    names = outcomes(dict(question))
    shares = {str(name): _number(share, 1) for name, share in stated.items()}
    for name in sorted(shares.keys() - names):
        raise Misfit(f"{name!r} is not one of {', '.join(names[:20])}")
    left, others = round(1 - sum(shares.values()), 6), len(names) - len(shares)
    if left < 0 or (left > 0 and not others):
        raise Misfit("its probabilities do not add up to 1")
    weights = [shares[name] if name in shares else left / others for name in names]
    return answers.weighted(question, weights)


def _box(value: Json) -> Answer:
    edges = members(value)
    if edges.keys() != set(answers.BOX_EDGES):
        raise Misfit(f"a box has the edges {', '.join(answers.BOX_EDGES)}")
    return answers.boxed([_number(edges[edge], 1) for edge in answers.BOX_EDGES])


def _number(value: Json, highest: int) -> float:
    if not isinstance(value, int | float) or not 0 <= value <= highest:
        raise Misfit(f"{value!r} is not a number from 0 to {highest}")
    return value
