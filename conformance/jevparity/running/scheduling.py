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
from typing import TypeAlias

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

OnJudged: TypeAlias = Callable[[Case, Judged], None]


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
    session: Session, cases: list[Case], backlog: Backlog, on_judged: OnJudged
) -> None:
    """Judge every case, handing each on as it ends, so that an interrupted run keeps those."""
    async with asyncio.TaskGroup() as group:
        _Workers(session, cases, backlog, on_judged, group).start()


class _Workers:
    """One port's workers, as tasks of a group. Each case goes to whichever is free first."""

    def __init__(
        self,
        session: Session,
        cases: list[Case],
        backlog: Backlog,
        on_judged: OnJudged,
        group: asyncio.TaskGroup,
    ) -> None:
        assert session.hello is not None
        features = session.hello.features

        def will_sleep(case: Case) -> bool:
            return case.waits > 0 and case.lacking(case.requirements[0], features) is None

        self._session, self._backlog = session, backlog
        self._on_judged, self._group = on_judged, group
        self._most = session.port.config.processes
        # The longest sleeps lead, so that none ends alone.
        self._sleeping = deque(sorted(filter(will_sleep, cases), key=lambda case: -case.waits))
        self._busy = deque(case for case in cases if not will_sleep(case))
        self._running = 0
        self._busy_started = 0

    def start(self) -> None:
        sleeps, ports = [case.waits for case in self._sleeping], len(self._backlog.left)
        waiting = waiting_workers(sleeps, len(self._busy), ports, self._session.start_seconds)
        # Where the port allows few processes, the busy cases get theirs first, bar one.
        room = max(self._most - self._busy_wanted(), min(1, self._most - 1))
        for _ in range(min(waiting, room)):
            self._running += 1
            self._group.create_task(self._sleep_only())
        self._add_busy_workers()

    def _busy_wanted(self) -> int:
        backlog, port, left = self._backlog, self._session.port.config.name, len(self._busy)
        backlog.left[port] = left
        share = backlog.share_of(port)
        return busy_workers(left, len(backlog.left), share, self._session.start_seconds)

    def _add_busy_workers(self) -> None:
        """At the start, and again as other ports end."""
        wanted = self._busy_wanted()
        while self._busy_started < wanted and self._running < self._most:
            self._running += 1
            self._busy_started += 1
            self._group.create_task(self._work_then_sleep())

    async def _work_then_sleep(self) -> None:
        while self._busy:
            case = self._busy.popleft()
            if len(self._busy) % _FEWEST_CASES_PER_WORKER == 0:
                self._add_busy_workers()
            self._on_judged(case, await judge_case(self._session, case))
        await self._sleep_only()

    async def _sleep_only(self) -> None:
        while self._sleeping:
            case = self._sleeping.popleft()
            self._on_judged(case, await judge_case(self._session, case))
        self._running -= 1
