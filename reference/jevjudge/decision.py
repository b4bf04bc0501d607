"""What a classifier returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from jevjudge.errors import InvalidReplyError


@dataclass(frozen=True, slots=True)
class NoulAnswer:
    """The probability that the statement holds."""

    noul: float


@dataclass(frozen=True, slots=True)
class ChoiceAnswer:
    """The chosen option, and a probability for every option offered."""

    choice: str
    probabilities: Mapping[str, float]
    confidence: float


@dataclass(frozen=True, slots=True)
class ScoreAnswer:
    """The expected level, and a probability for each level ("0", "1", ...)."""

    score: float
    probabilities: Mapping[str, float]
    confidence: float
    legend: Mapping[str, Any] = field(default_factory=dict)


TypedAnswer: TypeAlias = NoulAnswer | ChoiceAnswer | ScoreAnswer
_A = TypeVar("_A", NoulAnswer, ChoiceAnswer, ScoreAnswer)
_WIRE_TYPES = {NoulAnswer: "noul", ChoiceAnswer: "choice", ScoreAnswer: "score"}


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens spent. `cost` is in dollars, and None where the server does not say."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            sum(costs) if costs else None,
        )


@dataclass(frozen=True, slots=True)
class Decision:
    """One answer for each question, under the caller's keys.

    `request_id` is the service's name for the request, or for the last of several.
    """

    model: str
    answers: Mapping[str, TypedAnswer]
    usage: Usage = Usage()
    calibrated: bool = True
    request_id: str | None = field(default=None, compare=False)

    def noul(self, key: str) -> NoulAnswer:
        """The answer to a Noul."""
        return self._typed(key, NoulAnswer)

    def choice(self, key: str) -> ChoiceAnswer:
        """The answer to a Choice."""
        return self._typed(key, ChoiceAnswer)

    def score(self, key: str) -> ScoreAnswer:
        """The answer to a Score."""
        return self._typed(key, ScoreAnswer)

    def to_wire(self) -> dict[str, Any]:
        """The Decision as plain JSON data, in the shape of a System One reply."""
        answers = {
            key: {"type": _WIRE_TYPES[type(answer)], **_members(answer)}
            for key, answer in self.answers.items()
        }
        return {
            "model": self.model,
            "answers": answers,
            "usage": _members(self.usage),
            "calibrated": self.calibrated,
        }

    def _typed(self, key: str, kind: type[_A]) -> _A:
        answer = self.answers.get(key)
        if not isinstance(answer, kind):
            raise InvalidReplyError(f"the Decision has no {kind.__name__} under {key!r}")
        return answer


def merged(parts: list[Decision]) -> Decision:
    """One Decision from several calls: answers joined, usage summed."""
    return Decision(
        parts[-1].model,
        {key: answer for part in parts for key, answer in part.answers.items()},
        sum((part.usage for part in parts), Usage()),
        all(part.calibrated for part in parts),
        parts[-1].request_id,
    )


def _members(value: TypedAnswer | Usage) -> dict[str, Any]:
    members = ((name, getattr(value, name)) for name in value.__slots__)
    return {
        name: dict(member) if isinstance(member, Mapping) else member
        for name, member in members
        if member is not None
    }
