"""The mock for anyone's tests: it follows scripts, and takes them over HTTP under `/_mock/`."""

import codecs
from dataclasses import replace

from jevparity.errors import KitError
from jevparity.mock.choosing import ChosenAnswers
from jevparity.mock.core import Mock
from jevparity.mock.dialects import scripted_model
from jevparity.mock.messages import Handler, Reply, Request, json_reply
from jevparity.mock.scripts import Script, ScriptedReply, script_from
from jevparity.mock.service import Service, with_request_id
from jevparity.wire.canonical import NotJson
from jevparity.wire.json_data import JsonObject
from jevparity.wire.parsing import parse

CAPTURE_PATH = "/_mock/requests"
SCRIPT_PATH = "/_mock/script"
_PLAIN_HEADERS = ("accept", "content-", "host", "user-agent", "connection", "transfer-encoding")


class Standalone:
    """A service, a chat model, and what a test has told them to say."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.reset()

    def reset(self) -> None:
        """Forget every script, and all that was captured."""
        self.chosen = ChosenAnswers()
        self.mock = Mock(lambda request: self.service(request, self.chosen))

    def follow(self, script: Script) -> None:
        """Queue its replies, add its answers, and take its chat in place of the last."""
        self.mock.script += map(self._handler, script.replies)
        for text, answers in script.answers.items():
            self.chosen.choose(answers, when=text)
        if script.chat is not None:
            self.mock.chat = scripted_model(script.chat)

    def __call__(self, request: Request) -> Reply:
        if not request.route.startswith("/_mock/"):
            reply = self.mock.handle(request)
            request.forget_parsed()  # The mock keeps the request, and bounds only its bytes.
            return reply
        return self.service.key_refusal(request) or self._control(request)

    def _control(self, request: Request) -> Reply:
        asked = request.method, request.route
        if asked == ("GET", CAPTURE_PATH):
            return json_reply(self._captured())
        if asked == ("DELETE", SCRIPT_PATH):
            self.reset()
        elif asked == ("POST", SCRIPT_PATH):
            try:
                self.follow(script_from(parse(request.body.removeprefix(codecs.BOM_UTF8))))
            except (KitError, NotJson) as fault:
                return json_reply({"detail": f"faulty script: {request.problem or fault}"}, 400)
        else:
            known = f"GET {CAPTURE_PATH}, and POST or DELETE {SCRIPT_PATH}"
            return json_reply({"detail": f"the mock has {known}"}, 404)
        return json_reply({})

    def _captured(self) -> JsonObject:
        return {
            "dropped": self.mock.dropped,
            "unused_answers": self.chosen.unused(),
            "requests": [_shown(request) for request in self.mock.captured],
        }

    def _handler(self, scripted: ScriptedReply) -> Handler:
        def handler(request: Request) -> Reply:
            reply = self._reply(scripted, request)
            headers = reply.headers | scripted.headers
            return with_request_id(replace(reply, headers=headers, fault=scripted.fault))

        return handler

    def _reply(self, scripted: ScriptedReply, request: Request) -> Reply:
        status, gateway = scripted.status or 200, self.service.gateway
        if scripted.body is not None:
            return Reply(status, scripted.body)
        if scripted.error is not None or status >= 400:
            failure = gateway.error(status if status >= 400 else 500, scripted.error or "scripted")
            return replace(failure, status=scripted.status or gateway.failure_status)
        if scripted.status is None or (status == 200 and (scripted.fault or scripted.answers)):
            once = ChosenAnswers()
            once.choose(scripted.answers)
            reply = self.service(request, self.chosen, once)
            if reply.status == 200 and (unused := once.unused()):
                return gateway.error(400, f"the script answers {unused[0]!r}, which was not asked")
            return reply
        return Reply(status)


def _shown(request: Request) -> JsonObject:
    # A client under test may well hold real credentials, in any header.
    headers = {
        name: value if name.startswith(_PLAIN_HEADERS) else f"({len(value)} characters)"
        for name, value in request.headers.items()
    }
    return {
        "method": request.method,
        "path": request.path,
        "headers": headers,
        "body": request.body.decode(errors="backslashreplace"),
        "problem": request.problem,
        "status": request.reply.status if request.reply else None,
    }
