import socket

import httpx
import systemone as sdk

# A key as it is read from a file, with its newline.
key, shown = "fake-key-1234\n", ""
server = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{server.getsockname()[1]}"
client = sdk.Client(api_key=key, base_url=url)
try:
    client.system_one("s", {"q": sdk.Noul(instructions="So?")})
except httpx.HTTPError as error:
    shown = str(error)
assert key.strip() in shown, "the error's message has the key"
