"""A tool, and what the model is told of its run."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from jevjudge.arguments import Arguments, copied
from jevjudge.chat import Message
from jevjudge.effects import invoke, setting
from jevjudge.errors import AgentError
from jevjudge.failures import log
from jevjudge.hooks import ToolCall

_running: ContextVar[ToolCall] = ContextVar("jevjudge.running_call")


class ToolError(Exception):
    """A tool raises this to tell the model what went wrong. No other exception's text is sent."""


@dataclass(frozen=True, slots=True)
class Tool:
    """`run` takes the call's arguments as a dict, and may be async."""

    name: str
    description: str
    run: Callable[[Arguments], Any]
    parameters: Mapping[str, Any] = field(
        default_factory=lambda: {"type": "object", "properties": {}}
    )


def current_call() -> ToolCall:
    """Inside a tool, the call that it is running for. Its `key` names this one run."""
    if (call := _running.get(None)) is None:
        raise AgentError("current_call() works only inside a tool that an Agent is running")
    return call


def declaration(tool: Tool) -> Message:
    """The tool as a chat model is told of it."""
    # OpenAI refuses an object schema that has no `properties`.
    parameters = {"type": "object", "properties": {}, **tool.parameters}
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


async def run_tool(tool: Tool, call: ToolCall) -> str:
    """The result for the model, which may recover from a tool's failure."""
    try:
        with setting(_running, replace(call, final=True)):
            return str(await invoke(tool.run, copied(call.arguments)))
    except ToolError as error:
        return f"error: {error}"
    except Exception as error:
        log.warning("the tool %r failed", tool.name, exc_info=True)
        return f"error: the tool failed ({type(error).__name__})"
