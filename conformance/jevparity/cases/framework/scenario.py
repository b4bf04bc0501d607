"""One case's dealings with one port: the mocks that it sets up and the messages that it sends."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

import msgspec

from jevparity.cases.framework import fresh
from jevparity.cases.framework.endings import Breach, Inconclusive, Unrepresentable
from jevparity.cases.framework.questions import PLAIN_QUESTIONS, Questions, failure, plain_answer
from jevparity.cases.framework.settings import Setting
from jevparity.cases.framework.trace import ClassifierCall, Evaluating, SdkResult, Trace
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.mock import answers
from jevparity.mock.messages import Handler, Reply, Request, json_reply
from jevparity.protocol import Hello, encode
from jevparity.protocol.messages import Chat, Classifier, Evaluate, Message, Options, Together
from jevparity.protocol.replies import AdapterReply, Decision, Error
from jevparity.wire.json_data import Json, JsonObject, member

MODEL = "jev-latest"
DEFAULT_OPTIONS = Options()
Ok = TypeVar("Ok")
_BYSTANDERS: dict[str, object] = {
    "headers": {"X-Bystander": "plain"},
    "transport": {"X-Via": "plain"},
    "request_params": encode({"bystander": {"z": 1, "a": 0.5}}),
    "mark_body": "marked",
    "on_metric": True,
}
BYSTANDER_NEEDS = (
    *("options.headers", "options.transport", "options.body", "options.metrics"),
    "scenarios",
)


class Adapter(Protocol):
    """An adapter's process and the mock's server, as the runner lends them to a case."""

    def mount(self, token: str, handler: Handler, *, elsewhere: bool) -> str:
        """Serve a handler under /token until the case ends, perhaps on another origin."""

    async def send(
        self, message: Message[Ok], is_overdue: Callable[[], bool] | None
    ) -> tuple[AdapterReply[Ok] | None, str]:
        """The reply and what was written to stderr. No reply, if it became overdue."""

    async def change_process(self) -> None:
        """Send later messages to a process other than the one used so far."""


@dataclass(frozen=True, slots=True)
class Charge:
    """A breach that names its requirement, with the mock whose trace is its evidence."""

    breach: Breach
    mock: TracedMock | None


class Scenario:
    def __init__(
        self,
        name: str,
        seed: int,
        hello: Hello,
        setting: Setting,
        adapter: Adapter,
        shared: dict[Hashable, object],
    ) -> None:
        self.hello = hello
        self.features = hello.features
        self.setting = setting
        self.adapter = adapter
        self.seed = seed
        self.fresh = fresh.nonce(seed, name)
        """Text that is new for this case and run, so that no canned answer holds it."""
        self.tokens = fresh.token_count(seed)
        self.shared = shared
        """The controls that this port's cases have performed in this run."""
        self.control_passed = False
        """If so, a crash or a hang is the fault of the behaviour under test."""
        self.mocks: list[TracedMock] = []
        self.in_use: TracedMock | None = None
        """The mock of the latest message."""
        self.charges: list[Charge] = []
        self.digest: str | None = None
        self.spellings: dict[str, str] = {}
        self.observations: dict[str, str] = {}
        self._keeps_objects = False

    # What the mock says.

    def mock(
        self,
        classifier: Reply | Handler | None = None,
        script: Iterable[Reply | None] = (),
        *,
        elsewhere: bool = False,
    ) -> TracedMock:
        """After its `script`, the classifier gives that reply; by default, a valid one."""
        token = f"{self.fresh}-{len(self.mocks) + 1}"
        self.mocks.append(
            TracedMock(
                lambda handler: self.adapter.mount(token, handler, elsewhere=elsewhere),
                _always(classifier) if isinstance(classifier, Reply) else classifier or self.valid,
                script,
            )
        )
        return self.mocks[-1]

    def decision(self, said: JsonObject, **more: Json) -> dict[str, Json]:
        """A whole reply with these answers, and with this case's fresh model and usage."""
        return {**answers.decision(said, f"jev-{self.fresh}", self.tokens), **more}

    def answering(self, answer: Callable[[str, JsonObject, Json], Json], **more: Json) -> Handler:
        """A classifier that gives `answer(key, question, state)` to whatever it is asked."""

        def handler(request: Request) -> Reply:
            call = ClassifierCall(request)
            if not (questions := call.questions):
                return failure(422, message="not a System One request")
            said = {key: answer(key, question, call.state) for key, question in questions.items()}
            return json_reply(self.decision(said, **more))

        return handler

    def valid(self, request: Request) -> Reply:
        """A valid reply to whatever is asked."""
        return self.answering(lambda _key, question, _state: plain_answer(question))(request)

    def echoes(self, result: SdkResult[Decision]) -> bool:
        """Whether the Decision holds something that only the mock could have given it."""
        if result.ok is None:
            return False
        counted = member(result.ok.usage, "input_tokens") == self.tokens
        return counted or self.fresh in str(result.ok.model)

    # What the host gives the SDK.

    def classifier(self, mock: TracedMock, options: Options = DEFAULT_OPTIONS) -> Classifier:
        """A classifier that calls the mock."""
        path = "/v1/systemone" if self.hello.whole_url else "" if self.hello.appends_v1 else "/v1"
        key = options.api_key_env or fresh.KEY_ENV
        mock.keys.add(key)
        chosen = msgspec.structs.asdict(options)
        if self.setting.with_options:
            chosen |= {name: value for name, value in _BYSTANDERS.items() if not chosen[name]}
            if options.wrap_body:  # A classifier has one bodyTransform, and the case's own stays.
                chosen["mark_body"] = options.mark_body
        chosen |= {"base_url": mock.url + path, "model": options.model or MODEL, "api_key_env": key}
        # So that a case about something else never waits out an SDK's own many retries.
        chosen["retries"] = 1 if options.retries is None else options.retries
        return Classifier(**chosen)

    def chat(self, mock: TracedMock) -> Chat:
        return Chat(f"{mock.url}/v1", "chat", fresh.OTHER_KEY_ENV)

    def canary(self, variable: str) -> str:
        """The fake secret in one of the variables that adapters are given."""
        return fresh.canary(self.seed, variable)

    def keep(self, name: str) -> str:
        """A name under which the adapter keeps an object for the rest of this scenario."""
        self._keeps_objects = True
        return name

    def evaluation(
        self, mock: TracedMock, classifier: Classifier, questions: Questions, state: Json
    ) -> Evaluate:
        """The message for one evaluate, which is noted in the trace."""
        mock.trace.events.append(Evaluating(state, questions, classifier))
        mock.given |= {"state": state, "questions": questions}
        return Evaluate(
            classifier, encode(state), encode(questions, scramble=True), client=self.setting.client
        )

    # Sending.

    async def evaluate(
        self,
        questions: Questions = PLAIN_QUESTIONS,
        state: Json = None,
        *,
        options: Options = DEFAULT_OPTIONS,
        reply: Reply | Handler | None = None,
        script: Iterable[Reply | None] = (),
        mock: TracedMock | None = None,
        rounds: Sequence[dict[str, str]] = (),
        patience: float | None = None,
    ) -> SdkResult[Decision]:
        """Evaluate once, on a new mock with this `reply` and `script` unless one is given."""
        mock = mock or self.mock(reply, script)
        state = f"Parcel {self.fresh}" if state is None else state
        message = self.evaluation(mock, self.classifier(mock, options), questions, state)
        if rounds:
            message = msgspec.structs.replace(message, rounds=tuple(rounds))
        if chosen := msgspec.to_builtins(msgspec.structs.replace(options, records=None)):
            mock.given["options"] = chosen
        return await self.send(mock, message, patience)

    async def send(
        self, mock: TracedMock, message: Message[Ok], patience: float | None = None
    ) -> SdkResult[Ok]:
        """With `patience`, the kit ends the wait that long after the first request. It is no fault.

        Counting from the request leaves a slow process all the time that it needs to start.
        """
        result = await self._exchange(mock, message, patience)
        mock.trace.events.append(result)
        _refuse_if_not_the_sdks(result.error)
        return result

    async def send_together(
        self, mock: TracedMock, messages: Sequence[Message[Ok]]
    ) -> list[SdkResult[Ok]]:
        """Have the adapter start them all at once. The results share one trace and log."""
        whole = await self._exchange(mock, Together(tuple(messages)), None)
        if whole.ok is None or len(whole.ok.replies) != len(messages):
            mock.trace.events.append(whole)
            raise Inconclusive("the adapter did not answer each of the messages sent together")
        shared = whole.callbacks, whole.log, whole.started, whole.ended, whole.trace
        results = [SdkResult(ending.ok, ending.error, *shared) for ending in whole.ok.replies]
        mock.trace.events += results
        for result in results:
            _refuse_if_not_the_sdks(result.error)
        return results

    async def _exchange(
        self, mock: TracedMock, message: Message[Ok], patience: float | None
    ) -> SdkResult[Ok]:
        self.in_use = mock
        if self._keeps_objects:
            message = msgspec.structs.replace(message, scenario=self.fresh)
        earlier_events = len(mock.trace.events)

        def is_overdue() -> bool:
            requests = mock.trace.requests
            return bool(requests) and time.monotonic() > requests[0].arrived + (patience or 0)

        started = time.monotonic()
        reply, log = await self.adapter.send(message, is_overdue if patience else None)
        ended = time.monotonic()
        seen = Trace(mock.trace.events[earlier_events:])
        if reply is None:
            return SdkResult(None, None, (), log, started, ended, seen)
        return SdkResult(reply.ok, reply.error, reply.events, log, started, ended, seen)

    # Judging.

    @contextmanager
    def judging(self, requirement: str, since: int = 1) -> Iterator[None]:
        """Charge a breach in the block to this one requirement, and go on with the case."""
        try:
            yield
        except Breach as breach:
            self.charge(replace(breach, requirement=requirement, since=max(since, breach.since)))

    def charge(self, breach: Breach) -> None:
        self.charges.append(Charge(breach, self.in_use))


def _always(reply: Reply) -> Handler:
    return lambda _request: reply


def _refuse_if_not_the_sdks(error: Error | None) -> None:
    if error is not None and error.kind == "adapter":
        raise Inconclusive("the adapter could not do what it claims")
    if error is not None and error.kind == "unrepresentable":
        raise Unrepresentable(error.message)
