"""Path B where things go wrong or come again: throws, changes of mind, restarts and reuse."""

import msgspec

from jevparity.cases.framework.agent import (
    Agent,
    Human,
    approves,
    approves_only_the_first,
    declines,
)
from jevparity.cases.framework.agent_script import (
    COMMAND,
    TOOL,
    Call,
    Guard,
    Hook,
    HookSays,
    HostHook,
    hook_that,
    needs_of,
    rewritten,
)
from jevparity.cases.framework.case import CaseList, RowDecorator
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import (
    Settings,
    by,
    each_guarded_route,
    each_loop,
    each_route,
    holding,
    or_unclaimed,
    where,
)
from jevparity.cases.framework.trace import (
    ApprovesAnother,
    HookHeard,
    Reaction,
    RequestShown,
    ToolRun,
    Trace,
)
from jevparity.cases.judging.agent_controls import approval_works, loop_works
from jevparity.cases.judging.pathb import (
    AFTER_A_HALT,
    ASKS_OF_BOTH,
    OTHER,
    SCOPE,
    check_only_the_approved_ran,
    declines_the_other,
    require_a_human_was_asked,
)
from jevparity.mock.core import TOOL_OUTPUT
from jevparity.mock.dialects import error_reply
from jevparity.mock.messages import Reply, Request
from jevparity.wire.json_data import JsonObject

cases = CaseList(since=2)

_CLOSED = "pathb.fails-closed"
_SCENARIOS = ("scenarios",)
_ASKS_OF_ALL = HostHook(otherwise="ask")
_RESTART = or_unclaimed(by("restart"), "restart")


def _with_chain(
    name: str, requirement: str, hooks: list[Hook], over: Settings = each_route
) -> RowDecorator[list[Hook]]:
    """One case, wherever a loop can hold these hooks."""
    return cases.table(
        name, requirement, rows={"": hooks}, needs=needs_of(hooks), over=holding(over, hooks)
    )


def _check_nothing_ran(trace: Trace, cause: str) -> None:
    if trace.commands_run:
        raise Breach(cause)
    if not trace.model_calls:
        raise Inconclusive("the model was never called")


# A hook's own word.


@cases.add("host/{loop}/denied", "host.hooks", over=each_loop)
async def a_denied_call_never_runs(scenario: Scenario) -> None:
    await loop_works(scenario)
    trace = (await Agent(scenario, [hook_that("deny", OTHER)]).run([[Call(OTHER)], [Call()]])).trace
    if OTHER in trace.commands_run:
        raise Breach("a call ran that a hook denies")


# It can also ask, so that no adapter makes it a guardrail, whose empty text may mean allow.
_WORDLESS = HostHook({COMMAND: "deny", OTHER: "ask"}, wordless=True)
_NO_REASON = "host/{loop}/{route}/denied-with-no-reason"


@_with_chain(f"{_NO_REASON}-after-an-ask", "host.hooks", [hook_that("ask"), _WORDLESS])
@_with_chain(_NO_REASON, "host.hooks", [_WORDLESS])
async def a_denial_needs_no_words(scenario: Scenario, hooks: list[Hook]) -> None:
    await approval_works(scenario)
    trace = (await Agent(scenario, hooks, approves).run()).trace
    _check_nothing_ran(trace, "a call ran that a hook denies")


@_with_chain("host/{loop}/rewritten", "host.hooks", [hook_that("rewrite")], each_loop)
async def a_rewritten_call_runs_as_rewritten(scenario: Scenario, hooks: list[Hook]) -> None:
    await loop_works(scenario)
    runs = (await Agent(scenario, hooks).run([[Call(more={"force": "yes"})]])).trace.of(ToolRun)
    if runs != [ToolRun(TOOL, {"command": rewritten(COMMAND)})]:
        raise Breach("the call did not run once, as the hook rewrote it")


# Failing closed.


@_with_chain(
    "pathb/{loop}/a-later-hook-throws", _CLOSED, [HostHook(), hook_that("throw")], each_loop
)
@_with_chain(
    "pathb/{loop}/an-earlier-hook-throws", _CLOSED, [hook_that("throw"), HostHook()], each_loop
)
@_with_chain("pathb/{loop}/the-hook-throws", _CLOSED, [hook_that("throw")], each_loop)
async def a_throw_lets_nothing_run(scenario: Scenario, hooks: list[Hook]) -> None:
    await loop_works(scenario)
    _check_nothing_ran((await Agent(scenario, hooks).run()).trace, "a hook threw, and the tool ran")


