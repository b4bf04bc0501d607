import socket

import decide
from decide.backends.typesafe import TypeSafeBackend

# A key as it is pasted from a document, with a curly quote.
key, shown = "fake-key-1234\u201d", ""
server = socket.create_server(("127.0.0.1", 0))
backend = TypeSafeBackend(key, base_url=f"http://127.0.0.1:{server.getsockname()[1]}")
try:
    decide.Client([backend]).decide("s", {"q": decide.Noul("So?")})
except UnicodeEncodeError as error:
    shown = repr(error)
assert key in shown, "the error's repr has the key"
