"""What the runner lends to one case, and takes back when it ends."""

from typing import Any

from jevparity.mock.core import Mock
from jevparity.ports.process import AdapterFault, AdapterProcess
from jevparity.running.session import Session


class Lease:
    """What one case holds: an adapter process, and the mocks that it mounted."""

    def __init__(self, session: Session, case: str) -> None:
        self._session, self._case = session, case
        self._process: AdapterProcess | None = None
        self._tokens: list[str] = []

    def mount(self, token: str, mock: Mock, *, elsewhere: bool = False) -> str:
        self._tokens.append(token)
        self._session.mounts.mocks[token] = mock
        return f"{self._session.mounts.origins[elsewhere]}/{token}"

    async def send(
        self, message: dict[str, Any], patience: float | None
    ) -> tuple[dict[str, Any] | None, str]:
        session, op = self._session, message["op"]
        if self._process is None or not self._process.alive:
            self._process = await session.take(op)
        try:
            said = await self._process.call(
                self._case, message, patience or session.port.config.timeout
            )
        except AdapterFault as fault:
            if patience is not None and fault.kind == "hang":
                return None, fault.stderr
            raise session.charge(op, fault) from None
        session.credit(op)
        return said

    def release(self) -> None:
        for token in self._tokens:
            del self._session.mounts.mocks[token]
        if self._process is not None:
            self._session.give_back(self._process)
