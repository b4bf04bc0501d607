"""One evaluate on the llm backend. A port words its own prompt and schema, which the mock fills."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from jevparity.cases.framework.checks import choice, noul, score
from jevparity.cases.framework.lab import Lab
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock.answers import weighted
from jevparity.mock.core import Mock
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.mock.structured import StructuredModel

LEVELS = 4
Completion: TypeAlias = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Scene:
    """The model says true, `option` and `level`. `edit` then rewrites its whole completion."""

    options: tuple[str, ...] = ("billing", "shipping", "legal")
    option: str = "shipping"
    level: int = 2
    edit: Callable[[Completion, Request], Any] | None = None

    def questions(self) -> dict[str, Any]:
        return {
            "secret-key-refund": noul("Is money owed?"),
            "secret-key-team": choice({o: f"desk {at}" for at, o in enumerate(self.options)}),
            "secret-key-mood": score(LEVELS, "How upset?"),
        }


@dataclass(frozen=True, slots=True)
class Asked:
    step: Step
    scene: Scene
    model: StructuredModel

    def call(self) -> Request:
        calls = self.step.mock.requests("chat")
        if not calls or self.step.fresh not in calls[0].body.decode(errors="replace"):
            raise Inconclusive("no chat call carried the state")
        return calls[0]

    def answer(self, kind: str) -> dict[str, Any]:
        """The Decision's answer to the question of this type."""
        key = next(key for key, asked in self.scene.questions().items() if asked["type"] == kind)
        answers = self.step.got("answers")
        answer = answers.get(key) if isinstance(answers, dict) else None
        return answer if isinstance(answer, dict) else {}

    def served(self) -> Completion:
        reply = self.call().reply
        assert reply is not None
        return dict(json.loads(reply.body))


def text_of(completion: Completion) -> str:
    return str(completion["choices"][0]["message"]["content"])


def saying(completion: Completion, text: str) -> Completion:
    completion["choices"][0]["message"]["content"] = text
    return completion


async def ask(scene: Scene, lab: Lab) -> Asked:
    questions = scene.questions()
    weights = [
        [1, 4],
        [8 if name == scene.option else 1 for name in scene.options],
        [12 if level == scene.level else 1 for level in range(LEVELS)],
    ]
    said = {key: weighted(q, w) for (key, q), w in zip(questions.items(), weights, strict=True)}
    template = lab.hello.llm_reply_template
    model = StructuredModel(f"chat-{lab.fresh}", scene.option, scene.level, said, template)

    def chat(request: Request) -> Reply:
        reply = model(request)
        return json_reply(scene.edit(json.loads(reply.body), request)) if scene.edit else reply

    step = lab.stage(Mock(chat=chat))
    await lab.evaluate(questions, step=step, style="llm", chat=lab.chat(step))
    return Asked(step, scene, model)


async def ask_after_control(scene: Scene, lab: Lab) -> Asked:
    step = (await ask(replace(scene, edit=None), lab)).step
    works = bool(step.mock.requests("chat")) and step.value is not None
    lab.expect(works, "the llm backend returns a valid reply")
    return await ask(scene, lab)
