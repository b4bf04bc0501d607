"""How many adapter processes a port gets, and which cases each takes.

A process plays one case at a time, so that a delay in one case is never credited to another. Each
process pays for its own start and, on a JIT, for its own warm-up. So a port gets only enough busy
workers to fill the cores, and enough others for its sleeping cases to end when its busy ones do.
"""

import asyncio
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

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


class Backlog:
    """How many busy cases each running port has left, so that the ports can end together."""

    def __init__(self) -> None:
        self.left: dict[str, int | None] = {}
        """None until the port's handshake."""

    @contextmanager
    def running(self, port: str) -> Iterator[None]:
        self.left[port] = None
        try:
            yield
        finally:
            del self.left[port]

    def share_of(self, port: str) -> float:
        """A port that has yet to start is taken to be like this one."""
        own = self.left[port] or 1
        others = (left for name, left in self.left.items() if name != port)
        return own / (own + sum(own if left is None else left for left in others))


def ports_at_once(count: int) -> int:
    """Ports overlap, but not so many that they starve each other's clocks."""
    return max(1, min(count, 4 * CORES))


def busy_workers(cases: int, ports: int, share: float, start_seconds: float) -> int:
    """For a port with this share of the run's cases: no more than fill the cores, or are repaid."""
    filling = CORES + 1
    if start_seconds < _LIGHT_START_SECONDS:
        filling += min(cases // _CASES_PER_SPARE_WORKER, _MOST_SPARE_WORKERS)
    # Every port has one, so a larger port needs more to keep up with the others.
    fair = round(max(filling, ports) * share)
    return max(1, min(fair, filling, 1 + cases // _FEWEST_CASES_PER_WORKER))


def waiting_workers(
    sleeps: Sequence[float], busy_cases: int, ports: int, start_seconds: float
) -> int:
    if not sleeps:
        return 0
    # The run lasts this long anyway, if the other ports are like this one.
    seconds = max(*sleeps, busy_cases * ports * _SECONDS_PER_BUSY_CASE / CORES)
    # With n workers the sleeps take sum / n and the starts n * start / cores, least at this n.
    repaid = math.sqrt(sum(sleeps) * CORES / start_seconds)
    return math.ceil(min(sum(sleeps) / seconds, repaid))


async def judge_all(
    session: Session, cases: list[Case], backlog: Backlog, on_judged: Callable[[Case, Judged], None]
) -> None:
    """Judge every case, handing each on as it ends, so that an interrupted run keeps those."""
    assert session.hello is not None
    features, config = session.hello.features, session.port.config

    def will_sleep(case: Case) -> bool:
        return case.waits > 0 and case.lacking(case.requirements[0], features) is None

    # Each case goes to whoever is free first. The longest sleeps lead, so that none ends alone.
    sleeping = deque(sorted(filter(will_sleep, cases), key=lambda case: -case.waits))
    busy = deque(case for case in cases if not will_sleep(case))
    workers = busy_started = 0

    def busy_wanted() -> int:
        backlog.left[config.name] = len(busy)
        share = backlog.share_of(config.name)
        return busy_workers(len(busy), len(backlog.left), share, session.start_seconds)

    def add_busy_workers() -> None:
        """At the start, and again as other ports end."""
        nonlocal workers, busy_started
        while busy_started < busy_wanted() and workers < config.processes:
            workers, busy_started = workers + 1, busy_started + 1
            group.create_task(work_then_sleep())

    async def work_then_sleep() -> None:
        while busy:
            case = busy.popleft()
            if len(busy) % _FEWEST_CASES_PER_WORKER == 0:
                add_busy_workers()
            on_judged(case, await judge_case(session, case))
        await sleep_only()

    async def sleep_only() -> None:
        nonlocal workers
        while sleeping:
            case = sleeping.popleft()
            on_judged(case, await judge_case(session, case))
        workers -= 1

    sleeps = [case.waits for case in sleeping]
    waiting = waiting_workers(sleeps, len(busy), len(backlog.left), session.start_seconds)
    async with asyncio.TaskGroup() as group:
        # Where the port allows few processes, the busy cases get theirs first, bar one.
        room = max(config.processes - busy_wanted(), min(1, config.processes - 1))
        for _ in range(min(waiting, room)):
            workers += 1
            group.create_task(sleep_only())
        add_busy_workers()
