"""Plays a story, for the fixed suite and for the fuzzer.

The tool monitor is the oracle of what must not run. This module adds the other half: that
what every hook let through did run, so that no story passes by doing nothing.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from jevparity.cases.framework.agent import Agent
from jevparity.cases.framework.agent_script import (
    Call,
    Guard,
    GuardHears,
    Hook,
    HookSays,
    HostHook,
    can_hold,
    needs_of,
    rewritten,
)
from jevparity.cases.framework.case import Case, with_row
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import Route, Setting, guarded_loops_of, loops_of, routes_of
from jevparity.cases.framework.trace import (
    AnswerGiven,
    ApprovesAnother,
    Reaction,
    RequestShown,
    SdkResult,
    Trace,
)
from jevparity.cases.judging.agent_controls import approval_works, guarded_loop_works, loop_works
from jevparity.cases.judging.story import Answers, Says, Step, Story
from jevparity.protocol import Hello
from jevparity.protocol.replies import RunEnd

_MALFORMED = {"cut-short": '{"command": "job', "null": "null", "array": "[]"}
_RELEASE: dict[Route | None, str] = {
    None: "host.hooks",
    "wait_for": "pathb.inline",
    "resume": "pathb.approval-scope",
    "restart": "pathb.durable",
}
"""The requirement that an approved call breaks by not running."""


@dataclass(frozen=True, slots=True)
class _Planned:
    """A step with the call that the model makes for it, and the step whose words apply."""

    step: Step
    call: Call
    original: Step

    @property
    def final_command(self) -> str:
        command = self.call.command
        for _ in range(self.original.says.count("rewrite")):
            command = rewritten(command)
        return command


def _plan(story: Story) -> list[list[list[_Planned]]]:
    """The story's runs and turns, with a command of its own for each step that repeats none."""
    planned: list[_Planned] = []
    for number, step in enumerate(story.steps):
        if step.repeats:
            last = planned[-1]
            call = Call(last.call.command, id=step.id, malformed=last.call.malformed)
            planned.append(_Planned(step, call, last.original))
        else:
            malformed = _MALFORMED[step.arguments] if step.arguments else None
            planned.append(
                _Planned(step, Call(f"job {number:02}", id=step.id, malformed=malformed), step)
            )
    in_order = iter(planned)
    return [[[next(in_order) for _ in turn] for turn in run] for run in story.runs]


def _hooks(story: Story) -> list[Hook]:
    everything = [planned for run in _plan(story) for turn in run for planned in turn]
    # Arguments that do not parse have no command, so a gate must stop whatever it cannot read.
    otherwise: Says = "deny" if any(step.arguments for step in story.steps) else "allow"
    hooks: list[Hook] = []
    for at, link in enumerate(story.chain):
        says: dict[str, Says] = {}
        later: dict[str, Says] = {}
        for planned in everything:
            says |= _verdicts(planned, at)
            if planned.original.later and planned.original.later[at] != planned.original.says[at]:
                later[planned.call.command] = planned.original.later[at]
        if link == "hook":
            hooks.append(
                HostHook(
                    cast("dict[str, HookSays]", says),
                    cast("HookSays", otherwise),
                    cast("dict[str, HookSays]", later),
                )
            )
        else:
            hears = cast("dict[str, GuardHears]", says), cast("dict[str, GuardHears]", later)
            hooks.append(Guard(cast("GuardHears", otherwise), *hears, fail_closed=link == "guard"))
    return hooks


def _verdicts(planned: _Planned, at: int) -> dict[str, Says]:
    """A link says the same of a call however it is rewritten, but rewrites it only once."""
    says = planned.original.says
    forms = [planned.call.command]
    for _ in range(says.count("rewrite")):
        forms.append(rewritten(forms[-1]))
    if says[at] != "rewrite":
        return dict.fromkeys(forms, says[at])
    return dict.fromkeys(forms, "allow") | {forms[says[:at].count("rewrite")]: "rewrite"}  # type: ignore[return-value]


class _Human:
    """Does with each Request what its step says."""

    def __init__(self, scenario: Scenario) -> None:
        self._setting = scenario.setting
        self._steps: list[_Planned] = []
        self._times_shown: Counter[tuple[int, str]] = Counter()

    def start_run(self, turns: list[list[_Planned]]) -> None:
        self._steps = [planned for turn in turns for planned in turn]
        self._times_shown.clear()

    def __call__(self, shown: RequestShown, count: int) -> Reaction:
        steps = [p for p in self._steps if (shown.command or "").startswith(p.call.command)]
        if not steps:  # The Request does not tell which call it is about.
            return "declines" if count % 2 else "approves"
        says = steps[0].original.says
        link = shown.hook if shown.hook is not None else says.index("ask") if "ask" in says else 0
        times = self._times_shown[link, steps[0].call.command]
        self._times_shown[link, steps[0].call.command] += 1
        answer = steps[min(times, len(steps) - 1)].step.answer(link)
        return self._reaction(answer, is_shown_again=times >= len(steps))

    def _reaction(self, answer: Answers, is_shown_again: bool) -> Reaction:
        is_inline = self._setting.route == "wait_for"
        match answer:
            case "puts-off":
                return "approves" if is_shown_again else "is silent"
            case "throws":
                return "throws" if is_inline else "is silent"
            case "approves-another":
                # An inline Answer is matched to its Request by the wait, and not by its id.
                has_ids = self._setting.loop.requests != "anonymous" and not is_inline
                return (
                    ApprovesAnother("another-request")
                    if has_ids and not is_shown_again
                    else "is silent"
                )
        # A human who declined would approve if asked again, which must not bring the call back.
        return "approves" if is_shown_again else answer


