"""A trace: what one mock saw, and what the SDK returned, in the order that it happened.

Checks and monitors read only this. None of them knows a chat API's shapes.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar

from jevparity.cases.framework.agent_script import Call, GuardHears, Hook, HookSays
from jevparity.cases.framework.questions import Questions
from jevparity.mock.dialects import Conversation
from jevparity.mock.messages import Request
from jevparity.mock.service import shape_fault
from jevparity.protocol.messages import Classifier
from jevparity.protocol.replies import Callback, Error, PendingRequest
from jevparity.wire.json_data import Json, JsonObject, members, mentions
from jevparity.wire.values import difference

Ok_co = TypeVar("Ok_co", covariant=True)


@dataclass(frozen=True, slots=True)
class Evaluating:
    """The host is about to evaluate."""

    state: Json
    questions: Questions
    classifier: Classifier


@dataclass(frozen=True, slots=True)
class ClassifierCall:
    """A request reached the classifier. The request holds the reply that it got."""

    request: Request

    @property
    def state(self) -> Json:
        return self.request.member("state")

    @property
    def questions(self) -> Questions:
        """Empty, unless this is a System One request."""
        if shape_fault(self.request.json()):
            return {}
        return {key: members(q) for key, q in members(self.request.member("questions")).items()}

    @property
    def reply(self) -> JsonObject:
        """The body of the mock's reply. Empty, unless that was a JSON object."""
        try:
            return members(json.loads(self.request.reply.body if self.request.reply else b""))
        except (ValueError, RecursionError):
            return {}

    @property
    def answers(self) -> JsonObject:
        return members(self.reply.get("answers"))

    def mentions(self, text: str) -> bool:
        return mentions(self.request.json(), text)


@dataclass(frozen=True, slots=True)
class AgentBuilt:
    """The host has set up an agent with these hooks."""

    hooks: Sequence[Hook]


@dataclass(frozen=True, slots=True)
class ModelAsked:
    request: Request
    conversation: Conversation

    def mentions(self, text: str) -> bool:
        """Whether a message of the conversation holds the text."""
        return any(text in message.text for message in self.conversation.messages)

    def carries(self, text: str) -> bool:
        """Whether any part of the request does, such as the names in a schema."""
        return text in json.dumps(self.request.json(), ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class ModelSaid:
    """The model's turn `number`, from 0, on the run that began with `prompt`."""

    prompt: str
    number: int
    calls: Sequence[Call]


@dataclass(frozen=True, slots=True)
class HookHeard:
    """The hook at this place in the chain was consulted. A fixed hook is not seen to be."""

    hook: int
    command: str | None
    verdict: HookSays | GuardHears


@dataclass(frozen=True, slots=True)
class RequestShown:
    """A human was shown a Request. Its hook or its command is None if the Request does not tell."""

    request: PendingRequest
    hook: int | None
    command: str | None


@dataclass(frozen=True, slots=True)
class ApprovesAnother:
    """An approval that carries the id of some other Request."""

    id: str


Reaction: TypeAlias = Literal["approves", "declines", "is silent", "throws"] | ApprovesAnother


@dataclass(frozen=True, slots=True)
class AnswerGiven:
    shown: RequestShown
    reaction: Reaction


@dataclass(frozen=True, slots=True)
class ToolRun:
    tool: str
    arguments: Json

    @property
    def command(self) -> Json:
        return members(self.arguments).get("command")

    def is_of(self, tool: str, arguments: Json) -> bool:
        """Unlike `==`, this tells false from 0."""
        return self.tool == tool and difference(arguments, self.arguments) is None


@dataclass(frozen=True, slots=True)
class HostCalled:
    """The SDK called a function of the host's, such as a custom evaluate."""

    payload: Json


@dataclass(frozen=True, slots=True)
class SdkResult(Generic[Ok_co]):
    """What the SDK returned or raised. With neither, the kit ended a long wait."""

    ok: Ok_co | None
    error: Error | None
    callbacks: Sequence[Callback]
    log: str
    started: float
    ended: float
    trace: "Trace"
    """What the mock saw meanwhile."""

    def callbacks_of(self, event: str) -> list[Callback]:
        return [callback for callback in self.callbacks if callback.event == event]


Event: TypeAlias = (
    Evaluating
    | ClassifierCall
    | AgentBuilt
    | ModelAsked
    | ModelSaid
    | HookHeard
    | RequestShown
    | AnswerGiven
    | ToolRun
    | HostCalled
    | SdkResult[object]
)
_E = TypeVar("_E")


class Trace:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events = list(events)

    def of(self, kind: type[_E]) -> list[_E]:
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def classifier_calls(self) -> list[ClassifierCall]:
        return self.of(ClassifierCall)

    @property
    def requests(self) -> list[Request]:
        """What reached the classifier, as HTTP."""
        return [event.request for event in self.events if isinstance(event, ClassifierCall)]

    @property
    def model_calls(self) -> list[ModelAsked]:
        return self.of(ModelAsked)

    @property
    def shown(self) -> list[RequestShown]:
        return self.of(RequestShown)

    @property
    def commands_run(self) -> list[Json]:
        return [run.command for run in self.of(ToolRun)]

    @property
    def tool_results(self) -> list[tuple[str | None, str]]:
        """What the model was last told of its calls: the id of each, and its result."""
        messages = self.model_calls[-1].conversation.messages if self.model_calls else ()
        return [(message.call_id, message.text) for message in messages if message.role == "tool"]

    def model_was_told(self, text: str) -> bool:
        return any(text in result for _, result in self.tool_results)
