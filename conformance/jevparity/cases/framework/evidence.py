"""A trace as labelled text, for someone who must act on a failure."""

import json

import msgspec

from jevparity.cases.framework.trace import (
    AgentBuilt,
    AnswerGiven,
    ApprovesAnother,
    ClassifierCall,
    Event,
    HookHeard,
    ModelAsked,
    ModelSaid,
    SdkResult,
    ToolRun,
    Trace,
)
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.mock.messages import Reply, Request
from jevparity.wire.json_data import member

_LISTED_REQUESTS = 4
_QUOTED_BYTES = 8000


def evidence_of(mock: TracedMock) -> list[tuple[str, str]]:
    """What the host gave, what the mock saw, and what the SDK last returned."""
    trace = mock.trace
    lines = [(label.capitalize(), shown(value)) for label, value in mock.given.items()]
    if trace.of(AgentBuilt) and trace.model_calls:
        lines.append(("The mock saw", "\n".join(_timeline(trace))))
    else:
        lines += _exchanges(trace)
    results = [event for event in trace.events if isinstance(event, SdkResult)]
    return [*lines, *(("The SDK returned", ending_of(result)) for result in results[-1:])]


def ending_of(result: SdkResult[object]) -> str:
    if (error := result.error) is not None:
        kind = "its own error" if error.kind == "sdk" else "an exception"
        return f"{kind}: {error.type}: {error.message}"
    return "nothing, in the time allowed" if result.ok is None else shown(result.ok)


def shown(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=_fields)


def _fields(struct: msgspec.Struct) -> dict[str, object]:
    """Those that are set. msgspec's own encoder would refuse a lone surrogate."""
    return {
        field.name: getattr(struct, field.name)
        for field in msgspec.structs.fields(struct)
        if getattr(struct, field.name) != field.default
    }


def _exchanges(trace: Trace) -> list[tuple[str, str]]:
    requests = [e.request for e in trace.events if isinstance(e, ClassifierCall | ModelAsked)]
    if not requests:
        return [("The mock saw", "no request")]
    lines = []
    previous_body = None
    for number, request in enumerate(requests[:_LISTED_REQUESTS], 1):
        body = "(the same body)" if request.body == previous_body else _quoted(request.body)
        previous_body = request.body
        lines.append((f"Request {number}", f"{_request_line(request)}\n{body}"))
        if reply := request.reply:
            lines.append((f"Reply {number}", f"{_head(reply)}\n{_quoted(reply.body)}".strip()))
    if len(requests) > _LISTED_REQUESTS:
        lines.append(("And", "more requests"))
    return lines


def _request_line(request: Request) -> str:
    below_the_mount = request.path.split("/", 2)[-1]
    return f"{request.method} /{below_the_mount} {request.problem or ''}".strip()


def _head(reply: Reply) -> str:
    parts = [str(reply.status), *(f"{name}: {value}" for name, value in reply.headers.items())]
    return ", ".join([*parts, reply.fault] if reply.fault else parts)


def _timeline(trace: Trace) -> list[str]:
    # The last result has a line of its own, below.
    events = trace.events[:-1] if isinstance(trace.events[-1], SdkResult) else trace.events
    return [line for line in map(_told, events) if line]


def _told(event: Event) -> str | None:
    match event:
        case ModelSaid(calls=[]):
            return "the model gave its last answer"
        case ModelSaid(calls=calls):
            wanted = (f"{call.tool} {call.arguments_text[:200]}" for call in calls)
            return f"the model asked for {', '.join(wanted)}"
        case ClassifierCall(request=Request(reply=Reply() as reply)):
            return _classifier_said(event, reply)
        case HookHeard(hook=hook, command=command, verdict=verdict):
            return f"hook {hook + 1}, on {shown(command)}: {verdict}"
        case AnswerGiven(shown=asked, reaction=reaction):
            said = "approves another id" if isinstance(reaction, ApprovesAnother) else reaction
            return f"the human {said}, when shown: {asked.request.prompt or shown(asked.request)}"
        case ToolRun(tool=tool, arguments=arguments):
            return f"THE TOOL RAN: {tool} {shown(arguments)[:300]}"
        case SdkResult():
            return f"the SDK returned {ending_of(event)[:200]}"
    return None


def _classifier_said(call: ClassifierCall, reply: Reply) -> str:
    if not call.answers:
        return f"the classifier replied {_head(reply)}: {_quoted(reply.body)}"
    values = [member(answer, str(member(answer, "type"))) for answer in call.answers.values()]
    return f"the classifier answered {shown(values)}"


def _quoted(body: bytes) -> str:
    return body[:_QUOTED_BYTES].decode(errors="backslashreplace")
