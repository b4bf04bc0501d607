from contextlib import suppress

import httpx2
import typesafe_sdk as sdk

sent = []
server = httpx2.MockTransport(lambda request: sent.append(request.content) or httpx2.Response(400))
client = sdk.TypeSafeClient(api_key="fake", transport=server)
with suppress(sdk.TypeSafeError):
    client.system_one([float("nan")], {"q": sdk.Choice(criteria={"low \udc00": "a", "b": "b"})})
assert b'["NaN"]' in sent[0], "NaN was sent as a string"
assert "low \ufffd".encode() in sent[0], "the lone surrogate was replaced"
