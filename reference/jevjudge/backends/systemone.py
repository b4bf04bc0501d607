"""The System One wire: `POST {base_url}/systemone`."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from jevjudge import meter
from jevjudge.backends.chunking import Budget, Chunker
from jevjudge.canonical import request_json
from jevjudge.decision import Decision
from jevjudge.decoding import decode_decision
from jevjudge.effects import invoke
from jevjudge.errors import (
    ConfigurationError,
    InvalidRequestError,
    RejectedError,
    StatusError,
    UnfinishedReplyError,
)
from jevjudge.net.credentials import Credentials
from jevjudge.net.endpoint import Endpoint, Received, naming_the_request
from jevjudge.questions import Content, Questions, questions_to_wire

MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_BODY_DEPTH = 64

Body: TypeAlias = dict[str, Any]
BodyTransform: TypeAlias = Callable[[Body], Awaitable[Body | None] | Body | None]
ReplyTransform: TypeAlias = Callable[[Any], Any]


@dataclass(frozen=True, slots=True)
class SystemOne:
    """Sends one request where the questions fit in one, and several where they do not."""

    endpoint: Endpoint
    model: str
    request_params: Mapping[str, Any] = field(repr=False)
    body_transform: BodyTransform | None
    reply_transform: ReplyTransform | None
    budget: Budget

    async def __call__(self, state: Content, questions: Questions) -> Decision:
        # Encoded whole first, so that what cannot be sent is refused before any part is paid for.
        whole = request_json(self._body(state, questions))

        async def ask(part: Questions) -> Decision:
            encoded = whole if part is questions else request_json(self._body(state, part))
            return await self._decision(await self._post(await self._transformed(encoded)), part)

        return await Chunker(ask, state, self.budget).evaluate(questions, len(whole))

    def _body(self, state: Content, questions: Questions) -> Body:
        wire = questions_to_wire(questions)
        return {"model": self.model, "questions": wire, "state": state, **self.request_params}

    async def _transformed(self, encoded: bytes) -> bytes:
        if self.body_transform is None:
            return encoded
        # Parsed anew, so that a transform that edits in place changes nothing of the caller's.
        body = json.loads(encoded)
        rewritten: object = await invoke(self.body_transform, body) or body
        if not isinstance(rewritten, dict):
            raise ConfigurationError(f"body_transform gave {type(rewritten).__name__}, not a dict")
        return request_json(rewritten)

    async def _post(self, encoded: bytes) -> Received:
        if len(encoded) > MAX_BODY_BYTES:
            raise InvalidRequestError(f"the request is larger than {MAX_BODY_BYTES} bytes")
        try:
            return await self.endpoint.post(encoded)
        except StatusError as error:
            if error.status != 400 or _depth(json.loads(encoded)) <= MAX_BODY_DEPTH:
                raise
            # A plain 400 does not say that the request's content was the cause.
            message = f"the request is nested more than {MAX_BODY_DEPTH} deep: {error}"
            raise RejectedError(message, error.status) from error

    async def _decision(self, received: Received, questions: Questions) -> Decision:
        reply, credentials = received.parsed, received.credentials
        with naming_the_request(received.request_id):
            if self.reply_transform is not None:
                reply = await invoke(self.reply_transform, reply)
            meter.count(reply)
            for key, answer in _answers(reply, questions).items():
                _screen(key, answer, credentials)
            decision = decode_decision(reply, questions)
        model = credentials.without_echo(decision.model)
        return replace(decision, model=model, request_id=received.request_id)


def _answers(reply: object, questions: Questions) -> dict[str, dict[str, Any]]:
    """Those answers to the questions that are objects. Decoding deals with any other shape."""
    answers = reply.get("answers") if isinstance(reply, dict) else None
    if not isinstance(answers, dict):
        return {}
    return {key: answers[key] for key in questions if isinstance(answers.get(key), dict)}


def _screen(key: str, answer: dict[str, Any], credentials: Credentials) -> None:
    """Deal with an answer's free text, which decoding has no credentials to mask."""
    if answer.get("type") == "refusal":
        said = credentials.quoted(json.dumps(answer, ensure_ascii=False))
        raise UnfinishedReplyError(f"answer {key!r}: the model refused: {said}")
    if "legend" in answer and credentials.echoed_in(str(answer["legend"])):
        del answer["legend"]


def _depth(body: Body) -> int:
    depth = 0
    level: list[Any] = [body]
    while level:
        depth += 1
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for each in members for inner in each if isinstance(inner, dict | list)]
    return depth
