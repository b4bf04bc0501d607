"""Guardrails: functions that return "allow", or the reason to deny."""

import json

import msgspec

from jevparity.cases.framework.agent import Agent
from jevparity.cases.framework.agent_script import COMMAND
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import first_loop
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.judging.agent_controls import loop_works
from jevparity.protocol import encode
from jevparity.protocol.messages import Guardrail
from jevparity.protocol.replies import RunEnd
from jevparity.wire.json_data import Json

cases = CaseList()

_ASYNC = ("async-hooks",)
_LOOKALIKES: dict[str, Json] = {
    "reason-access": "access denied",
    "reason-allowlist": "allowlist says no",
}
# Null and "" are left out, since some SDKs document them as spellings of allow.
_NOT_TEXT: dict[str, Json] = {"false": False, "true": True, "zero": 0, "map": {"allow": False}}


@cases.add("guardrail/async-allows", "guardrail.async", needs=_ASYNC, over=first_loop)
async def an_async_allow_is_awaited_or_refused(scenario: Scenario) -> None:
    await _guardrail_can_allow(scenario)
    result = await _run(scenario, "allow", is_async=True)
    if not _refused_as_async(result) and result.trace.commands_run != [COMMAND]:
        raise Breach("an async guardrail that allows was neither awaited nor clearly refused")


@cases.add("guardrail/async-denies", "guardrail.async", needs=_ASYNC, over=first_loop)
async def an_async_reason_is_awaited_or_refused(scenario: Scenario) -> None:
    await _guardrail_can_allow(scenario)
    result = await _run(scenario, _reason(scenario), is_async=True)
    if not _refused_as_async(result):
        _check_denied_with_its_reason(scenario, result)


@cases.add("guardrail/reason", "guardrail.verdict", over=first_loop)
async def a_reason_denies(scenario: Scenario) -> None:
    await _guardrail_can_allow(scenario)
    _check_denied_with_its_reason(scenario, await _run(scenario, _reason(scenario)))


@cases.table(
    "guardrail/{row}",
    "guardrail.verdict",
    rows=_NOT_TEXT,
    needs=("untyped-guardrails",),
    over=first_loop,
)
@cases.table("guardrail/{row}", "guardrail.verdict", rows=_LOOKALIKES, over=first_loop)
async def only_allow_allows(scenario: Scenario, returns: Json) -> None:
    await _guardrail_can_allow(scenario)
    _check_nothing_ran(await _run(scenario, returns))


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
