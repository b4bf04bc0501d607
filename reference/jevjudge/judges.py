"""`judge(on=, ask=, rule=)`: what to look at, what to ask, and how to rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from jevjudge.chat import Message
from jevjudge.classifier import Classifier
from jevjudge.decision import Decision
from jevjudge.effects import Seam, invoke, overridable, run_blocking
from jevjudge.errors import ConfigurationError, InvalidRequestError, UncalibratedError
from jevjudge.failures import Failure
from jevjudge.guard import Guard
from jevjudge.hooks import Attempt, ToolHook
from jevjudge.items import Ask, EachItem, Items, OverItems, Roster, questions_for, roster
from jevjudge.questions import Choice, Content, Noul, Questions, check_request
from jevjudge.rules import AtLeast, Bands, One, Rule, TopK, Verdict
from jevjudge.spelling import check_names


class Evaluator(Protocol):
    """What a judge needs of a Classifier."""

    async def aevaluate(self, state: Content, questions: Questions) -> Decision: ...


class _Watched:
    """Remembers what a classifier raised, to tell that from a mistake in `on` or in the rule."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self.raised: Exception | None = None

    async def aevaluate(self, state: Content, questions: Questions) -> Decision:
        try:
            return await overridable(self._classifier.aevaluate(state, questions))
        except Exception as error:
            self.raised = error
            raise


@dataclass(frozen=True, slots=True)
class Route:
    """The agent for a task, or None, with the distribution behind that."""

    agent: str | None
    probabilities: Mapping[str, float]


class Judge(ABC):
    """Made by `judge` or `tree`. `rule` raises on failure; the adapters apply `fail_closed`."""

    fail_closed: bool
    has_bands: bool

    def rule(
        self,
        classifier: Classifier,
        state: Any,
        items: Items = (),
        *,
        previous: Verdict | None = None,
    ) -> Verdict:
        """Look, ask and rule. `previous` is the last Verdict on this subject, for hysteresis."""
        return run_blocking(self.arule(classifier, state, items, previous=previous))

    @abstractmethod
    async def arule(
        self,
        classifier: Evaluator,
        state: Any,
        items: Items = (),
        *,
        previous: Verdict | None = None,
    ) -> Verdict:
        """The async twin of `rule`."""

    def as_guardrail(self, classifier: Classifier, only: Collection[str] | None = None) -> ToolHook:
        """A before-tool hook on the state `{"tool", "arguments"}`. The rule must be bands."""
        self._require(bands=True, adapter="a guard")
        self._check_without_items("a guard")
        guard = Guard(partial(self._attempt, classifier, {}), only, self.fail_closed)
        return ToolHook(guard.hear, guard.check_tools)

    def as_task_guard(self, classifier: Classifier) -> ToolHook:
        """A guard on the `task` tool alone, by which an agent delegates."""
        return self.as_guardrail(classifier, only={"task"})

    def as_skill_hint(
        self, classifier: Classifier, skills: Items
    ) -> Seam[list[Message], list[Message] | None]:
        """A before-model hook on `{"request"}` that names the kept skills and removes nothing."""
        self._require(bands=False, adapter="a skill hint")
        offered = roster(skills)
        self._check_against(offered)

        async def hook(messages: list[Message]) -> list[Message] | None:
            said = [message.get("content") for message in messages if message["role"] == "user"]
            outcome = await self._attempt(classifier, offered, {"request": said[-1:]})
            if isinstance(outcome, Failure):
                outcome.report("no skill is hinted at")
                return None
            return _with_hint(messages, outcome.kept) if outcome.kept else None

        return Seam(hook)

    def as_verify(
        self, classifier: Classifier, reason: str = "the task is not finished"
    ) -> Seam[Attempt, str | None]:
        """A verifier on `{"task", "answer"}`. It accepts if every question is kept, or on allow."""
        self._check_can_reject()

        async def verify(attempt: Attempt) -> str | None:
            state = {"task": attempt.task, "answer": attempt.answer}
            outcome = await self._attempt(classifier, {}, state)
            if isinstance(outcome, Verdict):
                wanted = {"allow"} if self.has_bands else set(outcome.evidence)
                return None if set(outcome.kept) == wanted else reason
            if not self.fail_closed and outcome.is_outage:
                outcome.report("the answer is accepted unverified")
                return None
            outcome.report("the answer is sent back")
            return "the answer could not be verified"

        return Seam(verify)

    def as_route(self, classifier: Classifier, agents: Items) -> Seam[Content, Route]:
        """A function from a task to a `Route`, on the state `{"task"}`."""
        self._require(bands=False, adapter="a route")
        offered = roster(agents)
        self._check_against(offered)

        async def route(task: Content) -> Route:
            outcome = await self._attempt(classifier, offered, {"task": task})
            if isinstance(outcome, Failure):
                outcome.report("the task is routed to nobody")
                return Route(None, {})
            return Route(next((n for n in outcome.kept if n in offered), None), outcome.evidence)

        return Seam(route)

    async def _attempt(
        self, classifier: Classifier, items: Roster, state: Any, previous: Verdict | None = None
    ) -> Verdict | Failure:
        """The host's own mistakes still raise: swallowing one would hide it for good."""
        watched = _Watched(classifier)
        try:
            return await overridable(self.arule(watched, state, items, previous=previous))
        except ConfigurationError:
            raise
        except Exception as error:
            if error is watched.raised or isinstance(error, UncalibratedError):
                return Failure(error)
            raise

    @abstractmethod
    def _check_without_items(self, adapter: str) -> None:
        """Raise if the questions cannot be asked by an adapter that has no items to offer."""

    @abstractmethod
    def _check_against(self, offered: Roster) -> None:
        """Raise if the judge could only keep names that are not these items'."""

    @abstractmethod
    def _check_can_reject(self) -> None:
        """Raise if, as a verifier, the judge would not follow the classifier's answers."""

    def _require(self, *, bands: bool, adapter: str) -> None:
        if self.has_bands != bands:
            rules = "bands" if bands else "one, top_k or at_least"
            raise ConfigurationError(f"{adapter} needs a judge that rules by {rules}")


