"""How many adapter processes a port gets, and which cases each takes.

A process plays one case at a time, so that a delay in one case is never credited to another. Each
process pays for its own start and, on a JIT, for its own warm-up. So a port gets only enough busy
workers to fill the cores, and enough others for its sleeping cases to end when its busy ones do.
"""

import asyncio
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from jevparity.cases.framework.case import Case
from jevparity.running.cores import CORES
from jevparity.running.judging import Judged, judge_case
from jevparity.running.session import Session

_FEWEST_CASES_PER_WORKER = 40
_LIGHT_START_SECONDS = 0.05
"""An adapter that starts within this has no heavy runtime, and is likely faster than the kit."""
_CASES_PER_SPARE_WORKER = 1000
"""A long run repays spare workers of that kind, since the kit then never waits for one."""
_MOST_SPARE_WORKERS = 8
_SECONDS_PER_BUSY_CASE = 0.003
"""Of one core, in the kit and a usual adapter together."""


@dataclass(frozen=True, slots=True)
class Workers:
    busy: int
    """These take the cases that compute, and then help with the rest."""
    waiting: int
    """These take only the cases that sleep."""


def ports_at_once(count: int) -> int:
    """Ports overlap, but not so many that they starve each other's clocks."""
    return max(1, min(count, 4 * CORES))


def busy_workers(cases: int, port_count: int, most: int, start_seconds: float) -> int:
    """A port's share of those that fill the cores, and no more than its cases repay."""
    is_light = start_seconds < _LIGHT_START_SECONDS
    spare = min(cases // _CASES_PER_SPARE_WORKER, _MOST_SPARE_WORKERS) if is_light else 0
    share = math.ceil((CORES + 1 + spare) / ports_at_once(port_count))
    return max(1, min(most, share, 1 + cases // _FEWEST_CASES_PER_WORKER))


def workers_for(
    busy_cases: int, sleeps: Sequence[float], port_count: int, most: int, start_seconds: float
) -> Workers:
    """`most` is the port's own limit on its processes, and `start_seconds` what one costs."""
    busy = busy_workers(busy_cases, port_count, most - 1, start_seconds)
    if not sleeps:
        return Workers(busy, 0)
    # The run lasts this long anyway, if the other ports are like this one.
    busy_seconds = busy_cases * ports_at_once(port_count) * _SECONDS_PER_BUSY_CASE / CORES
    seconds = max(*sleeps, busy_seconds)
    # With n workers the sleeps take sum / n and the starts n * start / cores, least at this n.
    repaid = math.sqrt(sum(sleeps) * CORES / start_seconds)
    return Workers(busy, min(most - busy, math.ceil(min(sum(sleeps) / seconds, repaid))))


async def judge_all(
    session: Session, cases: list[Case], port_count: int, on_judged: Callable[[Case, Judged], None]
) -> None:
    """Judge every case, handing each on as it ends, so that an interrupted run keeps those."""
    assert session.hello is not None
    features = session.hello.features

    def will_sleep(case: Case) -> bool:
        return case.waits > 0 and case.lacking(case.requirements[0], features) is None

    async def work(queue: Iterable[Case]) -> None:
        for case in queue:
            on_judged(case, await judge_case(session, case))

    # The longest go first, so that none is left to run alone at the end.
    sleeping = sorted(filter(will_sleep, cases), key=lambda case: -case.waits)
    workers = workers_for(
        len(cases) - len(sleeping),
        [case.waits for case in sleeping],
        port_count,
        session.port.config.processes,
        session.start_seconds,
    )
    # The workers share these two iterators, so each case goes to whoever is free first.
    sleeping_queue = iter(sleeping)
    busy_queue = (case for case in cases if not will_sleep(case))
    async with asyncio.TaskGroup() as group:
        for _ in range(workers.waiting):
            group.create_task(work(sleeping_queue))
        for _ in range(workers.busy):
            group.create_task(work(chain(busy_queue, sleeping_queue)))
