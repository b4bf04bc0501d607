"""Runs the selected cases on each port, as one batch. Both fronts call this."""

import asyncio
import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from jevparity import __version__
from jevparity.cases.data.loading import Library, load_fixtures
from jevparity.cases.framework.case import Case
from jevparity.cases.suite import suite
from jevparity.catalogue import PROFILE_NAMES, REQUIREMENTS, SUITE_VERSION, ProfileName
from jevparity.errors import KitError, unknown
from jevparity.files import read_text
from jevparity.gating.known import apply_known, listed_cases, read_known
from jevparity.ports.config import Port, load_ports
from jevparity.ports.process import AdapterFault
from jevparity.protocol import Hello
from jevparity.results import KnownFailure, PortReport, Report, Result
from jevparity.running.cores import as_batch_work
from jevparity.running.descriptors import reserve_descriptors
from jevparity.running.first_call import open_and_try
from jevparity.running.judging import Evidence, Judged, fault_evidence, result
from jevparity.running.provenance import actual_source, declared_source
from jevparity.running.scheduling import Backlog, judge_all, ports_at_once
from jevparity.running.sdk_location import sdk_location
from jevparity.running.selection import Selection
from jevparity.running.session import Session, session_for
from jevparity.running.signals import until_interrupted


@dataclass(slots=True)
class Plan:
    """What to run, with every user's file already read and checked."""

    ports: list[Port]
    seed: int
    library: Library = field(default_factory=Library)
    fixture_paths: list[str] = field(default_factory=list)
    known: list[KnownFailure] = field(default_factory=list)
    selection: Selection = field(default_factory=Selection)
    profiles: list[ProfileName] = field(default_factory=list)
    """Every port is held to these, as well as to its own."""

    def empty_report(self) -> Report:
        return Report(
            format=1,
            kit=__version__,
            suite=SUITE_VERSION,
            fixtures=self.library.digest,
            seed=self.seed,
            not_run=self.library.not_run,
            ports=[],
            complete=False,
        )


def make_plan(
    specs: list[str],
    fixtures: list[str],
    known: list[str],
    sdk: str | None,
    seed: int | None,
    python: str | None = None,
) -> Plan:
    ports = load_ports(specs, sdk, python)
    reserve_descriptors(ports)
    for port in ports:
        for entry in port.config.known_failures:
            listed_cases(entry)  # A malformed family is refused now, not after the whole run.
    return Plan(
        ports,
        secrets.randbelow(2**31) if seed is None else seed,
        load_fixtures(map(Path, fixtures)),
        fixtures,
        [entry for path in known for entry in read_known(Path(path))],
    )


def profiles_named(names: Sequence[str]) -> list[ProfileName]:
    for name in names:
        if name not in PROFILE_NAMES:
            raise KitError(unknown("profile", name, PROFILE_NAMES))
    return [profile for profile in PROFILE_NAMES if profile in names]


Progress = Callable[[str, int, int], None]
"""Told a port's name, how many of its cases are done, and how many there are."""


def run(plan: Plan, progress: Progress = lambda *_: None) -> Report:
    """Run the plan. On Ctrl-C or SIGTERM, return what there is, marked incomplete."""
    backlog = Backlog()
    runs = [_PortRun(port, plan, backlog, progress) for port in plan.ports]

    async def all_ports() -> bool:
        turn = asyncio.Semaphore(ports_at_once(len(runs)))

        async def in_turn(port_run: _PortRun) -> None:
            async with turn:
                with backlog.running(port_run.report.name):
                    await port_run.run()

        async with asyncio.TaskGroup() as group:
            for port_run in runs:
                group.create_task(in_turn(port_run))
        return True

    report = plan.empty_report()
    with as_batch_work():
        report.complete = bool(until_interrupted(all_ports()))
    report.ports = [port_run.report for port_run in runs]
    for port in report.ports:
        apply_known(port, plan.known)
    return report


def handshakes(plan: Plan) -> list[Hello | None]:
    """What each port says of itself, which decides its cases. None where it will not start."""

    async def one(port: Port) -> Hello | None:
        async with session_for(port, plan.seed) as session:
            return (await open_session(session))[0]

    async def each() -> list[Hello | None]:
        return await asyncio.gather(*map(one, plan.ports))

    found = until_interrupted(each())
    if found is None:
        raise KeyboardInterrupt
    return found


async def open_session(session: Session) -> tuple[Hello | None, str, Evidence]:
    """The handshake; or else why there is none, with the evidence."""
    try:
        hello = await (open_and_try(session) if session.port.is_one_function else session.open())
        return hello, "", ()
    except KitError as error:
        cause, _, output = str(error).partition("\n")
        evidence = (("Output", session.clean(output, tail=True)),) if output.strip() else ()
        return None, session.clean(cause), evidence
    except AdapterFault as fault:
        cause = session.clean(f"before its handshake, {fault.cause}")
        return None, cause, fault_evidence(session, fault)


