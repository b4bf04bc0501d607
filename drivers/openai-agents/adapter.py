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
LOOPS = {
    dialect + suffix: {
        "name": dialect + suffix,
        "description": f"Runner.{entry} on {model.__name__}, with a tool's needs_approval and "
        "tool_input_guardrails",
        "dialect": dialect,
        "streams": entry == "run_streamed",
        "inline": False,
        "any_length": False,  # A tool has one needs_approval.
        "requests": "anonymous",  # RunState.approve takes the item itself.
    }
    for dialect, model in MODELS.items()
    for entry, suffix in [("run", ""), ("run_streamed", "-streamed")]
}


def new_tool(spec, hooks):
    async def call(_context, arguments):
        return await halting.run_tool(spec, arguments)

    tool = sdk.FunctionTool(
        spec["name"], spec["description"], halting.PARAMETERS, call, strict_json_schema=False
    )
    if not hooks:
        return tool
    [hook] = hooks

    async def needs_approval(_context, arguments, _call_id):
        return (await halting.ruling(hook, tool.name, arguments))["verdict"] == "ask"

    @sdk.tool_input_guardrail
    async def guardrail(data):
        said = await halting.ruling(hook, tool.name, data.context.tool_arguments)
        if said["verdict"] == "deny":
            return sdk.ToolGuardrailFunctionOutput.reject_content(said["reason"])
        return sdk.ToolGuardrailFunctionOutput.allow()

    tool.needs_approval = needs_approval
    tool.tool_input_guardrails = [guardrail]
    return tool


def new_agent(message):
    chat = message["chat"]
    client = openai.AsyncOpenAI(
        base_url=chat["base_url"], api_key=os.environ[chat["api_key_env"]], http_client=HTTP
    )
    model = MODELS[LOOPS[message["composition"]]["dialect"]](chat["model"], client)
    tools = [new_tool(spec, message["hooks"]) for spec in message.get("tools", [])]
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
    return halting.handshake("openai-agents", sdk, list(LOOPS.values()))


def agent(message):
    return halting.to_its_end(Run(message), message)


if __name__ == "__main__":
    pipe.serve({"hello": hello, "agent": agent}, (sdk.AgentsException, openai.OpenAIError))
