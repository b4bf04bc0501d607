"""Sends each example to every port, and shrinks each new kind of failure.

Examples are tried several at a time, and counted in the order that they were drawn. So the same
seed gives the same tally and findings, however fast each port is, unless one crashes or hangs.
"""

import asyncio
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from itertools import count, cycle
from typing import NamedTuple, TypeAlias

from jevparity.cases.data.loading import checked_fixture
from jevparity.cases.suite import fixture_cases, suite
from jevparity.errors import KitError
from jevparity.fuzzing.kinds import NEEDS, Kind
from jevparity.fuzzing.source import Batch, Source, started_source
from jevparity.gating.known import KnownList
from jevparity.ports.config import Port
from jevparity.results import KnownFailure, Result
from jevparity.running.judging import Judged, judge_case
from jevparity.running.runner import Plan, blank_port_report, open_session
from jevparity.running.scheduling import busy_workers
from jevparity.running.session import Session, session_for

_BATCH = 150
_EXAMPLES_AT_ONCE = 8
_SHRINK_TRIES = 1000

_ByPort: TypeAlias = dict[str, list[Judged]]


class Signature(NamedTuple):
    """What makes two failures the same."""

    port: str
    requirement: str
    outcome: str
    cause: str


@dataclass(slots=True)
class _Finding:
    """A failure, and the smallest example that is known to show it."""

    signature: Signature
    result: Result
    example: bytes


@dataclass(slots=True)
class Tally:
    examples: Counter[str] = field(default_factory=Counter)
    passed: dict[tuple[str, str], Result] = field(default_factory=dict)
    known: Counter[Signature] = field(default_factory=Counter)
    failures: dict[Signature, Result] = field(default_factory=dict)
    compared: int = 0
    disagreed: int = 0
    """Of the examples on which several ports emitted canonical bytes."""