def blank_port_report(port: Port, plan: Plan) -> PortReport:
    config = port.config
    rerun = [port.spec if port.bundled else _relative(port.spec)]
    if port.sdk:
        rerun += ["--sdk", _relative(port.sdk) if port.working_copy() else port.sdk]
    if port.python:
        rerun += ["--python", _relative(port.python) if os.sep in port.python else port.python]
    for path in plan.fixture_paths:
        rerun += ["--fixtures", _relative(path)]
    return PortReport(
        name=config.name,
        description=config.description,
        sample=config.sample,
        source=declared_source(port),
        rerun=rerun,
        requires=config.requires,
        profiles=list(dict.fromkeys([*config.profiles, *plan.profiles])),
        pinned_suite=config.suite,
        known_failures=list(config.known_failures),
        planned=0,
        partial=plan.selection.describe,
        finished=False,
        results=[],
    )


def _relative(path: str) -> str:
    """A path that works where the run was made, and says nothing of the machine."""
    relative = os.path.relpath(path).encode(errors="backslashreplace").decode()
    return relative if relative.startswith(".") else f"./{relative}"


class _PortRun:
    """One port's part of a run. Its report holds what was judged, even if the run is cancelled."""

    def __init__(self, port: Port, plan: Plan, backlog: Backlog, progress: Progress) -> None:
        self._port, self._plan, self._backlog, self._progress = port, plan, backlog, progress
        self._cases: list[Case] = []
        self._done: dict[str, Judged] = {}
        self.report = blank_port_report(port, plan)

    async def run(self) -> None:
        self._progress(self.report.name, 0, 0)
        with ExitStack() as afterwards:
            async with session_for(self._port, self._plan.seed) as session:
                # Results are collected once the adapters have left, since their last words count.
                afterwards.callback(self._collect, session)
                await self._judge(session)
        self.report.reproductions = _reproductions(self._port, self.report)
        self.report.finished = True

    async def _judge(self, session: Session) -> None:
        report, plan = self.report, self._plan
        hello, cause, evidence = await open_session(session)
        report.hello = session.shown_hello()
        location = await sdk_location(session)
        source = await asyncio.to_thread(actual_source, self._port, report.source, location)
        shown_place = source.loaded_from and session.shown(source.loaded_from)
        report.source = replace(source, loaded_from=shown_place)
        everything = suite(hello, plan.library.fixtures)
        report.planned = sum(len(case.requirements) for case in everything)
        kept = set(plan.selection.keeps(report.name, [case.name for case in everything]))
        cases = self._cases = [case for case in everything if case.name in kept]
        if hello is not None:
            await judge_all(session, cases, self._backlog, self._keep)
            return
        for case in cases:
            shown = evidence if case is cases[0] else ()
            errors = [result(case, name, "error", cause, shown) for name in case.requirements]
            self._keep(case, Judged(errors))

    def _keep(self, case: Case, judged: Judged) -> None:
        self._done[case.name] = judged
        self._progress(self.report.name, len(self._done), len(self._cases))

    def _collect(self, session: Session) -> None:
        report = self.report
        for case in self._cases:
            if (judged := self._done.pop(case.name, None)) is None:
                continue
            late = session.late.get(case.name)
            # Output after a handshake has no case of its own, so the first case answers for it.
            if late is None and case is self._cases[0]:
                late = session.late.get("")
            report.results += (_as_reported(found, late, session) for found in judged.results)
            if judged.digest:
                report.digests[case.name] = judged.digest
            for number, spelling in judged.spellings.items():
                report.spellings[number] = session.clean(spelling)
            for topic, seen in judged.observations.items():
                report.observations[topic] = session.clean(seen)


def _as_reported(found: Result, late: AdapterFault | None, session: Session) -> Result:
    if found.outcome == "pass" and late is not None:
        evidence = fault_evidence(session, late)
        return replace(found, outcome="error", cause=late.cause, evidence=evidence)
    if found.outcome == "unclaimed" and session.hello and session.hello.lacks:
        return replace(found, cause=session.clean(found.cause))  # It may quote the handshake.
    return found


def _reproductions(port: Port, report: PortReport) -> dict[str, str]:
    if port.config.reproductions is None:
        return {}
    failed = {found.requirement for found in report.results if found.outcome == "fail"}
    scripts = sorted((port.folder / port.config.reproductions).glob("*.*"))
    return {s.stem: read_text(s) for s in scripts if s.stem in failed & REQUIREMENTS.keys()}
