"""Gives one fixed reply to every request: `trivial_server.py FIXTURES PORT`."""

import json
import sys
from pathlib import Path

from aiohttp import web

REPLY = json.dumps(json.loads(Path(sys.argv[1]).read_bytes())["entries"][0]["response"]).encode()


async def answer(request: web.Request) -> web.Response:
    await request.read()
    return web.Response(body=REPLY, content_type="application/json")


application = web.Application()
application.router.add_post("/{path:.*}", answer)
web.run_app(application, host="127.0.0.1", port=int(sys.argv[2]), access_log=None)
