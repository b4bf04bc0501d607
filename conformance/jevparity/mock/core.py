"""The mock's behaviour, without I/O: a request goes in, is recorded, and a reply comes out."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, TypeAlias

from jevparity.mock.dialects import is_chat, scripted_model
from jevparity.mock.messages import Handler, Reply, Request, json_reply
from jevparity.mock.service import Service
from jevparity.wire.json_data import Json

__all__ = ["TOOL_OUTPUT", "Handler", "Mock", "Role", "role_of"]

Role: TypeAlias = Literal["classifier", "chat", "tool", "host"]

KEPT_REQUESTS = 1000
KEPT_BYTES = 32 * 1024 * 1024
TOOL_OUTPUT = "the tool ran"


def role_of(request: Request) -> Role:
    """Who was called. A wrong path still reaches the classifier, so that it is one fault."""
    # Tools and callbacks come first, since one may be named like a chat endpoint: /tool/messages.
    if "/tool/" in request.route:
        return "tool"
    if "/host/" in request.route:
        return "host"
    return "chat" if is_chat(request) else "classifier"


class Mock:
    """Plays the classifier, the chat model, tools (`/tool/NAME`) and the host (`/host/...`).

    Args:
        classifier: Answers the classifier's requests. By default, a plain `Service`.
        script: Replies that come first, one for each classifier request. None is a normal
            reply, and a 200 with no body but a `fault` or `held` is a normal reply with those.
            A handler makes its reply when its request comes.
        chat: Answers requests to the chat model, in any dialect.
        host: Answers callbacks, such as a human's.
        tool: Answers a tool's run. By default, with `TOOL_OUTPUT`.
    """

    def __init__(
        self,
        classifier: Handler | None = None,
        script: Iterable[Reply | Handler | None] = (),
        chat: Handler | None = None,
        host: Handler | None = None,
        tool: Handler | None = None,
    ) -> None:
        self.classifier = classifier or Service()
        self.script = deque(script)
        self.chat = chat or _SILENT_MODEL
        self.host = host or _no_host
        self.tool = tool or _plain_tool
        self.captured: deque[Request] = deque()
        self.dropped = 0
        """How many of the oldest requests were forgotten, to bound memory."""
        self._bytes = 0

    def requests(self, role: Role = "classifier") -> list[Request]:
        """What one of the parts has received, oldest first."""
        return [request for request in self.captured if role_of(request) == role]

    def tool_runs(self) -> list[tuple[str, Json]]:
        """Each tool that ran, with its arguments."""
        return [(run.route.rpartition("/")[2], run.json()) for run in self.requests("tool")]

    def handle(self, request: Request) -> Reply:
        try:
            request.reply = self._reply(request)
        except Exception as error:  # Still recorded, so that it never reads as "nothing sent".
            request.reply = json_reply({"detail": f"the mock could not answer: {error!r}"}, 400)
        self.captured.append(request)
        self._bytes += _weight(request)
        while len(self.captured) > KEPT_REQUESTS or (self._bytes > KEPT_BYTES and self.captured):
            self._bytes -= _weight(self.captured.popleft())
            self.dropped += 1
        return request.reply

    def _reply(self, request: Request) -> Reply:
        match role_of(request):
            case "chat":
                return self.chat(request)
            case "tool":
                return self.tool(request)
            case "host":
                return self.host(request)
        scripted = self.script.popleft() if self.script else None
        if scripted is None:
            return self.classifier(request)
        if callable(scripted):
            return scripted(request)
        if (scripted.fault or scripted.held) and scripted.status == 200 and not scripted.body:
            return replace(self.classifier(request), fault=scripted.fault, held=scripted.held)
        return scripted


def _weight(request: Request) -> int:
    replied = len(request.reply.body) if request.reply else 0
    return len(request.body) + replied + sum(map(len, request.headers.values()))


def _no_host(_request: Request) -> Reply:
    return json_reply(None)


def _plain_tool(_request: Request) -> Reply:
    return Reply(200, TOOL_OUTPUT.encode(), {"Content-Type": "text/plain"})


_SILENT_MODEL = scripted_model([])
