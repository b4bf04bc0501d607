"""A small agent loop over chat completions, in which a hook can suspend the run (path B)."""

import copy
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jevjudge.chat import ChatClient, Message
from jevjudge.effects import invoke, run_blocking
from jevjudge.errors import AgentError, InvalidReplyError
from jevjudge.hooks import (
    Answer,
    Attempt,
    BeforeLlm,
    BeforeTool,
    Guardrail,
    Request,
    ToolCall,
    Verify,
    WaitFor,
    compose_before_llm,
    compose_before_tool,
    guardrail_hook,
)
from jevjudge.runs import Halt, Progress, Run

_DECLINED = "error: a human declined this call"


@dataclass(frozen=True, slots=True)
class Tool:
    """`run` takes the call's arguments as a dict, and may be async."""

    name: str
    description: str
    run: Callable[[dict[str, Any]], Any]
    parameters: Mapping[str, Any] = field(default_factory=lambda: {"type": "object"})


@dataclass(frozen=True, slots=True)
class Agent:
    """A chat model with tools. Guardrails are heard first, then `before_tool`, in order.

    With `wait_for`, a hook's Request is answered inline. Without it, the run halts as "pending".
    """

    chat: ChatClient
    tools: Sequence[Tool] = ()
    system: str | None = None
    guardrails: Sequence[Guardrail] = ()
    before_tool: Sequence[BeforeTool] = ()
    before_llm: Sequence[BeforeLlm] = ()
    wait_for: WaitFor | None = None
    verify: Verify | None = None
    max_turns: int = 20
    max_attempts: int = 3

    def guarded(self, *hooks: BeforeTool) -> "Agent":
        """This agent with more before-tool hooks. Those that it has stay in force."""
        return replace(self, before_tool=[*self.before_tool, *hooks])

    def run(self, prompt: str) -> Run:
        """Work on the prompt until the model is done or a hook halts the run."""
        return run_blocking(self.arun(prompt))

    async def arun(self, prompt: str) -> Run:
        """The async twin of `run`."""
        system = [{"role": "system", "content": self.system}] if self.system else []
        return await self._loop(Progress(prompt, [*system, {"role": "user", "content": prompt}]))

    def resume(self, halt: Halt, answer: Answer) -> Run:
        """Go on from a halt. The hooks are heard again, so one that now denies still wins."""
        return run_blocking(self.aresume(halt, answer))

    async def aresume(self, halt: Halt, answer: Answer) -> Run:
        """The async twin of `resume`."""
        progress = copy.deepcopy(halt.progress)
        if _approves(answer, halt.request):
            progress.approved.append(progress.awaited)
        else:
            _close_call(progress, _DECLINED)
        return await self._loop(progress)

    async def _loop(self, progress: Progress) -> Run:
        while True:
            while progress.calls:
                outcome = await self._settle(progress)
                if isinstance(outcome, Request):
                    halt = Halt(outcome, progress)
                    return Run("pending", outcome.prompt, progress.messages, halt)
                _close_call(progress, outcome)
            if progress.turns >= self.max_turns:
                return Run("incomplete", f"stopped after {self.max_turns} turns", progress.messages)
            text = await self._turn(progress)
            if not progress.calls and (run := await self._finish(progress, text)):
                return run

    async def _turn(self, progress: Progress) -> str:
        messages = await compose_before_llm(*self.before_llm).acall(progress.messages)
        tools = [_declared(tool) for tool in self.tools]
        completion = await self.chat.acomplete(messages, **({"tools": tools} if tools else {}))
        progress.turns += 1
        progress.messages.append(completion.message)
        try:
            progress.calls = [
                {"id": call["id"], "name": call["function"]["name"], **call["function"]}
                for call in completion.message.get("tool_calls") or []
            ]
        except (LookupError, TypeError):
            raise InvalidReplyError("the model's tool calls are malformed") from None
        return completion.text

    async def _finish(self, progress: Progress, text: str) -> Run | None:
        reason: str | None = None
        if self.verify is not None:
            reason = await invoke(self.verify, Attempt(progress.task, text))
        if reason is None:
            return Run("done", text, progress.messages)
        progress.attempts += 1
        if progress.attempts >= self.max_attempts:
            return Run("incomplete", f"not verified: {reason}", progress.messages)
        progress.messages.append({"role": "user", "content": f"Not accepted: {reason}"})
        return None

    async def _settle(self, progress: Progress) -> str | Request:
        """The result of the call in hand, or the Request that it waits on."""
        wanted = progress.calls[0]
        tool = next((tool for tool in self.tools if tool.name == wanted["name"]), None)
        arguments = _arguments(wanted)
        if tool is None or arguments is None:
            return "error: no such tool" if tool is None else "error: arguments are not an object"
        hooks = compose_before_tool(*map(guardrail_hook, self.guardrails), *self.before_tool)
        ruling = await hooks.acall(ToolCall(wanted["id"], tool.name, arguments))
        if ruling.denial is not None:
            return f"error: denied: {ruling.denial}"
        unspent = list(progress.approved)
        for request in ruling.requests:
            # Not the id, which a hook may mint afresh each time that it is heard.
            question = json.dumps([request.kind, request.prompt, ruling.arguments], default=repr)
            if question in unspent:
                unspent.remove(question)
            elif self.wait_for is None:
                progress.awaited = question
                return request
            elif not _approves(await invoke(self.wait_for, request), request):
                return _DECLINED
        try:
            return str(await invoke(tool.run, ruling.arguments))
        except Exception as error:  # The model may recover from a tool's failure.
            return f"error: {type(error).__name__}: {error}"


def _approves(answer: object, request: Request) -> bool:
    if not isinstance(answer, Answer) or answer.id != request.id:
        raise AgentError(f"this is not an Answer to Request {request.id!r}")
    return answer.ok is True


def _close_call(progress: Progress, result: str) -> None:
    call = progress.calls.pop(0)
    progress.approved = []
    progress.messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})


def _arguments(call: dict[str, Any]) -> dict[str, Any] | None:
    try:
        arguments = json.loads(call.get("arguments") or "{}")
    except (ValueError, TypeError):
        return None
    return arguments if isinstance(arguments, dict) else None


def _declared(tool: Tool) -> Message:
    function = {
        "name": tool.name,
        "description": tool.description,
        "parameters": {**tool.parameters},
    }
    return {"type": "function", "function": function}
