import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import typesafe_sdk as sdk


class Trickle(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        for byte in b'{"model":"m","usage":{}}':
            self.wfile.write(bytes([byte]))
            time.sleep(0.15)


server = HTTPServer(("127.0.0.1", 0), Trickle)
threading.Thread(target=server.serve_forever, daemon=True).start()
url, started = f"http://127.0.0.1:{server.server_port}", time.monotonic()
sdk.TypeSafeClient(api_key="fake", base_url=url, timeout=1).system_one(
    "s", {"q": sdk.Noul(instructions="So?")}
)
assert time.monotonic() - started > 3, "one attempt outlived timeout=1"
