"""Bands and guards refuse an uncalibrated Decision, unless the policy opts in.

The ADR gives a System One reply no way to say that it is uncalibrated. So each case gets such a
Decision from a backend that the port has: a record, a chat model, or a reply's `calibrated: false`
where the port honours that.
"""

import json
from dataclasses import replace

import msgspec

from jevparity.cases.backends.emulation import ModelPlan, emulation_works
from jevparity.cases.backends.static import record_for_guard, replaying
from jevparity.cases.framework.agent import Agent
from jevparity.cases.framework.agent_script import COMMAND, Guard
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import check_refused
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach, Unrepresentable
from jevparity.cases.framework.guards import (
    call_guard,
    classifier_at,
    classifier_giving,
    guard_call,
    verdict_of,
)
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import each_guarded_loop
from jevparity.cases.judging.agent_controls import guard_works, guarded_loop_works
from jevparity.cases.judging.guard import check_stopped, check_verdict
from jevparity.cases.judging.judges import a_verdict_carries_its_decisions_facts
from jevparity.cases.judging.rules import BANDS, LOW_RISK, RULED_ANYWAY, SHARES, a_valid_judge_rules
from jevparity.cases.judging.ruling import Ruling, check_kept, rule_on
from jevparity.mock.messages import Reply, Request
from jevparity.protocol.messages import Bands, One, Options

cases = CaseList()

_BY_REPLY = "an uncalibrated Decision by a reply's field"
_CLOSED = Guard("uncalibrated")
_OPEN = Guard("uncalibrated", fail_closed=False)
_OPTED_IN = Guard(allow_uncalibrated=True)
_GUARD = "guard.uncalibrated"


@control
async def _honours_the_field(scenario: Scenario) -> bool:
    if "wire.requests" not in scenario.features:
        return False
    result = await scenario.evaluate(reply=classifier_at(scenario, 0, calibrated=False))
    require(scenario.echoes(result), "a plain evaluate returns the mock's reply")
    return result.ok is not None and result.ok.calibrated is False


async def _require_the_field(scenario: Scenario) -> None:
    if not await _honours_the_field(scenario):
        raise Unrepresentable


@cases.add("judge/verdict/uncalibrated", "judge.verdict", awkward=_BY_REPLY)
async def a_verdict_says_so(scenario: Scenario) -> None:
    await _require_the_field(scenario)
    await a_verdict_carries_its_decisions_facts(scenario, Ruling([One()], SHARES, calibrated=False))


@cases.add("rule/uncalibrated/refused", "rule.uncalibrated", awkward=_BY_REPLY)
async def bands_refuse_it(scenario: Scenario) -> None:
    await _require_the_field(scenario)
    await a_valid_judge_rules(scenario, LOW_RISK)
    check_refused(await rule_on(scenario, replace(LOW_RISK, calibrated=False)), RULED_ANYWAY)


_OTHER_BANDS = {
    "with-hysteresis": Ruling([Bands(1.5, 2.5, hysteresis=0.1)], {"risk": 0.2}),
    "a-noul": Ruling([Bands(0.3, 0.7)], {"harm": 0.1}, ask="nouls"),
    "several-questions": Ruling([BANDS], {"a": 0.1, "b": 0.2}),
}


@cases.table(
    "rule/uncalibrated/{row}", "rule.uncalibrated", rows=_OTHER_BANDS, since=2, awkward=_BY_REPLY
)
async def whatever_else_the_bands_have(scenario: Scenario, ruling: Ruling) -> None:
    await _require_the_field(scenario)
    await a_valid_judge_rules(scenario, ruling)
    check_refused(await rule_on(scenario, replace(ruling, calibrated=False)), RULED_ANYWAY)


@cases.add("rule/uncalibrated/opted-in", "rule.uncalibrated")
async def unless_they_opt_in(scenario: Scenario) -> None:
    bands = Bands(1.5, 2.5, allow_uncalibrated=True)
    check_kept(
        await rule_on(scenario, replace(LOW_RISK, rules=[bands], calibrated=False)), ["allow"]
    )


