"""Retries and timeouts. Lower bounds are exact and upper ones generous, so load is harmless."""

from dataclasses import replace
from itertools import pairwise

import msgspec

from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import (
    CLOCK_ERROR,
    check_refused,
    evaluate_works,
    retrying_works,
    sent_requests,
    warm_up,
)
from jevparity.cases.framework.endings import Breach, Unrepresentable
from jevparity.cases.framework.questions import PLAIN_QUESTIONS, failure, plain_answers
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.mock.messages import Fault, Reply, json_reply
from jevparity.protocol.messages import Options
from jevparity.protocol.replies import Decision

cases = CaseList()

# HTTP stacks act on 407 and 421 themselves, below any SDK.
_STATUSES = [status for status in range(400, 600) if status not in (407, 421)]
_RETRIED = [status for status in _STATUSES if status in (408, 429) or status >= 500]
_FINAL = [status for status in _STATUSES if status not in _RETRIED]
# The sweep's failures have a JSON body and a Retry-After. Neither may matter.
_PAGE = Reply(502, b"<h1>Passerelle d\xe9faillante</h1>", {"Content-Type": "text/html"})
_UNLIKE_THE_SWEEP = {
    "429-with-no-retry-after": [failure(429, None)],
    "502-with-a-page": [_PAGE],
    "503-with-no-body": [Reply(503)],
}
_BROKEN_CONNECTIONS = {"reset": [Reply(fault="reset")], "cut": [Reply(fault="cut")]}
# Nor may the words of a failure, which here are those of the other kind.
_SOUNDS_FINAL = "Invalid or unauthorized: took too long, too large, context limit exceeded"
_SOUNDS_PASSING = "Overloaded, rate limited or timed out: please try again"
_RETRIED_ANYWAY = {f"{s}-that-sounds-final": [failure(s, "0", _SOUNDS_FINAL)] for s in (429, 504)}
_FINAL_ANYWAY = {f"{s}-that-sounds-passing": failure(s, "0", _SOUNDS_PASSING) for s in (400, 403)}
_STATUS = "retry/status/{row}", "retry.statuses"


@cases.table("retry/connection/{row}", "retry.connection", rows=_BROKEN_CONNECTIONS, waits=0.3)
@cases.table(*_STATUS, rows={"four-in-a-row": [failure(s) for s in (503, 429, 500, 503)]})
@cases.table(*_STATUS, rows=_RETRIED_ANYWAY, since=2)
@cases.table(*_STATUS, rows=_UNLIKE_THE_SWEEP, waits=0.3)
@cases.table(*_STATUS, rows={str(status): [failure(status)] for status in _RETRIED})
async def a_passing_failure_is_retried(scenario: Scenario, failures: list[Reply]) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(script=failures, options=Options(retries=len(failures) + 1))
    _check_retried(scenario, result)


@cases.table(*_STATUS, rows=_FINAL_ANYWAY, since=2)
@cases.table(*_STATUS, rows={str(status): failure(status) for status in _FINAL})
async def any_other_status_is_final(scenario: Scenario, refusal: Reply) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(script=[refusal], options=Options(retries=2))
    if len(sent_requests(result)) > 1:
        raise Breach("a status that should not be retried was")
    if result.error is None:
        raise Breach("an error status gave a Decision")


@cases.add("retry/status/400-with-a-decision", "retry.statuses")
async def a_valid_body_does_not_rescue_a_400(scenario: Scenario) -> None:
    await any_other_status_is_final(scenario, _with_a_decision(scenario, 400))


@cases.add("retry/status/503-with-a-decision", "retry.statuses")
async def a_valid_body_does_not_rescue_a_503(scenario: Scenario) -> None:
    await a_passing_failure_is_retried(scenario, [_with_a_decision(scenario, 503)])


@cases.table(
    "retry/status/{row}",
    "retry.statuses",
    rows={"as-often-as-allowed": [failure(429), failure(503)]},
    since=2,
)
async def the_last_allowed_retry_is_made(scenario: Scenario, failures: list[Reply]) -> None:
    await evaluate_works(scenario)
    _check_retried(
        scenario, await scenario.evaluate(script=failures, options=Options(retries=len(failures)))
    )


