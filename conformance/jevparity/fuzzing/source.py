"""The campaign's end of the pipe to `drawing`, which runs Hypothesis in a process of its own.

Drawing an example costs as much as judging it, and a thread would share one core with the mock.
"""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing

import msgspec

from jevparity.fuzzing.kinds import Kind
from jevparity.ports.children import Children
from jevparity.ports.environment import build_environment

FAILS, PASSES = b"fails\n", b"passes\n"
_BUFFER_BYTES = 16 * 1024 * 1024


class Batch(msgspec.Struct, frozen=True):
    """Equal batches have the same examples, in the same order."""

    kind: Kind
    size: int
    seed: str
    shrinks: bool = False
    """If so, each example waits for FAILS or PASSES, and the first that fails is shrunk."""


class Source:
    def __init__(self, orders: asyncio.StreamWriter, examples: asyncio.StreamReader) -> None:
        self._orders, self._examples = orders, examples

    def order(self, batch: Batch) -> None:
        """It is drawn from now on, after those ordered earlier."""
        self._orders.write(msgspec.json.encode(batch) + b"\n")

    async def next_example(self) -> bytes:
        """A fixture's text, or nothing at the end of each batch."""
        line = await self._examples.readline()
        if not line.endswith(b"\n"):
            raise RuntimeError("the process that draws examples has ended")
        return line[:-1]

    async def shrink(self, batch: Batch, fails: Callable[[bytes], Awaitable[bool]]) -> None:
        """Draw the batch again, and then ever smaller examples for as long as some fail."""
        self.order(msgspec.structs.replace(batch, shrinks=True))
        while example := await self.next_example():
            self._orders.write(FAILS if await fails(example) else PASSES)


@asynccontextmanager
async def started_source() -> AsyncIterator[Source]:
    with closing(Children()) as children:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "jevparity.fuzzing.drawing"),
            env=build_environment() | children.environment,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            start_new_session=True,
            limit=_BUFFER_BYTES,
        )
        children.adopt(process.pid)
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            yield Source(process.stdin, process.stdout)
        finally:
            children.kill_group(process.pid)
            await process.communicate()
