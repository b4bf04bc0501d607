"""How many adapter processes a port gets, and which cases each takes.

Each process pays for its own start and, on a JIT, for its own warm-up. So a port gets only enough
busy workers to fill the cores, and a few more for the cases that mostly sleep.
"""

import asyncio
import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from jevparity.cases.framework.case import Case
from jevparity.running.judging import Judged, judge_case
from jevparity.running.session import Session

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_BUSY_CASES_PER_WORKER = 40
_WAITING_CASES_PER_WORKER = 3


@dataclass(frozen=True, slots=True)
class Workers:
    busy: int
    """These take the cases that compute, and then help with the rest."""
    waiting: int
    """These take only the cases that sleep."""


def ports_at_once(count: int) -> int:
    """Ports overlap, but not so many that they starve each other's clocks."""
    return max(1, min(count, 4 * CORES))


def workers_for(cases: int, waiting_cases: int, port_count: int, most: int) -> Workers:
    """`most` is the port's own limit on its processes."""
    ports = ports_at_once(port_count)
    share_of_the_cores = math.ceil((CORES + 1) / ports)
    busy = max(1, min(most - 1, share_of_the_cores, 1 + cases // _BUSY_CASES_PER_WORKER))
    # A run of several ports takes longer anyway, so its sleeps need less overlap to fit inside it.
    wanted = math.ceil(waiting_cases / _WAITING_CASES_PER_WORKER / ports)
    return Workers(busy, waiting=min(most - busy, wanted))


async def judge_all(
    session: Session, cases: list[Case], port_count: int, on_judged: Callable[[Case, Judged], None]
) -> None:
    """Judge every case, handing each on as it ends, so that an interrupted run keeps those."""
    assert session.hello is not None
    features = session.hello.features()

    def will_sleep(case: Case) -> bool:
        return case.waits and case.lacking(case.requirements[0], features) is None

    async def work(queue: Iterable[Case]) -> None:
        for case in queue:
            on_judged(case, await judge_case(session, features, case))

    sleeping = [case for case in cases if will_sleep(case)]
    workers = workers_for(len(cases), len(sleeping), port_count, session.port.config.processes)
    # The workers share these two iterators, so each case goes to whoever is free first.
    sleeping_queue = iter(sleeping)
    busy_queue = (case for case in cases if not will_sleep(case))
    async with asyncio.TaskGroup() as group:
        for _ in range(workers.waiting):
            group.create_task(work(sleeping_queue))
        for _ in range(workers.busy):
            group.create_task(work(chain(busy_queue, sleeping_queue)))
