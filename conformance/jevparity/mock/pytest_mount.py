"""The mock on pytest-httpserver, behind the `jev_server` fixture."""

import re
import threading
import time
from collections.abc import Iterator
from typing import Any, Self

import werkzeug
from pytest_httpserver import HTTPServer

from jevparity.mock.core import Mock
from jevparity.mock.messages import DRIP_SECONDS, STALL_SECONDS, Reply, Request, received
from jevparity.mock.service import BASE_PATHS, Service


class JevServer:
    """`mock` is the core: its `script`, `chat` and `host` can be set at any time."""

    def __init__(self) -> None:
        self._server = HTTPServer(host="127.0.0.1", threaded=True)
        self._server.expect_request(re.compile("")).respond_with_handler(self._respond)
        self._lock = threading.Lock()
        self._test_ended = threading.Event()
        self.reset()

    def __enter__(self) -> Self:
        self._server.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.reset()
        self._server.stop()

    @property
    def origin(self) -> str:
        """The URL for an SDK that appends /v1 itself."""
        return f"http://127.0.0.1:{self._server.port}"

    @property
    def url(self) -> str:
        """The base URL, as ADR 0020 means it."""
        return self.origin + BASE_PATHS[self._service.dialect]

    @property
    def requests(self) -> list[Request]:
        """What the classifier has received in this test."""
        return self.mock.requests()

    def configure(self, **options: Any) -> None:
        """Set `key`, `dialect`, `recordings` or `jitter`, as `Service` takes them."""
        self.mock.classifier = self._service = Service(**options)

    def script(self, *replies: Reply | None) -> None:
        """Give these replies first. None is a normal one."""
        self.mock.script += replies

    def reset(self) -> None:
        self._test_ended.set()
        self._test_ended = threading.Event()
        self.mock = Mock()
        self.configure()

    def _respond(self, incoming: werkzeug.Request) -> werkzeug.Response:
        self._server.clear_log()  # The core keeps a bounded record, and this one has no bound.
        headers = {name.lower(): value for name, value in incoming.headers}
        request = received(
            incoming.method, incoming.path, headers, incoming.get_data(), time.monotonic()
        )
        with self._lock:
            reply = self.mock.handle(request)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(reply.body))}
        body = self._faulty(reply, self._test_ended) if reply.fault else reply.body
        return werkzeug.Response(body, reply.status, headers | reply.headers)

    def _faulty(self, reply: Reply, ended: threading.Event) -> Iterator[bytes]:
        if reply.fault == "drip":
            for byte in reply.body:
                yield bytes([byte])
                ended.wait(DRIP_SECONDS)
            return
        if reply.fault in ("stall-body", "cut"):
            yield reply.body[: len(reply.body) // 2]
        if reply.fault in ("stall", "stall-body"):
            ended.wait(STALL_SECONDS)
        # werkzeug takes this for a dropped connection, and closes it without another byte.
        raise ConnectionError
