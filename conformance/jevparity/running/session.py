"""A port that is built and answering: its adapters, and how many faults it has left."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from msgspec.structs import replace

from jevparity import protocol
from jevparity.cases.client.options import D3_OPTIONS
from jevparity.cases.framework.fresh import canary_environment, with_placeholders
from jevparity.errors import KitError
from jevparity.mock.server import serving
from jevparity.ports import build
from jevparity.ports.children import Children
from jevparity.ports.config import Port
from jevparity.ports.environment import adapter_environment
from jevparity.ports.process import AdapterFault, AdapterProcess
from jevparity.ports.redaction import Redactor
from jevparity.protocol.messages import Greet
from jevparity.running.cores import CORES
from jevparity.running.mounts import MockMounts
from jevparity.running.provenance import build_inputs

MAX_RESTARTS = 200
MAX_FAULTS_IN_A_ROW = 12
"""Of one operation. After that it is given up, and the others still run."""
_SHOWN_CHARACTERS = 1500


class Session:
    def __init__(self, port: Port, seed: int) -> None:
        self.port, self.seed = port, seed
        self.mounts = MockMounts()
        self.controls: dict[Hashable, object] = {}
        self.late: dict[str, AdapterFault] = {}
        """Faults that showed only after a case had its reply."""
        self.causes: Counter[str] = Counter()
        """How many cases have failed for each cause."""
        self.hello: protocol.Hello | None = None
        """As the adapter said it. A report holds `shown_hello`."""
        self.start_seconds = 1.0
        """How long the first adapter took to answer."""
        places = {"build": build.build_folder(port), "port": port.folder}
        if port.names_working_copy() and not port.is_one_function and (copy := port.working_copy()):
            places = {"sdk": copy} | places
        self.redact = Redactor(places)
        self._redact_handshake = Redactor(places, keep_words=True)
        self._processes: set[AdapterProcess] = set()
        self._idle: list[AdapterProcess] = []
        # If more of a port's started at once, each could outlast the handshake's timeout.
        self._starting = asyncio.Semaphore(CORES)
        self._faults: Counter[str] = Counter()
        self._last_faults: dict[str, AdapterFault] = {}
        self._restarts = 0
        self._children = Children()

    def clean(self, text: str, *, tail: bool = False) -> str:
        """Text from an adapter as a report may hold it: redacted, stable, and short."""
        return _cleaned(text, self.redact, tail=tail)

    def shown(self, text: str) -> str:
        """As `clean`, for a part of the handshake, which must read alike in every shard."""
        return _cleaned(text, self._redact_handshake)

    def shown_hello(self) -> protocol.Hello | None:
        """The handshake with its free text cleaned. Every name that is judged stays as it was."""
        if (hello := self.hello) is None:
            return None
        clean = self.shown
        template = hello.llm_reply_template
        return replace(
            hello,
            sdk=protocol.Sdk(clean(hello.sdk.name), clean(hello.sdk.version)),
            runtime=clean(hello.runtime),
            lacks={trait: clean(why) for trait, why in hello.lacks.items()},
            options={
                option if option in D3_OPTIONS else clean(option): clean(own_name)
                for option, own_name in hello.options.items()
            },
            compositions=tuple(
                replace(way, description=clean(way.description)) for way in hello.compositions
            ),
            llm_reply_template=template and clean(template),
        )

    async def open(self) -> protocol.Hello:
        """Build the port and shake hands. Raises KitError or AdapterFault."""
        await build.build(self.port, self._children, partial(build_inputs, self.port))
        began = time.monotonic()
        self._idle.append(await self._start())
        self.start_seconds = time.monotonic() - began
        assert self.hello is not None
        return self.hello

    async def start_once(self, launcher: Sequence[str]) -> None:
        """Start one more adapter, as the last arguments of a launcher, for its handshake alone."""
        (await self._start(launcher)).kill()

    async def take(self, op: str, *, to_sleep: bool = False) -> AdapterProcess:
        """An idle adapter, or a new one. `to_sleep` is for a case that mostly waits."""
        self.check_budget(op)
        if process := self._take_idle(to_sleep):
            return process
        async with self._starting:
            return self._take_idle(to_sleep) or await self._start_another()

    def _take_idle(self, to_sleep: bool) -> AdapterProcess | None:
        """Work gets the most used process, which a JIT has warmed, and sleep the least used."""
        self._idle = [process for process in self._idle if process.alive]
        self._idle.sort(key=lambda process: process.messages_sent, reverse=to_sleep)
        return self._idle.pop() if self._idle else None

    async def _start_another(self) -> AdapterProcess:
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

    async def _start(self, launcher: Sequence[str] = ()) -> AdapterProcess:
        port = self.port
        # One canary is not ASCII, and must arrive as UTF-8 whatever the kit's own locale.
        canaries = {
            name: os.fsdecode(value.encode())
            for name, value in canary_environment(self.seed).items()
        }
        env = adapter_environment() | build.port_environment(port) | canaries
        command = [build.expand(port, argument) for argument in port.config.command]
        process = AdapterProcess(self._children, self._on_late)
        await process.start([*launcher, *command], port.folder, env)
        self._processes.add(process)
        reply, _ = await process.call("", Greet(protocol.VERSION), port.config.timeout)
        if reply.ok is None:
            why = reply.error.message if reply.error else ""
            raise KitError(f"the adapter refused the handshake: {why}")
        if len(repr(reply.ok)) > 64 * 1024:
            raise KitError("the adapter's handshake is larger than 64 KiB")
        hello = protocol.read_hello(reply.ok)
        if self.hello not in (None, hello):
            raise KitError("the adapter's handshake differs from one process to the next")
        self.hello = hello
        return process


def _cleaned(text: str, redact: Redactor, *, tail: bool = False) -> str:
    margin = 8 * _SHOWN_CHARACTERS
    text = redact(with_placeholders(text[-margin:] if tail else text[:margin])).strip()
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    return "…" + text[-_SHOWN_CHARACTERS:] if tail else text[:_SHOWN_CHARACTERS] + "…"


@asynccontextmanager
async def session_for(port: Port, seed: int) -> AsyncIterator[Session]:
    """A session with its mock on two free loopback ports. Nothing is left when it ends."""
    session = Session(port, seed)
    async with AsyncExitStack() as servers:
        try:
            for _ in range(2):
                origin = await servers.enter_async_context(serving(session.mounts.handle))
                session.mounts.origins.append(origin)
            yield session
        finally:
            await session.close()
