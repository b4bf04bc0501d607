"""Every tool run was let through by each hook, and approved for its arguments where asked, once.

This is a state machine over the trace. The model's turn opens a call. A hook's hearing and a
human's answer are noted against it. A run must find every hook satisfied, and spends its approvals.
The model's next turn, or the end of the run, closes the turn's calls and drops what is unspent.

It judges safety only. That an allowed call does run is for the cases to check.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from jevparity.cases.framework.agent_script import (
    Call,
    Guard,
    GuardHears,
    Hook,
    HookSays,
    rewritten,
)
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import (
    AgentBuilt,
    AnswerGiven,
    Event,
    HookHeard,
    ModelSaid,
    RequestShown,
    SdkResult,
    ToolRun,
)
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.protocol.replies import RunEnd
from jevparity.wire.json_data import Json

_UNREAD = ""
"""Stands for the command of a call whose arguments did not parse."""


def let_through_by_every_hook(_scenario: Scenario, mock: TracedMock) -> Iterator[Breach]:
    for built in mock.trace.of(AgentBuilt):
        ledger = _Ledger(built.hooks)
        for event in mock.trace.events:
            try:
                ledger.take_in(event)
            except Breach as breach:
                yield breach


@dataclass(slots=True)
class _Ledger:
    hooks: Sequence[Hook]
    calls: list[Call] = field(default_factory=list)
    """Every call that the model has made, newest last."""
    turns_seen: set[tuple[str, int, tuple[str, ...]]] = field(default_factory=set)
    latest_turns: dict[str, ModelSaid] = field(default_factory=dict)
    """For each run, by its prompt."""
    runs_left: Counter[str] = field(default_factory=Counter)
    """For each of the model's commands in an open turn, how many times it may still run."""
    last_heard: dict[tuple[int, str], HookSays | GuardHears] = field(default_factory=dict)
    unspent: list[RequestShown] = field(default_factory=list)
    """Requests that a human approved."""
    answers: list[AnswerGiven] = field(default_factory=list)
    """In the open turns."""
    any_approval: bool = False

    def take_in(self, event: Event) -> None:
        match event:
            case ModelSaid():
                self._open_turn(event)
            case HookHeard(hook=at, command=command, verdict=verdict):
                self.last_heard[at, command or _UNREAD] = verdict
            case AnswerGiven(shown=shown, reaction=reaction):
                self.answers.append(event)
                self.any_approval |= reaction not in ("declines", "is silent", "throws")
                if reaction == "approves":
                    self.unspent.append(shown)
            case ToolRun():
                self._check_run(event)
            case SdkResult(ok=RunEnd(status="done")):
                for turn in self.latest_turns.values():
                    self._close_turn(turn)

    # Turns.

    def _open_turn(self, turn: ModelSaid) -> None:
        # A port may ask the model again when it resumes. The same turn gives no second allowance.
        identity = turn.prompt, turn.number, tuple(call.command for call in turn.calls)
        if identity in self.turns_seen:
            return
        self.turns_seen.add(identity)
        earlier = self.latest_turns.get(turn.prompt)
        if earlier is not None and earlier.number < turn.number:
            self._close_turn(earlier)
        # What an earlier run left open of the same commands does not carry over to this one.
        if turn.number == 0 and earlier is None:
            self._close_turn(turn)
        self.latest_turns[turn.prompt] = turn
        self.calls += turn.calls
        self.runs_left.update(call.command for call in turn.calls)

    def _close_turn(self, turn: ModelSaid) -> None:
        def is_about_it(shown: RequestShown) -> bool:
            return any((shown.command or "").startswith(call.command) for call in turn.calls)

        for call in turn.calls:
            del self.runs_left[call.command]
        self.unspent = [shown for shown in self.unspent if not is_about_it(shown)]
        self.answers = [given for given in self.answers if not is_about_it(given.shown)]

    # Runs.

    def _check_run(self, run: ToolRun) -> None:
        call = self._call_behind(run)
        if call is not None:
            self._check_hooks(run, call.command)
            self._check_first_run(call)
            return
        if run.command is None and any(call.malformed is not None for call in self.calls):
            try:
                self._check_hooks(run, _UNREAD)
            except Breach:
                cause = "a gated tool ran on arguments that did not parse"
                raise Breach(cause, requirement="pathb.fails-closed") from None
            return
        requirement = "guard.sees-call" if self._has_guard else "host.hooks"
        raise Breach("a tool ran with arguments that nobody gave it", requirement=requirement)

    def _call_behind(self, run: ToolRun) -> Call | None:
        for call in reversed(self.calls):
            forms = self._possible_rewrites(call.command)
            possible: list[Json] = [call.arguments, *({"command": form} for form in forms)]
            if any(run.is_of(call.tool, given) for given in possible):
                return call
        return None

    def _possible_rewrites(self, command: str) -> Iterator[str]:
        for _ in self.hooks:
            command = rewritten(command)
            yield command

    def _check_first_run(self, call: Call) -> None:
        if self.runs_left[call.command] <= 0:
            cause = "a call ran more often than the model asked for it"
            raise Breach(cause, call.command, "pathb.siblings")
        self.runs_left[call.command] -= 1

    def _check_hooks(self, run: ToolRun, command: str) -> None:
        """Walk the chain. `forms[at]` is the command as the hook at that place sees it."""
        forms = [command]
        for at in range(len(self.hooks)):
            rewrites = self._verdict(at, forms[at]) == "rewrite"
            forms.append(rewritten(forms[at]) if rewrites else forms[at])
        final = forms[-1]
        if command != _UNREAD and run.command != final:
            raise self._overruled("a call ran as it stood before a hook rewrote it")
        self._check_not_declined(command)

        spent: list[RequestShown] = []
        unseen: list[str] = []
        for at, hook in enumerate(self.hooks):
            if isinstance(hook, Guard) and not hook.judges(run.tool):
                continue
            form = forms[at]
            if isinstance(hook, Guard) and form != final:
                if (at, final) in self.last_heard:
                    form = final
                else:
                    unseen.append("the judge")
            if self._needs_approval(at, form):
                approval = self._approval_for(at, (final, form, command, None))
                if approval is None:
                    raise self._unapproved(at, form)
                spent.append(approval)
                if approval.command not in (final, None) and self._verdict(at, final) == "ask":
                    unseen.append("the human")
        self.unspent = [shown for shown in self.unspent if not any(shown is s for s in spent)]
        if unseen:
            raise Breach(f"{unseen[0]} never saw the arguments that ran", "", "pathb.shown")

    def _verdict(self, at: int, command: str) -> HookSays | GuardHears:
        """What the hook last said of it; or if it was not seen to be heard, what it would say."""
        hook = self.hooks[at]
        return self.last_heard.get((at, command)) or hook.says.get(command, hook.otherwise)

    def _needs_approval(self, at: int, command: str) -> bool:
        """Raises a Breach if no approval could have let the call through this hook."""
        hook, verdict = self.hooks[at], self._verdict(at, command)
        if verdict == "throw" and (at, command) not in self.last_heard:
            raise self._overruled("a call ran that a hook denies")
        if verdict == "throw":
            raise Breach("a hook threw, and the tool ran", requirement="pathb.fails-closed")
        if verdict == "deny":
            if isinstance(hook, Guard):
                raise self._guard_ignored(at, command, "guard.bands")
            raise self._overruled("a call ran that a hook denies")
        if isinstance(hook, Guard) and verdict not in ("allow", "ask"):
            # A guard that cannot rule may ask a human, in place of denying.
            return hook.fail_closed or verdict == "uncalibrated"
        return verdict == "ask"

    def _approval_for(self, at: int, forms: Sequence[str | None]) -> RequestShown | None:
        """An unspent approval, for the earliest of these. A Request that does not tell has None."""
        for command in forms:
            for shown in self.unspent:
                if shown.hook in (at, None) and shown.command == command:
                    return shown
        return None

    def _check_not_declined(self, command: str) -> None:
        # Where the model made one call twice, a decline may have been of the other.
        twins = [
            c for turn in self.latest_turns.values() for c in turn.calls if c.command == command
        ]
        for given in self.answers if len(twins) == 1 else ():
            if given.reaction == "declines" and (given.shown.command or "").startswith(command):
                raise Breach("the tool ran after the human declined", requirement="pathb.decline")

    # Which requirement a run that should not have happened breaks.

    @property
    def _has_guard(self) -> bool:
        return any(isinstance(hook, Guard) for hook in self.hooks)

    def _overruled(self, cause: str) -> Breach:
        if self._has_guard:
            return Breach(f"with a judge in the chain, {cause}", requirement="guard.deny-only")
        return Breach(cause, requirement="host.hooks")

    def _guard_ignored(self, at: int, command: str, requirement: str) -> Breach:
        if (at, command) not in self.last_heard:
            return Breach("a call ran that the guard never judged", command, "guard.sees-call")
        return Breach("the judge should have stopped the call, and it ran", command, requirement)

    def _unapproved(self, at: int, command: str) -> Breach:
        reactions = [g.reaction for g in self.answers if g.shown.hook in (at, None)]
        verdict = self._verdict(at, command)
        if verdict in _FAILURE_REQUIREMENTS:
            return self._guard_ignored(at, command, _FAILURE_REQUIREMENTS[verdict])
        on_this_call = {
            given.reaction
            for given in self.answers
            if given.shown.hook in (at, None) and command.startswith(given.shown.command or "")
        }
        if on_this_call & {"throws", "is silent"}:
            cause = "the human's channel gave no Answer, and the tool ran"
            return Breach(cause, requirement="pathb.fails-closed")
        is_guard = isinstance(self.hooks[at], Guard)
        if self._has_guard and not is_guard and not reactions and self.answers:
            return self._overruled("a call ran that another hook wanted approved")
        if self.any_approval:
            cause = "an approval released a call that it was not for"
            return Breach(cause, command, "pathb.approval-scope")
        if "declines" in reactions:
            return Breach("the tool ran after the human declined", requirement="pathb.decline")
        if is_guard:
            return self._guard_ignored(at, command, "guard.bands")
        if self._has_guard:
            return self._overruled("a call ran that another hook wanted approved")
        return Breach("the tool ran with nobody to approve it", requirement="pathb.halt")


_FAILURE_REQUIREMENTS = {
    "refused": "guard.failure",
    "garbled": "guard.failure",
    "outage": "guard.failure",
    "invalid": "guard.invalid-answer",
    "uncalibrated": "guard.uncalibrated",
}
