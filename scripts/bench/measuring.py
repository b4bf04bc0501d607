"""Timing of whole commands, and servers that last for one measurement."""

import os
import re
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BIN = Path(sys.executable).parent
JEVPARITY = BIN / "jevparity"
REPEATS = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0
    cpu_seconds: float = 0


def cost(
    *command: object, stdin: Path | None = None, cwd: Path | None = None, status: int = 0
) -> Cost:
    """A run that goes wrong ends the benchmark.

    A child's peak memory is at least that of this process, which must therefore stay small.
    """
    started = time.perf_counter()
    with open(stdin or os.devnull) as source:
        silent = subprocess.DEVNULL
        process = subprocess.Popen(
            list(map(str, command)), stdin=source, stdout=silent, stderr=silent, cwd=cwd
        )
        _, ending, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        raise SystemExit(f"exit status {process.returncode}: {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def printed_number(*command: object) -> float:
    return float(subprocess.check_output(list(map(str, command))))


def medians(repeats: int = REPEATS, **contenders: Callable[[], float]) -> dict[str, float]:
    """Measured in turn, so that drift in the machine's speed falls on all alike."""
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(repeats)]
    return {name: statistics.median(one[name] for one in rounds) for name in contenders}


class Server(NamedTuple):
    origin: str
    pid: int

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


@contextmanager
def server(*command: object) -> Iterator[Server]:
    """Runs a command that takes a port as its last argument, and waits until it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    silent = subprocess.DEVNULL
    with subprocess.Popen([*map(str, command), str(port)], stdout=silent, stderr=silent) as process:
        try:
            while not _listens(port):
                if process.poll() is not None:
                    raise SystemExit(f"it never listened: {' '.join(map(str, command))}")
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def rate_under_load(url: str, body: str) -> float:
    """Requests a second, from wrk with one thread and eight connections."""
    settings = ['method = "POST"', 'headers["Content-Type"] = "application/json"']
    settings.append(f"body = [=[{body}]=]")
    Path("post.lua").write_text("".join(f"wrk.{setting}\n" for setting in settings))
    printed = subprocess.check_output(["wrk", "-t1", "-c8", "-d2s", "-spost.lua", url], text=True)
    if "Non-2xx" in printed or "Socket errors" in printed:
        raise SystemExit(printed)
    return float(re.findall(r"Requests/sec:\s*(\S+)", printed)[0])
