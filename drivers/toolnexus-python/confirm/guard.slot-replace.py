import asyncio

import toolnexus as tn
from toolnexus.agents import Agent

ran = []
shell = tn.define_tool(lambda: ran.append("shell"), name="shell", description="A stand-in.")
safe = tn.Decision(answers={"risk": tn.ScoreAnswer(0.5, {}, {}, confidence=0.95)})
guard = tn.ToolGuardClassifier(
    tn.create_classifier(style="custom", evaluate=lambda *_: safe), on_error="closed"
)
model = tn.InProcessTransport(
    lambda request: {"tool_calls": [{"name": "shell"}]} if len(request["messages"]) == 1 else {}
)
deny = {"before_tool": lambda _: {"result": tn.ToolResult("denied", is_error=True)}}

for own, expected in [(None, []), ({"before_tool": guard.as_hook()}, ["shell"])]:
    agent = Agent("worker", does="work", uses={"tools": [shell]}, hooks=own)
    asyncio.run(agent.run("go", transport=model, hooks=deny))
    assert ran == expected, "the agent's judge replaces the runtime's denial"
