"""No process outlives a run.

Each child leads a process group, and carries a mark in its environment, which finds the descendants
that left the group. A killed kit cannot clean up, so this file also runs as a watchdog: it reads
the groups from a pipe, and when the pipe ends with the kit, it kills what is left.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

MARK = "JEVPARITY_PROCESS"


class Children:
    """The processes of one port. Start each with `environment`, in a new session, and adopt it."""

    def __init__(self) -> None:
        self._mark = os.urandom(16).hex()
        self.environment = {MARK: self._mark}
        # Its own session keeps it out of a signal that is sent to the kit's whole group.
        self._watchdog = subprocess.Popen(
            [sys.executable, "-P", __file__, self._mark],
            bufsize=0,
            env={name: value for name, value in os.environ.items() if name != "PYTHONINSPECT"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def adopt(self, pid: int) -> None:
        self._tell(f"started {pid}")

    def kill_group(self, pid: int) -> None:
        _kill_group(pid)
        # The number may now be given to a process that is none of ours.
        self._tell(f"ended {pid}")

    def close(self) -> None:
        """Kill the descendants that left their group, as daemons do."""
        with self._watchdog:
            _kill_marked(self._mark)
            self._watchdog.kill()

    def _tell(self, news: str) -> None:
        pipe = self._watchdog.stdin
        if pipe is not None and not pipe.closed:
            with suppress(BrokenPipeError):
                pipe.write(f"{news}\n".encode())


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _kill_marked(mark: str) -> None:
    import psutil  # Here, since the watchdog seldom gets this far.

    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARK) == mark:
                process.kill()


def _watch(mark: str) -> None:
    groups = set()
    for line in sys.stdin.buffer:
        event, pid = line.split()
        if event == b"started":
            groups.add(int(pid))
        else:
            groups.discard(int(pid))
    for group in groups:
        _kill_group(group)
    _kill_marked(mark)


if __name__ == "__main__":
    _watch(sys.argv[1])
