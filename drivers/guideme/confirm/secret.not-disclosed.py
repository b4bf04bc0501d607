import socket

import guideme as sdk

# A key as it is read from a file, with its newline.
key, shown = "fake-key-1234\n", ""
server = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{server.getsockname()[1]}"
client = sdk.Guide.builder().api_key(sdk.ApiKey(key)).base_url(url).build()
try:
    client.ask(sdk.noul("So?"), "s")
except sdk.TransportError as error:
    shown = str(error)
assert key.strip() in shown, "the error's message has the key"
