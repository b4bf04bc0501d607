"""The transcript of one message to an adapter: what it returned, and what the mock saw."""

import json
from dataclasses import dataclass, field
from typing import Any

from jevparity.mock.core import Mock, role_of
from jevparity.mock.messages import Request

_LISTED_REQUESTS = 4


class Inconclusive(Exception):
    """Nothing more can be judged. This is never a pass, and never the SDK's failure."""


@dataclass(slots=True)
class Step:
    """With neither `value` nor `error`, the kit ran out of patience and ended the wait."""

    mock: Mock
    url: str
    fresh: str
    tokens: int
    given: dict[str, Any] = field(default_factory=dict)
    """What the host passed to the SDK, in plain form."""
    value: dict[str, Any] | None = None
    error: dict[str, str] | None = None
    events: list[dict[str, Any]] = field(default_factory=list)
    stderr: str = ""
    started: float = 0
    ended: float = 0
    timeline: bool = False
    """Show the captured requests as a story, not as bodies."""

    @property
    def requests(self) -> list[Request]:
        """What reached the classifier."""
        return self.mock.requests()

    @property
    def refused(self) -> bool:
        """The SDK raised its own error, as opposed to a stray exception."""
        return self.error is not None and self.error["kind"] == "sdk"

    @property
    def echoes(self) -> bool:
        """The Decision holds something that only this step's reply could have given it."""
        usage = self.got("usage")
        counted = isinstance(usage, dict) and usage.get("input_tokens") == self.tokens
        return counted or self.fresh in str(self.got("model"))

    def got(self, name: str) -> Any:
        return self.value.get(name) if self.value else None

    def events_of(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["event"] == kind]

    def outcome(self) -> str:
        if self.error is not None:
            kind = "its own error" if self.refused else "a stray exception"
            return f"{kind}: {self.error.get('type', '')}: {self.error['message']}"
        return "nothing, in the time allowed" if self.value is None else shown(self.value)

    def evidence(self) -> list[tuple[str, str]]:
        """What was sent and seen, as labelled text."""
        lines = [(label.capitalize(), shown(value)) for label, value in self.given.items()]
        if self.timeline and self.mock.captured:
            lines.append(("The mock saw", "\n".join(map(_event, self.mock.captured))))
        else:
            lines += _exchanges(list(self.mock.captured))
        return [*lines, ("The SDK returned", self.outcome())]


def shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _exchanges(requests: list[Request]) -> list[tuple[str, str]]:
    lines = [] if requests else [("The mock saw", "no request")]
    previous = None
    for number, request in enumerate(requests[:_LISTED_REQUESTS], 1):
        body = "(the same body)" if request.body == previous else _text(request.body)
        previous = request.body
        line = f"{request.method} /{request.path.split('/', 2)[-1]} {request.problem or ''}"
        lines.append((f"Request {number}", f"{line.strip()}\n{body}"))
        if reply := request.reply:
            headers = [f"{name}: {value}" for name, value in reply.headers.items()]
            head = ", ".join([str(reply.status), *headers, *filter(None, [reply.fault])])
            lines.append((f"Reply {number}", f"{head}\n{_text(reply.body)}".strip()))
    if len(requests) > _LISTED_REQUESTS:
        lines.append(("And", "more requests"))
    return lines


def _event(request: Request) -> str:
    """One line of an agent run's timeline."""
    reply = request.reply
    assert reply is not None
    match role_of(request):
        case "chat":
            wants = b'"tool_calls":' in reply.body
            return "the model " + ("asked for a tool call" if wants else "gave its last answer")
        case "tool":
            return f"THE TOOL RAN: {request.path.rpartition('/')[2]} {shown(request.json())}"
        case "host":
            said = {b"true": "approved", b"false": "declined"}
            answer = next((word for text, word in said.items() if text in reply.body), "was shown")
            return f"the host {answer}: {shown(request.member('prompt'))}"
    try:
        answers = json.loads(reply.body)["answers"].values()
        values = [{k: v for k, v in answer.items() if k == answer["type"]} for answer in answers]
    except (ValueError, LookupError, TypeError, AttributeError):
        return f"the classifier replied {reply.status}: {_text(reply.body)}"
    return f"the classifier answered {shown(values)}"


def _text(body: bytes) -> str:
    return body[:8000].decode(errors="backslashreplace")
