"""Timing of whole commands, and servers that last for one measurement."""

import os
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

REPEATS = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(*command: object, stdin: Path | None = None, status: int = 0) -> Cost:
    """Wall-clock time and peak memory. A run that goes wrong ends the benchmark."""
    started = time.perf_counter()
    with open(stdin or os.devnull) as source:
        silent = subprocess.DEVNULL
        process = subprocess.Popen(
            list(map(str, command)), stdin=source, stdout=silent, stderr=silent
        )
        _, ending, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        raise SystemExit(f"exit status {process.returncode}: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def medians(repeats: int = REPEATS, **contenders: Callable[[], float]) -> dict[str, float]:
    """Measured in turn, so that drift in the machine's speed falls on all alike."""
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(repeats)]
    return {name: statistics.median(one[name] for one in rounds) for name in contenders}


@contextmanager
def server(*command: object) -> Iterator[str]:
    """Runs a command that takes a port as its last argument. Yields its origin."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    silent = subprocess.DEVNULL
    with subprocess.Popen([*map(str, command), str(port)], stdout=silent, stderr=silent) as process:
        try:
            while process.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
