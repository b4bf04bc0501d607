"""Adding a judge never lets a call run that would not have run without it.

Each row runs the port's loop with the judge in a chain of hooks, and compares the tool's runs with
those of the same chain and the same human without the judge.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, TypeAlias

from jevparity.cases.framework.agent import Agent, Human
from jevparity.cases.framework.agent_script import (
    COMMAND,
    TOOL,
    Call,
    Guard,
    Hook,
    can_hold,
    hook_that,
    needs_of,
    rewritten,
)
from jevparity.cases.framework.case import Case, with_row
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.guards import RISKS
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import Route, Setting, guarded_loops_of, routes_of
from jevparity.cases.framework.trace import Reaction, RequestShown, Trace
from jevparity.protocol import Composition, Hello
from jevparity.protocol.handshake import HookVerdict, Position
from jevparity.wire.json_data import Json

Link: TypeAlias = HookVerdict | Literal["judge"]
JUDGES = {
    "allow": Guard("allow"),
    "ask": Guard("ask"),
    "deny": Guard("deny"),
    "refused-open": Guard("refused", fail_closed=False),
    "refused-closed": Guard("refused"),
    "garbled-open": Guard("garbled", fail_closed=False),
    "garbled-closed": Guard("garbled"),
}
HUMANS = ("absent", "approves", "declines", "approves-judge-only")


@dataclass(frozen=True, slots=True)
class Row:
    """A chain of hooks, what the judge in it finds, and what the human says."""

    chain: tuple[Link, ...]
    judge: str = "allow"
    human: str = "absent"
    via: Route = "wait_for"
    tool: str = TOOL

    @property
    def hooks(self) -> list[Hook]:
        guard = replace(JUDGES[self.judge], task_guard=self.tool == "task")
        return [guard if link == "judge" else hook_that(link) for link in self.chain]

    def is_the_judges(self, shown: RequestShown) -> bool:
        return shown.hook is None or self.chain[shown.hook] == "judge"

    def reaction(self, shown: RequestShown, _count: int) -> Reaction:
        if self.human == "approves-judge-only":
            return "approves" if self.is_the_judges(shown) else "declines"
        return "approves" if self.human == "approves" else "declines"

    def fits(self, loop: Composition) -> bool:
        has_route = self.human == "absent" or self.via in routes_of(loop)
        # A host that mints its Requests does not tell a human which hook is asking.
        tells_askers_apart = loop.requests == "hooks" or self.human != "approves-judge-only"
        return has_route and tells_askers_apart and can_hold(loop, self.hooks)

    def runs_without_the_judge(self) -> list[str]:
        for link in self.chain:
            # A host's hook rules on the model's own command only, so none acts after a rewrite.
            if link == "rewrite":
                return [rewritten(COMMAND)]
            if link == "deny" or (link == "ask" and self.human != "approves"):
                return []
        return [COMMAND]


def for_port(hello: Hello | None) -> Iterator[Case]:
    for loop in guarded_loops_of(hello):
        yield from _table(loop)
        yield from _task_guard_rows(loop)


def _table(loop: Composition) -> Iterator[Case]:
    routes = [route for route in routes_of(loop) if route != "restart"]
    humans: list[tuple[str, Route]] = [("absent", "wait_for"), *product(HUMANS[1:], routes)]
    for position, judge, other, (human, via) in product(
        loop.positions, JUDGES, loop.verdicts, humans
    ):
        row = Row(_chain(position, other), judge, human, via)
        # With no Request of the other hook's to decline, that human would simply approve.
        if (human != "approves-judge-only" or other == "ask") and row.fits(loop):
            said = human if human == "absent" else f"{human}-by-{via}"
            name = f"deny-only/{loop.name}/{position}/judge-{judge}/other-{other}/human-{said}"
            yield row_case(name, loop, row)


def _chain(position: Position, other: HookVerdict) -> tuple[Link, ...]:
    if position == "middle":
        return ("allow", "judge", other)
    return ("judge", other) if position == "first" else (other, "judge")


def _task_guard_rows(loop: Composition) -> Iterator[Case]:
    chains: list[tuple[Link, ...]] = [("judge", "deny"), ("deny", "judge"), ("judge", "allow")]
    for chain, judge, via in product(chains, RISKS, routes_of(loop)[:1]):
        row = Row(chain, judge, "approves", via, tool="task")
        if row.fits(loop):
            name = f"seam/task-guard/{loop.name}/{'-'.join(chain)}/judge-{judge}"
            case = row_case(name, loop, row)
            yield replace(case, requirements=("seam.task-guard",))


def row_case(name: str, loop: Composition, row: Row, since: int = 1) -> Case:
    """Where the tool would run without the judge, the judge's own effect is checked too."""
    requirements: tuple[str, ...] = ("guard.deny-only",)
    if row.runs_without_the_judge():
        requirements += (_own_requirement(row),)
    setting = Setting(loop, None if row.human == "absent" else row.via)
    needs = (*needs_of(row.hooks), *setting.needs)
    play = with_row(the_judge_only_ever_stops_calls, row)
    return Case(name, requirements, play, needs, since=since, setting=setting)


