"""A small agent loop over chat completions, in which a hook can suspend the run (path B).

All of a run's state is one `Progress`. A halt or a failure hands it to the host, and resuming
enters the same loop with a copy of it.
"""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from jevjudge.approvals import claim_run, record_answer, refuse_repeat, unanswered
from jevjudge.arguments import MAX_DEPTH, parse_arguments
from jevjudge.chat import ChatClient, Completion
from jevjudge.effects import invoke, overridable, run_blocking
from jevjudge.errors import AgentError, ConfigurationError
from jevjudge.hooks import (
    Answer,
    Attempt,
    BeforeLlm,
    BeforeTool,
    Guardrail,
    Request,
    ToolCall,
    ToolHook,
    Verify,
    WaitFor,
    check_tool_names,
    compose_before_llm,
    guardrail_hook,
    hear_all,
)
from jevjudge.runs import Checkpoint, Halt, Progress, Run
from jevjudge.tools import Tool, declaration, run_tool

_BAD_ARGUMENTS = f"error: the arguments are not one JSON object of at most {MAX_DEPTH} levels"
_INTERRUPTED = "error: the tool was interrupted, and may or may not have taken effect"


@dataclass(frozen=True, slots=True)
class Agent:
    """A chat model with tools. Guardrails are heard first, then `before_tool`, in order.

    With `wait_for`, a hook's Request is answered inline. Without it, the run halts as "pending".
    Whatever a run raises has a `checkpoint`, from which `resume` goes on.
    """

    chat: ChatClient
    tools: Sequence[Tool] = ()
    system: str | None = None
    guardrails: Sequence[Guardrail | ToolHook] = ()
    before_tool: Sequence[BeforeTool] = ()
    before_llm: Sequence[BeforeLlm] = ()
    wait_for: WaitFor | None = None
    verify: Verify | None = None
    max_turns: int = 20
    max_attempts: int = 3

    def __post_init__(self) -> None:
        for option in ("tools", "guardrails", "before_tool", "before_llm"):
            # An iterator would be used up by the first call, and leave the rest unguarded.
            if isinstance(getattr(self, option), Iterator):
                object.__setattr__(self, option, list(getattr(self, option)))
        names = Counter(tool.name for tool in self.tools)
        if repeated := [name for name, count in names.items() if count > 1]:
            raise ConfigurationError(f"two tools are named {repeated[0]!r}")
        check_tool_names([*self.guardrails, *self.before_tool], names)

    def guarded(self, *hooks: BeforeTool) -> "Agent":
        """This agent with more before-tool hooks. Those that it has stay in force."""
        return replace(self, before_tool=[*self.before_tool, *hooks])

    def run(self, prompt: str) -> Run:
        """Work on the prompt until the model is done or a hook halts the run."""
        return run_blocking(self.arun(prompt))

    async def arun(self, prompt: str) -> Run:
        """The async twin of `run`."""
        system = [{"role": "system", "content": self.system}] if self.system else []
        progress = Progress(prompt, [*system, {"role": "user", "content": prompt}])
        with _checkpointed(progress):
            return await self._loop(progress)

    def resume(self, halt: Halt | Checkpoint, answer: Answer | None = None) -> Run:
        """Go on from a halt with its Answer, or from a checkpoint with none.

        The hooks are heard again, so one that now denies still wins.
        """
        return run_blocking(self.aresume(halt, answer))

    async def aresume(self, halt: Halt | Checkpoint, answer: Answer | None = None) -> Run:
        """The async twin of `resume`."""
        if isinstance(halt, Checkpoint) and answer is not None:
            raise AgentError("a checkpoint waits for no Answer: resume it without one")
        progress = copy.deepcopy(halt.progress)
        with _checkpointed(progress):
            if isinstance(halt, Halt):
                refuse_repeat(progress)
                record_answer(answer, halt.request, progress)
            # The host can hand these calls back twice, so each must claim its one run.
            if pending := await self._settle_calls(progress, resumed=True):
                return pending
            return await self._loop(progress)

    async def _loop(self, progress: Progress) -> Run:
        while True:
            if pending := await self._settle_calls(progress, resumed=False):
                return pending
            if progress.answer is not None and (run := await self._finish(progress)):
                return run
            if progress.turns >= self.max_turns:
                return Run("incomplete", f"stopped after {self.max_turns} turns", progress.messages)
            completion = await self._ask_model(progress)
            progress.add_turn(completion.message, completion.text)
            if completion.ending != "finished":
                return _unfinished(progress, completion)

    async def _ask_model(self, progress: Progress) -> Completion:
        transcript = copy.deepcopy(progress.messages)
        messages = await compose_before_llm(*self.before_llm).acall(transcript)
        params = {"tools": [declaration(tool) for tool in self.tools]} if self.tools else {}
        return await overridable(self.chat.acomplete(messages, **params))

    async def _finish(self, progress: Progress) -> Run | None:
        """End the run on the model's answer, or send it back."""
        answer, reason = progress.answer or "", None
        if self.verify is not None:
            reason = await invoke(self.verify, Attempt(progress.task, answer))
        if reason is None:
            return Run("done", answer, progress.messages)
        progress.attempts += 1
        if progress.attempts >= self.max_attempts:
            return Run("incomplete", f"not verified: {reason}", progress.messages)
        progress.send_back(reason)
        return None

    async def _settle_calls(self, progress: Progress, *, resumed: bool) -> Run | None:
        """Settle the model's calls in order. If one must wait for a human, the run is pending."""
        while progress.calls:
            if request := await self._settle(progress, resumed):
                halt = Halt(request, copy.deepcopy(progress))
                return Run("pending", request.prompt, progress.messages, halt)
        return None

    async def _settle(self, progress: Progress, resumed: bool) -> Request | None:
        """Close the call in hand, or return the Request that it waits on."""
        refuse_repeat(progress)
        wanted, tools = progress.calls[0], {tool.name: tool for tool in self.tools}
        tool, arguments = tools.get(str(wanted["name"])), parse_arguments(wanted["arguments"])
        if tool is None or arguments is None:
            progress.close_call("error: no such tool" if tool is None else _BAD_ARGUMENTS)
            return None
        call = ToolCall(wanted["id"], tool.name, arguments, wanted["key"], offered=tuple(tools))
        ruling = await hear_all([*map(guardrail_hook, self.guardrails), *self.before_tool], call)
        if ruling.denial is not None or ruling.arguments is None:
            progress.close_call(f"error: denied: {ruling.denial}")
            return None
        call = replace(call, arguments=ruling.arguments)
        for asking in unanswered(ruling, call, progress):
            progress.awaited = asking.question
            if self.wait_for is None:
                return asking.request
            answer: object = await invoke(self.wait_for, asking.request)
            if not record_answer(answer, asking.request, progress):
                return None
        if resumed:
            claim_run(progress)
        # Closed before it starts, so that no checkpoint can start it again.
        progress.close_call(_INTERRUPTED)
        progress.set_result(await run_tool(tool, call))
        return None


@contextmanager
def _checkpointed(progress: Progress) -> Iterator[None]:
    try:
        yield
    except BaseException as error:  # Cancellation and Ctrl-C too.
        Checkpoint(progress).attach_to(error)
        raise


def _unfinished(progress: Progress, completion: Completion) -> Run:
    """No call of such a reply runs: one that parses may still be half of what was meant."""
    why = f"the model's reply was {completion.ending}"
    while progress.calls:
        progress.close_call(f"error: not run, since {why}")
    detail = f": {completion.refusal}" if completion.refusal else ""
    return Run("incomplete", why + detail, progress.messages)
