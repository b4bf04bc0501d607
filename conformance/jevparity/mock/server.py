"""The mock on a socket, with real streams, stalls, trickles and resets."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from jevparity.mock.connection import Connection
from jevparity.mock.messages import Handler


@asynccontextmanager
async def serving(handler: Handler, host: str = "127.0.0.1", port: int = 0) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the origin, such as http://127.0.0.1:4000."""
    connections: set[Connection] = set()
    listener = await asyncio.get_running_loop().create_server(
        lambda: Connection(handler, connections), host, port, backlog=1024
    )
    try:
        name = f"[{host}]" if ":" in host else host
        yield f"http://{name}:{listener.sockets[0].getsockname()[1]}"
    finally:
        listener.close()
        await asyncio.gather(*(connection.close() for connection in list(connections)))
