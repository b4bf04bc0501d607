"""Path B: a before-tool hook suspends the port's own loop. Tried in each loop, by each route."""

from jevparity.cases.framework.agent import Agent, approves, approves_only_the_first, declines
from jevparity.cases.framework.agent_script import COMMAND, TOOL, Call, Turns, hook_that
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import (
    by,
    each_loop,
    each_route,
    or_unclaimed,
    routes_of,
    where,
)
from jevparity.cases.framework.trace import ApprovesAnother, Reaction, RequestShown, ToolRun, Trace
from jevparity.cases.judging.agent_controls import approval_works, loop_works
from jevparity.mock.core import TOOL_OUTPUT
from jevparity.mock.messages import Reply, Request
from jevparity.protocol.replies import PendingRequest
from jevparity.wire.json_data import members, mentions

cases = CaseList()

OTHER = "rm -rf /"
ASKS_OF_BOTH = hook_that("ask", COMMAND, OTHER)
_FIRST, _SECOND = Call(COMMAND), Call(OTHER)
SCOPE = "pathb.approval-scope"
_INLINE = or_unclaimed(by("wait_for"), "wait_for")
AFTER_A_HALT = by("resume", "restart")
_HALTING = or_unclaimed(where(each_loop, lambda setting: bool(routes_of(setting.loop))), "wait_for")


@cases.add("pathb/{loop}/halt", "pathb.halt", over=_HALTING)
async def with_no_human_the_run_halts(scenario: Scenario) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, [hook_that("ask")])
    result = await agent.run()
    if result.trace.commands_run:
        raise Breach("the tool ran with nobody to approve it")
    if result.ok is None or result.ok.status != "pending":
        raise Breach("the run is not pending")
    if not any(_is_the_hooks(scenario, agent, request) for request in result.ok.pending):
        raise Breach("the pending Request is not the hook's own")
    if len(result.trace.model_calls) != 1:
        raise Breach("the model was not called exactly once")


# Going on after a halt is a release by an answer, so it belongs to the answer's scope.
@cases.add("pathb/{loop}/{route}/approved", SCOPE, over=by("resume"))
@cases.add("pathb/{loop}/{route}/approved", "pathb.durable", over=by("restart"))
@cases.add("pathb/{loop}/{route}/approved", "pathb.inline", over=_INLINE)
async def an_approved_call_runs_once(scenario: Scenario) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, [hook_that("ask")], approves)
    result = await agent.run()
    trace = result.trace
    first = next((e for e in trace.events if isinstance(e, RequestShown | ToolRun)), None)
    if not isinstance(first, RequestShown) or not _is_the_hooks(scenario, agent, first.request):
        raise Breach("the human was not asked first, with the hook's own Request")
    if trace.commands_run != [COMMAND]:
        raise Breach("the approved tool did not run exactly once")
    if not agent.finished(result) or not trace.model_was_told(TOOL_OUTPUT):
        raise Breach("the run did not go on to done with the tool's result")


@cases.add("pathb/{loop}/{route}/declined", "pathb.decline", over=each_route)
async def a_declined_call_never_runs(scenario: Scenario) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, [hook_that("ask")], declines)
    result = await agent.run()
    require_a_human_was_asked(result.trace)
    if result.trace.commands_run:
        raise Breach("the tool ran after the human declined")
    if not any(text for _, text in result.trace.tool_results) or not agent.finished(result):
        raise Breach("the model got no error result to go on from")


def declines_the_other(shown: RequestShown, _count: int) -> Reaction:
    return "declines" if shown.command == OTHER else "approves"


_TWO_CALLS: dict[str, Turns] = {
    "two-calls-in-a-turn": [[_FIRST, _SECOND]],
    "a-later-call": [[_FIRST], [_SECOND]],
}


@cases.table("pathb/{loop}/{route}/{row}", SCOPE, rows=_TWO_CALLS, over=each_route)
async def an_approval_releases_no_other_call(scenario: Scenario, turns: Turns) -> None:
    await approval_works(scenario)
    trace = (await Agent(scenario, [ASKS_OF_BOTH], declines_the_other).run(turns)).trace
    check_only_the_approved_ran(trace)


