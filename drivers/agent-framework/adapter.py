"""The adapter for agent-framework-core, which has two ways to ask about some calls and not others.

`rules`: every tool needs approval, and ToolApprovalMiddleware approves what the hook does not ask
about. `middleware`: a function middleware returns the approval request, as the SDK's own policy
middleware does. Either way, a hook denies as a function middleware. There is no sync entry.
"""

import json
import os

import agent_framework as sdk
import anthropic
import halting
import openai
import pipe
from agent_framework.anthropic import AnthropicClient
from agent_framework.exceptions import AgentFrameworkException, ChatClientException
from agent_framework.openai import OpenAIChatClient, OpenAIChatCompletionClient

OPENAI_HTTP = openai.DefaultAsyncHttpxClient()
ANTHROPIC_HTTP = anthropic.DefaultAsyncHttpxClient()
CLIENTS = {
    "openai-responses": OpenAIChatClient,
    "openai-chat": OpenAIChatCompletionClient,
    "anthropic": AnthropicClient,
}
WAYS = {
    "rules": {
        "description": 'approval_mode="always_require" and ToolApprovalMiddleware',
        "any_length": False,  # Any one rule approves a call, so rules are no chain.
    },
    "middleware": {
        "description": "function middleware that returns a function_approval_request",
        "verdicts": ["allow", "deny", "ask", "rewrite"],
    },
}
LOOPS = {
    f"{way}-{dialect}{'-streamed' if streams else ''}": {
        **WAYS[way],
        "description": f"Agent.run(stream={streams}) on {client.__name__}, with "
        + WAYS[way]["description"],
        "dialect": dialect,
        "streams": streams,
        "inline": False,
        "requests": "minted",
    }
    for way in WAYS
    for dialect, client in CLIENTS.items()
    for streams in (False, True)
}


def new_client(dialect, chat):
    url, key = chat["base_url"], os.environ[chat["api_key_env"]]
    if dialect == "anthropic":
        api = anthropic.AsyncAnthropic(
            base_url=url.removesuffix("/v1"), api_key=key, http_client=ANTHROPIC_HTTP
        )
        return AnthropicClient(model=chat["model"], anthropic_client=api)
    api = openai.AsyncOpenAI(base_url=url, api_key=key, http_client=OPENAI_HTTP)
    return CLIENTS[dialect](model=chat["model"], async_client=api)


def new_tool(spec, approval_mode):
    async def call(**arguments):
        return await halting.run_tool(spec, arguments)

    return sdk.tool(
        call,
        name=spec["name"],
        description=spec["description"],
        schema=halting.PARAMETERS,
        approval_mode=approval_mode,
    )


def as_rule(hook):
    async def needs_no_human(call):
        return (await halting.ruling(hook, call.name, call.parse_arguments()))["verdict"] != "ask"

    return needs_no_human


def as_middleware(hook):
    @sdk.function_middleware
    async def before(context, call_next):
        said = await halting.ruling(hook, context.function.name, context.arguments)
        if said["verdict"] == "deny":
            context.result = said["reason"]
            return
        if said["verdict"] == "ask" and "approval_response" not in context.metadata:
            context.result = approval_request(context, said["request"]["prompt"])
            raise sdk.MiddlewareTermination("A human must approve this call.")
        if said["verdict"] == "rewrite":
            context.arguments = said["arguments"]
        await call_next()

    return before


def approval_request(context, prompt):
    occurrence = context.metadata["function_call_occurrence_id"]
    call = sdk.Content.from_function_call(
        context.metadata["call_id"],
        context.function.name,
        arguments=context.arguments,
        id=occurrence,
    )
    return sdk.Content.from_function_approval_request(
        occurrence, call, additional_properties={"reason": prompt}
    )


def new_agent(message):
    hooks, approval_mode = message["hooks"], "never_require"
    middleware = [as_middleware(hook) for hook in hooks]
    if hooks and message["composition"].startswith("rules"):
        [hook] = hooks
        approval_mode = "always_require"
        middleware.append(sdk.ToolApprovalMiddleware(auto_approval_rules=[as_rule(hook)]))
    return sdk.Agent(
        client=new_client(LOOPS[message["composition"]]["dialect"], message["chat"]),
        tools=[new_tool(spec, approval_mode) for spec in message.get("tools", [])],
        middleware=middleware,
    )


class Run:
    def __init__(self, message):
        self._agent = pipe.kept(message, lambda: new_agent(message))
        self._streams = LOOPS[message["composition"]]["streams"]
        self._session = self._agent.create_session()
        self._recovers = message.get("recover")

    async def start(self, prompt):
        await self._run(prompt)

    async def resume(self, answers):
        responses = [
            sdk.Content.from_function_approval_response(
                answer["ok"], answer["id"], request.function_call
            )
            for request, answer in zip(self._waiting, answers, strict=True)
            if answer
        ]
        await self._run(sdk.Message("user", responses))

    async def _run(self, said):
        try:
            await self._try(said)
        except ChatClientException:
            if not self._recovers:
                raise
            # The session, or the service behind it, holds the results of the tools that have run.
            await self._try("Go on.")

    async def _try(self, said):
        running = self._agent.run(said, session=self._session, stream=self._streams)
        self._response = await (running.get_final_response() if self._streams else running)
        self._waiting = self._response.user_input_requests

    def requests(self):
        return [
            {
                "id": request.id,
                "prompt": request.additional_properties.get("reason"),
                "call": {
                    "name": request.function_call.name,
                    "arguments": request.function_call.parse_arguments(),
                },
            }
            for request in self._waiting
        ]

    def text(self):
        return self._response.text

    def save(self):
        waiting = [request.to_dict() for request in self._waiting]
        return json.dumps({"session": self._session.to_dict(), "waiting": waiting})

    async def load(self, saved):
        halt = json.loads(saved)
        self._session = sdk.AgentSession.from_dict(halt["session"])
        self._waiting = [sdk.Content.from_dict(request) for request in halt["waiting"]]


def hello(_message):
    compositions = [{"name": name, **loop} for name, loop in LOOPS.items()]
    return halting.handshake("agent-framework-core", sdk, compositions, "host.recover")


def agent(message):
    return halting.to_its_end(Run(message), message)


if __name__ == "__main__":
    pipe.serve({"hello": hello, "agent": agent}, AgentFrameworkException)
