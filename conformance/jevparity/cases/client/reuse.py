"""One classifier serves many calls, in turn and at once, and each call is wholly its own."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from jevparity.cases.framework import fresh
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import (
    CLOCK_ERROR,
    check_decision,
    evaluate_works,
    retrying_works,
    sent_requests,
    warm_up,
)
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.questions import (
    GARBLED,
    PLAIN_QUESTIONS,
    Questions,
    choice,
    failure,
    noul,
    score,
)
from jevparity.cases.framework.request_checks import check_model_and_questions, check_state
from jevparity.cases.framework.scenario import MODEL, Scenario
from jevparity.cases.framework.trace import ClassifierCall, SdkResult, Trace
from jevparity.mock import answers
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.protocol import encode
from jevparity.protocol.messages import Evaluate, Options
from jevparity.protocol.replies import Decision
from jevparity.wire.json_data import Json, JsonObject

cases = CaseList(since=2, needs=("scenarios",))

_REUSE = "client.reuse"
_RETRIES = ("wire.retries",)


@dataclass(frozen=True, slots=True)
class Asked:
    """One call. Its state always names it, so that the mock can tell the calls apart."""

    name: str
    questions: Questions
    more_state: JsonObject | None = None

    @property
    def state(self) -> Json:
        return {"parcel": self.name, **(self.more_state or {})}


class Reused:
    """A kept classifier. The mock gives each request a reply that no other request gets."""

    def __init__(
        self,
        scenario: Scenario,
        options: Options | None = None,
        script: Sequence[Reply | None] = (),
        name: str = "classifier",
    ) -> None:
        self._scenario = scenario
        self.mock = scenario.mock(self._answer, script)
        kept = msgspec.structs.replace(options or Options(), keep=scenario.keep(name))
        self._classifier = scenario.classifier(self.mock, kept)
        self._overlapping = 0

    def message(self, asked: Asked) -> Evaluate:
        return self._scenario.evaluation(self.mock, self._classifier, asked.questions, asked.state)

    async def evaluate(self, asked: Asked, in_place: bool = False) -> SdkResult[Decision]:
        message = msgspec.structs.replace(self.message(asked), in_place=in_place)
        return await self._scenario.send(self.mock, message)

    async def evaluate_together(self, calls: Sequence[Asked]) -> list[SdkResult[Decision]]:
        self._overlapping = len(self.mock.trace.requests) + len(calls)
        return await self._scenario.send_together(self.mock, [self.message(c) for c in calls])

    def _answer(self, request: Request) -> Reply:
        number = len(self.mock.trace.requests)
        said = answers.arbitrary(number, ClassifierCall(request).questions)
        reply = json_reply(answers.decision(said, f"jev-{self._scenario.fresh}-{number}", number))
        return replace(reply, held=self.mock.until_there_are(self._overlapping))


def check_its_own(result: SdkResult[Decision], asked: Asked) -> None:
    """The call sent its own request, and got the reply to that."""
    own = [call for call in result.trace.classifier_calls if call.mentions(asked.name)]
    if not own:
        raise Breach("a call sent no request of its own", asked.name)
    try:
        for call in own:
            check_model_and_questions(call.request, MODEL, asked.questions)
            check_state(call.request, asked.state)
    except Breach as breach:
        raise Breach("a request is not its own call's", breach.detail) from None
    try:
        check_decision(result, own[-1].reply)
    except Breach as breach:
        raise Breach("a Decision is not its own call's", breach.detail or breach.cause) from None
    if result.callbacks_of("inputs-changed"):
        raise Breach("the call changed the state or the questions that it was given")


_TEAM = {"q": choice(["sales", "billing"]), "late": noul("Late?", true="yes", false="no")}
_FIRST = Asked("first", _TEAM, {"z": [{"b": "x", "a": "y"}], "only": "here"})
# The next call's, after that first one.
_NEXT = {
    "the-same-again": _FIRST,
    "another-state": Asked("second", _TEAM),
    "other-keys": Asked("second", {"mood": score(3), "lost": noul("Lost?")}),
    "fewer-keys": Asked("second", {"q": _TEAM["q"]}),
    "the-same-keys-reworded": Asked("second", {**_TEAM, "late": noul("Early?")}),
    "the-same-keys-with-other-options": Asked("second", {**_TEAM, "q": choice("xyz")}),
    "the-same-keys-with-other-types": Asked("second", {"q": score(4), "late": choice("ab")}),
    "the-same-state": replace(_FIRST, questions={"q": score(2), "late": noul("Early?")}),
}


@cases.table("reuse/in-turn/{row}", _REUSE, rows=_NEXT)
async def each_call_in_turn_is_its_own(scenario: Scenario, second: Asked) -> None:
    await evaluate_works(scenario)
    classifier = Reused(scenario)
    for asked in (_FIRST, second, _FIRST):
        check_its_own(await classifier.evaluate(asked), asked)


@cases.add("reuse/in-turn/containers-refilled", _REUSE)
async def a_host_may_refill_its_own_containers(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    classifier = Reused(scenario)
    for asked in (_FIRST, *_NEXT.values()):
        check_its_own(await classifier.evaluate(asked, in_place=True), asked)


@cases.add("reuse/in-turn/many", _REUSE)
async def nothing_runs_out(scenario: Scenario) -> None:
    """More calls than a pool has connections, with failures among them that could leak one."""
    await evaluate_works(scenario)
    classifier = Reused(scenario, script=[failure(400), GARBLED, None] * 20)
    for number in range(60):
        await classifier.evaluate(Asked(f"call {number:02}", PLAIN_QUESTIONS))
    check_its_own(await classifier.evaluate(_FIRST), _FIRST)


_FAILURES: dict[str, list[Reply]] = {
    "a-400": [failure(400)],
    "a-401": [failure(401)],
    "a-429": [failure(429)] * 2,
    "a-503": [failure(503)] * 2,
    "a-garbled-reply": [GARBLED],
}


@cases.table("reuse/after/{row}", _REUSE, rows={"a-cut-body": [Reply(fault="cut")] * 2}, waits=0.3)
@cases.table("reuse/after/{row}", _REUSE, rows=_FAILURES)
async def a_failure_is_its_own_calls_alone(scenario: Scenario, failures: list[Reply]) -> None:
    await evaluate_works(scenario)
    classifier = Reused(scenario, script=[None])
    earlier = await classifier.evaluate(_FIRST)
    classifier.mock.play_first(failures)
    failed = await classifier.evaluate(_FIRST)
    never_answered = len(failed.trace.requests) <= len(failures)
    if never_answered and failed.ok and earlier.ok and failed.ok.answers == earlier.ok.answers:
        raise Breach("a call that failed gave an earlier call's Decision")
    classifier.mock.play_first([])
    check_its_own(await classifier.evaluate(_NEXT["other-keys"]), _NEXT["other-keys"])


@cases.add("reuse/retries-start-afresh", _REUSE, needs=_RETRIES)
async def each_call_has_all_of_its_retries(scenario: Scenario) -> None:
    await retrying_works(scenario)
    classifier = Reused(scenario, Options(retries=2))
    # The second call spends all that it has, and fails.
    for failures in (2, 9, 2, 2):
        classifier.mock.play_first([failure(429)] * failures)
        result = await classifier.evaluate(_FIRST)
        if len(result.trace.requests) != 3:
            detail = f"{len(result.trace.requests)} requests, with 2 retries"
            raise Breach("a call's retries depend on the calls before it", detail)


@cases.add("reuse/timeout-starts-afresh", _REUSE, needs=("wire.timeouts",), waits=2.2)
async def each_call_has_all_of_its_time(scenario: Scenario) -> None:
    """The first call times out. The second starts after that, and must get its own reply."""
    await evaluate_works(scenario)
    await warm_up(scenario)
    too_late = time.monotonic() + 2.2
    late_reply = Reply(held=lambda: time.monotonic() < too_late)
    classifier = Reused(scenario, Options(timeout=2), script=[late_reply])
    await classifier.evaluate(_FIRST)
    await asyncio.sleep(max(0, too_late - time.monotonic()))
    check_its_own(await classifier.evaluate(_NEXT["another-state"]), _NEXT["another-state"])


_SHAPES: list[Questions] = [
    _TEAM,
    {"q": score(3)},
    {"q": choice("xyz"), "late": noul("Early?")},
    _TEAM,
]
_AT_ONCE = {
    "alike": [Asked(f"call {number}", _TEAM) for number in range(6)],
    "unlike": [Asked(f"call {number}", questions) for number, questions in enumerate(_SHAPES)],
}


@cases.table("reuse/at-once/{row}", _REUSE, rows=_AT_ONCE)
async def each_call_at_once_is_its_own(scenario: Scenario, calls: list[Asked]) -> None:
    await evaluate_works(scenario)
    results = await Reused(scenario).evaluate_together(calls)
    for result, asked in zip(results, calls, strict=True):
        check_its_own(result, asked)


@cases.add("reuse/at-once/one-state", _REUSE)
async def calls_about_one_state_are_not_merged(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    wordings = ["Is it late?", "Is it lost?", "Is it wet?"]
    calls = [Asked("shared", {"q": noul(wording)}) for wording in wordings]
    results = await Reused(scenario).evaluate_together(calls)
    for result, asked, wording in zip(results, calls, wordings, strict=True):
        own = [call for call in result.trace.classifier_calls if call.mentions(wording)]
        check_its_own(replace(result, trace=Trace(own)), asked)


@cases.add("reuse/at-once/each-is-retried", _REUSE, needs=_RETRIES)
async def calls_at_once_retry_their_own_requests(scenario: Scenario) -> None:
    await retrying_works(scenario)
    calls = _AT_ONCE["unlike"]
    classifier = Reused(scenario, Options(retries=2))
    held = classifier.mock.until_there_are(len(calls))

    def fails_each_call_twice(request: Request) -> Reply | None:
        same = [
            earlier for earlier in classifier.mock.trace.requests if earlier.body == request.body
        ]
        return replace(failure(429), held=held) if len(same) <= 2 else None

    classifier.mock.intercept = fails_each_call_twice
    for result, asked in zip(await classifier.evaluate_together(calls), calls, strict=True):
        check_its_own(result, asked)


@cases.add("reuse/at-once/one-fails", _REUSE)
async def one_calls_failure_spares_the_others(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    doomed, *others = calls = _AT_ONCE["unlike"]
    classifier = Reused(scenario)
    refusal = replace(failure(400), held=classifier.mock.until_there_are(len(calls)))
    classifier.mock.intercept = lambda r: (
        refusal if ClassifierCall(r).mentions(doomed.name) else None
    )
    failed, *results = await classifier.evaluate_together(calls)
    if failed.ok is not None:
        raise Breach("a call that failed gave another call's Decision")
    for result, asked in zip(results, others, strict=True):
        check_its_own(result, asked)


@cases.add("reuse/two-classifiers", _REUSE)
async def two_classifiers_keep_their_own_options(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    rich = Options(model="jev-other", api_key_env=fresh.OTHER_KEY_ENV)
    if "options.headers" in scenario.features:
        rich = msgspec.structs.replace(rich, headers={"X-Title": "the other"})
    if "options.body" in scenario.features:
        rich = msgspec.structs.replace(rich, request_params=encode({"user": "the other"}))
    plain, other = Reused(scenario, name="plain"), Reused(scenario, rich, name="other")
    for classifier in (plain, other, plain, other, plain):
        await classifier.evaluate(_FIRST)
    if len(plain.mock.trace.requests) != 3 or len(other.mock.trace.requests) != 2:
        raise Breach("a call went to another classifier's URL, or nowhere")
    key = scenario.canary(fresh.KEY_ENV)
    for request in plain.mock.trace.requests:
        is_its_own = request.member("model") == MODEL and key in str(request.headers)
        if not is_its_own or "x-title" in request.headers or request.member("user"):
            raise Breach("a request carries another classifier's options")


@cases.add("reuse/two-classifiers-at-one-url", _REUSE)
async def nothing_is_shared_by_url(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    mock = scenario.mock()
    mock.monitored = False
    for name, variable in (("first", fresh.KEY_ENV), ("second", fresh.OTHER_KEY_ENV)):
        options = Options(
            model=f"jev-{name}",
            api_key_env=variable,
            keep=scenario.keep(name),
            headers={"X-Title": name} if "options.headers" in scenario.features else None,
            transport={"X-Via": name} if "options.transport" in scenario.features else None,
        )
        expected = [f"jev-{name}", options.headers and name, options.transport and name]
        for request in sent_requests(await scenario.evaluate(options=options, mock=mock)):
            seen = [request.member("model"), *map(request.headers.get, ("x-title", "x-via"))]
            if seen != expected or scenario.canary(variable) not in str(request.headers):
                raise Breach("a request carries another classifier's options")


@cases.add("reuse/request-params", _REUSE, needs=("options.body",))
async def one_body_leaves_nothing_in_the_next(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    params = {"provider": {"order": ["b", "a"]}}
    classifier = Reused(scenario, Options(request_params=encode(params), mark_body="marked"))
    for asked in (_FIRST, _NEXT["other-keys"], _FIRST):
        result = await classifier.evaluate(asked)
        check_its_own(result, asked)
        request = result.trace.requests[0]
        if request.member("provider") != params["provider"] or request.member("marked") is not True:
            raise Breach("a later call lost the request parameters or the transform")


@cases.add("reuse/metrics", _REUSE, needs=("options.metrics",))
async def each_metric_is_one_calls(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    classifier = Reused(scenario, Options(on_metric=True))
    first = await classifier.evaluate(_FIRST)
    # A latency that is counted from the first call would now be too long.
    await asyncio.sleep(0.1)
    second = await classifier.evaluate(_FIRST)
    [at_once, *_] = await classifier.evaluate_together(_AT_ONCE["alike"])
    classifier.mock.play_first([failure(400)])
    failed = await classifier.evaluate(_FIRST)
    # The mock reports each request's number as its tokens.
    expected = [[1], [2], [3, 4, 5, 6, 7, 8], [0]]
    for result, tokens in zip((first, second, at_once, failed), expected, strict=True):
        events = result.callbacks_of("metric")
        if sorted(event.input_tokens or 0 for event in events) != tokens:
            raise Breach("the metrics are not one for each call, with its own tokens")
        longest = (result.ended - result.started + CLOCK_ERROR) * 1000
        if any((event.ms or 0) > longest for event in events):
            raise Breach("a metric's latency is longer than its own call")
