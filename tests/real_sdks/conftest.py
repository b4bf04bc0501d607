"""One whole run of each real SDK, shared by every test and every worker."""

import functools
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from jevparity.ports.build import build_folder
from jevparity.ports.config import load_port
from jevparity.results import PortReport, load_report
from tests.real_sdks.connections import Destination, destinations, traced
from tests.support import need_port, need_strace


@dataclass(frozen=True)
class RealRun:
    out: Path
    """The folder of report.json and the verdicts."""
    port: PortReport
    destinations: set[Destination]


@pytest.fixture(scope="session")
def real_run(tmp_path_factory):
    """`real_run(NAME)` is a plain `jevparity run NAME`, with its connections watched."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    @functools.cache
    def run(name):
        need_strace()
        need_port(name)
        if not (build_folder(load_port(name)) / ".built").exists():
            pytest.skip("a real SDK is not installed: run `jevparity build --all`")
        out, log = shared / f"real-{name}", shared / f"real-{name}.strace"
        with FileLock(shared / f"real-{name}.lock"):
            if not log.exists():
                command = [sys.executable, "-m", "jevparity", "run", name, "--out", out]
                done = subprocess.run(traced(command, log), capture_output=True, text=True)
                assert (out / "report.json").exists(), done.stderr
        [port] = load_report(out).ports
        return RealRun(out, port, destinations(log.read_text()))

    return run