@dataclass(slots=True)
class Campaign:
    """Ends after `examples` or `seconds`, whichever are given. The seed fixes all but the end."""

    plan: Plan
    examples: int | None
    seconds: float | None
    on_example: Callable[[int], None]
    on_failure: Callable[[Signature, Result, bytes], None]
    only: tuple[Kind, ...] = ()
    """The kinds of input to try. By default, all that a port claims."""
    tally: Tally = field(default_factory=Tally)
    sessions: dict[str, Session] = field(default_factory=dict)
    _turns: dict[str, asyncio.Semaphore] = field(default_factory=dict)
    _tries: Iterator[int] = field(default_factory=count)
    _deadline: float = float("inf")
    _shrinker: Source | None = None
    _afterwards: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def run(self) -> bool:
        async with self._afterwards:
            source = await self._afterwards.enter_async_context(started_source())
            for port in self.plan.ports:
                await self._open(port)
            self._deadline = time.monotonic() + (self.seconds or self._deadline)
            await self._search(source)
        return True

    async def _open(self, port: Port) -> None:
        name = port.config.name
        session = await self._afterwards.enter_async_context(session_for(port, self.plan.seed))
        hello, cause, evidence = await open_session(session)
        if hello is None:
            said = "".join(f"\n{text}" for _, text in evidence)
            raise KitError(f"{name} could not be run: {cause}{said}")
        self.sessions[name] = session
        ports = len(self.plan.ports)
        workers = busy_workers(_BATCH, ports, 1 / ports, session.start_seconds)
        self._turns[name] = asyncio.Semaphore(min(workers, port.config.processes))
        await self._learn_known(session, [*port.config.known_failures, *self.plan.known])

    async def _learn_known(self, session: Session, entries: list[KnownFailure]) -> None:
        """A failure is known if a listed case fails for the same cause."""
        assert session.hello is not None
        name = session.port.config.name
        known = KnownList(blank_port_report(session.port, self.plan), entries)
        listed = {case_name for case_name, _ in known.by_case}
        for case in suite(session.hello):
            if case.name in listed:
                for found in (await judge_case(session, case)).results:
                    if found.outcome == "fail" and known.covering(found):
                        self.tally.known[_signature(name, found)] += 0

    def _kinds(self) -> list[Kind]:
        claimed = {f for s in self.sessions.values() if s.hello for f in s.hello.features}
        kinds = [kind for kind, choices in NEEDS.items() if any(map(claimed.issuperset, choices))]
        if unclaimed := [kind for kind in self.only if kind not in kinds]:
            raise KitError(f"no port claims what it takes to be tried on {unclaimed[0]}")
        return list(dict.fromkeys(self.only)) or kinds

    def _left(self) -> float:
        if time.monotonic() > self._deadline:
            return 0
        return math.inf if self.examples is None else self.examples - self.tally.examples.total()

    async def _search(self, source: Source) -> None:
        if not (kinds := self._kinds()):
            return
        # Whole rounds of equal batches, so that each kind gets its share of the examples.
        each = (self.examples or _BATCH * len(kinds)) / len(kinds)
        size = math.ceil(each / math.ceil(each / _BATCH))
        batches = (Batch(k, size, f"{self.plan.seed}/{n}") for n, k in enumerate(cycle(kinds)))
        ordered: deque[Batch] = deque()
        while self._left() > 0:
            # A whole round ahead, since some kinds are slow to draw and others slow to judge.
            while len(ordered) <= len(kinds) and len(ordered) * size < self._left():
                ordered.append(next(batches))
                source.order(ordered[-1])
            await self._explore(source, ordered.popleft())

    async def _explore(self, source: Source, batch: Batch) -> None:
        """Try the batch's examples, as far as the first with new failures, and shrink each."""
        trying: deque[tuple[bytes, asyncio.Task[_ByPort]]] = deque()
        passed: list[bytes] = []
        findings: list[_Finding] = []
        upcoming = await source.next_example()
        try:
            async with asyncio.TaskGroup() as group:
                while not findings:
                    while upcoming and len(trying) < min(_EXAMPLES_AT_ONCE, self._left()):
                        trying.append((upcoming, group.create_task(self._try_on_all(upcoming))))
                        upcoming = await source.next_example()
                    if not trying:
                        break
                    example, judging = trying.popleft()
                    failures = self._count(batch.kind, await judging)
                    findings = [_Finding(key, failures[key], example) for key in sorted(failures)]
                    if not findings:
                        passed.append(example)
            for finding in findings:
                await self._shrink(finding, batch, passed)
        finally:  # An interrupted search keeps what it has found.
            for finding in findings:
                self.tally.failures[finding.signature] = finding.result
                self.on_failure(finding.signature, finding.result, finding.example)
        # The rest of the batch must leave the pipe before the next can be read.
        while upcoming and self._left() > 0:
            upcoming = await source.next_example()

    async def _shrink(self, finding: _Finding, batch: Batch, passed: list[bytes]) -> None:
        """`passed` has the examples that came before the finding's in its batch."""
        target = finding.signature
        tried: dict[bytes, Result | None] = dict.fromkeys(passed)
        tried[finding.example] = finding.result
        most_tries = len(tried) + _SHRINK_TRIES

        async def fails(example: bytes) -> bool:
            if example not in tried and len(tried) < most_tries:
                results = (r for one in await self._try(target.port, example) for r in one.results)
                same = (found for found in results if _signature(target.port, found) == target)
                tried[example] = next(same, None)
            if found := tried.get(example):
                finding.result, finding.example = found, example
            return found is not None

        # Another process, since the first is busy with the batches to come.
        if self._shrinker is None:
            self._shrinker = await self._afterwards.enter_async_context(started_source())
        await self._shrinker.shrink(batch, fails)

    async def _try_on_all(self, example: bytes) -> _ByPort:
        answers = await asyncio.gather(*(self._try(port, example) for port in self.sessions))
        return dict(zip(self.sessions, answers, strict=True))

    async def _try(self, port: str, example: bytes) -> list[Judged]:
        session = self.sessions[port]
        # An adapter keeps a scenario's objects until the next one, which it knows by its name.
        fixture = checked_fixture(f"example-{next(self._tries)}", example, "", {})
        async with self._turns[port]:
            cases = fixture_cases("fuzz", [fixture], session.hello)
            return [await judge_case(session, case) for case in cases]

    def _count(self, kind: Kind, answers: _ByPort) -> dict[Signature, Result]:
        """Tally one example. Gives its failures that are neither known nor already found."""
        tally = self.tally
        failures, digests = {}, []
        for port, judgements in answers.items():
            for judged in judgements:
                if judged.digest:
                    digests.append(judged.digest)
                for found in judged.results:
                    signature = _signature(port, found)
                    if found.outcome == "pass":
                        tally.passed[port, found.requirement] = found
                    elif signature in tally.known:
                        tally.known[signature] += 1
                    elif found.outcome != "unclaimed" and signature not in tally.failures:
                        failures[signature] = found
        tally.compared += len(digests) > 1
        tally.disagreed += len(set(digests)) > 1
        tally.examples[kind] += 1
        self.on_example(tally.examples.total())
        return failures


def _signature(port: str, result: Result) -> Signature:
    # What stops a case from being judged stops all of its requirements at once.
    requirement = "" if result.outcome == "error" else result.requirement
    return Signature(port, requirement, result.outcome, result.cause)
