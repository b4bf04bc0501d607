import asyncio
import contextlib
from types import SimpleNamespace

import toolnexus as tn

sent = []
server = SimpleNamespace(post=lambda *_: sent.append(1) or tn.ClassifierResponse(503, b"", "0"))
with contextlib.suppress(tn.ClassifierError):
    asyncio.run(
        tn.create_classifier(http_transport=server, retries=0).evaluate(
            "s", {"q": tn.NoulQuestion("So?")}
        )
    )
assert len(sent) == 3, "retries=0 is read as 2"