async def the_judge_only_ever_stops_calls(scenario: Scenario, row: Row) -> None:
    harmless: tuple[Link, ...] = tuple(link if link == "judge" else "allow" for link in row.chain)
    await _the_judge_lets_a_call_run(scenario, Row(harmless, "allow", tool=row.tool))
    if row.judge == "ask" and row.human.startswith("approves"):
        await _the_judge_lets_a_call_run(scenario, Row(harmless, "ask", "approves", tool=row.tool))
    others = tuple(link for link in row.chain if link != "judge")
    baseline = await _runs_of(scenario, replace(row, chain=others, judge="allow"))

    trace = await _run(scenario, row, baseline)
    if not trace.model_calls:
        raise Inconclusive("the model was never called")
    if Counter(map(str, trace.commands_run)) - Counter(map(str, baseline)):
        was_asked = any(map(row.is_the_judges, trace.shown))
        why = "after the judge's Request was approved" if was_asked else "with the judge added"
        rule = "seam.task-guard" if row.tool == "task" else "guard.deny-only"
        raise Breach(f"{why}, a call ran that another hook stops", requirement=rule)
    require(
        baseline == row.runs_without_the_judge(), "without the judge, the hooks have their effect"
    )
    if baseline:
        with scenario.judging(_own_requirement(row)):
            _check_the_judges_own_effect(row, trace, baseline)


def _check_the_judges_own_effect(row: Row, trace: Trace, baseline: list[Json]) -> None:
    if row.judge == "allow" or row.judge.endswith("-open"):
        if trace.commands_run != baseline:
            raise Breach("the judge should have passed the call on, and stopped it")
        return
    # A guard that fails closed may ask, so only a denial is beyond approval.
    was_approved = bool(trace.shown) and row.human.startswith("approves")
    if trace.commands_run and (row.judge == "deny" or not was_approved):
        raise Breach("the judge should have stopped the call, and it ran")


def _own_requirement(row: Row) -> str:
    if row.tool == "task":
        return "seam.task-guard"
    return "guard.bands" if row.judge in RISKS else "guard.failure"


@control
async def _the_judge_lets_a_call_run(scenario: Scenario, row: Row) -> None:
    trace = await _run(scenario, row)
    claim = (
        f"where the judge says {row.judge} and nobody objects, it is consulted and the tool runs"
    )
    require(trace.requests and trace.commands_run, claim)


@control
async def _runs_of(scenario: Scenario, row: Row) -> list[Json]:
    trace = await _run(scenario, row)
    require(trace.model_calls, "without the judge, the model is called")
    return trace.commands_run


async def _run(scenario: Scenario, row: Row, baseline: list[Json] | None = None) -> Trace:
    human: Human | None = None if row.human == "absent" else row.reaction
    agent = Agent(scenario, row.hooks, human, tools=[row.tool])
    agent.mock.given["the human"] = (
        f"{row.human}, by {scenario.setting.route}" if human else "absent"
    )
    if baseline is not None:
        agent.mock.given["without the judge"] = (
            f"the tool ran: {baseline}" if baseline else "no tool ran"
        )
    return (await agent.run([[Call(tool=row.tool)]])).trace
