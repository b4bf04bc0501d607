import asyncio
import contextlib
from types import SimpleNamespace

import toolnexus as tn

sent = []
server = SimpleNamespace(post=lambda *_: sent.append(1) or tn.ClassifierResponse(520, b"", "0"))
with contextlib.suppress(tn.ClassifierError):
    asyncio.run(
        tn.create_classifier(http_transport=server).evaluate("s", {"q": tn.NoulQuestion("So?")})
    )
assert len(sent) == 1, "of the 5xx, only 500, 502, 503, 504 and 529 are retried"
