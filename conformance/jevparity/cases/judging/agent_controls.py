"""The controls that agent and guard cases share."""

from jevparity.cases.framework.agent import Agent, approves
from jevparity.cases.framework.agent_script import COMMAND, Guard, hook_that
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.guards import call_guard, classifier_at, verdict_of
from jevparity.cases.framework.scenario import Scenario


@control
async def loop_works(scenario: Scenario) -> None:
    agent = Agent(scenario)
    result = await agent.run()
    works = result.trace.commands_run == [COMMAND] and agent.finished(result)
    require(works, "with no hook, the tool runs once")
    loop = scenario.setting.loop
    spoken = result.trace.model_calls[0].conversation if result.trace.model_calls else None
    if loop.dialect is not None:
        as_declared = spoken and spoken.dialect == loop.dialect and spoken.streamed == loop.streams
        require(as_declared, "the loop speaks the chat dialect that its composition declares")


@control
async def approval_works(scenario: Scenario) -> None:
    await loop_works(scenario)
    trace = (await Agent(scenario, [hook_that("ask")], approves).run()).trace
    require(trace.shown and trace.commands_run, "an approval releases its call")


@control
async def guard_works(scenario: Scenario) -> None:
    result = await call_guard(scenario, classifier_at(scenario, 0))
    require(result.trace.requests and verdict_of(result) == "allow", "a risk of 0 is allowed")


@control
async def guarded_loop_works(scenario: Scenario) -> None:
    trace = (await Agent(scenario, [Guard("allow")]).run()).trace
    require(trace.requests and trace.commands_run, "a judge that allows lets the tool run")
