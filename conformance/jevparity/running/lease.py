"""What the runner lends to one case, and takes back when it ends."""

from collections.abc import Callable
from typing import TypeVar

from jevparity.mock.messages import Handler
from jevparity.ports.process import AdapterFault, AdapterProcess
from jevparity.protocol.messages import Message
from jevparity.protocol.replies import AdapterReply
from jevparity.running.session import Session

Ok = TypeVar("Ok")
_LONGEST_PATIENCE = 6
"""Seconds. A case that ends its own wait must not be cut short by a port's small `timeout`."""


class Lease:
    """An adapter's process, and paths on the mock's server, for use as a `scenario.Adapter`."""

    def __init__(self, session: Session, case: str, *, sleeps: bool = False) -> None:
        self._session = session
        self._case = case
        self._sleeps = sleeps
        self._process: AdapterProcess | None = None
        self._tokens: list[str] = []

    def mount(self, token: str, handler: Handler, *, elsewhere: bool) -> str:
        mounts = self._session.mounts
        self._tokens.append(token)
        mounts.handlers[token] = handler
        return f"{mounts.origins[1 if elsewhere else 0]}/{token}"

    async def send(
        self, message: Message[Ok], is_overdue: Callable[[], bool] | None
    ) -> tuple[AdapterReply[Ok] | None, str]:
        session = self._session
        if self._process is None or not self._process.alive:
            self._process = await session.take(message.op, to_sleep=self._sleeps)
        timeout = session.port.config.timeout + (_LONGEST_PATIENCE if is_overdue else 0)
        try:
            said = await self._process.call(self._case, message, timeout, is_overdue)
        except AdapterFault as fault:
            if is_overdue is not None and fault.kind == "hang":
                return None, fault.stderr
            raise session.charge(message.op, fault) from None
        session.credit(message.op)
        return said

    async def change_process(self) -> None:
        used = self._process
        if used is None:
            return
        # A port that allows one process may hold something that two cannot share.
        if self._session.port.config.processes == 1:
            await used.close()
        self._process = await self._session.take("agent")
        self._session.give_back(used)

    def release(self) -> None:
        for token in self._tokens:
            del self._session.mounts.handlers[token]
        if self._process is not None:
            self._session.give_back(self._process)
