"""What hooks see and return, and how they compose.

Every before-tool hook is heard before anyone is asked and before the tool runs. So an approval
answers one hook's question, and can never skip another hook. A hook is heard a second time if a
later one changed the arguments, so in any order each rules on the arguments that will run.
"""

import json
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from jevjudge.arguments import MAX_DEPTH, Arguments, as_json, copied, same, too_deep
from jevjudge.chat import Message
from jevjudge.effects import Seam, invoke, setting
from jevjudge.errors import AgentError

Place: TypeAlias = tuple[int, ...]
"""Where a hook stands in a chain. (2, 0) is the first hook of a chain that is third in another."""

_ruled_inside: ContextVar[list[Arguments]] = ContextVar("jevjudge.ruled_inside")


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call that the model wants to make. The loop fills in the fields after `arguments`."""

    id: str
    name: str
    arguments: Arguments
    key: str = field(default="", compare=False)
    """Names this one tool run, in every process that resumes it. A model's ids can repeat."""
    final: bool = field(default=False, compare=False)
    """True at a second hearing: these arguments will run, and a rewrite of them is ignored."""
    offered: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The names of all the agent's tools."""


@dataclass(frozen=True, slots=True)
class Request:
    """A question for a human. `data` is plain JSON, so that a halted run can be saved."""

    prompt: str
    data: Mapping[str, Any] = field(default_factory=dict)
    kind: str = "approval"
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True, slots=True)
class Answer:
    """The human's answer to the Request with this id."""

    id: str
    ok: bool


@dataclass(frozen=True, slots=True)
class Ruling:
    """What a before-tool hook returns, unless it returns None to pass the call on.

    A `denial` becomes an error result. Each of the `requests` must be approved. `arguments`
    replace the call's own.
    """

    denial: str | None = None
    requests: tuple[Request, ...] = ()
    arguments: Arguments | None = None
    askers: Mapping[int, Place] = field(default_factory=dict, compare=False, repr=False)
    """Set by `compose_before_tool`: the hook that raised each Request, by the Request's index."""

    def asked(self) -> list[tuple[Place, Request]]:
        """Each Request, after the place of the hook that raised it."""
        return [(self.askers.get(at, ()), request) for at, request in enumerate(self.requests)]


@dataclass(frozen=True, slots=True)
class Attempt:
    """A finished answer, as a verifier sees it."""

    task: str
    answer: str


BeforeTool: TypeAlias = Callable[[ToolCall], Awaitable[Ruling | None] | Ruling | None]
BeforeLlm: TypeAlias = Callable[
    [list[Message]], Awaitable[list[Message] | None] | list[Message] | None
]
"""Returns the messages to send this turn, or None to leave them."""
Guardrail: TypeAlias = Callable[[ToolCall], Awaitable[str] | str]
"""Returns "allow", or the reason to deny."""
Verify: TypeAlias = Callable[[Attempt], Awaitable[str | None] | str | None]
"""Returns None to accept the answer, or the reason to send it back."""
WaitFor: TypeAlias = Callable[[Request], Awaitable[Answer] | Answer]


class ToolHook(Seam[ToolCall, Ruling | None]):
    """A before-tool hook made by the library. An Agent has it check the names of its tools."""

    def __init__(
        self,
        acall: Callable[[ToolCall], Coroutine[Any, Any, Ruling | None]],
        check_tools: Callable[[Collection[str]], None],
    ) -> None:
        super().__init__(acall)
        self.check_tools = check_tools


def check_tool_names(hooks: Iterable[object], tools: Collection[str]) -> None:
    """Raise if one of the hooks is meant for a tool that goes by another name."""
    for hook in hooks:
        if isinstance(hook, ToolHook):
            hook.check_tools(tools)


def compose_before_tool(*hooks: BeforeTool) -> ToolHook:
    """One hook from many: the first denial wins, and every Request needs its own approval."""
    return ToolHook(
        lambda call: hear_all(hooks, call), lambda tools: check_tool_names(hooks, tools)
    )