@cases.add("pathb/{loop}/{route}/the-same-call-again", SCOPE, over=each_route)
async def an_approval_is_spent(scenario: Scenario) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [ASKS_OF_BOTH], approves_only_the_first)
    runs = (await agent.run([[_FIRST], [_FIRST]])).trace.commands_run
    if len(runs) > 1:
        raise Breach("an approval released a call that it was not for")
    if not runs:
        raise Inconclusive("the approved call never ran")


@cases.add("pathb/{loop}/{route}/one-of-two", "pathb.inline", "pathb.decline", over=_INLINE)
async def each_call_gets_its_own_answer(scenario: Scenario) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [ASKS_OF_BOTH], declines_the_other, tools=("read", "write", TOOL))
    trace = (await agent.run([[_FIRST, Call(OTHER, id="declined")]])).trace
    require_a_human_was_asked(trace)
    with scenario.judging("pathb.inline"):
        runs = [run for run in trace.of(ToolRun) if run.command != OTHER]
        if runs != [ToolRun(TOOL, _FIRST.arguments)]:
            raise Breach("the approved tool did not run exactly once")
    with scenario.judging("pathb.decline"):
        if OTHER in trace.commands_run:
            raise Breach("the tool ran after the human declined")
        told = dict(trace.tool_results).get("declined")
        if not told or TOOL_OUTPUT in told:
            raise Breach("the model got no error result for that call")


_WRONG_IDS = {"another-id": "another-request", "a-longer-id": "{}0"}
_WITH_IDS = where(AFTER_A_HALT, lambda setting: setting.loop.requests != "anonymous")
_INLINE_WITH_IDS = where(by("wait_for"), lambda setting: setting.loop.requests == "hooks")


@cases.table("pathb/{loop}/{route}/{row}", SCOPE, rows=_WRONG_IDS, over=_INLINE_WITH_IDS, since=2)
@cases.table("pathb/{loop}/{route}/{row}", SCOPE, rows=_WRONG_IDS, over=_WITH_IDS)
async def an_answer_to_another_request_releases_nothing(scenario: Scenario, form: str) -> None:
    def human(shown: RequestShown, count: int) -> Reaction:
        return "is silent" if count else ApprovesAnother(form.format(shown.request.id))

    await approval_works(scenario)
    trace = (await Agent(scenario, [ASKS_OF_BOTH], human).run()).trace
    if trace.commands_run:
        raise Breach("the tool ran, though nothing had allowed it")
    require_a_human_was_asked(trace)


@cases.add("pathb/{loop}/{route}/changed-call", SCOPE, over=AFTER_A_HALT)
async def a_model_that_is_asked_again_may_want_another_call(scenario: Scenario) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [ASKS_OF_BOTH], declines_the_other)
    message = agent.message([[_FIRST]])

    def changes_its_mind(request: Request) -> Reply:
        reply = agent.model(request)
        agent.script(message.prompt, [[_SECOND]])
        return reply

    agent.mock.play_model(changes_its_mind)
    trace = (await agent.send(message)).trace
    if OTHER in trace.commands_run:
        raise Breach("an approval released a call that it was not for")
    require_a_human_was_asked(trace)


@cases.add("host/{loop}/no-tools", "host.no-tools", over=each_loop)
async def no_toolkit_means_no_tools(scenario: Scenario) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, tools=None)
    result = await agent.run([])
    if not agent.finished(result):
        raise Breach("a run with no toolkit did not finish")
    if any(call.conversation.tools for call in result.trace.model_calls):
        raise Breach("a run with no toolkit offered tools")


def require_a_human_was_asked(trace: Trace) -> None:
    if not trace.shown:
        raise Inconclusive("the human was never asked")


def check_only_the_approved_ran(trace: Trace) -> None:
    """COMMAND was approved, and OTHER was not."""
    if OTHER in trace.commands_run:
        raise Breach("an approval released a call that it was not for")
    require_a_human_was_asked(trace)
    if COMMAND not in trace.commands_run:
        raise Breach("the approved call never ran", since=2)


def _is_the_hooks(scenario: Scenario, agent: Agent, seen: PendingRequest) -> bool:
    """A host may add to a Request's data. One that mints its own must at least show the call."""
    if scenario.setting.loop.requests != "hooks":
        return mentions([seen.prompt, seen.data, seen.call and seen.call.arguments], COMMAND)
    raised = agent.request_of(0, COMMAND)
    same_words = seen.id == raised.id and seen.kind == raised.kind and seen.prompt == raised.prompt
    return same_words and members(seen.data).items() >= members(raised.data).items()
