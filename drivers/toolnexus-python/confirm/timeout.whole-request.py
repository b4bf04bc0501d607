import asyncio
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import toolnexus as tn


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
asyncio.run(
    tn.create_classifier(base_url=url, timeout=1).evaluate("s", {"q": tn.NoulQuestion("So?")})
)
assert time.monotonic() - started > 3, "one attempt outlived timeout=1"