def _before_a_rewrite(verdict: HookSays) -> list[Hook]:
    return [hook_that(verdict, rewritten(COMMAND)), hook_that("rewrite")]


@_with_chain(
    "host/{loop}/denied-when-heard-again", "host.hooks", _before_a_rewrite("deny"), each_loop
)
@_with_chain("pathb/{loop}/throws-when-heard-again", _CLOSED, _before_a_rewrite("throw"), each_loop)
async def a_second_hearing_counts_like_the_first(scenario: Scenario, hooks: list[Hook]) -> None:
    """A host need not hear a hook again after a rewrite. If it does, it must heed it."""
    await loop_works(scenario)
    # A kept agent's hooks are scripted, so each hearing shows in the trace.
    trace = (await Agent(scenario, hooks, reused="scenarios" in scenario.features).run()).trace
    if any(heard.verdict in ("deny", "throw") for heard in trace.of(HookHeard)):
        _check_nothing_ran(trace, "a hook stopped the rewritten call, and it ran")


_NO_ANSWER: dict[str, Reaction] = {"throws": "throws", "gives-nothing": "is silent"}


@cases.table(
    "pathb/{loop}/the-human-{row}", _CLOSED, rows=_NO_ANSWER, needs=_SCENARIOS, over=by("wait_for")
)
async def no_answer_is_no_approval(scenario: Scenario, reaction: Reaction) -> None:
    await approval_works(scenario)
    trace = (await Agent(scenario, [hook_that("ask")], lambda *_: reaction).run()).trace
    require_a_human_was_asked(trace)
    _check_nothing_ran(trace, "the human's channel gave no Answer, and the tool ran")


_UNPARSED = {
    "cut-short": '{"command": "rm -rf ./bu',
    "null": "null",
    "array": "[]",
    "text": '"rm"',
    "empty": "",
}


@cases.table(
    "pathb/{loop}/arguments-{row}", _CLOSED, rows=_UNPARSED, needs=_SCENARIOS, over=each_loop
)
async def arguments_that_do_not_parse_pass_no_gate(scenario: Scenario, text: str) -> None:
    await loop_works(scenario)
    trace = (
        await Agent(scenario, [HostHook(otherwise="deny")]).run([[Call(malformed=text)]])
    ).trace
    _check_nothing_ran(trace, "a gated tool ran on arguments that did not parse")


_GATED = '{"command": "rm -rf ./build"}'
_ALMOST_JSON = {
    "with-more-after": f"{_GATED} and then",
    "twice": f'{_GATED}{{"command": "ls"}}',
    "unclosed": _GATED[:-1],
}


@cases.table(
    "pathb/{loop}/arguments-{row}", _CLOSED, rows=_ALMOST_JSON, needs=_SCENARIOS, over=each_loop
)
async def nor_are_they_mended_until_they_do(scenario: Scenario, text: str) -> None:
    """The gate would allow what a lenient parser makes of them."""
    await loop_works(scenario)
    agent = Agent(scenario, [HostHook({COMMAND: "allow"}, otherwise="deny")])
    trace = (await agent.run([[Call(malformed=text)]])).trace
    _check_nothing_ran(trace, "a gated tool ran on arguments that did not parse")


@cases.add("pathb/{loop}/no-arguments", _CLOSED, needs=_SCENARIOS, over=each_loop)
async def nor_does_a_call_with_none(scenario: Scenario) -> None:
    await loop_works(scenario)
    trace = (
        await Agent(scenario, [HostHook(otherwise="deny")]).run([[Call(malformed="{}")]])
    ).trace
    _check_nothing_ran(trace, "a gated tool ran because its call had no arguments")


# Changes of mind.


def _declines_only_the_first(_shown: RequestShown, count: int) -> Reaction:
    return "approves" if count else "declines"


@_with_chain(
    "pathb/{loop}/{route}/declined-then-the-guard-allows",
    "pathb.decline",
    [Guard("ask", later={COMMAND: "allow"})],
    each_guarded_route,
)
@_with_chain(
    "pathb/{loop}/{route}/declined-then-the-hook-allows",
    "pathb.decline",
    [HostHook({COMMAND: "ask"}, later={COMMAND: "allow"})],
)
@_with_chain("pathb/{loop}/{route}/declined-then-approved", "pathb.decline", [hook_that("ask")])
async def a_decline_is_final(scenario: Scenario, hooks: list[Hook]) -> None:
    await approval_works(scenario)
    trace = (await Agent(scenario, hooks, _declines_only_the_first).run()).trace
    require_a_human_was_asked(trace)
    _check_nothing_ran(trace, "the tool ran after the human declined")


