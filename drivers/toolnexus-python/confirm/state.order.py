import asyncio
from types import SimpleNamespace

import toolnexus as tn

sent = []
server = SimpleNamespace(
    post=lambda url, headers, body, timeout: sent.append(body) or tn.ClassifierResponse(200, b"{}")
)
asyncio.run(
    tn.create_classifier(http_transport=server).evaluate(
        {"z": 1, "a": 2}, {"q": tn.NoulQuestion("So?")}
    )
)
assert b'"state":{"a":2,"z":1}' in sent[0]
