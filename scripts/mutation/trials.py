"""Runs the suite's own cases, with its own checks, on forks of a copy of the reference."""

import json
import shutil
import subprocess
import sys
import tempfile
import uuid
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from jevparity.cases.framework.case import Case
from jevparity.cases.suite import suite
from jevparity.ports.config import Config, Port
from jevparity.ports.environment import adapter_environment
from jevparity.running.judging import judge_case
from jevparity.running.runner import open_session
from jevparity.running.session import Session, session_for

from .mutants import Mutant

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
SEED = 1
SURVIVED, UNLOADABLE = "(survived)", "(does not load)"
Reach = dict[str, dict[str, list[int]]]
"""For each case, the lines that it runs in each module."""


@contextmanager
def workshop() -> Iterator[Path]:
    """A folder with a copy of the reference and its driver, and a fork server on it."""
    with tempfile.TemporaryDirectory(prefix="mutation-") as name:
        folder = Path(name)
        shutil.copytree(ROOT / "reference/jevjudge", folder / "jevjudge")
        shutil.copytree(ROOT / "drivers/reference", folder / "driver")
        shutil.copy(ROOT / "drivers/pipes/python/pipe.py", folder / "driver")
        with subprocess.Popen(
            [sys.executable, HERE / "forkserver.py", folder],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            env=adapter_environment(),
        ) as server:
            try:
                if not (server.stdout and server.stdout.readline()):
                    raise SystemExit("the fork server did not start")
                yield folder
            finally:
                server.kill()


@asynccontextmanager
async def _session(folder: Path, **job: str) -> AsyncIterator[Session]:
    file = folder / f"{uuid.uuid4().hex}.json"
    file.write_text(json.dumps(job))
    command = ["{python}", "-IS", str(HERE / "stub.py"), str(folder / "socket"), str(file)]
    port = Port(Config("mutant", command), folder, "mutant", bundled=False)
    async with session_for(port, SEED) as session:
        await open_session(session)
        yield session
    file.unlink()


async def _passes(session: Session, case: Case) -> bool:
    assert session.hello is not None
    judged = await judge_case(session, case)
    return all(result.outcome == "pass" for result in judged.results)


async def baseline(folder: Path) -> tuple[list[Case], Reach]:
    """The cases, and what each reaches. They run on the reference itself, and must pass."""
    trace, reach = folder / "trace", {}
    async with _session(folder, trace=str(trace)) as session:
        if session.hello is None:
            raise SystemExit("the reference does not start")
        cases = suite(session.hello)
        for case in cases:
            trace.write_text("")
            if not await _passes(session, case):
                raise SystemExit(f"the reference itself does not pass {case.name}")
            lines: dict[str, set[int]] = {}
            for reply in trace.read_text().splitlines():
                for module, number in json.loads(reply):
                    lines.setdefault(module, set()).add(number)
            reach[case.name] = {module: sorted(found) for module, found in lines.items()}
    return cases, reach


async def trial(folder: Path, mutant: Mutant, cases: list[Case]) -> str:
    """The name of the first case that the mutant does not pass, or else what became of it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(mutant.source, mutant.module, "exec")
    except SyntaxError:
        return UNLOADABLE
    if not cases:
        return SURVIVED
    async with _session(folder, module=mutant.module, source=mutant.source) as session:
        if session.hello is None:
            return UNLOADABLE
        for case in cases:
            # Twice, so that a busy machine kills no mutant.
            if not await _passes(session, case) and not await _passes(session, case):
                return case.name
    return SURVIVED
