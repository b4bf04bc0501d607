import asyncio
from types import SimpleNamespace

import toolnexus as tn

sent = []
server = SimpleNamespace(post=lambda *_: sent.append(1) or tn.ClassifierResponse(200, b"{}"))
classifier = tn.create_classifier(evaluate=lambda *_: tn.Decision(), http_transport=server)
asyncio.run(classifier.evaluate("private", {"q": tn.NoulQuestion("So?")}))
assert sent, 'without style="custom", evaluate is ignored and the state is sent'
