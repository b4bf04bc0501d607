"""Live progress, on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from jevparity.reports.text import one_line

_LOG_SECONDS = 5


@contextmanager
def progress_display(unit: str) -> Iterator[Callable[[str, int, int], None]]:
    """Bars on a terminal, and elsewhere a line every few seconds."""
    if not sys.stderr.isatty():
        logged: dict[str, float] = {}

        def log(name: str, done: int, total: int) -> None:
            now = time.monotonic()
            if done == total or now - logged.get(name, 0) > _LOG_SECONDS:
                logged[name] = now
                of_total = f"/{total}" if total else ""
                state = f"{done}{of_total} {unit}" if done or total else "building and starting"
                print(f"{one_line(name)}: {state}", file=sys.stderr, flush=True)

        yield log
        return
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TaskID,
        TextColumn,
        TimeElapsedColumn,
    )

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bars:
        tasks: dict[str, TaskID] = {}

        def draw(name: str, done: int, total: int) -> None:
            if name not in tasks:
                tasks[name] = bars.add_task(one_line(name), total=None)
            bars.update(tasks[name], completed=done, total=total or None)

        yield draw
