"""The adapter's share of the work for an agent loop that halts to ask a human, and has no judge.

An adapter describes one run of its SDK as a `Run`. This takes it from the prompt, or from a saved
halt, through each of the human's Answers.
"""

import asyncio
import json
import platform
from collections.abc import Sequence
from importlib import metadata
from types import ModuleType
from typing import Any, Protocol

import pipe
from pipe import Json

pipe.adapter_files.add(__file__)

PARAMETERS = {
    "type": "object",
    "properties": {"command": {"type": "string"}},
    "additionalProperties": True,
}
"""Each tool's schema. It takes any arguments, so that only a hook stands in a call's way."""


class Run(Protocol):
    async def start(self, prompt: str) -> None: ...

    async def resume(self, answers: Sequence[Json | None]) -> None:
        """Go on with an Answer, or None, for each of `requests()`."""

    def requests(self) -> list[Json]:
        """What the run waits on. Empty once it is done."""

    def text(self) -> str: ...

    def save(self) -> str: ...

    async def load(self, saved: str) -> None: ...


def handshake(package: str, module: ModuleType, compositions: list[Json], *more: str) -> Json:
    """A loop can be resumed, in this process or in another, unless its composition says not."""
    return {
        "protocol": 1,
        "sdk": {"name": package, "version": metadata.version(package), "location": module.__file__},
        "runtime": f"Python {platform.python_version()}",
        "capabilities": ["host.loop", "host.resume", "host.durable", "scenarios", *more],
        "compositions": [{"resume": True, "durable": True, **loop} for loop in compositions],
    }


async def to_its_end(run: Run, message: Json) -> Json:
    """The reply to an `agent` message."""
    if halt := message.get("resume"):
        await run.load(halt["saved"])
        await run.resume(halt["answers"])
    else:
        await run.start(message["prompt"])
    while run.requests() and pipe.answers_by(message) == "resume":
        answers = await ask(message, run.requests())
        if not any(answers):
            break
        await run.resume(answers)
    if not run.requests():
        return {"status": "done", "text": run.text()}
    saved = {"saved": run.save()} if message.get("save") else {}
    return {"status": "pending", "requests": run.requests(), **saved}


def parsed(arguments: Any) -> Any:
    """A call's arguments as a value. Text that is not JSON stays text."""
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return arguments


# These wait on the mock in a thread, so that the SDK's other calls and runs go on meanwhile.


async def ask(message: Json, requests: Sequence[Json]) -> list[Json | None]:
    return await asyncio.to_thread(pipe.ask, message, requests)


async def ruling(hook: Json, name: str, arguments: Any) -> Json:
    return await asyncio.to_thread(pipe.ruling, hook, name, parsed(arguments))


async def run_tool(tool: Json, arguments: Any) -> str:
    return await asyncio.to_thread(pipe.post, tool["url"], parsed(arguments))
