"""One adapter process. Whatever it does, a call ends in bounded time and memory."""

import asyncio
import json
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeVar, cast

import msgspec

from jevparity.ports.children import Children
from jevparity.protocol.messages import Message
from jevparity.protocol.replies import AdapterReply, read_reply

MAX_LINE_BYTES = 4 * 1024 * 1024
MAX_STDERR_BYTES = 16 * 1024 * 1024
"""For one message."""
_KEPT_STDERR_BYTES = 256 * 1024
_LAST_WORDS_SECONDS = 0.2
_WATCH_SECONDS = 0.05
_ASCII = json.JSONEncoder(separators=(",", ":"), check_circular=False)
Ok = TypeVar("Ok")


class AdapterFault(Exception):
    """The adapter crashed, hung, or broke the protocol. Its process is gone."""

    def __init__(
        self, kind: Literal["crash", "hang", "protocol"], cause: str, detail: str = ""
    ) -> None:
        super().__init__(cause)
        self.kind, self.cause, self.detail, self.stderr = kind, cause, detail, ""


class AdapterProcess(asyncio.SubprocessProtocol):
    """`on_late(owner, fault)` is told of output that follows a reply, and whose reply that was."""

    def __init__(self, children: Children, on_late: Callable[[str, AdapterFault], None]) -> None:
        self.alive = True
        self._children = children
        self._on_late = on_late
        self._loop = asyncio.get_running_loop()
        self._exited: asyncio.Future[None] = self._loop.create_future()
        self._reply: asyncio.Future[object] | None = None
        self._line, self._stderr, self._stderr_total = bytearray(), bytearray(), 0
        self._owners = [""]
        self._pid: int | None = None

    @property
    def messages_sent(self) -> int:
        """Also the id of the latest."""
        return len(self._owners) - 1

    async def start(self, command: list[str], folder: Path, env: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        try:
            await self._loop.subprocess_exec(
                lambda: self,
                *command,
                cwd=folder,
                env=env | self._children.environment,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", error)
            raise AdapterFault("crash", f"cannot start {command[0]!r}: {why}") from None
        self._stdin = cast("asyncio.WriteTransport", self._transport.get_pipe_transport(0))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.SubprocessTransport", transport)
        self._pid = self._transport.get_pid()
        self._children.adopt(self._pid)

    async def call(
        self,
        owner: str,
        message: Message[Ok],
        timeout: float,
        is_overdue: Callable[[], bool] | None = None,
    ) -> tuple[AdapterReply[Ok], str]:
        """The reply, and what went to stderr meanwhile. Being overdue counts as a hang."""
        self._owners.append(owner)
        self._reply = self._loop.create_future()
        timer = self._loop.call_later(timeout, self._fail_as_hung, timeout)
        if is_overdue is not None:
            self._watch(self._reply, is_overdue, timeout)
        try:
            if not self.alive:
                self._fail_on_exit()
            elif not self._stdin.is_closing():
                line = _ASCII.encode({"id": self.messages_sent, **msgspec.to_builtins(message)})
                self._stdin.write(line.encode() + b"\n")
            return self._typed(await self._reply, message), self._take_stderr()
        except AdapterFault as fault:
            fault.stderr = self._take_stderr()
            raise
        finally:
            timer.cancel()

    def _watch(
        self, reply: asyncio.Future[object], is_overdue: Callable[[], bool], timeout: float
    ) -> None:
        if reply.done():
            return
        if is_overdue():
            self._fail_as_hung(timeout)
        else:
            self._loop.call_later(_WATCH_SECONDS, self._watch, reply, is_overdue, timeout)

    async def close(self) -> None:
        """End of input asks it to leave. It need not, so it is killed soon after."""
        try:
            if self.alive:
                self._stdin.close()
                await asyncio.wait([self._exited], timeout=_LAST_WORDS_SECONDS)
        finally:
            self.kill()
        await asyncio.wait([self._exited], timeout=5)
        self._transport.close()

    def kill(self) -> None:
        self.alive = False
        if not self._exited.done():
            self._kill_group()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._stderr += data
            del self._stderr[:-_KEPT_STDERR_BYTES]
            self._stderr_total += len(data)
            if self._stderr_total > MAX_STDERR_BYTES:
                self._fail(AdapterFault("protocol", "the adapter flooded stderr"))
        elif self.alive or self._awaited():
            *lines, rest = data.split(b"\n")
            for line in lines:
                self._line += line
                self._on_line(bytes(self._line))
                self._line.clear()
            self._line += rest
            if len(self._line) > MAX_LINE_BYTES:
                limit = f"{MAX_LINE_BYTES >> 20} MiB"
                self._fail(AdapterFault("protocol", f"the adapter wrote a line over {limit}"))

    def process_exited(self) -> None:
        self.alive = False
        self._kill_group()
        self._exited.set_result(None)
        # Its last output may still be in the pipes, which a stray child could hold open.
        self._loop.call_later(_LAST_WORDS_SECONDS, self._fail_on_exit)

    def connection_lost(self, exc: Exception | None) -> None:
        self._fail_on_exit()

    def _kill_group(self) -> None:
        # There is no pid if the run was interrupted while this process was starting.
        if self._pid is not None:
            self._children.kill_group(self._pid)

    def _awaited(self) -> bool:
        return self._reply is not None and not self._reply.done()

    def _fail_as_hung(self, timeout: float) -> None:
        self._fail(AdapterFault("hang", f"the adapter gave no reply within {timeout:g} s"))

    def _fail_on_exit(self) -> None:
        if self._awaited():
            status = self._transport.get_returncode() or 0
            how = f"exited with status {status}" if status >= 0 else _killed(-status)
            self._fail(AdapterFault("crash", f"the adapter {how}"))

    def _fail(self, fault: AdapterFault) -> None:
        if self._reply is not None and not self._reply.done():
            self._reply.set_exception(fault)
        elif self.alive:
            self._on_late(self._owners[-1], fault)
        self._line.clear()
        self.kill()

    def _on_line(self, line: bytes) -> None:
        if not line.strip():
            return None
        try:
            reply = json.loads(line.decode())
            number = reply["id"]
        except UnicodeDecodeError:
            return self._broke("the adapter wrote invalid UTF-8", line)
        except (ValueError, LookupError, TypeError, RecursionError):
            return self._broke("the adapter wrote to stdout what is no reply; log to stderr", line)
        current = self.messages_sent
        if type(number) is not int or not 0 < number <= current:
            return self._broke("the adapter replied with an id that was never sent", line)
        if number == current and self._reply is not None and self._reply.cancelled():
            return None  # The run was interrupted, and this is the first reply all the same.
        if number < current or not self._awaited():
            twice = AdapterFault("protocol", "the adapter answered one message twice")
            return self._on_late(self._owners[number], twice)
        assert self._reply is not None
        return self._reply.set_result(reply)

    def _typed(self, reply: object, message: Message[Ok]) -> AdapterReply[Ok]:
        try:
            return read_reply(reply, message.ok_type())
        except (msgspec.ValidationError, UnicodeEncodeError, RecursionError) as error:
            self.kill()
            cause = "the adapter's reply does not follow the protocol"
            raise AdapterFault("protocol", cause, str(error)) from None

    def _broke(self, cause: str, said: bytes) -> None:
        self._fail(AdapterFault("protocol", cause, said[:8192].decode(errors="backslashreplace")))

    def _take_stderr(self) -> str:
        text = self._stderr.decode(errors="backslashreplace")
        self._stderr.clear()
        self._stderr_total = 0
        return text


def _killed(number: int) -> str:
    return f"was killed by signal {number} ({signal.strsignal(number)})"
