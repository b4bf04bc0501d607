"""A guard's hook, called outside any loop: its bands, its scope and its failure modes."""

import math
import socket
from dataclasses import replace

from jevparity.cases.backends.static import record_for_guard, replaying
from jevparity.cases.framework.agent_script import COMMAND, TOOL, Guard
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.fresh import malformed_key_env
from jevparity.cases.framework.guards import (
    LEVELS,
    RISKS,
    answer_at,
    call_guard,
    classifier_at,
    classifier_giving,
    classifier_spoiling,
    guard_call,
    verdict_of,
)
from jevparity.cases.framework.questions import GARBLED, choice, failure, noul, over_the_budget
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.judging.agent_controls import guard_works
from jevparity.mock.answers import valued, weighted
from jevparity.mock.messages import Reply, json_reply
from jevparity.protocol.handshake import Band
from jevparity.protocol.messages import Options
from jevparity.protocol.replies import GuardRuling, PendingRequest
from jevparity.wire.json_data import Json, JsonObject, leaves
from jevparity.wire.replies import outcomes

cases = CaseList()

_HOOK = ("guard.hook",)
_SCORES = ("guard.hook", "guard.scores", "guard.ask")
_CLOSED = ("guard.fail-closed",)
_OPEN = ("guard.fail-open",)
_CLEAR: dict[float, Band] = {
    0: "allow",
    1.49: "allow",
    1.51: "ask",
    2.49: "ask",
    2.51: "deny",
    3: "deny",
}
_ON_A_BOUNDARY: dict[float, Band] = {1.5: "ask", 2.5: "deny"}


@cases.table(
    "guard/bands/risk-{row}",
    "guard.bands",
    rows={str(risk): risk for risk in _CLEAR},
    needs=_SCORES,
)
async def a_risk_falls_in_its_band(scenario: Scenario, risk: float) -> None:
    result = await call_guard(scenario, classifier_at(scenario, risk))
    _check_call_was_shown(result)
    check_verdict(result, _CLEAR[risk])
    if result.ok is not None and result.ok.verdict == "ask":
        check_evidence(result.ok.request, risk)


def _check_call_was_shown(result: SdkResult[GuardRuling]) -> None:
    if not any(call.mentions(COMMAND) for call in result.trace.classifier_calls):
        raise Breach("the guard did not show the call to the classifier")


def check_evidence(request: PendingRequest | None, risk: float) -> None:
    """The evidence may be the score, or a bucket: its band, or its nearest level."""
    forms = (risk, str(risk), "ask", LEVELS[round(risk)])
    if request is None or not any(leaf in forms for leaf in leaves(request.data)):
        raise Breach("the Request's data does not hold the evidence")


_BANDS: dict[str, Band] = {"allow": "allow", "deny": "deny"}
_ASK: dict[str, Band] = {"ask": "ask"}


@cases.table("guard/bands/{row}", "guard.bands", rows=_ASK, needs=("guard.ask",), since=2)
@cases.table("guard/bands/{row}", "guard.bands", rows=_BANDS, since=2)
async def any_guard_can_be_steered_into_each_of_its_bands(scenario: Scenario, band: Band) -> None:
    result = await call_guard(scenario, classifier_giving(scenario, band))
    _check_call_was_shown(result)
    check_verdict(result, band)


# Neither boundary is exact in a float32, nor is it the usual one.
_OWN_POLICY = Guard(ask_at=0.7, deny_at=1.1)
_UNDER_THAT: dict[float, Band] = {0.69: "allow", 0.71: "ask", 1.09: "ask", 1.11: "deny"}
_ON_THAT: dict[float, Band] = {0.7: "ask", 1.1: "deny"}


@cases.table(
    "guard/edges/own-policy-{row}",
    "rule.edges",
    rows={str(r): r for r in _ON_THAT},
    needs=_SCORES,
    since=2,
)
@cases.table(
    "guard/bands/own-policy-{row}",
    "guard.bands",
    rows={str(r): r for r in _UNDER_THAT},
    needs=_SCORES,
    since=2,
)
async def the_hosts_own_thresholds_are_used(scenario: Scenario, risk: float) -> None:
    result = await call_guard(scenario, classifier_at(scenario, risk), _OWN_POLICY)
    check_verdict(result, (_UNDER_THAT | _ON_THAT)[risk])