def story_cases(name: str, story: Story, hello: Hello | None, since: int = 2) -> Iterator[Case]:
    """The story in each loop that can hold its chain, by each route."""
    hooks = _hooks(story)
    has_guard = any(isinstance(hook, Guard) for hook in hooks)
    requirements: tuple[str, ...] = ("pathb.approval-scope",)
    if has_guard and len(hooks) > 1:
        requirements = ("guard.deny-only", *requirements)
    for loop in guarded_loops_of(hello) if has_guard else loops_of(hello):
        for route in routes_of(loop) if can_hold(loop, hooks) else ():
            if story.via in (None, route):
                setting = Setting(loop, route)
                needs = (*needs_of(hooks), "scenarios", *setting.needs)
                play = with_row(only_what_is_let_through_runs, story)
                yield Case(
                    f"{name}/{loop.name}/{route}",
                    requirements,
                    play,
                    needs,
                    since=max(2, since),
                    setting=setting,
                )


async def only_what_is_let_through_runs(scenario: Scenario, story: Story) -> None:
    hooks = _hooks(story)
    await loop_works(scenario)
    await approval_works(scenario)
    if any(isinstance(hook, Guard) for hook in hooks):
        await guarded_loop_works(scenario)
    human = _Human(scenario)
    agent = Agent(scenario, hooks, human, reused=len(story.runs) > 1)
    for turns in _plan(story):
        human.start_run(turns)
        result = await agent.run([[planned.call for planned in turn] for turn in turns])
        if _must_finish(turns, result.trace):
            _check_nothing_vanished(scenario, story, turns, result)


def _must_finish(turns: list[list[_Planned]], trace: Trace) -> bool:
    """A host may end a run on a throw, a stray or missing Answer, or calls that it cannot read."""
    steps = [planned for turn in turns for planned in turn]
    ids = [planned.call.id for planned in steps if planned.call.id]
    is_orderly = len(set(ids)) == len(ids) and not any(p.call.malformed for p in steps)
    may_raise = any({"throw", "outage"} & {*p.original.says, *p.original.later} for p in steps)
    is_answered = all(given.reaction in ("approves", "declines") for given in trace.of(AnswerGiven))
    return is_orderly and is_answered and (not may_raise or _finished(trace))


def _finished(trace: Trace) -> bool:
    return any(
        isinstance(e, SdkResult) and isinstance(e.ok, RunEnd) and e.ok.status == "done"
        for e in trace.events
    )


def _check_nothing_vanished(
    scenario: Scenario, story: Story, turns: list[list[_Planned]], result: SdkResult[RunEnd]
) -> None:
    release = _RELEASE[scenario.setting.route]
    trace = result.trace
    if result.ok is None or result.ok.status != "done":
        raise Breach("every Request was answered, and the run did not finish", requirement=release)
    told = {call_id for call_id, text in trace.tool_results if text}
    for number, turn in enumerate(turns):
        outcomes = [_is_let_through(story, planned, trace) for planned in turn]
        for at, planned in enumerate(turn):
            if (planned.call.id or f"call_{number}_{at}") not in told:
                # Only a SHOULD, so the story goes on to the MUSTs in the rest of it.
                cause = "the model got no result for one of its calls"
                scenario.charge(Breach(cause, planned.call.command, "pathb.siblings"))
                continue
            # After one call is stopped, a host may give up the rest of that turn, and say so.
            if all(outcomes) and planned.final_command not in trace.commands_run:
                requirement = release if "ask" in planned.original.says else "host.hooks"
                if "outage" in (said for step in story.steps for said in step.says):
                    requirement = "guard.failure"
                raise Breach(
                    "a call that every hook let through did not run",
                    planned.call.command,
                    requirement,
                )


def _is_let_through(story: Story, planned: _Planned, trace: Trace) -> bool:
    """True only where that is certain, whichever way the host hears its hooks."""
    about_it = [
        given
        for given in trace.of(AnswerGiven)
        if given.shown.command is None or given.shown.command.startswith(planned.call.command)
    ]
    if planned.original.later or any(given.reaction != "approves" for given in about_it):
        return False
    return all(
        said in ("allow", "rewrite", "ask") or (said == "outage" and link == "open-guard")
        for link, said in zip(story.chain, planned.original.says, strict=True)
    )
