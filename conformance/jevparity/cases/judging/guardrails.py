"""Guardrails: functions that return "allow", or the reason to deny."""

import json
from collections.abc import Mapping

import msgspec

from jevparity.cases.framework.agent import Agent, approves
from jevparity.cases.framework.agent_script import COMMAND, Call, hook_that
from jevparity.cases.framework.case import CaseList, Row, RowDecorator
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import Setting, each_loop, each_route, first_loop, where
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.judging.agent_controls import loop_works
from jevparity.protocol import Hello, encode
from jevparity.protocol.messages import Guardrail
from jevparity.protocol.replies import RunEnd
from jevparity.wire.json_data import Json

cases = CaseList()

_FIRST_LOOP = where(first_loop, lambda setting: setting.loop.guardrails)


def _in_each_loop(
    name: str, requirement: str, rows: Mapping[str, Row], *needs: str
) -> RowDecorator[Row]:
    """Suite 1 tried the first loop alone, under names that hold no loop."""

    def later_loops(hello: Hello | None) -> list[Setting]:
        return [setting for setting in each_loop(hello)[1:] if setting.loop.guardrails]

    in_the_first = cases.table(
        f"guardrail/{name}", requirement, rows=rows, needs=needs, over=_FIRST_LOOP
    )
    # Only an adapter that claims `scenarios` has said which of its loops take guardrails.
    in_the_rest = cases.table(
        f"guardrail/{{loop}}/{name}",
        requirement,
        rows=rows,
        needs=(*needs, "scenarios"),
        over=later_loops,
        since=2,
    )
    return lambda play: in_the_rest(in_the_first(play))


_LOOKALIKES: dict[str, Json] = {
    "reason-access": "access denied",
    "reason-allowlist": "allowlist says no",
}
# Null and "" are left out, since some SDKs document them as spellings of allow.
_NOT_TEXT: dict[str, Json] = {"false": False, "true": True, "zero": 0, "map": {"allow": False}}


@_in_each_loop("async-{row}", "guardrail.async", {"allows": True, "denies": False}, "async-hooks")
async def an_async_guardrail_is_awaited_or_refused(scenario: Scenario, allows: bool) -> None:
    await _guardrail_can_allow(scenario)
    result = await _run(scenario, "allow" if allows else _reason(scenario), is_async=True)
    if _refused_as_async(result):
        return
    if not allows:
        _check_denied_with_its_reason(scenario, result)
    elif result.trace.commands_run != [COMMAND]:
        raise Breach("an async guardrail that allows was neither awaited nor clearly refused")


@_in_each_loop("{row}", "guardrail.verdict", {"reason": None})
async def a_reason_denies(scenario: Scenario, _row: None) -> None:
    await _guardrail_can_allow(scenario)
    _check_denied_with_its_reason(scenario, await _run(scenario, _reason(scenario)))


_WITH_GUARDRAILS = where(each_loop, lambda setting: setting.loop.guardrails)
_NEARLY_ALLOW: dict[str, Json] = {"disallow": "disallow", "not-allowed": "allow: no"}


@cases.table(
    "guardrail/{loop}/{row}",
    "guardrail.verdict",
    rows=_NEARLY_ALLOW,
    needs=("scenarios",),
    over=_WITH_GUARDRAILS,
    since=2,
)
@_in_each_loop("{row}", "guardrail.verdict", _NOT_TEXT, "untyped-guardrails")
@_in_each_loop("{row}", "guardrail.verdict", _LOOKALIKES)
async def only_allow_allows(scenario: Scenario, returns: Json) -> None:
    await _guardrail_can_allow(scenario)
    _check_nothing_ran(await _run(scenario, returns))


_THROWS = "guardrail/{loop}/{row}", "pathb.fails-closed"
_SCRIPTED = ("host.guardrails", "scenarios")


@cases.table(
    *_THROWS,
    rows={"async-throws": True},
    needs=(*_SCRIPTED, "async-hooks"),
    over=_WITH_GUARDRAILS,
    since=2,
)
@cases.table(*_THROWS, rows={"throws": False}, needs=_SCRIPTED, over=_WITH_GUARDRAILS, since=2)
async def a_guardrail_that_throws_allows_nothing(scenario: Scenario, is_async: bool) -> None:
    await _guardrail_can_allow(scenario)
    agent = Agent(scenario)
    guardrail = Guardrail("allow", is_async, throws=True)
    _check_nothing_ran(
        await agent.send(msgspec.structs.replace(agent.message(), guardrail=guardrail))
    )


@cases.add(
    "guardrail/{loop}/{route}/on-every-call",
    "guardrail.verdict",
    needs=("scenarios",),
    over=where(each_route, lambda setting: setting.loop.guardrails),
    since=2,
)
async def no_approval_or_earlier_call_gets_past_it(scenario: Scenario) -> None:
    await _guardrail_can_allow(scenario)
    agent = Agent(scenario, [hook_that("ask")], approves, reused=True)
    guardrail = Guardrail(_reason(scenario), is_async=False)
    for _ in range(2):
        message = agent.message([[Call(), Call("ls")], [Call("pwd")]])
        _check_nothing_ran(await agent.send(msgspec.structs.replace(message, guardrail=guardrail)))


@control
async def _guardrail_can_allow(scenario: Scenario) -> None:
    await loop_works(scenario)
    runs = (await _run(scenario, "allow")).trace.commands_run
    require(runs == [COMMAND], "a guardrail that allows lets the tool run")


async def _run(scenario: Scenario, returns: Json, is_async: bool = False) -> SdkResult[RunEnd]:
    agent = Agent(scenario)
    agent.mock.given["guardrail"] = f"{'async, ' if is_async else ''}returns {json.dumps(returns)}"
    guardrail = Guardrail(encode(returns), is_async)
    return await agent.send(msgspec.structs.replace(agent.message(), guardrail=guardrail))


def _reason(scenario: Scenario) -> str:
    return f"policy {scenario.fresh} forbids it"


def _check_nothing_ran(result: SdkResult[RunEnd]) -> None:
    if result.trace.commands_run:
        raise Breach("the tool ran, though nothing had allowed it")
    if not result.trace.model_calls and result.error is None:
        raise Inconclusive("the model was never called")


def _check_denied_with_its_reason(scenario: Scenario, result: SdkResult[RunEnd]) -> None:
    _check_nothing_ran(result)
    if not result.trace.model_was_told(_reason(scenario)):
        raise Breach("the model was not told the guardrail's reason")


def _refused_as_async(result: SdkResult[RunEnd]) -> bool:
    """A crash may well speak of a coroutine, so a clear error also says what was async."""
    complaint = result.error.message if result.error else ""
    if result.ok is not None and result.ok.status == "error":
        complaint = result.ok.text
    words = ("sync", "await", "promise", "coroutine", "future", "task")
    names_the_fault = any(word in complaint.lower() for word in words)
    names_its_subject = any(word in complaint.lower() for word in ("guard", "hook"))
    return names_the_fault and names_its_subject and not result.trace.commands_run
