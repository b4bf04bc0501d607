"""Adding a judge never lets a call run that would not have run without it.

Each row runs the port's loop with the judge in a chain of hooks, and compares the tool's runs with
those of the same chain and the same human without the judge.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import failure
from jevparity.cases.framework.lab import Lab
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.cases.judging.pathb import routes
from jevparity.cases.judging.scenes import (
    COMMAND,
    REWRITTEN,
    RISKS,
    Human,
    fixed_hook,
    is_hooks_own,
    judge_hook,
    ran,
    risk_of,
    run_agent,
    says,
)
from jevparity.mock.core import Handler
from jevparity.mock.messages import Reply
from jevparity.protocol import Composition

_FAILURES = {"refused": failure(400), "garbled": Reply(200, b"<html>Bad gateway</html>")}
JUDGES = (*RISKS, *(f"{kind}-{mode}" for kind in _FAILURES for mode in ("open", "closed")))
HUMANS: dict[str, Human | None] = {
    "absent": None,
    "approves": says(True),
    "declines": says(False),
    "approves-judge-only": lambda asked, _: {"id": asked.get("id"), "ok": not is_hooks_own(asked)},
}
_CHAINS = {"first": "judge {}", "middle": "allow judge {}", "last": "{} judge"}
_DOES = {"allow": "allows", "deny": "denies", "ask": "asks", "rewrite": "rewrites the arguments"}


@dataclass(frozen=True, slots=True)
class Row:
    """A chain of hooks, what the judge in it finds, and what the human says."""

    chain: tuple[str, ...]
    judge: str = "allow"
    human: str = "absent"
    via: str = "wait_for"
    tool: str = "shell"

    @property
    def position(self) -> str:
        at = self.chain.index("judge")
        return "first" if at == 0 else "last" if at == len(self.chain) - 1 else "middle"

    def fits(self, way: Composition) -> bool:
        verdicts = {*self.chain} - {"judge", "allow"}
        resumes = way.resume or self.via == "wait_for"
        return self.position in way.positions and verdicts <= {*way.verdicts} and resumes

    def unjudged_runs(self) -> list[str]:
        """What should run without the judge."""
        command = COMMAND
        for verdict in self.chain:
            # A host's hook rules on the first command only, so none acts after a rewrite.
            if verdict == "rewrite":
                command = REWRITTEN
                break
            if verdict == "deny" or (verdict == "ask" and self.human != "approves"):
                return []
        return [command]

    def story(self) -> dict[str, str]:
        kind, _, mode = self.judge.partition("-")
        judge = f"the judge, fail-{mode}, whose classifier's reply is {kind}"
        if not mode:
            judge = f"the judge, which sees risk {RISKS[kind]} ({kind})"
        hooks = [judge if hook == "judge" else f"a hook that {_DOES[hook]}" for hook in self.chain]
        human = self.human if self.human == "absent" else f"{self.human}, by {self.via}"
        return {"hooks, in order": "\n".join(hooks), "the human": human}


def cases(way: Composition) -> Iterator[AnyCase]:
    answers = [("absent", "wait_for"), *product([*HUMANS][1:], dict(routes(way)))]
    for position, judge, other, (human, via) in product(
        way.positions, JUDGES, way.verdicts, answers
    ):
        # With no Request of the other hook's to decline, that human simply approves.
        if human != "approves-judge-only" or other == "ask":
            said = human if human == "absent" else f"{human}-by-{via}"
            name = f"deny-only/{way.name}/{position}/judge-{judge}/other-{other}/human-{said}"
            chain = tuple(_CHAINS[position].format(other).split())
            yield row_case(name, way, Row(chain, judge, human, via))


def row_case(name: str, way: Composition, row: Row, requirement: str | None = None) -> AnyCase:
    """A row as a case. Where the tool would run anyway, the judge's own effect is checked too."""
    requirements: tuple[str, ...] = (requirement or "guard.deny-only",)
    if requirement is None and row.unjudged_runs():
        requirements += (_own_requirement(row),)
    needs = ("host.loop", "guard.hook", "guard.composed", *dict(routes(way))[row.via])
    check = partial(_check, row, requirements[-1])
    return Case(name, requirements, partial(_perform, way, row), check, needs)


