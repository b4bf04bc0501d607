"""The System One wire: `POST {base_url}/systemone`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from jevjudge.backends import chunking
from jevjudge.canonical import request_json
from jevjudge.decision import Decision
from jevjudge.decoding import decode_decision
from jevjudge.net.endpoint import Endpoint
from jevjudge.questions import Content, Questions, questions_to_wire

BodyTransform: TypeAlias = Callable[[dict[str, Any]], dict[str, Any] | None]


@dataclass(frozen=True, slots=True)
class SystemOne:
    """Sends one request where the questions fit in one, and several where they do not."""

    endpoint: Endpoint
    model: str
    request_params: Mapping[str, Any] = field(repr=False)
    body_transform: BodyTransform | None
    reply_transform: Callable[[Any], Any] | None

    async def __call__(self, state: Content, questions: Questions) -> Decision:
        body = self._body(state, questions)
        encoded = request_json(body)
        if chunking.surely_fits(len(encoded), questions):
            return await self._send(body, encoded, questions)

        async def ask(part: Questions) -> Decision:
            body = self._body(state, part)
            return await self._send(body, request_json(body), part)

        return await chunking.evaluate_in_parts(ask, state, questions)

    def _body(self, state: Content, questions: Questions) -> dict[str, Any]:
        wire = questions_to_wire(questions)
        return {"model": self.model, "questions": wire, "state": state, **self.request_params}

    async def _send(self, body: dict[str, Any], encoded: bytes, questions: Questions) -> Decision:
        if self.body_transform is not None:
            encoded = request_json(self.body_transform(body) or body)
        reply = await self.endpoint.post(encoded)
        if self.reply_transform is not None:
            reply = self.reply_transform(reply)
        return decode_decision(reply, questions)
