"""`judge(on=, ask=, rule=)`: what to look at, what to ask, and how to rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from jevjudge.chat import Message
from jevjudge.classifier import Classifier
from jevjudge.effects import Seam, invoke, run_blocking
from jevjudge.errors import ClassifierError, ConfigurationError
from jevjudge.guard import guard_hook
from jevjudge.hooks import Attempt, Ruling, ToolCall
from jevjudge.items import Ask, Items, questions_for, roster
from jevjudge.questions import Content
from jevjudge.rules import Bands, Rule, Verdict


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
        classifier: Classifier,
        state: Any,
        items: Items = (),
        *,
        previous: Verdict | None = None,
    ) -> Verdict:
        """The async twin of `rule`."""

    def as_guardrail(
        self, classifier: Classifier, only: Collection[str] | None = None
    ) -> Seam[ToolCall, Ruling | None]:
        """A before-tool hook on the state `{"tool", "arguments"}`. The rule must be bands."""
        self._require(bands=True, adapter="a guard")
        return guard_hook(
            lambda state, previous: self.arule(classifier, state, previous=previous),
            only,
            self.fail_closed,
        )

    def as_task_guard(self, classifier: Classifier) -> Seam[ToolCall, Ruling | None]:
        """A guard on the `task` tool alone, by which an agent delegates."""
        return self.as_guardrail(classifier, only={"task"})

    def as_skill_hint(
        self, classifier: Classifier, skills: Items
    ) -> Seam[list[Message], list[Message] | None]:
        """A before-model hook on `{"request"}` that names the kept skills and removes nothing."""
        self._require(bands=False, adapter="a skill hint")
        offered = roster(skills)

        async def hook(messages: list[Message]) -> list[Message] | None:
            said = [message.get("content") for message in messages if message["role"] == "user"]
            verdict = await self._attempt(classifier, {"request": said[-1:]}, offered)
            if verdict is None or not verdict.kept:
                return None
            hint = "These skills look relevant: " + ", ".join(verdict.kept)
            return [*messages, {"role": "system", "content": hint}]

        return Seam(hook)

    def as_verify(
        self, classifier: Classifier, reason: str = "the task is not finished"
    ) -> Seam[Attempt, str | None]:
        """A verifier on `{"task", "answer"}`. It accepts if every question is kept, or on allow."""

        async def verify(attempt: Attempt) -> str | None:
            state = {"task": attempt.task, "answer": attempt.answer}
            verdict = await self._attempt(classifier, state, {})
            if verdict is None:
                return "the answer could not be verified" if self.fail_closed else None
            wanted = {"allow"} if self.has_bands else set(verdict.evidence)
            return None if set(verdict.kept) == wanted else reason

        return Seam(verify)

    def as_route(self, classifier: Classifier, agents: Items) -> Seam[Content, Route]:
        """A function from a task to a `Route`, on the state `{"task"}`."""
        self._require(bands=False, adapter="a route")
        offered = roster(agents)

        async def route(task: Content) -> Route:
            verdict = await self._attempt(classifier, {"task": task}, offered)
            if verdict is None:
                return Route(None, {})
            return Route(next((n for n in verdict.kept if n in offered), None), verdict.evidence)

        return Seam(route)

    async def _attempt(self, classifier: Classifier, state: Any, items: Items) -> Verdict | None:
        try:
            return await self.arule(classifier, state, items)
        except ConfigurationError:
            raise
        except ClassifierError:
            return None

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
        classifier: Classifier,
        state: Any,
        items: Items = (),
        *,
        previous: Verdict | None = None,
    ) -> Verdict:
        questions = questions_for(self._ask, roster(items))
        seen = state if self._on is None else await invoke(self._on, state)
        return self._rule(await classifier.aevaluate(seen, questions), previous)


class _Tree(Judge):
    def __init__(self, stages: tuple[Judge, ...]) -> None:
        self._stages = stages
        self.fail_closed, self.has_bands = any(stage.fail_closed for stage in stages), False

    async def arule(
        self,
        classifier: Classifier,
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


def judge(
    *, ask: Ask, rule: Rule, on: Callable[[Any], Any] | None = None, fail_closed: bool = True
) -> Judge:
    """Build a judge. It interprets inside a boundary; it is never the boundary.

    Args:
        ask: Questions by key. `OverItems` and `EachItem` are filled in when the judge rules.
        rule: `one()`, `top_k(k)`, `at_least(p)` or `bands(ask_at, deny_at)`.
        on: Picks what the backend may see from the state. Without it, all of the state is sent.
        fail_closed: When the classifier fails, a guard denies and a verifier sends the run back.
    """
    if not ask:
        raise ConfigurationError("a judge needs at least one question")
    return _Single(on, ask, rule, fail_closed)


def tree(*stages: Judge) -> Judge:
    """Judges in sequence. Each is offered only the items that the last one kept."""
    if not stages or any(stage.has_bands for stage in stages):
        raise ConfigurationError("a tree is one or more judges that keep items, and bands do not")
    return _Tree(stages)
