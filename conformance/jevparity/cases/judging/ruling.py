"""One ruling by a judge, on numbers that the case chooses, and what its rule should keep."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import msgspec

from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.questions import Questions, choice, noul, score
from jevparity.cases.framework.scenario import DEFAULT_OPTIONS, Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.mock.answers import valued, weighted
from jevparity.mock.messages import Handler
from jevparity.protocol import encode
from jevparity.protocol.messages import (
    AtLeast,
    Bands,
    Item,
    ItemKind,
    Judge,
    One,
    Options,
    Rule,
    SingleJudge,
    TopK,
)
from jevparity.protocol.replies import Verdict
from jevparity.wire.json_data import Json, JsonObject, members

Values: TypeAlias = Mapping[str, float]
"""For each option its probability; or for each question its score or noul."""


@dataclass(frozen=True, slots=True)
class Ruling:
    """Several `rules` make a tree.

    `ask` is "nouls", or a kind of item to choose over. By default bands are asked scores, and the
    other rules one choice.
    """

    rules: Sequence[Rule]
    values: Values
    ask: ItemKind | Literal["nouls"] | None = None
    calibrated: bool = True
    on: tuple[str, ...] | None = None
    listed_twice: str | None = None

    @property
    def questions(self) -> Questions:
        if self.ask == "nouls":
            return dict.fromkeys(self.values, noul())
        if isinstance(self.rules[0], Bands):
            return dict.fromkeys(self.values, score(4))
        return {"pick": choice(described(self.values), "Which?")}

    @property
    def items(self) -> tuple[Item, ...]:
        if self.ask is None or self.ask == "nouls":
            return ()
        names = [*self.values, self.listed_twice] if self.listed_twice else self.values
        return tuple(Item(self.ask, name, f"Good for {name}.") for name in names)

    def classifier(self, scenario: Scenario) -> Handler:
        if self.calibrated:
            return scenario.answering(self._answer)
        return scenario.answering(self._answer, calibrated=False)

    def message(
        self, scenario: Scenario, mock: TracedMock, options: Options = DEFAULT_OPTIONS
    ) -> Judge:
        questions = None if self.items else encode(self.questions, scramble=True)
        choice_over = "Which?" if self.items else None
        judges = tuple(SingleJudge(rule, self.on, questions, choice_over) for rule in self.rules)
        mock.given |= {"rules": msgspec.to_builtins(self.rules), "values": self.values}
        state = encode(state_of(scenario))
        return Judge(scenario.classifier(mock, options), state, self.items, judges)

    def _answer(self, key: str, question: JsonObject, _state: Json) -> JsonObject:
        if question["type"] != "choice":
            return valued(question, self.values.get(key, 0))
        offered = members(question["criteria"])
        answer = weighted(question, [self.values.get(name, 0) + 1e-9 for name in offered])
        # Against key order, or a stable sort of the reply would break ties rightly by accident.
        shares = members(answer["probabilities"])
        shares = {name: shares[name] for name in sorted(shares, reverse=True)}
        # Among equals the chosen one is the first that the case lists, in whatever order sent.
        listed = [name for name in self.values if name in offered]
        chosen = max(listed, key=self.values.__getitem__) if listed else answer["choice"]
        return {**answer, "probabilities": shares, "choice": chosen}


def state_of(scenario: Scenario) -> JsonObject:
    return {"task": f"Find {scenario.fresh}", "private": f"hidden-{scenario.fresh}", "user": "u"}


def described(names: Iterable[str]) -> dict[str, str]:
    return {name: f"Good for {name}." for name in names}


async def rule_on(scenario: Scenario, ruling: Ruling) -> SdkResult[Verdict]:
    mock = scenario.mock(ruling.classifier(scenario))
    return await scenario.send(mock, ruling.message(scenario, mock))


def ranked(values: Values) -> list[str]:
    """Most probable first, and ties in key order."""
    return sorted(values, key=lambda name: (-values[name], name))


def should_keep(rule: Rule, values: Values) -> list[str]:
    """The kit's own statement of the four rules."""
    match rule:
        case One():
            return [max(values, key=values.__getitem__)]
        case TopK(k=k):
            return ranked(values)[:k]
        case AtLeast(threshold=threshold):
            return [name for name in ranked(values) if values[name] >= threshold]
        case Bands(ask_at=ask_at, deny_at=deny_at):
            worst = max(values.values())
            return ["deny" if worst >= deny_at else "ask" if worst >= ask_at else "allow"]


def check_kept(result: SdkResult[Verdict], expected: list[str]) -> None:
    if not result.trace.requests:
        raise Breach("the judge did not ask the classifier")
    if result.ok is None or result.ok.kept != expected:
        raise Breach("the rule kept the wrong thing", f"expected {expected}")


def options_offered(result: SdkResult[Verdict]) -> list[Json]:
    """Those of each choice that reached the backend."""
    if not result.trace.requests:
        raise Inconclusive("the judge did not ask the classifier")
    asked = (q for call in result.trace.classifier_calls for q in call.questions.values())
    return [question["criteria"] for question in asked if question["type"] == "choice"]
