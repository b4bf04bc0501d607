"""How many adapters a port gets, and which cases each takes.

Each process pays for its own start and, on a JIT, its own warm-up. So there are only enough
workers to fill the cores, and a few nappers for the cases that mostly sleep.
"""

import asyncio
import math
import os
from collections.abc import Callable, Iterator

from jevparity.cases.framework.case import AnyCase
from jevparity.running.judging import Judged, judge_case
from jevparity.running.session import Session

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_CASES_PER_WORKER = 40
_WAITS_PER_NAPPER = 3


def ports_at_once(count: int) -> int:
    """Ports overlap, but not so many that they starve each other's clocks."""
    return max(1, min(count, 4 * _CORES))


async def judge_all(
    session: Session,
    cases: list[AnyCase],
    port_count: int,
    done: dict[str, Judged],
    on_done: Callable[[], None],
) -> None:
    """Fill `done`, which holds what there is if the run is interrupted."""
    assert session.hello is not None
    features = session.hello.features()
    waiting = [c for c in cases if c.waits and not c.lacking(c.requirements[0], features)]
    slow = {case.name for case in waiting}
    sleepers, busy = iter(waiting), (case for case in cases if case.name not in slow)

    async def work(*queues: Iterator[AnyCase]) -> None:
        for queue in queues:
            for case in queue:
                done[case.name] = await judge_case(session, features, case)
                on_done()

    sharers, most = ports_at_once(port_count), session.port.config.processes
    cores = math.ceil((_CORES + 1) / sharers)
    workers = max(1, min(most - 1, cores, 1 + len(cases) // _CASES_PER_WORKER))
    # Beside other ports the run is longer, so one napper has time for more.
    nappers = min(most - workers, math.ceil(len(waiting) / _WAITS_PER_NAPPER / sharers))
    async with asyncio.TaskGroup() as group:
        for _ in range(nappers):
            group.create_task(work(sleepers))
        for _ in range(workers):
            group.create_task(work(busy, sleepers))
