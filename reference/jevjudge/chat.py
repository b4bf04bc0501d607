"""An OpenAI-compatible chat model, for the agent loop and the llm backend."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from jevjudge import meter
from jevjudge.canonical import verbatim_json
from jevjudge.decision import Usage
from jevjudge.decoding import decode_usage
from jevjudge.effects import run_blocking
from jevjudge.errors import InvalidReplyError
from jevjudge.net.credentials import DefaultKey
from jevjudge.net.endpoint import Endpoint, OnError, Received, naming_the_request
from jevjudge.net.injected import Transport
from jevjudge.net.urls import joined

Message: TypeAlias = dict[str, Any]
Ending: TypeAlias = Literal["finished", "cut", "filtered", "refused"]

# OpenAI says "length". The others are what compatible servers say of a turn that they ended early.
_CUT = ("length", "max_tokens", "model_length", "error")
_LONGEST_REFUSAL = 2000


@dataclass(frozen=True, slots=True)
class Completion:
    """One turn of a chat model. `logprobs` has an entry for each token, or is empty."""

    message: Message
    model: str
    usage: Usage
    logprobs: list[dict[str, Any]]
    finish_reason: str | None = None
    refusal: str | None = None
    request_id: str | None = None

    @property
    def ending(self) -> Ending:
        """How the turn ended. Only a finished one holds a whole answer or whole tool calls."""
        if self.refusal is not None:
            return "refused"
        if self.finish_reason == "content_filter":
            return "filtered"
        return "cut" if self.finish_reason in _CUT else "finished"

    @property
    def text(self) -> str:
        """What the model said."""
        return str(self.message.get("content") or "")


class ChatClient:
    """Posts to `{base_url}/chat/completions`. The options are those of a classifier."""

    def __init__(
        self,
        base_url: str,
        model: str,
        *,
        api_key_env: str = DefaultKey.OPENAI,
        headers: Mapping[str, str] | None = None,
        timeout: float = 120,
        retries: int = 2,
        on_error: OnError | None = None,
        transport: Transport | None = None,
        request_params: Mapping[str, Any] | None = None,
    ) -> None:
        url = joined(base_url, "chat/completions")
        self.model = model
        self._params = dict(request_params or {})
        self._endpoint = Endpoint(
            url, api_key_env, dict(headers or {}), timeout, retries, on_error, transport
        )

    def complete(self, messages: list[Message], **params: Any) -> Completion:
        """Ask for one turn. `params` join the request's body."""
        return run_blocking(self.acomplete(messages, **params))

    async def acomplete(self, messages: list[Message], **params: Any) -> Completion:
        """The async twin of `complete`."""
        body = {"model": self.model, "messages": messages, **params, **self._params}
        received = await self._endpoint.post(verbatim_json(body))
        meter.count(received.parsed, "prompt_tokens", "completion_tokens")
        with naming_the_request(received.request_id):
            try:
                return self._completion(received)
            except (LookupError, TypeError, AttributeError):
                raise InvalidReplyError("the reply is not a chat completion") from None

    def _completion(self, received: Received) -> Completion:
        reply, credentials = received.parsed, received.credentials
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        counts = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
        refusal = choice["message"].get("refusal")
        return Completion(
            {**choice["message"]},
            credentials.without_echo(str(reply.get("model", self.model))),
            decode_usage(*counts, usage.get("cost")),
            (choice.get("logprobs") or {}).get("content") or [],
            choice.get("finish_reason"),
            credentials.mask(str(refusal)[:_LONGEST_REFUSAL]) if refusal else None,
            received.request_id,
        )
