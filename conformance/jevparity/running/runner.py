"""Runs the selected cases on each port, as one batch. Both fronts call this."""

import asyncio
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from jevparity import __version__
from jevparity.cases.data.loading import Library, load_fixtures
from jevparity.cases.framework.case import AnyCase
from jevparity.cases.suite import suite
from jevparity.catalogue import REQUIREMENTS, SUITE_VERSION
from jevparity.errors import KitError
from jevparity.files import read_text
from jevparity.gating.known import apply_known, read_known
from jevparity.ports.build import source_of, working_copy
from jevparity.ports.config import Port, load_ports
from jevparity.ports.process import AdapterFault
from jevparity.protocol import Hello
from jevparity.results import KnownFailure, PortReport, Report
from jevparity.running.judging import Evidence, Judged, fault_evidence, result
from jevparity.running.scheduling import judge_all, ports_at_once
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

    def empty_report(self) -> Report:
        return Report(
            format=1,
            kit=__version__,
            suite=SUITE_VERSION,
            fixtures=self.library.digest(),
            seed=self.seed,
            not_run=self.library.not_run,
            ports=[],
            complete=False,
        )


def make_plan(
    specs: list[str], fixtures: list[str], known: list[str], sdk: str | None, seed: int | None
) -> Plan:
    ports = load_ports(specs or ["reference"], sdk)
    for port in ports:
        working_copy(port)
    return Plan(
        ports,
        secrets.randbelow(2**31) if seed is None else seed,
        load_fixtures(map(Path, fixtures)),
        fixtures,
        [entry for path in known for entry in read_known(Path(path))],
    )


Progress = Callable[[str, int, int], None]
"""Told a port's name, how many of its cases are done, and how many there are."""


def run(plan: Plan, progress: Progress = lambda *_: None) -> Report:
    """Run the plan. On Ctrl-C or SIGTERM, return what there is, marked incomplete."""
    report = plan.empty_report()
    report.ports = [blank_port_report(port, plan) for port in plan.ports]

    async def all_ports() -> bool:
        turn = asyncio.Semaphore(ports_at_once(len(plan.ports)))

        async def one(port: Port, into: PortReport) -> None:
            async with turn:
                await _run_port(port, plan, into, progress)

        async with asyncio.TaskGroup() as group:
            for port, into in zip(plan.ports, report.ports, strict=True):
                group.create_task(one(port, into))
        return True

    report.complete = bool(until_interrupted(all_ports()))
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
        return await session.open(), "", ()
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
        rerun += ["--sdk", _relative(port.sdk) if working_copy(port) else port.sdk]
    for path in plan.fixture_paths:
        rerun += ["--fixtures", _relative(path)]
    return PortReport(
        name=config.name,
        description=config.description,
        sample=config.sample,
        source=source_of(port),
        rerun=rerun,
        requires=config.requires,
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


async def _run_port(port: Port, plan: Plan, report: PortReport, progress: Progress) -> None:
    progress(report.name, 0, 0)
    async with session_for(port, plan.seed) as session:
        report.hello, cause, evidence = await open_session(session)
        everything = suite(report.hello, plan.library.fixtures)
        report.planned = sum(len(case.requirements) for case in everything)
        kept = set(plan.selection.keeps(report.name, [case.name for case in everything]))
        cases = [case for case in everything if case.name in kept]
        if report.hello is None:
            report.results = [
                result(case, name, "error", cause, evidence if case is cases[0] else ())
                for case in cases
                for name in case.requirements
            ]
            progress(report.name, len(cases), len(cases))
        else:
            done: dict[str, Judged] = {}
            try:
                await judge_all(
                    session,
                    cases,
                    len(plan.ports),
                    done,
                    lambda: progress(report.name, len(done), len(cases)),
                )
                await session.close()
            finally:
                _collect(session, cases, done, report)
    report.reproductions = _reproductions(port, report)
    report.finished = True


def _collect(
    session: Session, cases: list[AnyCase], done: dict[str, Judged], report: PortReport
) -> None:
    for case in cases:
        if (judged := done.pop(case.name, None)) is None:
            continue
        # Output after a handshake has no case of its own, so the first case answers for it.
        late = session.late.get(case.name) or (session.late.get("") if case is cases[0] else None)
        for found in judged.results:
            if late is not None and found.outcome == "pass":
                found.outcome, found.cause = "error", late.cause
                found.evidence = fault_evidence(session, late)
        report.results += judged.results
        if judged.digest and judged.results[0].outcome != "unclaimed":
            report.digests[case.name] = judged.digest
        for number, spelling in (judged.spellings or {}).items():
            report.spellings[number] = session.clean(spelling)


def _reproductions(port: Port, report: PortReport) -> dict[str, str]:
    if port.config.reproductions is None:
        return {}
    failed = {found.requirement for found in report.results if found.outcome == "fail"}
    scripts = sorted((port.folder / port.config.reproductions).glob("*.*"))
    return {s.stem: read_text(s) for s in scripts if s.stem in failed & REQUIREMENTS.keys()}
