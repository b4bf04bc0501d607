"""What hooks see and return, and how they compose.

Every before-tool hook is heard before anyone is asked and before the tool runs. So an approval
answers one hook's question, and can never skip another hook.
"""

import uuid
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from jevjudge.chat import Message
from jevjudge.effects import Seam, invoke
from jevjudge.errors import AgentError


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call that the model wants to make."""

    id: str
    name: str
    arguments: dict[str, Any]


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
    arguments: dict[str, Any] | None = None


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


def compose_before_tool(*hooks: BeforeTool) -> Seam[ToolCall, Ruling]:
    """One hook from many: the first denial wins, and every Request needs its own approval."""

    async def composed(call: ToolCall) -> Ruling:
        requests: tuple[Request, ...] = ()
        for hook in hooks:
            ruling: object = await invoke(hook, call)
            if ruling is None:
                continue
            if not isinstance(ruling, Ruling):
                kind = type(ruling).__name__
                raise AgentError(f"a before-tool hook returned {kind}, not a Ruling or None")
            if ruling.denial is not None:
                return Ruling(denial=ruling.denial)
            requests += tuple(ruling.requests)
            if ruling.arguments is not None:
                call = replace(call, arguments=ruling.arguments)
        return Ruling(requests=requests, arguments=call.arguments)

    return Seam(composed)


def guardrail_hook(guardrail: Guardrail) -> Seam[ToolCall, Ruling | None]:
    """A guardrail, sync or async, as a before-tool hook. Only "allow" allows."""

    async def hook(call: ToolCall) -> Ruling | None:
        verdict: object = await invoke(guardrail, call)
        if not isinstance(verdict, str):
            kind = type(verdict).__name__
            raise AgentError(f'a guardrail returned {kind}, not "allow" or a reason')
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
