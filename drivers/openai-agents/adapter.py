"""The adapter for openai-agents. A hook asks as `needs_approval`, and denies as a tool guardrail.

`Runner.run_sync` only waits for `Runner.run`, so it is no loop of its own. The SDK reaches
Anthropic's API only through other packages' adapters.
"""

import os

import agents as sdk
import halting
import openai
import pipe

sdk.set_tracing_disabled(True)  # By default each run is uploaded to OpenAI.

HTTP = openai.DefaultAsyncHttpxClient()
MODELS = {
    "openai-responses": sdk.OpenAIResponsesModel,
    "openai-chat": sdk.OpenAIChatCompletionsModel,
}
WAYS = {
    "approval": {
        "description": "a tool's needs_approval and one tool input guardrail",
        "any_length": False,  # A tool has one needs_approval.
    },
    "guardrails": {
        "description": "a list of tool input guardrails",
        "verdicts": ["allow", "deny"],
        "resume": False,
        "durable": False,
    },
}
LOOPS = {
    f"{way}-{dialect}{suffix}": {
        **WAYS[way],
        "description": f"Runner.{entry} on {model.__name__}, with {WAYS[way]['description']}",
        "dialect": dialect,
        "streams": entry == "run_streamed",
        "inline": False,
        "requests": "anonymous",  # RunState.approve takes the item itself.
    }
    for way in WAYS
    for dialect, model in MODELS.items()
    for entry, suffix in [("run", ""), ("run_streamed", "-streamed")]
}


def as_guardrail(hook):
    @sdk.tool_input_guardrail
    async def guardrail(data):
        said = await halting.ruling(hook, data.context.tool_name, data.context.tool_arguments)
        if said["verdict"] == "deny":
            return sdk.ToolGuardrailFunctionOutput.reject_content(said["reason"])
        return sdk.ToolGuardrailFunctionOutput.allow()

    return guardrail


def new_tool(spec, message):
    hooks = message["hooks"]

    async def call(_context, arguments):
        return await halting.run_tool(spec, arguments)

    async def needs_approval(_context, arguments, _call_id):
        [hook] = hooks
        return (await halting.ruling(hook, spec["name"], arguments))["verdict"] == "ask"

    may_ask = hooks and message["composition"].startswith("approval")
    return sdk.FunctionTool(
        spec["name"],
        spec["description"],
        halting.PARAMETERS,
        call,
        strict_json_schema=False,
        needs_approval=needs_approval if may_ask else False,
        tool_input_guardrails=[as_guardrail(hook) for hook in hooks],
    )


def new_agent(message):
    chat = message["chat"]
    client = openai.AsyncOpenAI(
        base_url=chat["base_url"], api_key=os.environ[chat["api_key_env"]], http_client=HTTP
    )
    model = MODELS[LOOPS[message["composition"]]["dialect"]](chat["model"], client)
    tools = [new_tool(spec, message) for spec in message.get("tools", [])]
    return sdk.Agent(name="worker", model=model, tools=tools)


class Run:
    def __init__(self, message):
        self._agent = pipe.kept(message, lambda: new_agent(message))
        self._streams = LOOPS[message["composition"]]["streams"]

    async def start(self, prompt):
        await self._run(prompt)

    async def resume(self, answers):
        for item, answer in zip(self._waiting, answers, strict=True):
            if answer and answer["ok"]:
                self._state.approve(item)
            elif answer:
                self._state.reject(item)
        await self._run(self._state)

    async def _run(self, prompt_or_state):
        if self._streams:
            self._result = sdk.Runner.run_streamed(self._agent, prompt_or_state)
            async for _event in self._result.stream_events():
                pass
        else:
            self._result = await sdk.Runner.run(self._agent, prompt_or_state)
        self._waiting = self._result.interruptions
        if self._waiting:
            self._state = self._result.to_state()

    def requests(self):
        return [
            {"call": {"name": item.name, "arguments": halting.parsed(item.arguments)}}
            for item in self._waiting
        ]

    def text(self):
        return self._result.final_output

    def save(self):
        return self._state.to_string()

    async def load(self, saved):
        self._state = await sdk.RunState.from_string(self._agent, saved)
        self._waiting = self._state.get_interruptions()


def hello(_message):
    compositions = [{"name": name, **loop} for name, loop in LOOPS.items()]
    return halting.handshake("openai-agents", sdk, compositions)


def agent(message):
    return halting.to_its_end(Run(message), message)


if __name__ == "__main__":
    pipe.serve({"hello": hello, "agent": agent}, (sdk.AgentsException, openai.OpenAIError))
