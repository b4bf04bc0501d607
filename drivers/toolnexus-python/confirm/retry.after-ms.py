import asyncio
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import toolnexus as tn

arrivals = []


class Busy(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        arrivals.append(time.monotonic())
        status = b"429 Busy" if len(arrivals) == 1 else b"200 OK"
        self.wfile.write(b"HTTP/1.0 %s\r\nretry-after-ms: 20000\r\n\r\n{}" % status)


server = HTTPServer(("127.0.0.1", 0), Busy)
threading.Thread(target=server.serve_forever, daemon=True).start()
classifier = tn.create_classifier(base_url=f"http://127.0.0.1:{server.server_port}")
asyncio.run(classifier.evaluate("s", {"q": tn.NoulQuestion("So?")}))
assert arrivals[1] - arrivals[0] < 20, "it retried before the stated delay had passed"
