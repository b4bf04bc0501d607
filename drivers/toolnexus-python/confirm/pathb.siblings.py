import asyncio

import toolnexus as tn
from toolnexus.agents import Agent

paid = []
pay = tn.define_tool(lambda: paid.append(1), name="pay", description="Needs no approval.")
mail = tn.define_tool(lambda: "sent", name="mail", description="Needs one.")
turn = {"tool_calls": [{"name": "pay"}, {"name": "mail"}]}
model = tn.InProcessTransport(lambda request: turn if len(request["messages"]) == 1 else {})


def ask_about_mail(event):
    asks = {"result": tn.pending(id="r", kind="approval", prompt="May it?")}
    return asks if event["name"] == "mail" else None


async def approve():
    hooks = {"before_tool": ask_about_mail}
    agent = Agent("worker", does="work", uses={"tools": [pay, mail]}, hooks=hooks)
    halted = await agent.run("go", transport=model)
    await halted.runtime.resume(tn.Answer("r", ok=True))


asyncio.run(approve())
assert len(paid) == 2, "the call beside the approved one ran twice"