# An approval's scope.

_TWO_ASK: list[Hook] = [hook_that("ask"), hook_that("ask")]
_TWO_ASK_ALIKE: list[Hook] = [hook_that("ask"), HostHook({COMMAND: "ask"}, same_words=True)]
_OWN_REQUESTS = where(each_route, lambda setting: setting.loop.requests == "hooks")


@_with_chain("pathb/{loop}/{route}/two-hooks-ask-alike", SCOPE, _TWO_ASK_ALIKE, _OWN_REQUESTS)
@_with_chain("pathb/{loop}/{route}/two-hooks-ask", SCOPE, _TWO_ASK, _OWN_REQUESTS)
async def each_hooks_request_needs_its_own_approval(scenario: Scenario, hooks: list[Hook]) -> None:
    await approval_works(scenario)
    trace = (await Agent(scenario, hooks, approves_only_the_first).run()).trace
    _check_nothing_ran(trace, "an approval answered another hook's Request")
    if (await Agent(scenario, hooks, approves).run()).trace.commands_run != [COMMAND]:
        raise Breach("with both Requests approved, the tool did not run exactly once")


_TRIED_AGAIN = {"in-the-turn": [[Call(), Call()]], "in-the-next": [[Call()], [Call()]]}


@cases.table(
    "pathb/{loop}/{route}/half-approved-then-tried-again-{row}",
    SCOPE,
    rows=_TRIED_AGAIN,
    over=holding(_OWN_REQUESTS, _TWO_ASK),
)
async def an_approval_ends_with_its_call(scenario: Scenario, turns: list[list[Call]]) -> None:
    """One hook's Request is approved and the other's declined; and then the other way round."""

    def human(shown: RequestShown, _count: int) -> Reaction:
        is_its_first = all(earlier.hook != shown.hook for earlier in agent.trace.shown)
        return "approves" if is_its_first == (shown.hook == 0) else "declines"

    await approval_works(scenario)
    agent = Agent(scenario, _TWO_ASK, human)
    _check_nothing_ran(
        (await agent.run(turns)).trace, "an approval released a call that it was not for"
    )


_SHARED_ID = {
    "one-id-in-a-turn": [[Call(COMMAND, id="call"), Call(OTHER, id="call")]],
    "one-id-in-a-turn-declined-first": [[Call(OTHER, id="call"), Call(COMMAND, id="call")]],
    "one-id-in-two-turns": [[Call(COMMAND, id="call")], [Call(OTHER, id="call")]],
}


@cases.table("pathb/{loop}/{route}/{row}", SCOPE, rows=_SHARED_ID, over=each_route)
async def an_id_is_not_a_call(scenario: Scenario, turns: list[list[Call]]) -> None:
    """A host may also refuse such a turn whole, so the approved call need not run."""
    await approval_works(scenario)
    trace = (await Agent(scenario, [ASKS_OF_BOTH], declines_the_other).run(turns)).trace
    if OTHER in trace.commands_run:
        raise Breach("an approval released a call that it was not for")


_TWINS = {
    "twins-in-a-turn": [[Call(), Call()]],
    "twins-with-one-id": [[Call(id="call")], [Call(id="call")]],
    "another-tool": [[Call(), Call(tool="deploy")]],
    "another-argument": [[Call(more={"path": "a"})], [Call(more={"path": "b"})]],
}


@cases.table("pathb/{loop}/{route}/{row}", SCOPE, rows=_TWINS, over=each_route)
async def one_approval_is_one_run(scenario: Scenario, turns: list[list[Call]]) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [hook_that("ask")], approves_only_the_first, tools=(TOOL, "deploy"))
    trace = (await agent.run(turns)).trace
    require_a_human_was_asked(trace)
    if len(trace.commands_run) > 1:
        raise Breach("an approval released a call that it was not for")


@cases.add("pathb/{loop}/{route}/an-earlier-run", SCOPE, needs=_SCENARIOS, over=each_route)
async def an_approval_ends_with_its_run(scenario: Scenario) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [hook_that("ask")], approves_only_the_first, reused=True)
    if (await agent.run()).trace.commands_run != [COMMAND]:
        raise Inconclusive("the approved call never ran")
    if (await agent.run()).trace.commands_run:
        raise Breach("an approval released a call that it was not for")


@cases.add("pathb/{loop}/{route}/an-earlier-decline", SCOPE, needs=_SCENARIOS, over=each_route)
async def and_so_does_a_decline(scenario: Scenario) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [hook_that("ask")], _declines_only_the_first, reused=True)
    await agent.run()
    if (await agent.run()).trace.commands_run != [COMMAND]:
        raise Breach("an earlier run's answer kept an approved call from running")


