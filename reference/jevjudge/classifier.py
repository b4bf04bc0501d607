"""The Classifier: configure once, then `evaluate(state, questions)`."""

import copy
import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from jevjudge import meter
from jevjudge.backends.chunking import budget_of
from jevjudge.backends.llm import Llm
from jevjudge.backends.static import Corpus, Record
from jevjudge.backends.systemone import BodyTransform, ReplyTransform, SystemOne
from jevjudge.chat import ChatClient
from jevjudge.decision import Decision, Usage
from jevjudge.decoding import decode_decision
from jevjudge.effects import invoke, overridable, run_blocking
from jevjudge.errors import ClassifierError, ConfigurationError, InvalidReplyError
from jevjudge.net.credentials import DefaultKey
from jevjudge.net.endpoint import Endpoint, OnError
from jevjudge.net.injected import Transport
from jevjudge.net.urls import joined
from jevjudge.questions import Content, Questions, check_request

Style: TypeAlias = Literal["systemone", "llm", "custom", "static"]
Backend: TypeAlias = Callable[[Content, Questions], Awaitable[Decision]]
Evaluate: TypeAlias = Callable[[Content, Questions], Awaitable[Decision] | Decision]

_log = logging.getLogger("jevjudge")


@dataclass(frozen=True, slots=True)
class MetricEvent:
    """One evaluate, however many requests it took. `error` is the name of the error's class.

    A failed evaluate counts the tokens that its replies stated, though they gave no Decision.
    """

    model: str
    ms: float
    input_tokens: int = 0
    output_tokens: int = 0
    error: str | None = None
    event: str = "classifier.evaluate"
    request_id: str | None = None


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
            with meter.running() as spent:
                check_request(state, questions)
                decision = await overridable(self._backend(state, questions))
        except Exception as error:
            request_id = error.request_id if isinstance(error, ClassifierError) else None
            failed = _event(self.model, started, spent.usage, request_id)
            await self._emit(replace(failed, error=type(error).__name__))
            raise
        await self._emit(_event(decision.model, started, decision.usage, decision.request_id))
        self._keep(state, questions, decision)
        return decision

    async def _emit(self, event: MetricEvent) -> None:
        if self._on_metric is not None:
            try:
                await invoke(self._on_metric, event)
            except Exception:
                _log.exception("on_metric raised, and its event is lost")

    def _keep(self, state: Content, questions: Questions, decision: Decision) -> None:
        if self._record is not None:
            try:
                self._record.add(Record(state, questions, decision.to_wire()))
            except Exception:
                _log.exception("a Decision could not be recorded")


def _event(model: str, started: float, usage: Usage, request_id: str | None) -> MetricEvent:
    ms = (time.perf_counter() - started) * 1000
    return MetricEvent(model, ms, usage.input_tokens, usage.output_tokens, request_id=request_id)


def create_classifier(
    *,
    style: Style = "systemone",
    base_url: str = "https://api.typesafe.ai/v1",
    model: str = "jev-latest",
    api_key_env: str = DefaultKey.TYPESAFE,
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
    reply_transform: ReplyTransform | None = None,
    context_tokens: int | None = None,
) -> Classifier:
    """Build a Classifier. Up to `evaluate`, the options and defaults are those of ADR 0020 D3.

    Args:
        style: The backend. Supplying `evaluate` selects "custom".
        base_url: The service, with its `/v1`.
        model: Pin it once thresholds are tuned.
        api_key_env: The name of the variable that holds the key, read at each call. Unless it is
            given, the key goes only to TypeSafe over HTTPS, or to loopback.
        headers: Extra headers. `${VAR}` in a value expands at each call.
        transport: A transport or client, of httpx or httpx2, that carries the requests.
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
        context_tokens: The tokens that one request may hold, where that is not TypeSafe's budget.
    """
    backend: Backend
    if evaluate is not None:
        style, backend = "custom", _checked(evaluate)
    elif style == "static" and decisions is not None:
        backend = (decisions if isinstance(decisions, Corpus) else Corpus(decisions)).replay
    elif style == "llm" and client is not None:
        model, backend = client.model, Llm(client, per_question, logprobs)
    elif style == "systemone" and decisions is None and client is None:
        url = joined(base_url, path)
        endpoint = Endpoint(
            url, api_key_env, dict(headers or {}), timeout, retries, on_error, transport
        )
        params = dict(request_params or {})
        budget = budget_of(context_tokens)
        backend = SystemOne(endpoint, model, params, body_transform, reply_transform, budget)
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
        # Copied, since the host may give the same Decision to its next caller too.
        wire = copy.deepcopy(decision.to_wire())
        meter.count(wire)
        return replace(decode_decision(wire, questions), request_id=decision.request_id)

    return backend
