"""The mock on pytest-httpserver, behind the `jev_server` fixture."""

import re
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Self

import werkzeug
from pytest_httpserver import HTTPServer

from jevparity.mock.core import Mock
from jevparity.mock.messages import (
    DRIP_SECONDS,
    HELD_POLL_SECONDS,
    STALL_SECONDS,
    Reply,
    Request,
    received,
)
from jevparity.mock.scripts import script_from
from jevparity.mock.service import Service, with_request_id
from jevparity.mock.standalone import Standalone
from jevparity.wire.json_data import Json, JsonObject


class JevServer:
    """A mock Jev and a scripted chat model, on loopback."""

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
    def mock(self) -> Mock:
        """The core, whose `script`, `chat` and `host` can be set at any time."""
        return self._standalone.mock

    @property
    def origin(self) -> str:
        """The URL with no path, for an SDK that appends /v1 itself."""
        return f"http://127.0.0.1:{self._server.port}"

    @property
    def url(self) -> str:
        """The base URL, as ADR 0020 means it."""
        return self.origin + self._standalone.service.gateway.base_path

    @property
    def requests(self) -> list[Request]:
        """What the classifier has received in this test."""
        return self.mock.requests()

    @property
    def unused_answers(self) -> list[str]:
        """The keys given to `answer` that no question has had."""
        return self._standalone.chosen.unused()

    def configure(
        self,
        *,
        key: str | None = None,
        dialect: str = "typesafe",
        recordings: Iterable[tuple[JsonObject, JsonObject]] | None = None,
        jitter: int | None = None,
        models: Collection[str] = (),
    ) -> None:
        """Serve with these options, as `Service` takes them, in place of any earlier ones."""
        self._standalone.service = Service(key, dialect, recordings, jitter, models)

    def answer(
        self, answers: Mapping[str, Json] | None = None, /, *, when: str = "", **by_key: Json
    ) -> None:
        """Give these answers from now on; with `when`, only where the state holds that text."""
        chosen = {**(answers or {}), **by_key}
        self._follow({"when": {when: chosen}} if when else {"answers": chosen})

    def chat(self, *turns: Json) -> None:
        """What the chat model says in each conversation: text, or `{"tool", "arguments"}`."""
        self._follow({"chat": list(turns)})

    def script(self, *replies: Reply | JsonObject | None) -> None:
        """Give these replies first. None is a normal one, and a dict is as in a script file."""
        for reply in replies:
            if isinstance(reply, Reply):
                self.mock.script.append(with_request_id(reply))
            else:
                self._follow([reply or {}])

    def reset(self) -> None:
        self._test_ended.set()
        self._test_ended = threading.Event()
        self._standalone = Standalone(Service())

    def _follow(self, document: Json) -> None:
        with self._lock:
            self._standalone.follow(script_from(document))

    def _respond(self, incoming: werkzeug.Request) -> werkzeug.Response:
        self._server.clear_log()  # The core keeps a bounded record, and this one has no bound.
        ended = self._test_ended
        headers = {name.lower(): value for name, value in incoming.headers}
        request = received(
            incoming.method, incoming.path, headers, incoming.get_data(), time.monotonic()
        )
        with self._lock:
            reply = self._standalone(request)
        while reply.held and reply.held() and not ended.is_set():
            ended.wait(HELD_POLL_SECONDS)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(reply.body))}
        body: Iterable[bytes] = reply.stream_writes() if reply.streamed else [reply.body]
        if reply.fault:
            body = self._faulty(reply, ended)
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
