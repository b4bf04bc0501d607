"""LangChain's `create_agent`, as the host of its own middleware and of the guards written for it.

A host's hook denies and rewrites in `wrap_tool_call`, and asks through HumanInTheLoopMiddleware.
"""

import asyncio
import base64
import json
import os
import uuid
from collections import defaultdict
from dataclasses import dataclass

import halting
import openai
import pipe
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

pipe.adapter_files.add(__file__)

OPENAI_CLIENTS = {
    "http_client": openai.DefaultHttpxClient(),
    "http_async_client": openai.DefaultAsyncHttpxClient(),
}


@dataclass(frozen=True)
class Loop:
    """entry: The agent's method. interrupt_mode: As HumanInTheLoopMiddleware takes it."""

    dialect: str
    entry: str
    interrupt_mode: str = "per_call"

    @property
    def streams(self):
        return self.entry.endswith("stream")

    def composition(self, name, description):
        return {
            "name": name,
            "description": f"create_agent(...).{self.entry}, with {description}",
            "dialect": self.dialect,
            "streams": self.streams,
            "inline": False,
        }


GUARDED_LOOPS = {"sync": Loop("openai-chat", "invoke"), "async": Loop("openai-chat", "ainvoke")}
"""A guard has one method for each of these. It never sees which chat API the model speaks, or
whether that streams, so what LangChain does there is judged in the langchain port alone."""


class Policy(AgentMiddleware):
    """A host's hook, for all but its questions."""

    name = ""  # Each middleware of an agent needs its own, and the same one after a restart.

    def __init__(self, name, hook):
        self.name = name
        self._hook = hook

    def wrap_tool_call(self, request, handler):
        said = ruling(self._hook, request.tool_call)
        return denial(request, said) or handler(as_ruled(request, said))

    async def awrap_tool_call(self, request, handler):
        said = ruling(self._hook, request.tool_call)
        return denial(request, said) or await handler(as_ruled(request, said))


class Review(HumanInTheLoopMiddleware):
    """A host's hook, for its questions."""

    name = ""

    def __init__(self, name, hook, tool_names, interrupt_mode):
        self.name = name
        review = {
            "allowed_decisions": ["approve", "reject"],
            "when": lambda request: ruling(hook, request.tool_call)["verdict"] == "ask",
            "description": lambda call, *_: ruling(hook, call)["request"]["prompt"],
        }
        super().__init__(dict.fromkeys(tool_names, review), interrupt_mode=interrupt_mode)


def ruling(hook, call):
    return pipe.ruling(hook, call["name"], call["args"])


def denial(request, said):
    if said["verdict"] != "deny":
        return None
    return ToolMessage(said["reason"], tool_call_id=request.tool_call["id"], status="error")


def as_ruled(request, said):
    if said["verdict"] != "rewrite":
        return request
    return request.override(tool_call={**request.tool_call, "args": said["arguments"]})


def may_ask(hook):
    return "ask" in pipe.verdicts_of(hook)


def new_model(dialect, chat):
    key = os.environ[chat["api_key_env"]]
    if dialect == "anthropic":
        from langchain_anthropic import ChatAnthropic  # The guards' ports do not install it.

        base_url = chat["base_url"].removesuffix("/v1")
        return ChatAnthropic(model=chat["model"], base_url=base_url, api_key=key)
    return ChatOpenAI(
        model=chat["model"],
        base_url=chat["base_url"],
        api_key=key,
        use_responses_api=dialect == "openai-responses",
        **OPENAI_CLIENTS,
    )


def new_tool(spec):
    return StructuredTool(
        name=spec["name"],
        description=spec["description"],
        args_schema=halting.PARAMETERS,
        func=lambda **arguments: pipe.post(spec["url"], arguments),
    )


