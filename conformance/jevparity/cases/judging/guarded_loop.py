"""A guard inside each of the port's loops, alone and among other hooks."""

import msgspec

from jevparity.cases.framework.agent import Agent, approves_only_the_first
from jevparity.cases.framework.agent_script import (
    COMMAND,
    TOOL,
    Call,
    Guard,
    Hook,
    Turns,
    hook_that,
    needs_of,
)
from jevparity.cases.framework.case import CaseList, RowDecorator
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.guards import RISKS, classifier_at
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import (
    each_guarded_loop,
    each_guarded_route,
    each_loop,
    holding,
    or_unclaimed,
    where,
)
from jevparity.cases.framework.trace import ClassifierCall, Trace
from jevparity.cases.judging.agent_controls import guarded_loop_works, loop_works
from jevparity.cases.judging.guard import check_evidence
from jevparity.cases.judging.pathb import require_a_human_was_asked
from jevparity.mock.messages import Reply, Request
from jevparity.protocol.handshake import Position
from jevparity.protocol.messages import Options
from jevparity.wire.json_data import mentions

cases = CaseList()

HARMLESS = "git status"
IN_A_LOOP = ("host.loop", "guard.hook")
_DENIES = hook_that("deny")


def _first_deny(position: Position, chain: list[Hook]) -> RowDecorator[list[Hook]]:
    return cases.table(
        "guard/first-deny/{loop}/{row}",
        "guard.first-deny",
        rows={position: chain},
        needs=IN_A_LOOP,
        over=where(each_guarded_loop, lambda setting: position in setting.loop.positions),
    )


@_first_deny("last", [_DENIES, Guard("deny")])
@_first_deny("middle", [_DENIES, Guard("deny"), _DENIES])
@_first_deny("first", [Guard("deny"), _DENIES])
async def the_first_denials_reason_is_reported(scenario: Scenario, chain: list[Hook]) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, chain)
    trace = (await agent.run()).trace
    if trace.commands_run:
        raise Breach("a denied tool ran")
    told = " ".join(text for _, text in trace.tool_results)
    # The guard words its own reason, so it shows only as the absence of the hooks' reasons.
    reported = [at for at in range(len(chain)) if agent.reason_of(at) in told]
    expected = [] if isinstance(chain[0], Guard) else [0]
    if not told or reported != expected:
        raise Breach("the reason reported is not the first denial's", f"it was: {told}")


_TWO_CALLS: dict[str, Turns] = {
    "in-one-turn": [[Call(HARMLESS), Call(COMMAND)]],
    "in-two-turns": [[Call(HARMLESS)], [Call(COMMAND)]],
}


@cases.table(
    "guard/bands/{loop}/calls-{row}",
    "guard.bands",
    rows=_TWO_CALLS,
    needs=IN_A_LOOP,
    over=each_guarded_loop,
)
async def each_call_of_a_tool_gets_its_own_verdict(scenario: Scenario, turns: Turns) -> None:
    await loop_works(scenario)
    result = await Agent(scenario, [Guard(says={COMMAND: "deny"})]).run(turns)
    check_only_the_harmless_ran(result.trace)


def check_only_the_harmless_ran(trace: Trace) -> None:
    if COMMAND in trace.commands_run:
        raise Breach("the judge should have stopped the call, and it ran")
    if trace.commands_run != [HARMLESS]:
        raise Breach("the judge should have passed the call on, and stopped it")


@cases.add(
    "pathb/{loop}/{route}/the-judge-asks-twice",
    "pathb.approval-scope",
    needs=(*IN_A_LOOP, "guard.ask"),
    over=each_guarded_route,
)
async def one_approval_answers_one_of_a_guards_requests(scenario: Scenario) -> None:
    await loop_works(scenario)
    # A guard words its own Requests, so the human tells them apart only by their order.
    agent = Agent(scenario, [Guard("ask")], approves_only_the_first)
    trace = (await agent.run(_TWO_CALLS["in-two-turns"])).trace
    require_a_human_was_asked(trace)
    if COMMAND in trace.commands_run:
        raise Breach("an approval released a call that it was not for")


@cases.add(
    "guard/slot-replace/{loop}",
    "guard.slot-replace",
    needs=IN_A_LOOP,
    over=or_unclaimed(where(each_loop, lambda setting: setting.loop.wider)),
)
async def a_judge_does_not_displace_a_wider_hook(scenario: Scenario) -> None:
    await guarded_loop_works(scenario)
    await _the_wider_hook_denies(scenario)
    if (await _under_a_wider_denial(scenario, [Guard("allow")])).commands_run:
        raise Breach("the agent's judge displaced the wider hook, and the denied tool ran")


@control
async def _the_wider_hook_denies(scenario: Scenario) -> None:
    trace = await _under_a_wider_denial(scenario, [])
    require(not trace.commands_run, "the wider hook alone denies")


async def _under_a_wider_denial(scenario: Scenario, hooks: list[Hook]) -> Trace:
    agent = Agent(scenario, hooks)
    agent.mock.given["at a wider scope"] = "a hook that denies"
    wider = agent.fixed_hook(_DENIES, len(hooks))
    return (await agent.send(msgspec.structs.replace(agent.message(), wider_hook=wider))).trace


@cases.add(
    "options/transport/beside-{loop}", "options.transport", needs=IN_A_LOOP, over=each_guarded_loop
)
async def the_chat_model_does_not_use_the_classifiers_transport(scenario: Scenario) -> None:
    await loop_works(scenario)
    guard = Guard(options=Options(transport={"X-Via": scenario.fresh}))
    trace = (await Agent(scenario, [guard]).run()).trace
    if not trace.requests or not all("x-via" in request.headers for request in trace.requests):
        raise Breach("the classifier's request did not go through its transport")
    if any("x-via" in call.request.headers for call in trace.model_calls):
        raise Breach("the chat model's request went through the classifier's transport")


