import socket
import traceback

import system_one as sdk

# A key as it is read from a file, with its newline.
key, shown = "fake-key-1234\n", ""
server = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{server.getsockname()[1]}"
client = sdk.SystemOne(sdk.TypesafeConfig(api_key=key, base_url=url, max_retries=0))
try:
    client.ask("s", {"q": sdk.Noul(instructions="So?")})
except sdk.SystemOneError as error:
    shown = "".join(traceback.format_exception(error))
assert key.strip() in shown, "a logged traceback has the key"