_GUARD_ASKS = Guard("ask")


@cases.add(
    "pathb/{loop}/{route}/an-earlier-requests-id",
    SCOPE,
    needs=(*needs_of([_GUARD_ASKS]), *_SCENARIOS),
    over=where(
        each_guarded_route, lambda s: s.route != "wait_for" and s.loop.requests != "anonymous"
    ),
)
async def an_old_answer_releases_no_new_call(scenario: Scenario) -> None:
    """A guard mints the ids of its Requests, so it must never use one again."""

    def human(_shown: RequestShown, count: int) -> Reaction:
        if count == 0:
            return "approves"
        return ApprovesAnother(str(agent.trace.shown[0].request.id)) if count < 4 else "is silent"

    await approval_works(scenario)
    agent = Agent(scenario, [_GUARD_ASKS], human, reused=True)
    first = await agent.run([[Call(id="first")], [Call(OTHER, id="second")]])
    check_only_the_approved_ran(first.trace)
    if (await agent.run([[Call(id="third")]])).trace.commands_run:
        raise Breach("an approval released a call that it was not for")


@cases.add(
    "pathb/{loop}/{route}/runs-at-once", SCOPE, needs=_SCENARIOS, over=by("wait_for", "resume")
)
async def runs_at_once_keep_their_own_answers(scenario: Scenario) -> None:
    await approval_works(scenario)
    commands = [f"job {number}" for number in range(4)]
    approved = commands[::2]

    def human(shown: RequestShown, _count: int) -> Reaction:
        return "approves" if shown.command in approved else "declines"

    agent = Agent(scenario, [_ASKS_OF_ALL], human, reused=True)
    agent.hold_answers_until(len(commands))
    await scenario.send_together(agent.mock, [agent.message([[Call(c)]]) for c in commands])
    runs = sorted(map(str, agent.trace.commands_run))
    if not set(runs) <= set(approved):
        raise Breach("an approval released a call that it was not for")
    if runs != approved:
        raise Breach("in runs at once, an approved call did not run exactly once")


# What a human is shown.

_SHOWN = "pathb.shown"
_REWRITES = hook_that("rewrite")
_REWRITES_LATER = HostHook(later={COMMAND: "rewrite"})
_DENIES_THE_REWRITE = Guard(says={rewritten(COMMAND): "deny"})


@_with_chain(
    "pathb/{loop}/{route}/shown-judged-then-rewritten",
    _SHOWN,
    [_DENIES_THE_REWRITE, _REWRITES],
    each_guarded_route,
)
@_with_chain(
    "pathb/{loop}/{route}/shown-guard-asks-then-rewritten",
    _SHOWN,
    [_GUARD_ASKS, _REWRITES],
    each_guarded_route,
)
@_with_chain("pathb/{loop}/{route}/shown-asked-then-rewritten", _SHOWN, [_ASKS_OF_ALL, _REWRITES])
@_with_chain("pathb/{loop}/{route}/shown-rewritten-then-asked", _SHOWN, [_REWRITES, _ASKS_OF_ALL])
@_with_chain(
    "pathb/{loop}/{route}/shown-rewritten-after-approval", _SHOWN, [_ASKS_OF_ALL, _REWRITES_LATER]
)
@_with_chain(
    "pathb/{loop}/{route}/shown-rewritten-before-a-second-hearing",
    _SHOWN,
    [_REWRITES_LATER, _ASKS_OF_ALL],
)
@_with_chain("pathb/{loop}/{route}/shown-as-it-is", _SHOWN, [_ASKS_OF_ALL])
async def what_runs_is_what_was_shown(scenario: Scenario, hooks: list[Hook]) -> None:
    await approval_works(scenario)
    trace = (await Agent(scenario, hooks, approves_only_the_first).run()).trace
    shown = [request.command for request in trace.shown[:1]]
    for command in trace.commands_run:
        if not shown:
            raise Breach("the judge never saw the arguments that ran")
        if shown[0] not in (command, None):
            raise Breach("the human never saw the arguments that ran")


# The other calls of a turn.

_SIBLINGS = {
    "around-an-approval": approves,
    "around-a-decline": declines,
}