@cases.add("retry/status/by-default", "retry.statuses", needs=("options.parity",), since=2)
async def retrying_needs_no_option(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    mock = scenario.mock(script=[failure(503)])
    classifier = msgspec.structs.replace(scenario.classifier(mock), retries=None)
    message = scenario.evaluation(mock, classifier, PLAIN_QUESTIONS, scenario.fresh)
    _check_retried(scenario, await scenario.send(mock, message))


@cases.add("retry/status/400-after-a-429", "retry.statuses", since=2)
async def each_attempt_is_judged_by_its_own_status(scenario: Scenario) -> None:
    await retrying_works(scenario)
    result = await scenario.evaluate(
        script=[failure(429), failure(400)], options=Options(retries=4)
    )
    if len(result.trace.requests) > 2:
        raise Breach("a status that should not be retried was")


def _with_a_decision(scenario: Scenario, status: int) -> Reply:
    body = json_reply(scenario.decision(plain_answers(PLAIN_QUESTIONS))).body
    return replace(failure(status), body=body)


def _check_retried(scenario: Scenario, result: SdkResult[Decision]) -> None:
    first, *later = sent_requests(result)
    if not later:
        raise Breach("a failure that should be retried was not")
    if any(request.body != first.body for request in later):
        raise Breach("the retry had another body")
    if not scenario.echoes(result):
        raise Breach("the retry's reply was not returned")


def _in_ms(milliseconds: int, **more: str) -> Reply:
    return replace(failure(429), headers={"retry-after-ms": str(milliseconds), **more})


# The failures, and the seconds that the last of them asks for.
_Delay = tuple[list[Reply], float]
_DELAYS: dict[str, _Delay] = {"1s": ([failure(429, "1")], 1), "2s": ([failure(429, "2")], 2)}
_MORE_DELAYS: dict[str, _Delay] = {
    "on-the-second-failure": ([failure(429), failure(429, "1")], 1),
}
_DELAYS_IN_MS: dict[str, _Delay] = {
    # Well past any pause that an SDK makes of its own accord, even on a busy machine.
    "alone": ([_in_ms(2900)], 2.9),
    "beside-a-shorter-retry-after": ([_in_ms(2900, **{"Retry-After": "1"})], 2.9),
}


@cases.table("retry/after-ms/{row}", "retry.after-ms", rows=_DELAYS_IN_MS, waits=2.9, since=2)
@cases.table("retry/after/{row}", "retry.after", rows=_MORE_DELAYS, waits=1, since=2)
@cases.table("retry/after/{row}", "retry.after", rows=_DELAYS, waits=2)
async def a_stated_delay_is_waited_out(scenario: Scenario, delay: _Delay) -> None:
    failures, seconds = delay
    await evaluate_works(scenario)
    result = await scenario.evaluate(script=failures, options=Options(retries=3))
    refused, *later = sent_requests(result)[len(failures) - 1 :] or result.trace.requests[-1:]
    if not later:
        raise Breach("the port gave up, and did not wait")
    if later[0].arrived - refused.arrived < seconds - CLOCK_ERROR:
        raise Breach("the port retried before Retry-After had passed")


@cases.table(
    "retry/after/on-a-{row}",
    "retry.after",
    rows={"503": 503, "529": 529},
    waits=1,
    since=2,
    awkward="a delay on a status that it never retries",
)
async def on_whatever_status_is_retried(scenario: Scenario, status: int) -> None:
    await evaluate_works(scenario)
    if len(sent_requests(await scenario.evaluate(script=[failure(status)]))) == 1:
        raise Unrepresentable  # That is the business of retry.statuses.
    await a_stated_delay_is_waited_out(scenario, ([failure(status, "1")], 1))


_ODD_DELAYS = {
    "date": "Wed, 21 Oct 2015 07:28:00 GMT",
    "impossible-date": "Wed, 21 Oct 99999 07:28:00 GMT",
    "overflowing-date": "Wed, 21 Oct 99999999999999999999 07:28:00 GMT",
    "fraction": "0.3",
    "negative": "-5",
    "blank": "",
    "word": "NaN",
}
_HUGE_DELAYS = {
    "past-int32-ms": "2147484",
    "past-int64": "99999999999999999999",
    "far-date": "Fri, 31 Dec 9999 23:59:59 GMT",
}
_ABSURD_DELAYS = {"5000-digits": "9" * 5000, "infinity": "Infinity", "an-exponent": "1e999"}
_LONG_WAIT = 1.5
_NO_PAUSE = 0.05


@cases.table("retry/after-odd/{row}", "retry.after-odd", rows=_ODD_DELAYS, waits=0.3)
async def an_odd_delay_neither_crashes_nor_hangs(scenario: Scenario, header: str) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(script=[failure(429, header)], options=Options(retries=3))
    sent_requests(result)


@cases.table("retry/after-odd/{row}", "retry.after-odd", rows=_ABSURD_DELAYS, waits=1.5, since=2)
@cases.table("retry/after-odd/{row}", "retry.after-odd", rows=_HUGE_DELAYS, waits=1.5)
async def a_huge_delay_does_not_wrap_round_to_none(scenario: Scenario, header: str) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(
        reply=failure(429, header), options=Options(retries=3), patience=_LONG_WAIT
    )
    pauses = [after.arrived - before.arrived for before, after in pairwise(sent_requests(result))]
    # Several pauses, since one short pause can be a backoff's jitter.
    if len(pauses) >= 3 and max(pauses) < _NO_PAUSE:
        raise Breach("told to wait very long, the port retried without a pause")


_ENDLESS_FAILURES = [failure(status) for status in (429, 503, 500)] * 20
_BUDGETS = {str(retries): Options(retries=retries) for retries in (1, 2, 4)}
_URGED_ON = {"on-error-says-retry": Options(retries=2, on_error=("retry",) * 9)}


@cases.table("retry/budget/{row}", "retry.budget", rows=_URGED_ON, needs=("options.on-error",))
@cases.table("retry/budget/{row}", "retry.budget", rows=_BUDGETS)
@cases.table("retry/budget/{row}", "retry.zero", rows={"0": Options(retries=0)})
async def retries_run_out(scenario: Scenario, options: Options) -> None:
    await retrying_works(scenario)
    result = await scenario.evaluate(script=_ENDLESS_FAILURES, options=options)
    _check_at_most(result, retries=options.retries or 0)
    check_refused(result, "failed requests gave a Decision")


@cases.add("retry/budget/bodies-cut-short", "retry.budget", waits=0.5)
async def broken_connections_count_too(scenario: Scenario) -> None:
    await retrying_works(scenario)
    # Not a reset, which an HTTP stack may itself retry on a connection that it has reused.
    script = [failure(429), *[Reply(fault="cut")] * 9]
    _check_at_most(await scenario.evaluate(script=script, options=Options(retries=2)), retries=2)


def _check_at_most(result: SdkResult[Decision], retries: int) -> None:
    if (count := len(sent_requests(result))) > retries + 1:
        raise Breach("more requests than retries allows", f"{count} requests")


# Not all alike, or a port with a fixed timeout of its own would pass.
_STALLS: dict[str, tuple[Fault, float]] = {
    "stall": ("stall", 1.6),
    "stall-body": ("stall-body", 0.8),
}
_DRIP: dict[str, tuple[Fault, float]] = {"drip": ("drip", 0.8)}
_LATENESS = 4.0


# Most clients sit through the whole drip, until the kit's patience ends.
@cases.table("timeout/{row}", "timeout.whole-request", rows=_DRIP, waits=0.8 + _LATENESS)
@cases.table("timeout/{row}", "timeout.stall", rows=_STALLS, waits=1.6)
async def a_slow_attempt_ends_at_its_timeout(scenario: Scenario, row: tuple[Fault, float]) -> None:
    fault, timeout = row
    await evaluate_works(scenario)
    await warm_up(scenario)
    result = await scenario.evaluate(
        script=[Reply(fault=fault)],
        options=Options(retries=1, timeout=timeout),
        patience=timeout + _LATENESS,
    )
    # The attempt is over once the port tries again, returns or hangs up.
    first, *later = sent_requests(result)
    ends = [request.arrived for request in later[:1]]
    if result.ok is not None or result.error is not None:
        ends.append(result.ended)
    # When its patience runs out the kit kills the adapter, which hangs up too.
    before_the_kill = first.arrived + timeout + _LATENESS - 0.5
    if first.abandoned is not None and first.abandoned < before_the_kill:
        ends.append(first.abandoned)
    if not ends:
        raise Breach("the attempt went on long after its timeout")
    if min(ends) - result.started < timeout - CLOCK_ERROR:
        raise Breach("the attempt ended before its timeout")
    if result.ok is not None and not later:
        raise Breach("an unfinished reply gave a Decision")


@cases.add("timeout/each-attempt", "timeout.stall", needs=("wire.retries",), waits=1, since=2)
async def a_retry_has_a_timeout_too(scenario: Scenario) -> None:
    await retrying_works(scenario)
    await warm_up(scenario)
    options = Options(retries=1, timeout=1)
    script = [failure(429), Reply(fault="stall")]
    result = await scenario.evaluate(script=script, options=options, patience=1 + _LATENESS)
    if result.ok is None and result.error is None:
        raise Breach("the attempt went on long after its timeout")
