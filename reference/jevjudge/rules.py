"""The four rules, which turn a Decision into a Verdict. Thresholds live here, in code."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from jevjudge.decision import ChoiceAnswer, Decision, NoulAnswer, ScoreAnswer, TypedAnswer
from jevjudge.errors import ClearanceWarning, ConfigurationError, UncalibratedError
from jevjudge.questions import Choice, Questions, Score

BANDS = ("allow", "ask", "deny")
CLEARANCE = 0.1
"""Identical calls spread over about 0.05, so a nearer boundary flips from run to run."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a rule kept, most probable first, and the numbers behind it.

    For bands, `kept` holds the one band that won.
    """

    kept: tuple[str, ...]
    evidence: Mapping[str, float]
    model: str
    calibrated: bool


class Rule(Protocol):
    """`previous` is the last Verdict on the same subject, for hysteresis."""

    def __call__(self, decision: Decision, previous: Verdict | None, /) -> Verdict: ...


@dataclass(frozen=True, slots=True)
class One:
    """Made by `one`."""

    def __call__(self, decision: Decision, _previous: Verdict | None, /) -> Verdict:
        shares = _ranked(decision)
        first = next(iter(decision.answers.values()))
        chosen = first.choice if isinstance(first, ChoiceAnswer) else next(iter(shares))
        return _verdict([chosen], shares, decision)


def one() -> One:
    """Keep the chosen item; or, of several nouls, the most probable."""
    return One()


@dataclass(frozen=True, slots=True)
class TopK:
    """Made by `top_k`."""

    k: int

    def __call__(self, decision: Decision, _previous: Verdict | None, /) -> Verdict:
        shares = _ranked(decision)
        return _verdict(list(shares)[: self.k], shares, decision)


def top_k(k: int) -> TopK:
    """Keep the `k` most probable. Ties go in key order."""
    if not isinstance(k, int) or k < 1:
        raise ConfigurationError("top_k keeps a whole number of items, 1 or more")
    return TopK(k)


@dataclass(frozen=True, slots=True)
class AtLeast:
    """Made by `at_least`."""

    threshold: float

    def __call__(self, decision: Decision, _previous: Verdict | None, /) -> Verdict:
        shares = _ranked(decision)
        kept = [name for name, share in shares.items() if share >= self.threshold]
        return _verdict(kept, shares, decision)


def at_least(threshold: float) -> AtLeast:
    """Keep all whose probability is `threshold` or more."""
    if not 0 <= threshold <= 1:
        raise ConfigurationError("the threshold of at_least is a probability, from 0 to 1")
    return AtLeast(threshold)


@dataclass(frozen=True, slots=True)
class Bands:
    """Made by `bands`."""

    boundaries: tuple[float, float]
    per_question: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    hysteresis: float = 0
    allow_uncalibrated: bool = False

    def __call__(self, decision: Decision, previous: Verdict | None, /) -> Verdict:
        if not (decision.calibrated or self.allow_uncalibrated):
            raise UncalibratedError(
                "the Decision is uncalibrated, and thresholds do not transfer between backends: "
                "tune them for this one, then pass allow_uncalibrated=True"
            )
        held = BANDS.index(previous.kept[0]) if previous else 0
        values = {key: _value(key, answer) for key, answer in decision.answers.items()}
        strictest = max(self._band(key, value, held) for key, value in values.items())
        return _verdict([BANDS[strictest]], values, decision)

    def check(self, questions: Questions) -> None:
        """Raise if a band could never be reached on these questions."""
        if unasked := self.per_question.keys() - questions.keys():
            raise ConfigurationError(
                f"per_question names {min(unasked)!r}, but the questions are {sorted(questions)}"
            )
        for key, question in questions.items():
            if isinstance(question, Choice):
                raise _no_choice(key)
            highest = len(question.criteria) - 1 if isinstance(question, Score) else 1
            ask_at, deny_at = self.per_question.get(key, self.boundaries)
            if ask_at > highest:
                raise ConfigurationError(
                    f"{key!r} ends at {highest}, so it can never reach ask_at={ask_at}: "
                    "lower that, or see per_question"
                )
            if highest < deny_at < math.inf:
                raise ConfigurationError(
                    f"{key!r} ends at {highest}, so it can never reach deny_at={deny_at}: "
                    "lower that, or never deny with math.inf (null in a file)"
                )

    def _band(self, key: str, value: float, held: int) -> int:
        # Hysteresis only delays leaving a stricter band. It never delays entering one.
        reached = 0
        for band, boundary in enumerate(self.per_question.get(key, self.boundaries), 1):
            if self.hysteresis and band <= held:
                boundary = round(boundary - self.hysteresis, 9)
            if value >= boundary:
                reached = band
        return reached


def bands(
    ask_at: float,
    deny_at: float,
    *,
    per_question: Mapping[str, tuple[float, float]] | None = None,
    expected: Iterable[float] = (),
    hysteresis: float = 0,
    allow_uncalibrated: bool = False,
) -> Bands:
    """allow below `ask_at`, deny from `deny_at`, and ask between. The strictest question wins.

    Args:
        ask_at: The lowest value that asks.
        deny_at: The lowest value that denies, or `math.inf` never to deny.
        per_question: Other boundaries for some questions, such as a noul beside a score.
        expected: Typical values. A boundary within 0.1 of one gives a `ClearanceWarning`.
        hysteresis: How far below a boundary a value must fall to leave the previous band.
        allow_uncalibrated: Rule on an uncalibrated Decision too.
    """
    pairs = [(ask_at, deny_at), *(per_question or {}).values()]
    if not all(-math.inf < lower <= upper for lower, upper in pairs):
        raise ConfigurationError("band boundaries are out of order: ask_at comes before deny_at")
    if not hysteresis >= 0:
        raise ConfigurationError("hysteresis cannot be negative")
    if not isinstance(allow_uncalibrated, bool):
        raise ConfigurationError(f"allow_uncalibrated is True or False, not {allow_uncalibrated!r}")
    for value in () if hysteresis else expected:
        for boundary in (boundary for pair in pairs for boundary in pair):
            if round(abs(value - boundary), 9) < CLEARANCE:
                message = f"the boundary {boundary} is within {CLEARANCE} of the expected {value}"
                warnings.warn(message, ClearanceWarning, stacklevel=2)
    return Bands((ask_at, deny_at), dict(per_question or {}), hysteresis, allow_uncalibrated)


def _value(key: str, answer: TypedAnswer) -> float:
    if isinstance(answer, ChoiceAnswer):
        raise _no_choice(key)
    return answer.score if isinstance(answer, ScoreAnswer) else answer.noul


def _no_choice(key: str) -> ConfigurationError:
    return ConfigurationError(f"bands rule on nouls and scores; {key!r} is a choice")


def _ranked(decision: Decision) -> dict[str, float]:
    answers = list(decision.answers.values())
    shares: Mapping[str, float]
    if len(answers) == 1 and isinstance(answers[0], ChoiceAnswer):
        shares = answers[0].probabilities
    elif all(isinstance(answer, NoulAnswer) for answer in answers):
        shares = {key: decision.noul(key).noul for key in decision.answers}
    else:
        raise ConfigurationError("one, top_k and at_least rank one choice, or any number of nouls")
    return dict(sorted(shares.items(), key=lambda pair: (-pair[1], pair[0])))


def _verdict(kept: Iterable[str], evidence: Mapping[str, float], decision: Decision) -> Verdict:
    return Verdict(tuple(kept), evidence, decision.model, decision.calibrated)
