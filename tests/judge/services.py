"""Services for the classifier's tests: transports that open no socket, and a loopback server."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from jevjudge import Choice, Noul, Score

KEY = "fake/key+0123456789abcdef"
QUESTIONS = {
    "late": Noul("Late?"),
    "team": Choice("Who?", {"b": None, "a": "x"}),
    "mood": Score("Mood?", ["lo", "hi"]),
}
USAGE = {"input_tokens": 10, "output_tokens": 1}


def decided(body):
    """A valid reply to a request's body. The option or level that sorts last wins."""
    request = json.loads(body)
    questions = request.get("input", request)["questions"]
    answers = {key: _answer(question) for key, question in questions.items()}
    return {"model": "jev", "usage": USAGE, "answers": answers}


def _answer(question):
    if question["type"] == "noul":
        return {"type": "noul", "noul": 0.5}
    if question["type"] == "choice":
        names = list(question["criteria"])
        picked = {"choice": max(names)}
    else:
        names = [str(level) for level in range(len(question["criteria"]))]
        picked = {"score": len(names) - 1}
    shares = dict.fromkeys(names, 0) | {max(names): 1}
    return {"type": question["type"], "probabilities": shares, "confidence": 1} | picked


def normally(request):
    return httpx.Response(200, json=decided(request.content))


class Service(httpx.MockTransport):
    """Keeps its requests. Each reply is a Response or a function to one; the last one repeats."""

    def __init__(self, *replies):
        self.requests = []
        self._replies = replies or [normally]
        super().__init__(self._respond)

    def _respond(self, request):
        reply = self._replies[min(len(self.requests), len(self._replies) - 1)]
        self.requests.append(request)
        return reply(request) if callable(reply) else reply

    @property
    def bodies(self):
        return [json.loads(request.content) for request in self.requests]


def edited(edit, **response):
    """A normal reply, after `edit` has changed it in place."""

    def reply(request):
        said = decided(request.content)
        edit(said)
        return httpx.Response(200, json=said, **response)

    return reply


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 7, "completion_tokens": 2}
    return httpx.Response(200, json={"model": "chat", "choices": [choice], "usage": usage})


class _KeepingAlive(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.dumps(decided(self.rfile.read(int(self.headers["content-length"])))).encode()
        self.server.seen.append((self.client_address, self.path))
        self.server.before_replying()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = self.server.hangs_up

    def finish(self):
        super().finish()
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
        self.server.hung_up.release()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def keeping_alive(before_replying=lambda: None, hangs_up=False):
    """A server that leaves connections open. `hung_up` is released as each one ends."""
    with _Server(("127.0.0.1", 0), _KeepingAlive) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.seen, server.hung_up = [], threading.Semaphore(0)
        server.before_replying, server.hangs_up = before_replying, hangs_up
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