async def hear_all(hooks: Iterable[BeforeTool], call: ToolCall) -> Ruling:
    """The hooks' joint Ruling. Unless it denies, it holds the arguments to run."""
    if too_deep(call.arguments):
        return Ruling(denial=f"the arguments nest more than {MAX_DEPTH} levels")
    hearings: list[_Hearing] = []
    last_rewriter: _Hearing | None = None
    for place, hook in enumerate(hooks):
        hearing = await _hear(place, hook, call)
        if hearing.ruling.denial is not None:
            return Ruling(denial=hearing.ruling.denial)
        hearings.append(hearing)
        if not call.final and not same(hearing.left, call.arguments):
            call, last_rewriter = replace(call, arguments=hearing.left), hearing
    for earlier in list(hearings):
        # The last rewriter chose the final arguments, but a guard inside it may have seen others.
        ruled_on = earlier.ruled_inside if earlier is last_rewriter else [earlier.given]
        if not all(same(arguments, call.arguments) for arguments in ruled_on):
            hearing = await _hear(earlier.place, earlier.hook, replace(call, final=True))
            if hearing.ruling.denial is not None:
                return Ruling(denial=hearing.ruling.denial)
            hearings.append(hearing)
    note_ruling_on(call.arguments)
    return _joint_ruling(hearings, call.arguments)


def note_ruling_on(arguments: Arguments) -> None:
    """A guard or a chain says what it ruled on, in case a hook called it and will then rewrite."""
    _ruled_inside.get([]).append(copied(arguments))


@dataclass(frozen=True, slots=True)
class _Hearing:
    """What one hook was given, what it ruled, and the arguments as it left them."""

    place: int
    hook: BeforeTool
    given: Arguments
    ruling: Ruling
    left: Arguments
    ruled_inside: list[Arguments]
    """What each guard or chain that the hook itself called was ruling on."""


async def _hear(place: int, hook: BeforeTool, call: ToolCall) -> _Hearing:
    own = copied(call.arguments)
    ruled_inside: list[Arguments] = []
    with setting(_ruled_inside, ruled_inside):
        ruling: object = await invoke(hook, replace(call, arguments=own))
    if ruling is None:
        ruling = Ruling()
    if not isinstance(ruling, Ruling):
        kind = type(ruling).__name__
        raise AgentError(f"a before-tool hook returned {kind}, not a Ruling or None")
    # A hook that edits its copy in place has rewritten the call, like one that returns new ones.
    left = own if ruling.arguments is None else ruling.arguments
    if not isinstance(left, dict) or too_deep(left):
        raise AgentError(f"a hook's arguments are not a dict of at most {MAX_DEPTH} levels")
    return _Hearing(place, hook, call.arguments, ruling, copied(left), ruled_inside)


def _joint_ruling(hearings: list[_Hearing], arguments: Arguments) -> Ruling:
    """A hook's Requests at its second hearing replace its first. If it has none, those stand."""
    standing: dict[Place, list[Request]] = {}
    for hearing in hearings:
        current = same(hearing.given, arguments) and same(hearing.left, arguments)
        raised: dict[Place, list[Request]] = defaultdict(list)
        for inner_place, request in hearing.ruling.asked():
            shown = request if current else showing(request, arguments)
            raised[(hearing.place, *inner_place)].append(shown)
        standing.update(raised)
    asked = [(place, request) for place in sorted(standing) for request in standing[place]]
    return Ruling(
        requests=tuple(request for _, request in asked),
        arguments=arguments,
        askers={at: place for at, (place, _) in enumerate(asked)},
    )


def showing(request: Request, arguments: Arguments) -> Request:
    """A Request that was worded for other arguments, with those that will run added to it."""
    if same(request.data.get("arguments"), arguments):
        return request
    text = as_json(arguments)
    return replace(
        request,
        prompt=f"{request.prompt}\nThe arguments are now: {text}",
        data={**request.data, "arguments": json.loads(text)},
    )


def guardrail_hook(guardrail: Guardrail | ToolHook) -> BeforeTool:
    """A guardrail, sync or async, as a before-tool hook. Only "allow" allows."""
    if isinstance(guardrail, ToolHook):
        return guardrail

    async def hook(call: ToolCall) -> Ruling | None:
        verdict: object = await invoke(guardrail, call)
        if not isinstance(verdict, str):
            raise AgentError(
                f'a guardrail returned {type(verdict).__name__}, not "allow" or a reason. '
                "A function that returns a Ruling or None belongs in before_tool"
            )
        return None if verdict == "allow" else Ruling(denial=verdict)

    return Seam(hook)


def compose_before_llm(*hooks: BeforeLlm) -> Seam[list[Message], list[Message]]:
    """One hook from many: each sees the messages as the last one left them."""

    async def composed(messages: list[Message]) -> list[Message]:
        for hook in hooks:
            changed: list[Message] | None = await invoke(hook, list(messages))
            messages = messages if changed is None else changed
        return messages

    return Seam(composed)
