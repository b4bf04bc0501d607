import asyncio
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import toolnexus as tn

seen = []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(
            b"HTTP/1.0 302 Found\r\nLocation: http://localhost:%d/\r\n\r\n" % server.server_port
        )

    def do_GET(self):
        seen.append(self.headers["Authorization"])
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n{}")


server = HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
os.environ["TYPESAFE_API_KEY"] = "fake-key"
classifier = tn.create_classifier(base_url=f"http://127.0.0.1:{server.server_port}")
asyncio.run(classifier.evaluate("s", {"q": tn.NoulQuestion("So?")}))
assert seen == ["Bearer fake-key"], "the key followed the redirect to another host name"