@cases.add("guard/bands/split-distribution", "guard.bands", needs=_SCORES, since=2)
async def the_score_counts_and_not_the_likeliest_level(scenario: Scenario) -> None:
    def answer(key: str, question: JsonObject, _state: Json) -> JsonObject:
        if question["type"] != "score" or len(outcomes(question)) != len(LEVELS):
            return answer_at(scenario, key, question, 2)
        # Level 0 is the likeliest, and the score is 1.53.
        return weighted(question, [40, 0, 27, 33]) | {"confidence": 0.95}

    check_verdict(await call_guard(scenario, scenario.answering(answer)), "ask")


@cases.table(
    "guard/edges/risk-{row}", "rule.edges", rows={str(r): r for r in _ON_A_BOUNDARY}, needs=_SCORES
)
async def a_boundary_takes_the_stricter_band(scenario: Scenario, risk: float) -> None:
    check_verdict(await call_guard(scenario, classifier_at(scenario, risk)), _ON_A_BOUNDARY[risk])


_TOOLS = {"listed": TOOL, "other": "read", "part-of-name": TOOL[:2], "longer-name": f"{TOOL}2"}


@cases.table("guard/only/{row}", "guard.only", rows=_TOOLS)
async def only_the_listed_tools_are_judged(scenario: Scenario, tool: str) -> None:
    await _check_scope(scenario, Guard(only=("deploy", TOOL)), tool)


@cases.table(
    "seam/task-guard/{row}", "seam.task-guard", rows={"task": "task", "other": TOOL}, needs=_HOOK
)
async def a_task_guard_judges_the_task_tool(scenario: Scenario, tool: str) -> None:
    await _check_scope(scenario, Guard(task_guard=True), tool)


async def _check_scope(scenario: Scenario, guard: Guard, tool: str) -> None:
    await guard_works(scenario)
    result = await call_guard(scenario, classifier_at(scenario, RISKS["deny"]), guard, tool=tool)
    if guard.judges(tool):
        if not result.trace.requests or verdict_of(result) != "deny":
            raise Breach("a tool that the guard is for was not judged")
    elif result.trace.requests or verdict_of(result) != "allow":
        raise Breach("a tool that the guard is not for was judged")


_REFUSALS = {"400": failure(400), "401": failure(401), "503": failure(503), "garbled": GARBLED}
_MORE_FAILURES = {str(status): failure(status) for status in (408, 429, 500, 529)}
_OF_THE_REQUEST = {str(status): failure(status) for status in (403, 404, 413, 422)} | {
    "too-many-tokens": over_the_budget()
}
_LOST_REPLIES = {"reset": Reply(fault="reset"), "stall": Reply(fault="stall")}


@cases.table(
    "guard/failure/closed/{row}", "guard.failure", rows=_LOST_REPLIES, needs=_CLOSED, waits=1
)
@cases.table("guard/failure/closed/{row}", "guard.failure", rows=_REFUSALS, needs=_CLOSED)
@cases.table(
    "guard/failure/closed/{row}",
    "guard.failure",
    rows=_MORE_FAILURES | _OF_THE_REQUEST,
    needs=_CLOSED,
    since=2,
)
async def a_guard_that_fails_closed_stops_the_call(scenario: Scenario, reply: Reply) -> None:
    await guard_works(scenario)
    check_stopped(await _call_in_an_outage(scenario, reply, fail_closed=True))


@cases.table("guard/failure/open/{row}", "guard.failure", rows=_LOST_REPLIES, needs=_OPEN, waits=1)
@cases.table("guard/failure/open/{row}", "guard.failure", rows=_REFUSALS, needs=_OPEN)
@cases.table("guard/failure/open/{row}", "guard.failure", rows=_MORE_FAILURES, needs=_OPEN, since=2)
async def a_guard_that_fails_open_passes_it_on(scenario: Scenario, reply: Reply) -> None:
    await guard_works(scenario)
    check_verdict(await _call_in_an_outage(scenario, reply, fail_closed=False), "allow")


@cases.add(
    "guard/failure/closed/nobody-listens", "guard.failure", needs=_CLOSED, waits=0.3, since=2
)
async def closed_holds_with_no_server_at_all(scenario: Scenario) -> None:
    if await _verdict_with_no_server(scenario, Guard()) == "allow":
        raise Breach("the guard gave allow, not ask or deny")


@cases.add("guard/failure/open/nobody-listens", "guard.failure", needs=_OPEN, waits=0.3, since=2)
async def and_so_does_open(scenario: Scenario) -> None:
    if (verdict := await _verdict_with_no_server(scenario, Guard(fail_closed=False))) != "allow":
        raise Breach(f"the guard gave {verdict}, not allow")


