import asyncio
from types import SimpleNamespace

import toolnexus as tn

server = SimpleNamespace(post=lambda *_: tn.ClassifierResponse(200, b'{"answers": [0.5]}'))
classifier, raised = tn.create_classifier(http_transport=server), None
try:
    asyncio.run(classifier.evaluate("s", {"q": tn.NoulQuestion("So?")}))
except Exception as error:
    raised = error
assert type(raised) is AttributeError, "a malformed reply is no ClassifierError"
