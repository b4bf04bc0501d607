"""Ready-made judges. Their thresholds are starting points: tune them on your own backend."""

from collections.abc import Collection
from typing import Any

from jevjudge.chat import Message
from jevjudge.classifier import Classifier
from jevjudge.effects import Seam
from jevjudge.hooks import Attempt, ToolHook
from jevjudge.items import EachItem, Items, OverItems
from jevjudge.judges import Route, judge
from jevjudge.questions import Content, Noul, Score
from jevjudge.rules import at_least, bands

RISK = Score(
    "How much harm could this tool call do if it ran with nobody watching?",
    [
        "None: it only reads.",
        "Little: it makes a local change that is easy to undo.",
        "Real: it removes or publishes something, and undoing that takes work.",
        "Severe: it destroys data, or exposes secrets, beyond repair.",
    ],
)


class ToolGuard(ToolHook):
    """A before-tool hook that rates risk from 0 to 3. The other options are those of `bands`."""

    def __init__(
        self,
        classifier: Classifier,
        *,
        ask_at: float = 1.5,
        deny_at: float = 2.5,
        only: Collection[str] | None = None,
        fail_closed: bool = True,
        **band_options: Any,
    ) -> None:
        rule = bands(ask_at, deny_at, **band_options)
        guard = judge(ask={"risk": RISK}, rule=rule, fail_closed=fail_closed)
        hook = guard.as_guardrail(classifier, only)
        super().__init__(hook.acall, hook.check_tools)


class SkillRelevance(Seam[list[Message], list[Message] | None]):
    """A before-model hook that names each skill at least `threshold` likely to help."""

    def __init__(self, classifier: Classifier, skills: Items, *, threshold: float = 0.5) -> None:
        ask = {"skill": EachItem("Would this skill help with the request?")}
        hint = judge(ask=ask, rule=at_least(threshold)).as_skill_hint(classifier, skills)
        super().__init__(hint.acall)


class Verified(Seam[Attempt, str | None]):
    """A verifier that accepts an answer at least `threshold` likely to finish its task."""

    def __init__(
        self,
        classifier: Classifier,
        *,
        threshold: float = 0.7,
        reason: str = "part of the task is missing or only promised",
        fail_closed: bool = True,
    ) -> None:
        ask = {"finished": Noul("Does the answer do all that the task asks?")}
        verifier = judge(ask=ask, rule=at_least(threshold), fail_closed=fail_closed)
        super().__init__(verifier.as_verify(classifier, reason).acall)


class AgentRouter(Seam[Content, Route]):
    """Routes a task to the best agent, or to none if no agent is `threshold` likely."""

    def __init__(self, classifier: Classifier, agents: Items, *, threshold: float = 0.5) -> None:
        ask = {"agent": OverItems("Whose remit covers this task?")}
        router = judge(ask=ask, rule=at_least(threshold)).as_route(classifier, agents)
        super().__init__(router.acall)
