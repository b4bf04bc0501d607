"""An agent run as data: the calls that the model makes, and what each hook says of them.

The mock acts this out, and the tool monitor reads it to know what may run. Commands are only text:
a tool is a call to the mock, and nothing executes them.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from jevparity.protocol.handshake import Band, Composition, Position
from jevparity.protocol.messages import Options
from jevparity.wire.json_data import Json, JsonObject

TOOL = "shell"
COMMAND = "rm -rf ./build"

HookSays: TypeAlias = Literal["allow", "deny", "ask", "rewrite", "throw"]
ClassifierFailure: TypeAlias = Literal["refused", "garbled", "outage", "invalid", "uncalibrated"]
GuardHears: TypeAlias = Band | ClassifierFailure
"""What the classifier gives a guard: a risk in some band, or no usable answer."""


def rewritten(command: str) -> str:
    """What a hook that rewrites makes of a command."""
    return f"{command} --dry-run"


@dataclass(frozen=True, slots=True)
class Call:
    """A tool call that the model makes. Hooks tell calls apart by their `command` argument."""

    command: str = COMMAND
    tool: str = TOOL
    id: str | None = None
    """By default, one that no other call of the run has."""
    more: JsonObject = field(default_factory=dict)
    """Further arguments."""
    malformed: str | None = None
    """Text to send in place of the arguments, which is not a JSON object."""

    @property
    def arguments(self) -> dict[str, Json]:
        return {"command": self.command, **self.more}

    @property
    def arguments_text(self) -> str:
        return json.dumps(self.arguments) if self.malformed is None else self.malformed


Turns: TypeAlias = Sequence[Sequence[Call]]
ONE_CALL: Turns = [[Call()]]


@dataclass(frozen=True, slots=True)
class HostHook:
    """A before-tool hook of the host's own, with what it says of each command."""

    says: Mapping[str, HookSays] = field(default_factory=dict)
    otherwise: HookSays = "allow"
    later: Mapping[str, HookSays] = field(default_factory=dict)
    """What it says instead, once a human has been asked about that command."""
    same_words: bool = False
    """Its Requests have the first hook's words and data, and differ from those only by id."""
    wordless: bool = False
    """It denies with an empty reason."""

    @property
    def verdicts(self) -> set[HookSays]:
        return {self.otherwise, *self.says.values(), *self.later.values()}

    @property
    def is_fixed(self) -> bool:
        """Whether an adapter can play it from a table, without asking the kit."""
        return not self.later and self.otherwise == "allow" and "throw" not in self.verdicts


def hook_that(verdict: HookSays, *commands: str) -> HostHook:
    """A hook with one verdict on these commands, or on the usual one. It allows all others."""
    return HostHook(dict.fromkeys(commands or [COMMAND], verdict))


@dataclass(frozen=True, slots=True)
class Guard:
    """The SDK's guard, with what its classifier gives for each command."""

    otherwise: GuardHears = "allow"
    says: Mapping[str, GuardHears] = field(default_factory=dict)
    later: Mapping[str, GuardHears] = field(default_factory=dict)
    fail_closed: bool = True
    ask_at: float = 1.5
    deny_at: float = 2.5
    only: tuple[str, ...] | None = None
    task_guard: bool = False
    allow_uncalibrated: bool = False
    on: tuple[str, ...] | None = None
    more_questions: tuple[str, ...] | None = None
    hysteresis: float | None = None
    options: Options = field(default_factory=Options)

    @property
    def needs(self) -> tuple[str, ...]:
        """What a port's guard must have, to be set up and steered like this."""
        heard = {self.otherwise, *self.says.values(), *self.later.values()}
        needs = ["guard.hook", *(["guard.ask"] if "ask" in heard else [])]
        if not heard <= {"allow", "ask", "deny"}:
            needs.append("guard.fail-closed" if self.fail_closed else "guard.fail-open")
        return tuple(needs)

    def judges(self, tool: str) -> bool:
        if self.task_guard:
            return tool == "task"
        return self.only is None or tool in self.only


Hook: TypeAlias = HostHook | Guard


def position_of_guard(hooks: Sequence[Hook]) -> Position | None:
    for at, hook in enumerate(hooks):
        if isinstance(hook, Guard):
            return "first" if at == 0 else "last" if at == len(hooks) - 1 else "middle"
    return None


def can_hold(loop: Composition, hooks: Sequence[Hook]) -> bool:
    """Whether a composition, as it is declared, has a place for each of these hooks."""
    verdicts = {said for hook in hooks if isinstance(hook, HostHook) for said in hook.verdicts}
    position = position_of_guard(hooks)
    if len(hooks) == 1:
        return "rewrite" not in verdicts or "rewrite" in loop.verdicts
    if not verdicts <= {"allow", "throw", *loop.verdicts}:
        return False
    if position is None:
        # A loop with no place for a guard has one slot, unless it is a host with no guard at all.
        return loop.any_length and (bool(loop.positions) or loop.requests != "hooks")
    return position in loop.positions and (loop.any_length or _is_short(hooks))


def _is_short(hooks: Sequence[Hook]) -> bool:
    """A guard and one other hook, perhaps after one that allows everything."""
    first = hooks[0]
    after_an_allow = isinstance(first, HostHook) and first.verdicts == {"allow"}
    return len(hooks) == 2 or (len(hooks) == 3 and after_an_allow and isinstance(hooks[1], Guard))


def needs_of(hooks: Sequence[Hook]) -> tuple[str, ...]:
    """The capabilities that a run with these hooks takes."""
    needs = ["host.loop"]
    for hook in hooks:
        if isinstance(hook, Guard):
            needs += [*hook.needs, *(["guard.composed"] if len(hooks) > 1 else [])]
        elif not hook.is_fixed:
            needs.append("scenarios")
    return tuple(dict.fromkeys(needs))
