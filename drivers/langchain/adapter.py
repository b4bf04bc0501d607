"""The adapter for langchain, with its human-in-the-loop middleware. host.py has most of it."""

import anthropic
import halting
import host
import langchain
import openai
import pipe
from host import Loop
from langchain_core.exceptions import LangChainException
from langgraph.types import Command

# One graph serves every chat API, so not all 24 combinations are run. These have each API streamed
# and not, and each interrupt mode with each API, sync and async, streamed and not.
LOOPS = {
    "openai-chat": Loop("openai-chat", "invoke", "batched"),
    "openai-chat-streamed": Loop("openai-chat", "astream", "per_call"),
    "openai-responses": Loop("openai-responses", "invoke", "per_call"),
    "openai-responses-streamed": Loop("openai-responses", "astream", "batched"),
    "anthropic": Loop("anthropic", "ainvoke", "batched"),
    "anthropic-streamed": Loop("anthropic", "stream", "per_call"),
}
MODES = {
    # The review comes before every wrap_tool_call, and its decisions go by position.
    "batched": {"requests": "anonymous", "whole_batch": True, "any_length": False},
    "per_call": {"requests": "minted", "verdicts": ["allow", "deny", "ask", "rewrite"]},
}


class BatchedRun(host.Run):
    """One interrupt lists all the calls of a turn."""

    def requests(self):
        batches = (waiting.value["action_requests"] for waiting in self.interrupts)
        return [self.request(asked) for batch in batches for asked in batch]

    async def resume(self, answers):
        decisions = [self.decision(None, answer["ok"]) for answer in answers]
        await self.go_on(Command(resume={"decisions": decisions}))


def hello(_message):
    compositions = [
        loop.composition(name, f'HumanInTheLoopMiddleware(interrupt_mode="{loop.interrupt_mode}")')
        | MODES[loop.interrupt_mode]
        for name, loop in LOOPS.items()
    ]
    return halting.handshake("langchain", langchain, compositions, "host.recover")


async def agent(message):
    loop = LOOPS[message["composition"]]
    run = BatchedRun if loop.interrupt_mode == "batched" else host.Run
    return await halting.to_its_end(run(message, loop), message)


if __name__ == "__main__":
    own_errors = (LangChainException, openai.OpenAIError, anthropic.AnthropicError)
    pipe.serve({"hello": hello, "agent": agent}, own_errors)
