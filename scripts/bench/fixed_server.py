"""Gives one fixed reply to every request: `fixed_server.py FIXTURES PORT`."""

import asyncio
import json
import sys
from pathlib import Path

from jevparity.mock.messages import json_reply
from jevparity.mock.server import serving
from jevparity.running.signals import until_interrupted

REPLY = json_reply(json.loads(Path(sys.argv[1]).read_bytes())["entries"][0]["response"])


async def serve() -> None:
    async with serving(lambda _request: REPLY, port=int(sys.argv[2])):
        await asyncio.Event().wait()


until_interrupted(serve())
