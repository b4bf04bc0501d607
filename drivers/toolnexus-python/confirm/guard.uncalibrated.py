import asyncio

import toolnexus as tn

guess = tn.Decision(answers={"risk": tn.ScoreAnswer(0, {}, {}, confidence=0.95)}, calibrated=False)
guard = tn.ToolGuardClassifier(
    tn.create_classifier(style="custom", evaluate=lambda *_: guess), on_error="closed"
)
assert asyncio.run(guard.check({"name": "shell"})).action == "allow"