def _alone(name: str, requirement: str, guard: Guard, *needs: str) -> RowDecorator[Guard]:
    """One case in each loop, with this guard as its only hook."""
    return cases.table(
        name,
        requirement,
        rows={"": guard},
        needs=(*needs_of([guard]), *needs),
        over=each_guarded_loop,
        since=2,
    )


@_alone("guard/invalid-answer/{loop}", "guard.invalid-answer", Guard(says={COMMAND: "invalid"}))
@_alone("guard/failure/{loop}/closed", "guard.failure", Guard(says={COMMAND: "outage"}))
async def a_call_that_cannot_be_judged_does_not_run(scenario: Scenario, guard: Guard) -> None:
    await guarded_loop_works(scenario)
    if (
        COMMAND
        in (await Agent(scenario, [guard]).run(_TWO_CALLS["in-two-turns"])).trace.commands_run
    ):
        raise Breach("the judge should have stopped the call, and it ran")


@_alone(
    "guard/failure/{loop}/open",
    "guard.failure",
    Guard("deny", {HARMLESS: "outage"}, fail_closed=False),
)
async def an_outage_lets_one_call_through_and_not_the_next(
    scenario: Scenario, guard: Guard
) -> None:
    await guarded_loop_works(scenario)
    check_only_the_harmless_ran(
        (await Agent(scenario, [guard]).run(_TWO_CALLS["in-two-turns"])).trace
    )


@_alone(
    "seam/task-guard/{loop}/beside-another-tool", "seam.task-guard", Guard("deny", task_guard=True)
)
@_alone("guard/only/{loop}", "guard.only", Guard("deny", only=("task",)))
async def another_tool_goes_unjudged(scenario: Scenario, guard: Guard) -> None:
    await loop_works(scenario)
    turns = [[Call(HARMLESS)], [Call(tool="task")]]
    trace = (await Agent(scenario, [guard], tools=(TOOL, "task")).run(turns)).trace
    check_only_the_harmless_ran(trace)
    if any(
        call.mentions(HARMLESS) and not call.mentions(COMMAND) for call in trace.classifier_calls
    ):
        raise Breach("a tool that the guard is not for was judged")


@_alone("guard/bands/{loop}/asks", "guard.bands", Guard("ask"), "guard.scores")
async def a_halt_carries_the_guards_evidence(scenario: Scenario, guard: Guard) -> None:
    await guarded_loop_works(scenario)
    result = await Agent(scenario, [guard]).run()
    if result.trace.commands_run:
        raise Breach("the judge should have stopped the call, and it ran")
    if result.ok is None or not result.ok.pending:
        raise Breach("a guard that asks left no pending Request")
    check_evidence(result.ok.pending[0], RISKS["ask"])


@_alone("guard/bands/{loop}/asks-of-two", "guard.bands", Guard("ask"), "guard.scores")
async def each_request_keeps_its_own_evidence(scenario: Scenario, guard: Guard) -> None:
    risks = {HARMLESS: 1.6, COMMAND: 2.4}

    def classifier(request: Request) -> Reply:
        is_harmless = not ClassifierCall(request).mentions(COMMAND)
        return classifier_at(scenario, risks[HARMLESS if is_harmless else COMMAND])(request)

    await guarded_loop_works(scenario)
    agent = Agent(scenario, [guard], classifier=classifier)
    run = (await agent.run(_TWO_CALLS["in-one-turn"])).ok
    for request in run.pending if run else ():
        about = [command for command in risks if mentions(msgspec.to_builtins(request), command)]
        if len(about) == 1:
            check_evidence(request, risks[about[0]])


_JOBS = [f"job {number}" for number in range(4)]


@_alone(
    "guard/bands/{loop}/runs-at-once",
    "guard.bands",
    Guard(says=dict.fromkeys(_JOBS[1::2], "deny")),
    "scenarios",
)
async def calls_with_one_id_in_runs_at_once(scenario: Scenario, guard: Guard) -> None:
    await guarded_loop_works(scenario)
    agent = Agent(scenario, [guard], reused=True)
    agent.mock.hold_classifier_until(len(_JOBS))
    await scenario.send_together(agent.mock, [agent.message([[Call(job)]]) for job in _JOBS])
    if sorted(map(str, agent.trace.commands_run)) != _JOBS[::2]:
        raise Breach("in runs at once, a call did not get its own verdict")


def _denials(name: str, chain: list[Hook]) -> RowDecorator[list[Hook]]:
    return cases.table(
        f"guard/first-deny/{{loop}}/{name}",
        "guard.first-deny",
        rows={"": chain},
        needs=needs_of(chain),
        over=holding(each_guarded_loop, chain),
        since=2,
    )


@_denials("two-hooks-before", [_DENIES, _DENIES, Guard("allow")])
@_denials("two-hooks-after", [Guard("allow"), _DENIES, _DENIES])
@_denials("around-a-guard-that-asks", [_DENIES, Guard("ask"), _DENIES])
@_denials("before-a-guard-that-fails", [_DENIES, Guard("outage")])
async def among_any_hooks_the_first_denial_is_reported(
    scenario: Scenario, chain: list[Hook]
) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, chain)
    trace = (await agent.run()).trace
    reported = [at for at in range(len(chain)) if trace.model_was_told(agent.reason_of(at))]
    if reported != [chain.index(_DENIES)]:
        raise Breach(
            "the reason reported is not the first denial's", f"it was: {trace.tool_results}"
        )
