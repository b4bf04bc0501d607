import asyncio
import json
from types import SimpleNamespace

import toolnexus as tn

for answer in [
    {"score": -1},
    {"score": "0"},
    {"score": False},
    {"type": "choice", "choice": "x", "probabilities": {"x": 1, "y": 0}},
]:
    body = json.dumps({"answers": {"risk": {"type": "score", "confidence": 0.95} | answer}})
    server = SimpleNamespace(post=lambda *_, body=body: tn.ClassifierResponse(200, body.encode()))
    guard = tn.ToolGuardClassifier(tn.create_classifier(http_transport=server), on_error="closed")
    assert asyncio.run(guard.check({"name": "shell"})).action == "allow"
