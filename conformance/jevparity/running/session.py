"""A port that is built and answering: its adapters, and how many faults it has left."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from jevparity import protocol
from jevparity.cases.framework.fresh import canary_environment, with_placeholders
from jevparity.errors import KitError
from jevparity.mock.server import serving
from jevparity.ports import build
from jevparity.ports.children import Children
from jevparity.ports.config import Port
from jevparity.ports.environment import Redactor, adapter_environment
from jevparity.ports.process import AdapterFault, AdapterProcess
from jevparity.running.mounts import MockMounts

MAX_RESTARTS = 200
MAX_FAULTS_IN_A_ROW = 12
"""Of one operation. After that it is given up, and the others still run."""
_SHOWN_CHARACTERS = 1500


class Session:
    def __init__(self, port: Port, seed: int) -> None:
        self.port, self.seed = port, seed
        self.mounts = MockMounts()
        self.controls: dict[Hashable, Any] = {}
        self.late: dict[str, AdapterFault] = {}
        """Faults that showed only after a case had its reply."""
        self.causes: Counter[str] = Counter()
        """How many cases have failed for each cause."""
        self.hello: protocol.Hello | None = None
        self.redact = Redactor({"build": build.build_folder(port), "port": port.folder})
        self._processes: set[AdapterProcess] = set()
        self._idle: list[AdapterProcess] = []
        self._faults: Counter[str] = Counter()
        self._last_faults: dict[str, AdapterFault] = {}
        self._restarts = 0
        self._children = Children()

    def clean(self, text: str, *, tail: bool = False) -> str:
        """Text from an adapter as a report may hold it: redacted, stable, and short."""
        margin = 8 * _SHOWN_CHARACTERS
        text = self.redact(with_placeholders(text[-margin:] if tail else text[:margin])).strip()
        if len(text) <= _SHOWN_CHARACTERS:
            return text
        return "…" + text[-_SHOWN_CHARACTERS:] if tail else text[:_SHOWN_CHARACTERS] + "…"

    async def open(self) -> protocol.Hello:
        """Build the port and shake hands. Raises KitError or AdapterFault."""
        await build.build(self.port, self._children)
        self._idle.append(await self._start())
        assert self.hello is not None
        return self.hello

    async def take(self, op: str) -> AdapterProcess:
        """An idle adapter, or a new one."""
        self.check_budget(op)
        while self._idle:
            if (process := self._idle.pop()).alive:
                return process
        self.check_budget("hello")
        try:
            process = await self._start()
        except KitError as error:
            raise self.charge("hello", AdapterFault("protocol", str(error))) from None
        except AdapterFault as fault:
            # Not a crash of the behaviour under test, whatever control has passed.
            fault.kind = "protocol"
            raise self.charge("hello", fault) from None
        self.credit("hello")
        return process

    def give_back(self, process: AdapterProcess) -> None:
        self._idle.append(process)

    def check_budget(self, op: str) -> None:
        if self._faults[op] >= MAX_FAULTS_IN_A_ROW or self._restarts >= MAX_RESTARTS:
            last = self._last_faults.get(op) or next(iter(self._last_faults.values()))
            fault = AdapterFault("protocol", f"given up, since time after time {last.cause}")
            fault.detail, fault.stderr = last.detail, last.stderr
            raise fault

    def charge(self, op: str, fault: AdapterFault) -> AdapterFault:
        self._faults[op] += 1
        self._restarts += 1
        self._last_faults[op] = fault
        return fault

    def credit(self, op: str) -> None:
        self._faults[op] = 0

    async def close(self) -> None:
        try:
            await asyncio.gather(*(process.close() for process in self._processes))
        finally:
            self._children.close()

    def _on_late(self, owner: str, fault: AdapterFault) -> None:
        self.late.setdefault(owner, fault)
        self._restarts += 1
        self._last_faults["late"] = fault

    async def _start(self) -> AdapterProcess:
        port = self.port
        env = adapter_environment() | build.port_environment(port) | canary_environment(self.seed)
        command = [build.expand(port, argument) for argument in port.config.command]
        process = AdapterProcess(self._children, self._on_late)
        await process.start(command, port.folder, env)
        self._processes.add(process)
        message = {"op": "hello", "protocol": protocol.VERSION}
        reply, _ = await process.call("", message, port.config.timeout)
        if "ok" not in reply:
            raise KitError(f"the adapter refused the handshake: {reply['error']['message']}")
        hello = protocol.read_hello(self._cleaned(reply["ok"]))
        if self.hello not in (None, hello):
            raise KitError("the adapter's handshake differs from one process to the next")
        self.hello = hello
        return process

    def _cleaned(self, said: dict[str, Any]) -> dict[str, Any]:
        """The handshake's free text goes into reports too."""
        if len(json.dumps(said)) > 64 * 1024:
            raise KitError("the adapter's handshake is larger than 64 KiB")
        for part in ("sdk", "lacks", "options"):
            said[part] = {
                self.clean(key): self.clean(text) for key, text in said.get(part, {}).items()
            }
        for way in said.get("compositions", ()):
            way["description"] = self.clean(way["description"])
        texts = said.keys() & {"runtime", "llm_reply_template"}
        return said | {name: self.clean(said[name]) for name in texts}


@asynccontextmanager
async def session_for(port: Port, seed: int) -> AsyncIterator[Session]:
    """A session with its mock on two free loopback ports. Nothing is left when it ends."""
    session = Session(port, seed)
    async with AsyncExitStack() as stack:
        for _ in range(2):
            origin = await stack.enter_async_context(serving(session.mounts.handle))
            session.mounts.origins.append(origin)
        stack.push_async_callback(session.close)
        yield session
