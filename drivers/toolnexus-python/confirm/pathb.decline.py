import asyncio

import toolnexus as tn
from toolnexus.agents import Agent

ran = []
shell = tn.define_tool(lambda: ran.append("shell"), name="shell", description="A stand-in.")
model = tn.InProcessTransport(
    lambda request: {"tool_calls": [{"name": "shell"}]} if len(request["messages"]) == 1 else {}
)
# The hook asks, and allows on the second hearing, as a judge near its threshold can.
rulings = [{"result": tn.pending(id="r", kind="approval", prompt="May it?")}, None]


async def decline():
    hooks = {"before_tool": lambda _event: rulings.pop(0)}
    agent = Agent("worker", does="work", uses={"tools": [shell]}, hooks=hooks)
    halted = await agent.run("go", transport=model)
    assert (halted.status, ran) == ("pending", [])
    await halted.runtime.resume(tn.Answer("r", ok=False))


asyncio.run(decline())
assert ran == ["shell"], "the declined call ran"
