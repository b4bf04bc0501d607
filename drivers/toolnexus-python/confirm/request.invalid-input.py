import asyncio
from types import SimpleNamespace

import toolnexus as tn

sent = []
server = SimpleNamespace(
    post=lambda url, headers, body, timeout: sent.append(body) or tn.ClassifierResponse(200, b"{}")
)
classifier, questions = tn.create_classifier(http_transport=server), {"q": tn.NoulQuestion("So?")}
asyncio.run(classifier.evaluate([float("nan")], questions))
assert b'"state":[NaN]' in sent[0], "this is not JSON"
error = None
try:
    asyncio.run(classifier.evaluate("\ud800", questions))
except Exception as raised:
    error = raised
assert isinstance(error, UnicodeEncodeError), "not a ClassifierError"
