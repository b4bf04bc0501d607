"""The Classifier: configure once, then `evaluate(state, questions)`."""

import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from jevjudge.backends.llm import Llm
from jevjudge.backends.static import Corpus, Record
from jevjudge.backends.systemone import BodyTransform, SystemOne
from jevjudge.chat import ChatClient
from jevjudge.decision import Decision
from jevjudge.decoding import decode_decision
from jevjudge.effects import invoke, run_blocking
from jevjudge.errors import ConfigurationError, InvalidReplyError
from jevjudge.net.attempt import Transport
from jevjudge.net.endpoint import Endpoint, OnError
from jevjudge.questions import Content, Questions, check_request

Style: TypeAlias = Literal["systemone", "llm", "custom", "static"]
Backend: TypeAlias = Callable[[Content, Questions], Awaitable[Decision]]
Evaluate: TypeAlias = Callable[[Content, Questions], Awaitable[Decision] | Decision]


@dataclass(frozen=True, slots=True)
class MetricEvent:
    """One evaluate, however many requests it took. `error` is the name of the error's class."""

    model: str
    ms: float
    input_tokens: int = 0
    output_tokens: int = 0
    error: str | None = None
    event: str = "classifier.evaluate"


@dataclass(frozen=True, slots=True)
class Classifier:
    """Made by `create_classifier`. Safe to share between threads and tasks."""

    style: Style
    model: str
    _backend: Backend = field(repr=False)
    _on_metric: Callable[[MetricEvent], object] | None = field(repr=False)
    _record: Corpus | None = field(repr=False)

    def evaluate(self, state: Content, questions: Questions) -> Decision:
        """Answer each question about the state, or raise a `ClassifierError`."""
        return run_blocking(self.aevaluate(state, questions))

    async def aevaluate(self, state: Content, questions: Questions) -> Decision:
        """The async twin of `evaluate`."""
        started = time.perf_counter()
        try:
            check_request(state, questions)
            decision = await self._backend(state, questions)
        except Exception as error:
            await self._emit(self.model, started, error=type(error).__name__)
            raise
        usage = decision.usage
        await self._emit(decision.model, started, usage.input_tokens, usage.output_tokens)
        if self._record is not None:
            self._record.add(Record(state, questions, decision.to_wire()))
        return decision

    async def _emit(self, model: str, started: float, *tokens: Any, **outcome: Any) -> None:
        if self._on_metric is not None:
            ms = (time.perf_counter() - started) * 1000
            await invoke(self._on_metric, MetricEvent(model, ms, *tokens, **outcome))


def create_classifier(
    *,
    style: Style = "systemone",
    base_url: str = "https://api.typesafe.ai/v1",
    model: str = "jev-latest",
    api_key_env: str = "TYPESAFE_API_KEY",
    headers: Mapping[str, str] | None = None,
    transport: Transport | None = None,
    timeout: float = 10,
    retries: int = 2,
    on_error: OnError | None = None,
    request_params: Mapping[str, Any] | None = None,
    body_transform: BodyTransform | None = None,
    on_metric: Callable[[MetricEvent], object] | None = None,
    client: ChatClient | None = None,
    evaluate: Evaluate | None = None,
    decisions: Iterable[Record] | None = None,
    record: Corpus | None = None,
    per_question: bool = False,
    logprobs: bool = True,
    path: str = "systemone",
    reply_transform: Callable[[Any], Any] | None = None,
) -> Classifier:
    """Build a Classifier. Up to `evaluate`, the options and defaults are those of ADR 0020 D3.

    Args:
        style: The backend. Supplying `evaluate` selects "custom".
        base_url: The service, with its `/v1`.
        model: Pin it once thresholds are tuned.
        api_key_env: The name of the variable that holds the key, read at each call.
        headers: Extra headers. `${VAR}` in a value expands at each call.
        transport: An httpx transport or client that carries this classifier's requests.
        timeout: Seconds for one whole attempt, from connecting to the reply's last byte.
        retries: How many more attempts may follow the first.
        on_error: Says "retry" or "fail" for each failed attempt.
        request_params: Members merged into the body.
        body_transform: Rewrites the body, after that merge.
        on_metric: Receives one `MetricEvent` for each evaluate.
        client: The chat model of the "llm" style.
        evaluate: The host's own backend, sync or async. Its Decision is checked like any other.
        decisions: The records of the "static" style, such as a `Corpus`.
        record: A `Corpus` that receives every Decision, for later replay.
        per_question: Makes the "llm" style ask each question in a call of its own.
        logprobs: Whether the "llm" style asks for logprobs. Some models refuse the request.
        path: What follows `base_url`, for a gateway that has its own route.
        reply_transform: Unwraps a gateway's parsed reply.
    """
    backend: Backend
    if evaluate is not None:
        style, backend = "custom", _checked(evaluate)
    elif style == "static" and decisions is not None:
        backend = (decisions if isinstance(decisions, Corpus) else Corpus(decisions)).replay
    elif style == "llm" and client is not None:
        model, backend = client.model, Llm(client, per_question, logprobs)
    elif style == "systemone" and decisions is None and client is None:
        url = f"{base_url.rstrip('/')}/{path}"
        endpoint = Endpoint(
            url, api_key_env, dict(headers or {}), timeout, retries, on_error, transport
        )
        params = dict(request_params or {})
        backend = SystemOne(endpoint, model, params, body_transform, reply_transform)
    else:
        raise ConfigurationError(
            f'style {style!r} does not fit the options: "static" takes decisions, "llm" takes '
            'client, "custom" takes evaluate, and "systemone" takes none of them'
        )
    return Classifier(style, model, backend, on_metric, record)


def _checked(evaluate: Evaluate) -> Backend:
    async def backend(state: Content, questions: Questions) -> Decision:
        decision: object = await invoke(evaluate, state, questions)
        if not isinstance(decision, Decision):
            raise InvalidReplyError(f"evaluate returned {type(decision).__name__}, not a Decision")
        return decode_decision(decision.to_wire(), questions)

    return backend
