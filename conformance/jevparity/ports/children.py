"""No process outlives a run: each child leads a group, and carries a mark in its environment."""

import os
import signal
import uuid
from contextlib import suppress

import psutil

MARK = "JEVPARITY_PROCESS"


def new_mark() -> str:
    return uuid.uuid4().hex


def kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def kill_marked(mark: str) -> None:
    """Kill the descendants that left their group, as daemons do."""
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARK) == mark:
                process.kill()
