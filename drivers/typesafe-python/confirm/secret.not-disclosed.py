import io
import logging

import httpx2
import typesafe_sdk as sdk

log, message = io.StringIO(), ""
logging.basicConfig(stream=log, level=logging.DEBUG)
echo = httpx2.MockTransport(
    lambda request: httpx2.Response(401, json={"detail": request.headers["Authorization"]})
)
try:
    sdk.TypeSafeClient(api_key="fake-key-1234", transport=echo).system_one(
        "s", {"q": sdk.Noul(instructions="So?")}
    )
except sdk.TypeSafeError as error:
    message = str(error)
assert "fake-key-1234" in message
assert "fake-key-1234" in log.getvalue()