class _Single(Judge):
    def __init__(
        self, on: Callable[[Any], Any] | None, ask: Ask, rule: Rule, fail_closed: bool
    ) -> None:
        self._on, self._ask, self._rule = on, dict(ask), rule
        self.fail_closed, self.has_bands = fail_closed, isinstance(rule, Bands)

    async def arule(
        self,
        classifier: Evaluator,
        state: Any,
        items: Items = (),
        *,
        previous: Verdict | None = None,
    ) -> Verdict:
        questions = questions_for(self._ask, roster(items))
        if isinstance(self._rule, Bands):
            self._rule.check(questions)
        seen = state if self._on is None else await invoke(self._on, state)
        return self._rule(await overridable(classifier.aevaluate(seen, questions)), previous)

    def _check_without_items(self, adapter: str) -> None:
        if any(isinstance(entry, OverItems | EachItem) for entry in self._ask.values()):
            raise ConfigurationError(f"{adapter} has no items for OverItems or EachItem")
        questions = questions_for(self._ask, {})
        try:
            check_request("", questions)
        except InvalidRequestError as error:
            raise ConfigurationError(f"{adapter} could never rule: {error}") from None
        if isinstance(self._rule, Bands):
            self._rule.check(questions)

    def _check_against(self, offered: Roster) -> None:
        names: list[str] = []
        for key, question in questions_for(self._ask, offered).items():
            names += question.criteria if isinstance(question, Choice) else [key]
        check_names("the judge", names, offered)

    def _check_can_reject(self) -> None:
        if isinstance(self._rule, One | TopK) or self._rule == AtLeast(0):
            raise ConfigurationError(
                "one(), top_k() and at_least(0) keep an answer even at probability 0: "
                "a verifier needs at_least with a threshold, or bands"
            )
        self._check_without_items("a verifier")
        only_nouls = all(isinstance(question, Noul) for question in self._ask.values())
        if isinstance(self._rule, AtLeast) and not only_nouls:
            raise ConfigurationError("a verifier that rules by at_least asks only nouls")


class _Tree(Judge):
    def __init__(self, stages: tuple[Judge, ...]) -> None:
        self._stages = stages
        self.fail_closed, self.has_bands = any(stage.fail_closed for stage in stages), False

    async def arule(
        self,
        classifier: Evaluator,
        state: Any,
        items: Items = (),
        *,
        previous: Verdict | None = None,
    ) -> Verdict:
        left, calibrated = roster(items), True
        for stage in self._stages:
            verdict = await stage.arule(classifier, state, left)
            calibrated &= verdict.calibrated
            left = {name: left[name] for name in verdict.kept if name in left}
            if not left:
                break
        return replace(verdict, calibrated=calibrated)

    def _check_without_items(self, adapter: str) -> None:
        raise ConfigurationError(f"a tree narrows down items, and {adapter} has none")

    def _check_against(self, offered: Roster) -> None:
        for stage in self._stages:
            stage._check_against(offered)

    def _check_can_reject(self) -> None:
        self._check_without_items("a verifier")


def _with_hint(messages: list[Message], skills: tuple[str, ...]) -> list[Message]:
    hint = "These skills look relevant: " + ", ".join(skills)
    return [*messages, {"role": "system", "content": hint}]


def judge(
    *, ask: Ask, rule: Rule, on: Callable[[Any], Any] | None = None, fail_closed: bool = True
) -> Judge:
    """Build a judge. It interprets inside a boundary; it is never the boundary.

    Args:
        ask: Questions by key. `OverItems` and `EachItem` are filled in when the judge rules.
        rule: `one()`, `top_k(k)`, `at_least(p)` or `bands(ask_at, deny_at)`.
        on: Picks what the backend may see from the state. Without it, all of the state is sent.
        fail_closed: When the classifier fails, a guard denies and a verifier sends the run back.
            If False they pass instead, but only in an outage.
    """
    if not ask:
        raise ConfigurationError("a judge needs at least one question")
    if not isinstance(fail_closed, bool):
        raise ConfigurationError(f"fail_closed is True or False, not {fail_closed!r}")
    return _Single(on, ask, rule, fail_closed)


def tree(*stages: Judge) -> Judge:
    """Judges in sequence. Each is offered only the items that the last one kept."""
    if not stages or any(stage.has_bands for stage in stages):
        raise ConfigurationError("a tree is one or more judges that keep items, and bands do not")
    return _Tree(stages)