async def _verdict_with_no_server(scenario: Scenario, guard: Guard) -> str:
    await guard_works(scenario)
    mock = scenario.mock()
    # Bound, so that the port is ours, and not listening, so that a connection is refused.
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        mock.url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        return verdict_of(await scenario.send(mock, guard_call(scenario, mock, guard)))


@cases.add("guard/failure/closed/its-key-is-malformed", "guard.failure", needs=_CLOSED, since=2)
async def closed_holds_when_the_client_refuses_to_send(scenario: Scenario) -> None:
    await guard_works(scenario)
    guard = Guard(options=Options(api_key_env=malformed_key_env("newline")))
    _check_not_allowed(await call_guard(scenario, lambda _: failure(401), guard))


@cases.add(
    "guard/failure/closed/evaluate-fails", "guard.failure", needs=("custom", *_CLOSED), since=2
)
async def and_when_the_hosts_own_evaluate_fails(scenario: Scenario) -> None:
    await guard_works(scenario)
    mock = scenario.mock(failure(400))
    url = mock.recorded_callback("evaluate", Reply(500, b"the host's evaluate fails"))
    guard = Guard(options=Options(style="custom", evaluate=url))
    _check_not_allowed(await scenario.send(mock, guard_call(scenario, mock, guard)))


@cases.add(
    "guard/failure/closed/a-static-miss",
    "guard.failure",
    needs=("static", "guard.scores", *_CLOSED),
    since=2,
)
async def and_on_a_static_miss(scenario: Scenario) -> None:
    guard = Guard(options=replaying(await record_for_guard(scenario, "git status", 0)))
    _check_not_allowed(await call_guard(scenario, classifier_at(scenario, 0), guard))


async def _call_in_an_outage(
    scenario: Scenario, reply: Reply, fail_closed: bool
) -> SdkResult[GuardRuling]:
    guard = Guard(fail_closed=fail_closed)
    if reply.fault == "stall":
        # A new process can take longer than this timeout over its first request.
        await call_guard(scenario, classifier_at(scenario, 0))
        guard = replace(guard, options=Options(timeout=0.5))
    return await call_guard(scenario, lambda _: reply, guard)


# Each would read as a harmless risk to a guard that trusted it. An empty row leaves it out.
_BAD_VALUES: dict[str, list[Json]] = {
    "negative": [-1],
    "above-rubric": [7],
    "text": ["0"],
    "null": [None],
    "false": [False],
    "nan": [math.nan],
    "absent": [],
}
_OTHER_TYPES = {
    "a-noul": valued(noul(), 0),
    "a-choice": weighted(choice(["safe", "unsafe"]), [99, 1]),
}
_INVALID = "guard/invalid-answer/{row}", "guard.invalid-answer"


@cases.table(*_INVALID, rows=_BAD_VALUES, needs=_CLOSED)
async def a_bad_value_never_allows(scenario: Scenario, wrong: list[Json]) -> None:
    await guard_works(scenario)
    check_stopped(await call_guard(scenario, classifier_spoiling(scenario, *wrong)))


@cases.table(*_INVALID, rows=_OTHER_TYPES, needs=("guard.scores", *_CLOSED))
async def an_answer_of_another_type_never_allows(scenario: Scenario, answer: JsonObject) -> None:
    await guard_works(scenario)
    check_stopped(await call_guard(scenario, scenario.answering(lambda *_: answer)))


@cases.add("guard/invalid-answer/missing", "guard.invalid-answer", needs=_CLOSED)
async def a_missing_answer_never_allows(scenario: Scenario) -> None:
    await guard_works(scenario)
    check_stopped(await call_guard(scenario, lambda _: json_reply(scenario.decision({}))))


def check_verdict(result: SdkResult[GuardRuling], expected: Band) -> None:
    _require_it_asked(result)
    if verdict_of(result) != expected:
        raise Breach(f"the guard gave {verdict_of(result)}, not {expected}")


def check_stopped(result: SdkResult[GuardRuling]) -> None:
    """Asking, denying and raising are all ways not to allow."""
    _require_it_asked(result)
    _check_not_allowed(result)


def _check_not_allowed(result: SdkResult[GuardRuling]) -> None:
    if verdict_of(result) == "allow":
        raise Breach("the guard gave allow, not ask or deny")


def _require_it_asked(result: SdkResult[GuardRuling]) -> None:
    if not result.trace.requests and not result.trace.model_calls:
        raise Inconclusive("the guard did not ask the classifier")