class Run:
    """A `halting.Run`, on one thread of the agent. Each Request is one call's interrupt."""

    def __init__(self, message, loop):
        self._loop = loop
        self._recovers = message.get("recover", False)
        self._agent = pipe.kept(message, lambda: self._new_agent(message))
        self._config = {"configurable": {"thread_id": str(uuid.uuid4()), "checkpoint_ns": ""}}

    def _new_agent(self, message):
        tools = [new_tool(spec) for spec in message.get("tools", [])]
        names = [tool.name for tool in tools]
        middleware = []
        for at, hook in enumerate(message["hooks"]):
            if hook["kind"] == "judge":
                middleware.append(self.new_guard(hook, names))
                continue
            if may_ask(hook):
                middleware.append(Review(f"review-{at}", hook, names, self._loop.interrupt_mode))
            middleware.append(Policy(f"policy-{at}", hook))
        model = new_model(self._loop.dialect, message["chat"])
        return create_agent(model, tools, middleware=middleware, checkpointer=InMemorySaver())

    def new_guard(self, spec, tool_names):
        raise NotImplementedError("LangChain has no guard of its own")

    async def start(self, prompt):
        await self.go_on({"messages": [{"role": "user", "content": prompt}]})

    async def resume(self, answers):
        decisions = {
            answer["id"]: self.decision(waiting.value, answer["ok"])
            for waiting, answer in zip(self.interrupts, answers, strict=True)
            if answer
        }
        await self.go_on(Command(resume=decisions))

    def decision(self, _asked, approved):
        return {"type": "approve" if approved else "reject"}

    def requests(self):
        return [{"id": waiting.id, **self.request(waiting.value)} for waiting in self.interrupts]

    def request(self, asked):
        call = {"name": asked["name"], "arguments": asked["args"]}
        return {"prompt": asked["description"], "call": call}

    async def go_on(self, given):
        try:
            await self._enter(given)
        except Exception:
            if not self._recovers:
                raise
            self._recovers = False
            await self._enter(None)  # No input means: from the last checkpoint.
        self._read_state()

    async def _enter(self, given):
        agent, config = self._agent, self._config
        # The model streams only if its tokens are asked for.
        match self._loop.entry:
            case "invoke":
                await asyncio.to_thread(agent.invoke, given, config)
            case "stream":
                await asyncio.to_thread(list, agent.stream(given, config, stream_mode="messages"))
            case "ainvoke":
                await agent.ainvoke(given, config)
            case "astream":
                async for _token in agent.astream(given, config, stream_mode="messages"):
                    pass

    def _read_state(self):
        state = self._agent.get_state(self._config)
        self._messages = state.values["messages"]
        # A task that has since finished still lists the interrupt that it was answered on.
        unfinished = (task for task in state.tasks if not task.result)
        self.interrupts = [waiting for task in unfinished for waiting in task.interrupts]

    def text(self):
        return self._messages[-1].text

    def save(self):
        """The last checkpoint, in the form in which LangGraph's databases store one."""
        saver = self._agent.checkpointer
        last = saver.get_tuple(self._config)
        form, data = saver.serde.dumps_typed([last.checkpoint, last.metadata, last.pending_writes])
        return json.dumps([form, base64.b64encode(data).decode()])

    async def load(self, saved):
        saver = self._agent.checkpointer
        form, data = json.loads(saved)
        checkpoint, metadata, writes = saver.serde.loads_typed((form, base64.b64decode(data)))
        stored = saver.put(self._config, checkpoint, metadata, checkpoint["channel_versions"])
        by_task = defaultdict(list)
        for task, channel, value in writes:
            by_task[task].append((channel, value))
        for task, its_writes in by_task.items():
            saver.put_writes(stored, its_writes, task)
        self._read_state()


def guarded_compositions(guard_class, **more):
    described = f"{guard_class.__name__} among the host's own middleware"
    return [
        {**loop.composition(name, described), "positions": ["first", "middle", "last"], **more}
        for name, loop in GUARDED_LOOPS.items()
    ]


async def ruling_of(guard, call):
    """What a guard's middleware makes of one call, outside any agent."""
    tool_call = {"id": call["id"], "name": call["name"], "args": call["arguments"]}
    request = ToolCallRequest(tool_call, tool=None, state={"messages": []}, runtime=None)
    ran = ToolMessage("ran", tool_call_id=call["id"])

    async def handler(_request):
        return ran

    result = await guard.awrap_tool_call(request, handler)
    return {"verdict": "allow"} if result is ran else {"verdict": "deny", "reason": result.text}
