"""Retries and timeouts. Lower bounds are exact and upper ones generous, so load is harmless."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import failure, own_error
from jevparity.cases.framework.lab import PLAIN_QUESTIONS, Lab, plain_answers
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock.messages import Fault, Reply, json_reply

# HTTP stacks act on these two themselves, below any SDK.
_STACK_STATUSES = (407, 421)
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
_LONG_WAIT = 1.5
_NO_PAUSE = 0.05
_TIMEOUT = 0.8
_LATENESS = 4.0
# Event loops round their clocks to a millisecond or so.
_CLOCK_ERROR = 0.03


def cases() -> Iterator[AnyCase]:
    for status in range(400, 600):
        if status not in _STACK_STATUSES:
            check = _retried if status in (408, 429) or status >= 500 else _not_retried
            perform = partial(_scripted, [failure(status)])
            yield Case(f"retry/status/{status}", ("retry.statuses",), perform, check)
    yield from _beyond_the_sweep()
    for status, seconds in ((429, 1), (503, 2)):
        perform = partial(_scripted, [failure(status, str(seconds))])
        waited = partial(_waited, seconds)
        yield Case(f"retry/after/{seconds}s", ("retry.after",), perform, waited, waits=True)
    for name, header in (_ODD_DELAYS | _HUGE_DELAYS).items():
        huge = name in _HUGE_DELAYS
        odd = partial(_odd_delay, header, huge)
        calm = partial(_calm, huge)
        yield Case(f"retry/after-odd/{name}", ("retry.after-odd",), odd, calm, waits=True)
    for retries in (0, 1, 2, 4):
        requirement = "retry.budget" if retries else "retry.zero"
        spent = partial(_always_failing, retries)
        yield Case(f"retry/budget/{retries}", (requirement,), spent, partial(_budget, retries))
    budget = ("retry.budget",)
    # Not a reset, which an HTTP stack may itself retry on a connection that it has reused.
    cut = partial(_always_failing, 1, script=[Reply(fault="cut")] * 9)
    yield Case("retry/budget/bodies-cut-short", budget, cut, partial(_at_most, 1), waits=True)
    urged = partial(_always_failing, 2, on_error=["retry"] * 9)
    needs = ("options.on-error",)
    yield Case("retry/budget/on-error-says-retry", budget, urged, partial(_budget, 2), needs)
    faults: tuple[Fault, ...] = ("reset", "cut")
    for fault in faults:
        perform = partial(_scripted, [Reply(fault=fault)])
        yield Case(
            f"retry/connection/{fault}", ("retry.connection",), perform, _retried, waits=True
        )
    slow: dict[Fault, str] = {
        "stall": "timeout.stall",
        "stall-body": "timeout.stall",
        "drip": "timeout.whole-request",
    }
    for fault, requirement in slow.items():
        # Not all alike, or a port with a timeout of its own would pass.
        timeout = 2 * _TIMEOUT if fault == "stall" else _TIMEOUT
        late, ended = partial(_slow, fault, timeout), partial(_timed_out, timeout)
        yield Case(f"timeout/{fault}", (requirement,), late, ended, waits=True)


def _beyond_the_sweep() -> Iterator[AnyCase]:
    """The sweep fails once, with a JSON error and a Retry-After. None of that may matter."""
    statuses = ("retry.statuses",)
    page = Reply(502, b"<h1>Passerelle d\xe9faillante</h1>", {"Content-Type": "text/html"})
    for name, reply in {
        "429-with-no-retry-after": failure(429, None),
        "502-with-a-page": page,
        "503-with-no-body": Reply(503),
    }.items():
        perform = partial(_scripted, [reply])
        yield Case(f"retry/status/{name}", statuses, perform, _retried, waits=True)
    again = partial(_scripted, [failure(status) for status in (503, 429, 500, 503)], retries=5)
    yield Case("retry/status/four-in-a-row", statuses, again, _retried)
    for status, check in ((400, _not_retried), (503, _retried)):
        disguised = partial(_with_a_decision, status)
        yield Case(f"retry/status/{status}-with-a-decision", statuses, disguised, check)


async def _with_a_decision(status: int, lab: Lab) -> Step:
    body = json_reply(lab.decision(plain_answers(PLAIN_QUESTIONS))).body
    return await _scripted([replace(failure(status), body=body)], lab)


async def _scripted(script: list[Reply], lab: Lab, retries: int = 2) -> Step:
    await lab.once("plain", lab.control)
    lab.controlled = True
    step = await lab.evaluate(script=script, retries=retries)
    if not step.requests:
        raise Inconclusive("the port sent nothing")
    return step


async def _odd_delay(header: str, huge: bool, lab: Lab) -> Step:
    await lab.control()
    script = [failure(429, header)] * (50 if huge else 1)
    return await lab.evaluate(script=script, retries=3, patience=_LONG_WAIT if huge else None)


async def _always_failing(retries: int, lab: Lab, **options: Any) -> Step:
    await lab.control()
    options.setdefault("script", map(failure, [503, 429, 500] * 20))
    return await lab.evaluate(retries=retries, **options)


async def _slow(fault: Fault, timeout: float, lab: Lab) -> Step:
    await lab.control()
    script = [Reply(fault=fault)]
    return await lab.evaluate(
        script=script, retries=1, timeout=timeout, patience=timeout + _LATENESS
    )


def _retried(step: Step) -> Findings:
    first, *later = step.requests
    if not later:
        yield Breach("a failure that should be retried was not")
    elif any(request.body != first.body for request in later):
        yield Breach("the retry had another body")
    elif not step.echoes:
        yield Breach("the retry's reply was not returned")


def _not_retried(step: Step) -> Findings:
    if len(step.requests) > 1:
        yield Breach("a status that should not be retried was")
    elif step.error is None:
        yield Breach("an error status gave a Decision")


def _waited(seconds: int, step: Step) -> Findings:
    first, *later = step.requests
    if not later:
        yield Breach("the port gave up, and did not wait")
    elif later[0].arrived - first.arrived < seconds - _CLOCK_ERROR:
        yield Breach("the port retried before Retry-After had passed")


def _calm(huge: bool, step: Step) -> Findings:
    if not step.requests:
        raise Inconclusive("the port sent nothing")
    pauses = [after.arrived - before.arrived for before, after in pairwise(step.requests)]
    if step.error is not None and not step.refused:
        yield Breach("a stray exception, not the SDK's own error")
    # Several pauses, since one short pause can be a backoff's jitter.
    elif huge and len(pauses) >= 3 and max(pauses) < _NO_PAUSE:
        yield Breach("told to wait very long, the port retried without a pause")


def _at_most(retries: int, step: Step) -> Findings:
    if not step.requests:
        raise Inconclusive("the port sent nothing")
    if len(step.requests) > retries + 1:
        yield Breach("more requests than retries allows", f"{len(step.requests)} requests")


def _budget(retries: int, step: Step) -> Findings:
    yield from _at_most(retries, step)
    yield from own_error(step, "failed requests gave a Decision")


def _timed_out(timeout: float, step: Step) -> Findings:
    if not step.requests:
        raise Inconclusive("the port sent nothing")
    first, *later = step.requests
    # The attempt is over once the port hangs up, tries again, or returns.
    ends = [request.arrived for request in later[:1]]
    if step.value is not None or step.error is not None:
        ends.append(step.ended)
    if first.abandoned is not None and first.abandoned < step.started + timeout + _LATENESS - 0.5:
        ends.append(first.abandoned)
    if not ends:
        yield Breach("the attempt went on long after its timeout")
    elif min(ends) - step.started < timeout - _CLOCK_ERROR:
        yield Breach("the attempt ended before its timeout")
    elif step.value is not None and not later:
        yield Breach("an unfinished reply gave a Decision")
    elif step.error is not None and not step.refused:
        yield Breach("a stray exception, not the SDK's own error")
