import asyncio
import json
import os
from types import SimpleNamespace

import toolnexus as tn

echo = SimpleNamespace(
    post=lambda url, headers, *_: tn.ClassifierResponse(400, json.dumps(headers).encode())
)
# The second key ends in a newline, so it is refused before any connection is made.
for key, server in [("fake-key-1234", echo), ("fake-key-1234\n", None)]:
    os.environ["TYPESAFE_API_KEY"], message = key, ""
    classifier = tn.create_classifier(
        base_url="http://127.0.0.1:1", http_transport=server, retry_base_ms=1
    )
    try:
        asyncio.run(classifier.evaluate("s", {"q": tn.NoulQuestion("So?")}))
    except tn.ClassifierError as error:
        message = str(error)
    assert "fake-key-1234" in message

metrics = []
echo = SimpleNamespace(post=lambda *_: tn.ClassifierResponse(200, b'{"model":"fake-key-1234"}'))
classifier = tn.create_classifier(http_transport=echo, on_metric=metrics.append)
asyncio.run(classifier.evaluate("s", {"q": tn.NoulQuestion("So?")}))
assert "fake-key-1234" in str(metrics), "a key echoed as the model reaches the metric"
