"""What a case's steps can do: mount a mock, and send the adapter a message."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable, Iterable
from typing import Any, Protocol, TypeVar, cast

from jevparity.cases.framework import fresh
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock import answers
from jevparity.mock.core import Handler, Mock
from jevparity.mock.messages import Reply, json_reply
from jevparity.protocol import Hello, encode

MODEL = "jev-latest"
PLAIN_QUESTIONS = {"late": {"type": "noul", "instructions": "Is the parcel late?"}}
_T = TypeVar("_T")


class Bench(Protocol):
    """One adapter process and the mock's server, as the runner lends them to a case."""

    def mount(self, token: str, mock: Mock, *, elsewhere: bool = False) -> str:
        """Serve a mock under /token until the case ends, perhaps on another origin."""

    async def send(
        self, message: dict[str, Any], patience: float | None
    ) -> tuple[dict[str, Any] | None, str]:
        """The reply and what was written to stderr. No reply, if `patience` ran out."""


class Lab:
    """One case's view of one port."""

    def __init__(
        self, name: str, seed: int, hello: Hello, bench: Bench, controls: dict[Hashable, Any]
    ) -> None:
        self.hello, self.seed = hello, seed
        self.fresh = fresh.nonce(seed, name)
        self.tokens = 1_000_000 + int(self.fresh[-8:], 16) % 9_000_000
        self.steps: list[Step] = []
        self.controlled = False
        """A control has passed, so a crash or a hang from here on is the behaviour's own."""
        self._bench, self._controls, self._staged = bench, controls, 0

    def stage(self, mock: Mock, *, elsewhere: bool = False) -> Step:
        """Give a mock a URL of its own, so that no late request is charged to another step."""
        self._staged += 1
        url = self._bench.mount(f"{self.fresh}-{self._staged}", mock, elsewhere=elsewhere)
        return Step(mock, url, self.fresh, self.tokens)

    def classifier(self, step: Step, *, slash: str = "", **options: Any) -> dict[str, Any]:
        """The options of a classifier that calls the step's mock."""
        base_url = step.url + ("" if self.hello.appends_v1 else "/v1") + slash
        return {"base_url": base_url, "model": MODEL, "api_key_env": fresh.KEY_ENV} | options

    def chat(self, step: Step) -> dict[str, str]:
        return {"base_url": f"{step.url}/v1", "model": "chat", "api_key_env": fresh.OTHER_KEY_ENV}

    def canary(self, variable: str) -> str:
        return fresh.canary(self.seed, variable)

    def decision(self, said: dict[str, Any]) -> dict[str, Any]:
        """A whole reply, with this case's fresh model and usage."""
        return answers.decision(said, f"jev-{self.fresh}", self.tokens)

    async def send(self, step: Step, op: str, patience: float | None = None, **fields: Any) -> Step:
        self.steps.append(step)
        step.started = time.monotonic()
        reply, step.stderr = await self._bench.send({"op": op, **fields}, patience)
        step.ended = time.monotonic()
        if reply is not None:
            step.value, step.error = reply.get("ok"), reply.get("error")
            step.events = reply.get("events", [])
        if step.error is not None and step.error["kind"] == "adapter":
            raise Inconclusive("the adapter could not do what it claims")
        return step

    async def evaluate(
        self,
        questions: dict[str, Any] = PLAIN_QUESTIONS,
        state: Any = None,
        *,
        reply: Reply | Handler | None = None,
        script: Iterable[Reply | None] = (),
        patience: float | None = None,
        rounds: list[dict[str, str]] | None = None,
        step: Step | None = None,
        **options: Any,
    ) -> Step:
        """Evaluate once. After the `script`, every request gets `reply`, or a valid one."""
        state = f"Parcel {self.fresh}" if state is None else state
        step = step or self.stage(Mock(script=script))
        if reply is None:
            step.mock.classifier = lambda _: json_reply(self.decision(plain_answers(questions)))
        else:
            step.mock.classifier = (lambda _: reply) if isinstance(reply, Reply) else reply
        step.given |= {"state": state, "questions": questions}
        if shown := {key: options[key] for key in options.keys() - {"model", "records"}}:
            step.given["options"] = dict(sorted(shown.items()))
        return await self.send(
            step,
            "evaluate",
            patience,
            classifier=self.classifier(step, **options),
            state=encode(state),
            questions=encode(questions, scramble=True),
            **({} if rounds is None else {"rounds": rounds}),
        )

    async def control(self, **options: Any) -> None:
        """Show that a plain evaluate works, so that a refusal afterwards means something."""
        step = await self.evaluate(**options)
        self.expect(
            bool(step.requests) and step.echoes, "a plain evaluate returns the mock's reply"
        )

    def expect(self, holds: bool, control: str) -> None:
        """End the case unjudged unless its control holds."""
        if not holds:
            raise Inconclusive(f"the control failed: {control}")
        self.controlled = True

    async def once(self, key: Hashable, perform: Callable[[], Awaitable[_T]]) -> _T:
        """A control that many cases share, performed by the first that needs it in this run."""
        async with self._controls.setdefault(("lock", key), asyncio.Lock()):
            if key not in self._controls:
                self.controlled = False
                self._controls[key] = await perform()
        return cast("_T", self._controls[key])


def plain_answers(questions: dict[str, Any]) -> dict[str, Any]:
    """A valid answer to each question. The last option or level leads."""
    return {
        key: answers.weighted(question, [1] * (_count(question) - 1) + [3 * _count(question)])
        for key, question in questions.items()
    }


def _count(question: dict[str, Any]) -> int:
    return 2 if question["type"] == "noul" else len(question["criteria"])
