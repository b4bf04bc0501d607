"""The adapter for pydantic-ai-slim. Each of the host's hooks is a `before_tool_execute` hook.

`run_sync` and `run_stream_sync` only wait for their async twins, and `run` is built on `iter`, so
those are no loops of their own.
"""

import os

import halting
import httpx2
import pipe
import pydantic_ai as sdk
from pydantic_ai.capabilities import HandleDeferredToolCalls, Hooks
from pydantic_ai.conversation import ConversationTypeAdapter
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider


async def run(agent, **inputs):
    return await agent.run(**inputs)


async def run_stream(agent, **inputs):
    async with agent.run_stream(**inputs) as stream:
        await stream.get_output()
    return stream.result


async def run_stream_events(agent, **inputs):
    async with agent.run_stream_events(**inputs) as events:
        *_, last = [event async for event in events]
    return last.result


HTTP = httpx2.AsyncClient()
MODELS = {
    "openai-responses": OpenAIResponsesModel,
    "openai-chat": OpenAIChatModel,
    "anthropic": AnthropicModel,
}
LOOPS = {
    dialect + suffix: (dialect, entry)
    for dialect in MODELS
    for entry, suffix in [(run, ""), (run_stream, "-streamed"), (run_stream_events, "-events")]
}


def new_model(dialect, chat):
    access = {"api_key": os.environ[chat["api_key_env"]], "http_client": HTTP}
    if dialect == "anthropic":
        provider = AnthropicProvider(base_url=chat["base_url"].removesuffix("/v1"), **access)
    else:
        provider = OpenAIProvider(base_url=chat["base_url"], **access)
    return MODELS[dialect](chat["model"], provider=provider)


def new_tool(spec):
    async def call(**arguments):
        return await halting.run_tool(spec, arguments)

    return sdk.Tool.from_schema(call, spec["name"], spec["description"], halting.PARAMETERS)


def new_hook(spec):
    async def before(context, *, call, tool_def, args):
        said = await halting.ruling(spec, call.tool_name, args)
        if said["verdict"] == "deny":
            raise sdk.ToolFailed(said["reason"])
        if said["verdict"] == "ask" and not context.tool_call_approved:
            raise sdk.ApprovalRequired(metadata={"prompt": said["request"]["prompt"]})
        return said["arguments"] if said["verdict"] == "rewrite" else args

    return Hooks(before_tool_execute=before)


def requests_in(deferred):
    return [
        {
            "id": call.tool_call_id,
            "data": deferred.metadata.get(call.tool_call_id),
            "call": {
                "name": call.tool_name,
                "arguments": deferred.validated_args[call.tool_call_id],
            },
        }
        for call in deferred.approvals
    ]


def results_of(answers):
    return sdk.DeferredToolResults(approvals={a["id"]: a["ok"] for a in answers if a})


def new_agent(message):
    async def wait_for(_context, deferred):
        return results_of(await halting.ask(message, requests_in(deferred)))

    capabilities = [new_hook(spec) for spec in message["hooks"]]
    if pipe.answers_by(message) == "wait_for":
        capabilities.append(HandleDeferredToolCalls(wait_for))
    dialect, _entry = LOOPS[message["composition"]]
    return sdk.Agent(
        new_model(dialect, message["chat"]),
        name="worker",
        tools=[new_tool(spec) for spec in message.get("tools", [])],
        output_type=[str, sdk.DeferredToolRequests],
        capabilities=capabilities,
    )


class Run:
    def __init__(self, message):
        self._agent = pipe.kept(message, lambda: new_agent(message))
        _dialect, self._entry = LOOPS[message["composition"]]
        self._recovers = message.get("recover")

    async def start(self, prompt):
        await self._run(user_prompt=prompt)

    async def resume(self, answers):
        await self._run(conversation=self._conversation, deferred_tool_results=results_of(answers))

    async def _run(self, **inputs):
        try:
            result = await self._entry(self._agent, **inputs)
        except sdk.AgentRunError as error:
            if not self._recovers:
                raise
            result = await self._entry(self._agent, conversation=error.conversation)
        self._output, self._conversation = result.output, result.conversation

    def requests(self):
        deferred = self._conversation.deferred_tool_requests
        return requests_in(deferred) if deferred else []

    def text(self):
        return self._output

    def save(self):
        return ConversationTypeAdapter.dump_json(self._conversation).decode()

    async def load(self, saved):
        self._conversation = ConversationTypeAdapter.validate_json(saved)


def hello(_message):
    compositions = [
        {
            "name": name,
            "description": f"Agent.{entry.__name__} on {MODELS[dialect].__name__}, with "
            "capabilities=[Hooks(before_tool_execute=...), ...]",
            "dialect": dialect,
            "streams": entry is not run,
            "verdicts": ["allow", "deny", "ask", "rewrite"],
            "requests": "minted",
            "whole_batch": True,
        }
        for name, (dialect, entry) in LOOPS.items()
    ]
    return halting.handshake("pydantic-ai-slim", sdk, compositions, "host.recover")


def agent(message):
    return halting.to_its_end(Run(message), message)


if __name__ == "__main__":
    pipe.serve({"hello": hello, "agent": agent}, (sdk.AgentRunError, sdk.UserError))
