import asyncio

import toolnexus as tn

ran = []
shell = tn.define_tool(lambda: ran.append("shell"), name="shell", description="A stand-in.")
risky = tn.Decision(answers={"risk": tn.ScoreAnswer(2.0, {}, {}, confidence=0.95)})
guard = tn.ToolGuardClassifier(
    tn.create_classifier(style="custom", evaluate=lambda *_: risky), on_error="closed"
)


def deny(_event):
    return {"result": tn.ToolResult("denied by policy", is_error=True)}


def model(request):
    return {"tool_calls": [{"name": "shell"}]} if len(request["messages"]) == 1 else {}


async def run(hook):
    toolkit = await tn.create_toolkit(builtins=False, extra_tools=[shell])
    await tn.create_in_process_client(
        model="m",
        generate=model,
        hooks={"before_tool": hook},
        wait_for=lambda request: tn.Answer(request.id, ok=True),
    ).run("go", toolkit)


asyncio.run(run(deny))
assert ran == [], "without the judge, the policy holds"
asyncio.run(run(guard.as_hook(deny)))
assert ran == ["shell"], "with the judge and an approval, the denied tool runs"