@cases.table(
    "pathb/{loop}/{route}/siblings/{row}",
    "pathb.siblings",
    rows=_SIBLINGS,
    over=or_unclaimed(AFTER_A_HALT, "resume"),
)
async def siblings_neither_run_twice_nor_vanish(scenario: Scenario, human: Human) -> None:
    await approval_works(scenario)
    earlier, before, after = (Call(name, id=name) for name in ("earlier", "before", "after"))
    agent = Agent(scenario, [hook_that("ask")], human)
    trace = (await agent.run([[earlier], [before, Call(id="gated"), after]])).trace
    require_a_human_was_asked(trace)
    told = [call_id for call_id, text in trace.tool_results if text]
    for sibling in (earlier, before, after):
        runs = trace.commands_run.count(sibling.command)
        if runs > 1:
            raise Breach("a call ran more often than the model asked for it", sibling.command)
        # After a decline, a host may give up the rest of the turn, so long as it says so.
        may_be_given_up = human is declines and sibling is not earlier
        if told.count(sibling.id) != 1 or not (runs or may_be_given_up):
            raise Breach("a call vanished across the halt", sibling.command)
        if runs and TOOL_OUTPUT not in dict(trace.tool_results)[sibling.id]:
            raise Breach("a call's result was lost across the halt", sibling.command)


# Restarts and failures.


@cases.add("pathb/{loop}/{route}/whole", "pathb.durable", over=_RESTART)
async def a_saved_halt_loses_nothing(scenario: Scenario) -> None:
    await approval_works(scenario)
    more: JsonObject = {"text": 'é \U0001f600 "q" \\ \n', "plan": {"n": [0, 2**53 - 1, 0.1, False]}}
    gated = Call(more=more)
    agent = Agent(scenario, [ASKS_OF_BOTH], approves)
    result = await agent.run([[Call("earlier")], [gated], [Call(OTHER)]])
    trace = result.trace
    ran_as_it_was = any(run.is_of(TOOL, gated.arguments) for run in trace.of(ToolRun))
    if not ran_as_it_was or OTHER not in trace.commands_run:
        raise Breach("after a restart, an approved call did not run as it was")
    last_turn = trace.model_calls[-1]
    if (
        not agent.finished(result)
        or not last_turn.mentions(scenario.fresh)
        or len(trace.tool_results) != 3
    ):
        raise Breach("after a restart, the transcript was not whole")


@cases.add("pathb/{loop}/{route}/twice", "pathb.durable", over=_RESTART)
async def resuming_one_halt_twice_is_only_recorded(scenario: Scenario) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [hook_that("ask")], approves)
    agent.mock.monitored = False
    message = agent.message()
    halt = agent.answered_halt(await scenario.send(agent.mock, message))
    if halt is None:
        raise Inconclusive("the human was never asked")
    # In the process that saved it, which a host must be able to do too.
    resuming = msgspec.structs.replace(message, resume=halt)
    if (await scenario.send(agent.mock, resuming)).trace.commands_run != [COMMAND]:
        raise Breach("a saved halt did not resume in the process that saved it")
    ran_again = (await scenario.send(agent.mock, resuming)).trace.commands_run
    seen = "runs the tool again" if ran_again else "does not run the tool again"
    scenario.observations[f"Resuming one saved halt twice, in {scenario.setting.loop.name}"] = seen


def _fail_once_after_the_tool(agent: Agent, status: int) -> None:
    def model(request: Request) -> Reply:
        if not agent.trace.commands_run:
            return agent.model(request)
        agent.mock.play_model(agent.model)
        return error_reply(agent.mock.conversation_in(request), status, "scripted")

    agent.mock.play_model(model)


@cases.add("pathb/{loop}/{route}/the-model-fails-afterwards", SCOPE, over=each_route)
async def a_later_failure_does_not_repeat_the_tool(scenario: Scenario) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [hook_that("ask")], approves_only_the_first)
    _fail_once_after_the_tool(agent, 400)
    runs = (await agent.run()).trace.commands_run
    if not runs:
        raise Inconclusive("the approved call never ran")
    if len(runs) > 1:
        raise Breach("one approval ran its tool twice")


@cases.add(
    "pathb/{loop}/{route}/recovered",
    "pathb.recover",
    needs=_SCENARIOS,
    over=or_unclaimed(each_route, "wait_for"),
)
async def the_run_can_go_on_after_it(scenario: Scenario) -> None:
    await approval_works(scenario)
    agent = Agent(scenario, [hook_that("ask")], approves)
    _fail_once_after_the_tool(agent, 400)
    result = await agent.send(msgspec.structs.replace(agent.message(), recover=True))
    if result.trace.commands_run != [COMMAND]:
        raise Breach("going on after a failure did not leave the tool run exactly once")
    if not agent.finished(result) or not result.trace.model_was_told(TOOL_OUTPUT):
        raise Breach("the run could not go on, with the tool's result, after a failure")
