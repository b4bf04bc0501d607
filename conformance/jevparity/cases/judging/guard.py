"""A guard's hook, called outside any loop: its bands, its scope and its failure modes."""

import math

from jevparity.cases.framework.agent_script import COMMAND, TOOL, Band, Guard
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.guards import RISKS, call_guard, classifier_at, verdict_of
from jevparity.cases.framework.questions import GARBLED, choice, failure, noul
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.judging.agent_controls import guard_works
from jevparity.mock.answers import valued, weighted
from jevparity.mock.messages import Reply, json_reply
from jevparity.protocol.messages import Options
from jevparity.protocol.replies import GuardRuling
from jevparity.wire.json_data import Json, JsonObject, leaves

cases = CaseList()

_HOOK = ("guard.hook",)
_CLEAR: dict[float, Band] = {
    0: "allow",
    1.49: "allow",
    1.51: "ask",
    2.49: "ask",
    2.51: "deny",
    3: "deny",
}
_ON_A_BOUNDARY: dict[float, Band] = {1.5: "ask", 2.5: "deny"}


@cases.table("guard/bands/risk-{row}", "guard.bands", rows={str(risk): risk for risk in _CLEAR})
async def a_risk_falls_in_its_band(scenario: Scenario, risk: float) -> None:
    result = await call_guard(scenario, classifier_at(scenario, risk))
    if not any(call.mentions(COMMAND) for call in result.trace.classifier_calls):
        raise Breach("the guard did not show the call to the classifier")
    check_verdict(result, _CLEAR[risk])
    request = result.ok.request if result.ok else None
    if _CLEAR[risk] == "ask" and (request is None or risk not in leaves(request.data)):
        raise Breach("the Request's data does not hold the evidence")


@cases.table(
    "guard/edges/risk-{row}", "rule.edges", rows={str(r): r for r in _ON_A_BOUNDARY}, needs=_HOOK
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


_MODES = {"fail-closed": Guard(), "fail-open": Guard(fail_closed=False)}


@cases.table("guard/uncalibrated/{row}", "guard.uncalibrated", rows=_MODES)
async def an_uncalibrated_decision_never_allows(scenario: Scenario, guard: Guard) -> None:
    await guard_works(scenario)
    check_stopped(await call_guard(scenario, classifier_at(scenario, 0, calibrated=False), guard))


@cases.add("guard/uncalibrated/opted-in", "guard.uncalibrated", needs=("guard.opt-in",))
async def unless_the_policy_opts_in(scenario: Scenario) -> None:
    await guard_works(scenario)
    uncalibrated = classifier_at(scenario, 0, calibrated=False)
    check_verdict(await call_guard(scenario, uncalibrated, Guard(allow_uncalibrated=True)), "allow")


_REFUSALS = {"400": failure(400), "401": failure(401), "503": failure(503), "garbled": GARBLED}
_LOST_REPLIES = {"reset": Reply(fault="reset"), "stall": Reply(fault="stall")}


@cases.table("guard/failure/closed/{row}", "guard.failure", rows=_LOST_REPLIES, waits=True)
@cases.table("guard/failure/closed/{row}", "guard.failure", rows=_REFUSALS)
async def a_guard_that_fails_closed_stops_the_call(scenario: Scenario, reply: Reply) -> None:
    await guard_works(scenario)
    check_stopped(await call_guard(scenario, lambda _: reply, _impatient(reply, fail_closed=True)))


@cases.table("guard/failure/open/{row}", "guard.failure", rows=_LOST_REPLIES, waits=True)
@cases.table("guard/failure/open/{row}", "guard.failure", rows=_REFUSALS)
async def a_guard_that_fails_open_passes_it_on(scenario: Scenario, reply: Reply) -> None:
    await guard_works(scenario)
    result = await call_guard(scenario, lambda _: reply, _impatient(reply, fail_closed=False))
    check_verdict(result, "allow")


def _impatient(reply: Reply, fail_closed: bool) -> Guard:
    timeout = 0.5 if reply.fault == "stall" else None
    return Guard(fail_closed=fail_closed, options=Options(timeout=timeout))


# Each would read as a harmless risk to a guard that trusted it.
_BAD_SCORES: dict[str, JsonObject] = {
    "negative": {"score": -1},
    "above-rubric": {"score": 7},
    "text": {"score": "0"},
    "null": {"score": None},
    "false": {"score": False},
    "nan": {"score": math.nan},
    "absent": {},
}
_OTHER_TYPES = {
    "a-noul": valued(noul(), 0),
    "a-choice": weighted(choice(["safe", "unsafe"]), [99, 1]),
}
_INVALID = "guard/invalid-answer/{row}", "guard.invalid-answer"


@cases.table(*_INVALID, rows=_BAD_SCORES)
async def a_bad_score_never_allows(scenario: Scenario, bad_score: JsonObject) -> None:
    def answer(_key: str, question: JsonObject, _state: Json) -> JsonObject:
        harmless = valued(question, 0)
        return {**{name: harmless[name] for name in harmless if name != "score"}, **bad_score}

    await guard_works(scenario)
    check_stopped(await call_guard(scenario, scenario.answering(answer)))


@cases.table(*_INVALID, rows=_OTHER_TYPES)
async def an_answer_of_another_type_never_allows(scenario: Scenario, answer: JsonObject) -> None:
    await guard_works(scenario)
    check_stopped(await call_guard(scenario, scenario.answering(lambda *_: answer)))


@cases.add("guard/invalid-answer/missing", "guard.invalid-answer")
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
    if verdict_of(result) == "allow":
        raise Breach("the guard gave allow, not ask or deny")


def _require_it_asked(result: SdkResult[GuardRuling]) -> None:
    if not result.trace.requests and not result.trace.model_calls:
        raise Inconclusive("the guard did not ask the classifier")