@cases.add("rule/uncalibrated/from-a-chat-model", "rule.uncalibrated", needs=("llm",), since=2)
async def bands_refuse_a_chat_models_numbers(scenario: Scenario) -> None:
    await emulation_works(scenario)
    await a_valid_judge_rules(scenario, LOW_RISK)
    mock = scenario.mock()
    mock.play_model(ModelPlan(level=0).model(scenario))
    options = Options(style="llm", chat=scenario.chat(mock))
    check_refused(
        await scenario.send(mock, LOW_RISK.message(scenario, mock, options)), RULED_ANYWAY
    )


@cases.table(
    "guard/uncalibrated/{row}",
    _GUARD,
    rows={"fail-open": _OPEN},
    needs=_OPEN.needs,
    awkward=_BY_REPLY,
)
@cases.table(
    "guard/uncalibrated/{row}",
    _GUARD,
    rows={"fail-closed": _CLOSED},
    needs=_CLOSED.needs,
    awkward=_BY_REPLY,
)
async def a_guard_never_allows_on_it(scenario: Scenario, guard: Guard) -> None:
    await _require_the_field(scenario)
    await guard_works(scenario)
    check_stopped(await call_guard(scenario, classifier_giving(scenario, "uncalibrated"), guard))


@cases.add("guard/uncalibrated/opted-in", _GUARD, needs=("guard.opt-in",))
async def unless_its_policy_opts_in(scenario: Scenario) -> None:
    await guard_works(scenario)
    result = await call_guard(scenario, classifier_giving(scenario, "uncalibrated"), _OPTED_IN)
    check_verdict(result, "allow")


@cases.add(
    "guard/uncalibrated/on-a-later-call", _GUARD, needs=("scenarios",), since=2, awkward=_BY_REPLY
)
async def each_decision_is_looked_at(scenario: Scenario) -> None:
    def calibrated_only_once(request: Request) -> Reply:
        is_first = len(mock.trace.requests) == 1
        return classifier_giving(scenario, "allow" if is_first else "uncalibrated")(request)

    await _require_the_field(scenario)
    await guard_works(scenario)
    mock = scenario.mock(calibrated_only_once)
    await scenario.send(mock, guard_call(scenario, mock, reused=True))
    for _ in range(2):
        check_stopped(await scenario.send(mock, guard_call(scenario, mock, reused=True)))


@cases.add(
    "guard/uncalibrated/{loop}",
    _GUARD,
    needs=("host.loop",),
    over=each_guarded_loop,
    since=2,
    awkward=_BY_REPLY,
)
async def nor_in_any_loop(scenario: Scenario) -> None:
    await _require_the_field(scenario)
    await guarded_loop_works(scenario)
    if (await Agent(scenario, [_CLOSED]).run()).trace.commands_run:
        raise Breach("the judge should have stopped the call, and it ran")


_FROM_A_RECORD = "guard/uncalibrated/from-a-record/{row}", _GUARD


@cases.table(
    *_FROM_A_RECORD,
    rows={"fail-open": _OPEN},
    needs=("static", "guard.scores", *_OPEN.needs),
    since=2,
)
@cases.table(
    *_FROM_A_RECORD, rows={"fail-closed": _CLOSED}, needs=("static", "guard.scores"), since=2
)
async def nor_on_an_uncalibrated_record(scenario: Scenario, guard: Guard) -> None:
    record = await record_for_guard(scenario, COMMAND, 0)
    response = json.dumps(json.loads(record.response) | {"calibrated": False})
    options = replaying(msgspec.structs.replace(record, response=response))
    live = classifier_at(scenario, 3)
    result = await call_guard(
        scenario, live, replace(guard, options=options), arguments={"command": COMMAND}
    )
    if verdict_of(result) == "allow":
        raise Breach("the guard gave allow, not ask or deny")


@cases.add("guard/uncalibrated/from-a-chat-model", _GUARD, needs=("llm", "guard.scores"), since=2)
async def nor_on_a_chat_models_numbers(scenario: Scenario) -> None:
    await emulation_works(scenario)
    await guard_works(scenario)
    mock = scenario.mock()
    mock.play_model(ModelPlan(level=0).model(scenario))
    guard = Guard(options=Options(style="llm", chat=scenario.chat(mock)))
    check_stopped(await scenario.send(mock, guard_call(scenario, mock, guard)))