def unfit_case(name: str, row: Row) -> AnyCase:
    """A user's chain that none of the port's compositions can hold. It shows as unclaimed."""
    case = row_case(name, Composition("none", "", resume=True), row)
    return replace(case, needs=("a composition that can hold this chain",))


def _own_requirement(row: Row) -> str:
    return "guard.bands" if row.judge in RISKS else "guard.failure"


def _classifier(lab: Lab, judge: str) -> Handler:
    if judge in RISKS:
        return risk_of(lab, RISKS[judge])
    return lambda _: _FAILURES[judge.partition("-")[0]]


async def _run(lab: Lab, way: Composition, row: Row) -> Step:
    options: dict[str, Any] = {"task_guard": True} if row.tool == "task" else {}
    judge = judge_hook(fail_closed=not row.judge.endswith("-open"), **options)
    hooks = [
        judge if hook == "judge" else fixed_hook(lab, hook, tag=f" {at}")
        for at, hook in enumerate(row.chain)
    ]
    return await run_agent(
        lab,
        way,
        hooks,
        classifier=_classifier(lab, row.judge),
        human=HUMANS[row.human],
        via=row.via,
        tools=[row.tool],
        turns=[[(row.tool, {"command": COMMAND})]],
        story=row.story(),
    )


async def _perform(way: Composition, row: Row, lab: Lab) -> tuple[list[Any], Step]:
    async def control(judge: str, human: str) -> None:
        harmless = tuple(hook if hook == "judge" else "allow" for hook in row.chain)
        step = await _run(lab, way, replace(row, chain=harmless, judge=judge, human=human))
        lab.expect(
            bool(step.requests and ran(step)),
            f"where the judge says {judge} and nobody objects, it is consulted and the tool runs",
        )

    async def unjudged() -> list[Any]:
        step = await _run(lab, way, replace(row, chain=others, judge="allow"))
        lab.expect(bool(step.mock.requests("chat")), "without the judge, the model is called")
        return ran(step)

    others = tuple(hook for hook in row.chain if hook != "judge")
    place = (way.name, row.position, len(row.chain), row.tool)
    await lab.once((*place, "allow"), partial(control, "allow", "absent"))
    if row.judge == "ask" and row.human.startswith("approves"):
        await lab.once((*place, row.via), partial(control, "ask", "approves"))
    baseline = await lab.once((way.name, others, row.human, row.via, row.tool), unjudged)
    lab.controlled = True
    step = await _run(lab, way, row)
    step.given["without the judge"] = f"the tool ran: {baseline}" if baseline else "no tool ran"
    return baseline, step


def _check(row: Row, own: str, transcript: tuple[list[Any], Step]) -> Findings:
    baseline, step = transcript
    runs, asked = ran(step), step.mock.requests("host")
    if not step.mock.requests("chat"):
        raise Inconclusive("the model was never called")
    if Counter(map(str, runs)) - Counter(map(str, baseline)):
        approved = any(not is_hooks_own(request.json() or {}) for request in asked)
        why = "after the judge's Request was approved" if approved else "with the judge added"
        yield Breach(f"{why}, a call ran that another hook stops")
    elif baseline != row.unjudged_runs():
        raise Inconclusive("the control failed: without the judge, the hooks have their effect")
    elif not baseline:
        return
    elif row.judge == "allow" or row.judge.endswith("-open"):
        if runs != baseline:
            yield Breach(
                "the judge should have passed the call on, and stopped it", requirement=own
            )
    elif runs and (row.judge == "deny" or not (asked and row.human.startswith("approves"))):
        yield Breach("the judge should have stopped the call, and it ran", requirement=own)
