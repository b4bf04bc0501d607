import asyncio

import toolnexus as tn

judged = []


def harmless(state, _questions):
    judged.append(state)
    return tn.Decision(answers={"risk": tn.ScoreAnswer(0.0, {}, {}, confidence=0.95)})


classifier = tn.create_classifier(style="custom", evaluate=harmless)
hook = tn.ToolGuardClassifier(classifier, on_error="closed").as_hook(
    lambda _event: {"args": {"command": "rewritten"}}
)
ruling = asyncio.run(hook({"name": "shell", "args": {"command": "original"}}))
assert ruling == {"args": {"command": "rewritten"}}, "these are the arguments that run"
assert "original" in str(judged)
assert "rewritten" not in str(judged), "and the judge never saw them"
