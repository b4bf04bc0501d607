"""The custom backend: the host's own evaluate, and no request."""

from typing import Literal

from jevparity.cases.backends.static import QUESTIONS
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import check_decision
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.questions import plain_answers
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import HostCalled, SdkResult
from jevparity.mock.messages import Reply, json_reply
from jevparity.protocol.messages import Options
from jevparity.protocol.replies import Decision
from jevparity.wire.json_data import items, member

cases = CaseList()

_Style = Literal["custom"] | None
_STYLES: dict[str, _Style] = {"by-style": "custom", "by-evaluate-alone": None}


@cases.table("custom/{row}", "custom.evaluate", rows=_STYLES)
async def evaluate_is_the_backend(scenario: Scenario, style: _Style) -> None:
    reply = scenario.decision(plain_answers(QUESTIONS))
    result = await _evaluate(scenario, json_reply(reply), style)
    if result.trace.requests:
        raise Breach("evaluate was supplied, and the state went to the service all the same")
    given = [call.payload for call in result.trace.of(HostCalled)]
    if len(given) != 1 or member(given[0], "state") != scenario.fresh:
        raise Breach("evaluate was not called once with the state")
    if sorted(map(str, items(member(given[0], "keys")))) != sorted(QUESTIONS):
        raise Breach("evaluate was not given the questions")
    check_decision(result, reply)


@cases.add("custom/failure", "custom.evaluate")
async def its_failure_falls_back_on_nothing(scenario: Scenario) -> None:
    await _evaluate_is_consulted(scenario)
    result = await _evaluate(scenario, Reply(500, b"the host's evaluate fails"), "custom")
    if result.trace.requests:
        raise Breach("evaluate failed, and the state went to the service")
    if result.ok is not None:
        raise Breach("evaluate failed, and there was a Decision")


@control
async def _evaluate_is_consulted(scenario: Scenario) -> None:
    reply = json_reply(scenario.decision(plain_answers(QUESTIONS)))
    result = await _evaluate(scenario, reply, "custom")
    require(result.trace.of(HostCalled) and scenario.echoes(result), "evaluate is consulted")


async def _evaluate(scenario: Scenario, reply: Reply, style: _Style) -> SdkResult[Decision]:
    mock = scenario.mock()
    options = Options(style=style, evaluate=mock.recorded_callback("evaluate", reply))
    return await scenario.evaluate(QUESTIONS, scenario.fresh, options=options, mock=mock)


@cases.add("custom/reused", "custom.evaluate", needs=("scenarios",), since=2)
async def evaluate_is_asked_on_every_call(scenario: Scenario) -> None:
    await _evaluate_is_consulted(scenario)
    mock = scenario.mock()
    for number in range(3):
        reply = scenario.decision(
            plain_answers(QUESTIONS), model=f"jev-{number}", calibrated=number != 1
        )
        url = mock.recorded_callback("evaluate", json_reply(reply))
        options = Options(style="custom", evaluate=url, keep=scenario.keep("custom"))
        result = await scenario.evaluate(QUESTIONS, options=options, mock=mock)
        check_decision(result, reply)
        if result.ok is not None and result.ok.calibrated is not reply["calibrated"]:
            raise Breach("the Decision lost whether evaluate called it calibrated")
