"""One backend's calls, under a cap that every request counts against."""

import time
from dataclasses import dataclass, replace

import httpx
import msgspec

from jevjudge import (
    AuthenticationError,
    ChatClient,
    ClassifierError,
    Completion,
    Corpus,
    Decision,
    InvalidReplyError,
    Record,
    SharedTransport,
    create_classifier,
)
from jevjudge.chat import Message
from jevparity.live.probes import Probe
from jevparity.live.records import Answer, Sample
from jevparity.live.targets import Target
from jevparity.reports.text import one_line
from jevparity.wire.json_data import Json, member, members
from jevparity.wire.replies import outcomes, reply_fault

GIVE_UP_AFTER = 3
# jevjudge sends no key when the variable is unset.
_NO_KEY = "JEVPARITY_NO_KEY"
_LONGEST_NAME = 200
_LARGEST_COUNT = 2**53


@dataclass(frozen=True, slots=True)
class Limits:
    repeats: int
    max_calls: int
    retries: int
    timeout: float


class _CapReached(Exception):
    pass


class CappedTransport(httpx.AsyncBaseTransport):
    """The cap sits below the retry loop, where no request can miss it."""

    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.sent = 0
        self.last_sent = 0.0

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if self.sent >= self.cap:
            raise _CapReached
        self.sent += 1
        self.last_sent = time.perf_counter()
        return await SharedTransport().handle_async_request(request)


class _Chat(ChatClient):
    last: Completion

    async def acomplete(self, messages: list[Message], **params: object) -> Completion:
        self.last = await super().acomplete(messages, **params)
        return self.last


class _WithoutLogprobs(ChatClient):
    """Says a completion again, with no request."""

    def __init__(self, said: Completion) -> None:
        self.model = said.model
        self._said = replace(said, logprobs=[])

    async def acomplete(self, messages: list[Message], **params: object) -> Completion:
        return self._said


class Caller:
    """Collects samples, and each probe's first valid reply as a corpus."""

    def __init__(self, target: Target, limits: Limits, transport: CappedTransport) -> None:
        self.target = target
        self._limits = limits
        self._transport = transport
        self.samples: list[Sample] = []
        self.stopped: str | None = None
        self._first: dict[str, Record] = {}
        self._chat: _Chat | None = None
        if target.style == "llm":
            self._chat = _Chat(
                target.url,
                target.model,
                api_key_env=target.key_env or _NO_KEY,
                timeout=limits.timeout,
                retries=limits.retries,
                transport=transport,
                request_params=target.params,
            )

    def corpus(self) -> Corpus:
        return Corpus(self._first.values())

    async def call(self, probe: Probe) -> None:
        before = self._transport.sent
        sample = Sample(probe.name, "failed", 0, 0)
        try:
            decision = await self._attempt(probe, sample)
        finally:  # A request that Ctrl-C cut short was still sent.
            sample.ms = round((time.perf_counter() - self._transport.last_sent) * 1000, 2)
            sample.attempts = self._transport.sent - before
            if sample.attempts:
                self.samples.append(sample)
        if decision is not None:
            await self._keep(probe, decision, sample)
        if sum(last.outcome == "failed" for last in self.samples[-GIVE_UP_AFTER:]) == GIVE_UP_AFTER:
            self.stopped = self.stopped or f"{GIVE_UP_AFTER} calls in a row failed"

    async def _attempt(self, probe: Probe, sample: Sample) -> Decision | None:
        try:
            return await self._evaluate(probe)
        except _CapReached:
            self.stopped = sample.error = f"the cap of {self._transport.cap} calls was reached"
        except AuthenticationError as error:
            option = self.target.key_option
            advice = "check the key in" if self.target.key_env else "no key was sent; see"
            self.stopped = sample.error = f"HTTP {error.status}: {advice} {option}"
        except InvalidReplyError as error:
            sample.outcome, sample.error = "malformed", one_line(str(error))
        except ClassifierError as error:
            sample.error = one_line(str(error))
        return None

    async def _evaluate(self, probe: Probe) -> Decision:
        if self._chat is None:
            classifier = create_classifier(
                base_url=self.target.url,
                model=self.target.model,
                api_key_env=self.target.key_env or _NO_KEY,
                timeout=self._limits.timeout,
                retries=self._limits.retries,
                transport=self._transport,
                reply_transform=lambda reply: _well_shaped(probe, reply),
            )
            return await classifier.aevaluate(probe.state, probe.typed_questions())
        logprobs = self.target.logprobs
        classifier = create_classifier(style="llm", client=self._chat, logprobs=logprobs)
        decision = await classifier.aevaluate(probe.state, probe.typed_questions())
        _well_shaped(probe, decision.to_wire())
        return decision

    async def _keep(self, probe: Probe, decision: Decision, sample: Sample) -> None:
        usage = decision.usage
        if usage.cost is not None and not 0 <= usage.cost < _LARGEST_COUNT:
            usage = replace(usage, cost=None)
        model = one_line(decision.model[:_LONGEST_NAME])
        wire = replace(decision, model=model, usage=usage).to_wire()
        self._first.setdefault(probe.name, Record(probe.state, probe.typed_questions(), wire))
        sample.outcome, sample.model, sample.cost = "valid", model, usage.cost
        sample.input_tokens, sample.output_tokens = usage.input_tokens, usage.output_tokens
        sample.answers = msgspec.convert(wire["answers"], dict[str, Answer])
        if self._chat is not None:
            # An answer came from the logprobs if it is another one without them.
            plain = create_classifier(style="llm", client=_WithoutLogprobs(self._chat.last))
            said = (await plain.aevaluate(probe.state, probe.typed_questions())).answers
            sample.from_logprobs = [key for key in said if said[key] != decision.answers[key]]


def _well_shaped(probe: Probe, reply: Json) -> Json:
    """Stricter than jevjudge, since the official SDKs need `type` and `legend`."""
    if fault := reply_fault(probe.questions, reply):
        raise InvalidReplyError(fault)
    counts = (member(reply, "usage", side) for side in ("input_tokens", "output_tokens"))
    if any(isinstance(count, int) and count > _LARGEST_COUNT for count in counts):
        raise InvalidReplyError("a token count is over 2^53")
    for key, question in probe.questions.items():
        legend = members(member(reply, "answers", key, "legend"))
        if question["type"] == "score" and set(legend) != set(outcomes(question)):
            raise InvalidReplyError(f"answer {key!r} has no legend of its levels")
    return reply
