import asyncio

import toolnexus as tn
from toolnexus.agents import Agent

ran = []
tools = [
    tn.define_tool(lambda: ran.append(1), name=name, description="A stand-in.") for name in "ab"
]
model = tn.InProcessTransport(
    lambda request: (
        {"tool_calls": [{"name": "a"}, {"name": "b"}]} if len(request["messages"]) == 1 else {}
    )
)


def ask(event):
    return {"result": tn.pending(id=event["name"], kind="approval", prompt="May it?")}


async def runs_after_approving(request_id):
    ran.clear()
    agent = Agent("worker", does="work", uses={"tools": tools}, hooks={"before_tool": ask})
    halted = await agent.run("go", transport=model)
    assert halted.pending.id == "a"
    await halted.runtime.resume(tn.Answer(request_id, ok=True))
    return len(ran)


assert asyncio.run(runs_after_approving("a")) == 2, "approving a also runs b"
assert asyncio.run(runs_after_approving("unrelated")) == 2, "the Answer's id is never read"
