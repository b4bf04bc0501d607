"""One client's connection. Its requests are answered one at a time, in the order that they came."""

import asyncio
from collections import deque
from typing import cast

from jevparity.mock import sending
from jevparity.mock.messages import Handler, json_reply
from jevparity.mock.receiving import NOT_HTTP, Arrival, Invitation, Receiver


class Connection(asyncio.Protocol):
    """It is a member of `open_connections` for as long as it is open."""

    def __init__(self, handler: Handler, open_connections: set["Connection"]) -> None:
        self._handler, self._open_connections = handler, open_connections
        self._waiting: deque[Arrival | Invitation] = deque()
        self._receiver = Receiver(self._waiting.append)
        self._slow_reply: asyncio.Task[None] | None = None
        self._client_is_behind = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)
        self._open_connections.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._open_connections.discard(self)
        self._receiver.close()
        if self._slow_reply is not None:
            self._slow_reply.cancel()

    async def close(self) -> None:
        self._transport.abort()
        if self._slow_reply is not None:
            await asyncio.wait([self._slow_reply])

    def data_received(self, data: bytes) -> None:
        self._receiver.feed(data)
        self._answer_those_waiting()

    def pause_writing(self) -> None:
        self._client_is_behind = True

    def resume_writing(self) -> None:
        self._client_is_behind = False
        self._answer_those_waiting()

    def _answer_those_waiting(self) -> None:
        transport = self._transport
        while self._waiting:
            if transport.is_closing():
                # No reply can go, but what was sent is still recorded.
                if isinstance(unanswered := self._waiting.popleft(), Arrival):
                    self._handler(unanswered.request)
            elif self._slow_reply is not None or self._client_is_behind:
                # So a client that sends without waiting for its replies cannot fill the memory.
                transport.pause_reading()
                return
            else:
                self._answer(self._waiting.popleft())
        if not transport.is_reading() and not transport.is_closing():
            transport.resume_reading()

    def _answer(self, arrival: Arrival | Invitation) -> None:
        if isinstance(arrival, Invitation):
            self._transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            return
        reply = self._handler(arrival.request)
        if arrival.request.problem == NOT_HTTP:
            reply = json_reply({"detail": NOT_HTTP}, 400)
        if sending.takes_time(reply):
            self._slow_reply = asyncio.create_task(sending.send(self._transport, arrival, reply))
            self._slow_reply.add_done_callback(self._after_slow_reply)
        else:
            sending.send_at_once(self._transport, arrival, reply)

    def _after_slow_reply(self, sent: asyncio.Task[None]) -> None:
        self._slow_reply = None
        if sent.cancelled():
            return
        if error := sent.exception():
            self._transport.abort()
            raise error  # The mock's own bug, which the event loop then logs.
        self._answer_those_waiting()
