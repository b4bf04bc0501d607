import asyncio
from types import SimpleNamespace

import toolnexus as tn

deny = b'{"answers": {"risk": {"type": "score", "score": 3, "confidence": 0.95}}}'
healthy = SimpleNamespace(post=lambda *_: tn.ClassifierResponse(200, deny))
guard = tn.ToolGuardClassifier(tn.create_classifier(http_transport=healthy), on_error="open")


def action(command):
    return asyncio.run(guard.check({"name": "shell", "arguments": {"command": command}})).action


assert action("drop the database") == "deny"
assert action("drop the database # \ud800") == "allow", "half a surrogate pair gets it through"
