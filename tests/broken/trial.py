"""Runs the suite on one patched reference, only as far as its first failure."""

import asyncio
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from jevparity.cases.suite import suite
from jevparity.files import PIPES
from jevparity.ports.config import Config, Port
from jevparity.running.judging import judge_case
from jevparity.running.session import session_for

HERE = Path(__file__).parent
WORKERS = 4


@dataclass
class Trial:
    failure: object = None
    """The first result that failed, twice running, so that a busy machine fails nothing."""
    errors: list = field(default_factory=list)


async def trial(name, likeliest=lambda _case: False, only=lambda _case: True):
    """Try the `likeliest` cases first. The order saves time, and changes no outcome."""
    command = ["{python}", str(HERE / "adapter.py"), name]
    config = Config("patched", command, env={"PYTHONPATH": str(PIPES / "python")})
    found = Trial()
    async with session_for(Port(config, HERE, "patched", bundled=False), seed=1) as session:
        hello = await session.open()

        async def unpassed(case):
            results = (await judge_case(session, case)).results
            return [result for result in results if result.outcome in ("fail", "error")]

        async def work(queue):
            for case in queue:
                if found.failure:
                    return
                # Under another name, or the adapter would use the objects that it kept last time.
                if await unpassed(case):
                    for again in await unpassed(replace(case, name=f"{case.name}, again")):
                        result = msgspec.structs.replace(again, case=case.name)
                        if result.outcome == "error":
                            found.errors.append(result)
                        else:
                            found.failure = found.failure or result

        cases = [case for case in suite(hello) if only(case)]
        await work(case for case in cases if likeliest(case) and not case.waits)
        # The cases that sleep are spread among the workers, which share one queue.
        rest = [case for case in cases if case.waits or not likeliest(case)]
        queue = iter(sorted(rest, key=lambda case: (not likeliest(case), not case.waits)))
        await asyncio.gather(*(work(queue) for _ in range(WORKERS)))
    return found
