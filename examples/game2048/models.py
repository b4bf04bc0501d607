"""Clients that write down every request, and what it cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from jevjudge import (
    AuthenticationError,
    ChatClient,
    Classifier,
    Completion,
    Decision,
    ErrorInfo,
    InvalidReplyError,
    Usage,
    create_classifier,
)

from .records import Spend
from .text import plain

# jevjudge sends no key when the variable is unset.
NO_KEY = "GAME2048_NO_KEY"


@dataclass(frozen=True)
class Server:
    url: str
    model: str
    key_env: str | None = None
    params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Meter:
    server: Server
    spend: Spend

    def on_error(self, failed: ErrorInfo) -> Literal["retry", "fail"]:
        self.spend.calls += 1
        if isinstance(failed.error, AuthenticationError) and not self.server.key_env:
            raise AuthenticationError("no key was sent: see --key-env and --llm-key-env")
        return "retry" if failed.retryable else "fail"

    def answered(self, model: str, usage: Usage) -> None:
        spend = self.spend
        spend.calls += 1
        spend.input_tokens += usage.input_tokens
        spend.output_tokens += usage.output_tokens
        spend.cost = None if spend.cost is None or usage.cost is None else spend.cost + usage.cost
        spend.models = sorted({*spend.models, plain(model)})

    @contextmanager
    def counting_unreadable(self) -> Iterator[None]:
        try:
            yield
        except InvalidReplyError:
            self.spend.calls += 1
            self.spend.cost = None
            raise


class MeteredChat(ChatClient):
    def __init__(self, server: Server, spend: Spend) -> None:
        self.meter = Meter(server, spend)
        super().__init__(
            server.url,
            server.model,
            api_key_env=server.key_env or NO_KEY,
            on_error=self.meter.on_error,
            request_params=server.params,
        )

    async def acomplete(self, messages: list[dict[str, Any]], **params: Any) -> Completion:
        with self.meter.counting_unreadable():
            completion = await super().acomplete(messages, **params)
        self.meter.answered(completion.model, completion.usage)
        return completion


def llm_judge(server: Server, spend: Spend, logprobs: bool) -> Classifier:
    return create_classifier(style="llm", client=MeteredChat(server, spend), logprobs=logprobs)


def systemone_judge(server: Server, spend: Spend) -> Classifier:
    meter = Meter(server, spend)
    jev = create_classifier(
        base_url=server.url,
        model=server.model,
        api_key_env=server.key_env or NO_KEY,
        on_error=meter.on_error,
    )

    def evaluate(state: Any, questions: Any) -> Decision:
        with meter.counting_unreadable():
            decision = jev.evaluate(state, questions)
        meter.answered(decision.model, decision.usage)
        return decision

    return create_classifier(evaluate=evaluate)
