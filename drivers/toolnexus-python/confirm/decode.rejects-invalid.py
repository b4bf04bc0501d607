import asyncio
import json
from types import SimpleNamespace

import toolnexus as tn


def evaluate(reply):
    server = SimpleNamespace(post=lambda *_: tn.ClassifierResponse(200, json.dumps(reply).encode()))
    classifier = tn.create_classifier(http_transport=server)
    try:
        return asyncio.run(classifier.evaluate("s", {"q": tn.NoulQuestion("So?")}))
    except Exception as error:
        return error


assert evaluate({"answers": {"q": {"type": "noul", "noul": 1.5}}}).noul("q").noul == 1.5
assert evaluate({"error": {"message": "upstream failed"}}).answers == {}
assert isinstance(evaluate({"answers": [0.5]}), AttributeError), "not a ClassifierError"
