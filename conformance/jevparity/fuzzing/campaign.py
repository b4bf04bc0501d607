"""Sends each example to every port, and shrinks each new kind of failure."""

import asyncio
import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from itertools import count, cycle
from typing import NamedTuple

import hypothesis
import msgspec
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.strategies import SearchStrategy

from jevparity.cases.data.loading import checked_fixture
from jevparity.cases.suite import fixture_cases, suite
from jevparity.errors import KitError
from jevparity.fuzzing import strategies
from jevparity.fuzzing.strategies import Entry
from jevparity.gating.known import KnownList
from jevparity.ports.environment import cache_folder
from jevparity.results import KnownFailure, Result
from jevparity.running.judging import Judged, judge_case
from jevparity.running.runner import Plan, blank_port_report, open_session
from jevparity.running.session import Session, session_for

_BATCH = 150
_SHRINK_TRIES = 1000


class Signature(NamedTuple):
    """What makes two failures the same."""

    port: str
    requirement: str
    outcome: str
    cause: str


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
    on_failure: Callable[[Signature, Result, Entry], None]
    only: tuple[str, ...] = ()
    """The kinds of input to try. By default, all that a port claims."""
    tally: Tally = field(default_factory=Tally)
    sessions: dict[str, Session] = field(default_factory=dict)
    _tries: Counter[str] = field(default_factory=Counter)
    _stopping: threading.Event = field(default_factory=threading.Event)
    _deadline: float = float("inf")

    async def run(self) -> bool:
        async with AsyncExitStack() as stack:
            for port in self.plan.ports:
                session = await stack.enter_async_context(session_for(port, self.plan.seed))
                hello, cause, evidence = await open_session(session)
                if hello is None:
                    said = "".join(f"\n{text}" for _, text in evidence)
                    raise KitError(f"{port.config.name} could not be run: {cause}{said}")
                self.sessions[port.config.name] = session
                await self._learn_known(session, [*port.config.known_failures, *self.plan.known])
            self._deadline = time.monotonic() + (self.seconds or self._deadline)
            # Hypothesis is synchronous, so it runs beside the loop that serves the mock.
            search = asyncio.ensure_future(
                asyncio.to_thread(self._search, asyncio.get_running_loop())
            )
            try:
                await asyncio.shield(search)
            finally:
                self._stopping.set()
                await search
        return True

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

    def _kinds(self) -> dict[str, SearchStrategy[Entry]]:
        claimed = {f for s in self.sessions.values() if s.hello for f in s.hello.features}
        offered = {
            "requests": ({"wire.requests", "canonical"}, strategies.requests(False)),
            "structured requests": ({"structured"}, strategies.requests(True)),
            "invalid replies": ({"wire.requests"}, strategies.invalid_replies()),
            "rules": (
                {"rules.one", "rules.top-k", "rules.at-least", "rules.bands"},
                strategies.rules(),
            ),
            "chains": ({"guard.composed"}, strategies.chains()),
            "stories": ({"host.loop"} if "scenarios" in claimed else set(), strategies.stories()),
        }
        kinds = {kind: strategy for kind, (needs, strategy) in offered.items() if needs & claimed}
        if unclaimed := [kind for kind in self.only if kind not in kinds]:
            raise KitError(f"no port claims what it takes to be tried on {unclaimed[0]}")
        return {kind: kinds[kind] for kind in self.only or kinds}

    def _left(self) -> int:
        if self._stopping.is_set() or time.monotonic() > self._deadline:
            return 0
        return _BATCH if self.examples is None else self.examples - self.tally.examples.total()

    def _search(self, loop: asyncio.AbstractEventLoop) -> None:
        set_hypothesis_home_dir(cache_folder() / "hypothesis")
        kinds = self._kinds()
        # Whole rounds of equal batches, so that each kind gets its share of the examples.
        each = (self.examples or _BATCH * len(kinds)) / max(1, len(kinds))
        share = math.ceil(each / max(1, math.ceil(each / _BATCH)))
        for number, kind in zip(count(), cycle(kinds)):
            if (size := min(self._left(), share)) <= 0:
                return
            self._batch(loop, kind, kinds[kind], size, f"{self.plan.seed}/{number}")

    def _batch(
        self,
        loop: asyncio.AbstractEventLoop,
        kind: str,
        strategy: SearchStrategy[Entry],
        size: int,
        seed: str,
    ) -> None:
        """Explore until `size` examples have passed, or one new failure is found and shrunk."""
        target: Signature | None = None
        smallest: tuple[Result, Entry] | None = None
        tried: dict[bytes, Result | None] = {}

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=size,
            database=None,
            deadline=None,
            derandomize=False,
            verbosity=hypothesis.Verbosity.quiet,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(strategy)
        def probe(entry: Entry) -> None:
            nonlocal target, smallest
            text = msgspec.json.encode({"format": 1, **entry})
            if target is None and self._left() > 0:
                failures = asyncio.run_coroutine_threadsafe(
                    self._explore(kind, text), loop
                ).result()
                if failures:
                    target = min(failures)
                    tried[text] = failures[target]
            elif (
                target
                and text not in tried
                and len(tried) < _SHRINK_TRIES
                and not self._stopping.is_set()
            ):
                again = asyncio.run_coroutine_threadsafe(
                    self._try(target.port, text), loop
                ).result()
                results = (found for judged in again for found in judged.results)
                tried[text] = next(
                    (r for r in results if _signature(target.port, r) == target), None
                )
            if (found := tried.get(text)) is not None:
                smallest = found, entry
                raise _Failed

        with suppress(_Failed):
            probe()
        if target is not None and smallest is not None:
            self.tally.failures[target] = smallest[0]
            self.on_failure(target, *smallest)

    async def _try(self, port: str, text: bytes) -> list[Judged]:
        session = self.sessions[port]
        assert session.hello is not None
        # An adapter keeps a scenario's objects until the next one, which it knows by its name.
        self._tries[port] += 1
        fixture = checked_fixture(f"example-{self._tries[port]}", text, "", {})
        cases = fixture_cases("fuzz", [fixture], session.hello)
        return [await judge_case(session, case) for case in cases]

    async def _explore(self, kind: str, text: bytes) -> dict[Signature, Result]:
        """The failures of one example that are neither known nor already found."""
        tally = self.tally
        answers = await asyncio.gather(*(self._try(port, text) for port in self.sessions))
        failures, digests = {}, []
        for port, judgements in zip(self.sessions, answers, strict=True):
            for judged in judgements:
                if judged.digest and judged.results[0].outcome != "unclaimed":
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


class _Failed(Exception):
    pass


def _signature(port: str, result: Result) -> Signature:
    # What stops a case from being judged stops all of its requirements at once.
    requirement = "" if result.outcome == "error" else result.requirement
    return Signature(port, requirement, result.outcome, result.cause)
