"""Standard streams that cannot end a command, whether they are full, closed or abandoned."""

import io
import os
import select
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class Outlet(io.FileIO):
    """Drops what cannot be written."""

    failure: OSError | None = None
    """Why output was lost. A reader that has left, as `head` does, lost nothing."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            while (written := super().write(data)) is None:  # A non-blocking pipe is full.
                select.select([], [self], [])
        except OSError as error:
            if not isinstance(error, BrokenPipeError):
                self.failure = error
            return memoryview(data).nbytes
        return written


def steady_streams() -> Outlet | None:
    """Put outlets under stdout and stderr, unless a caller has its own. Returns stdout's."""
    # A closed standard descriptor would be given to the next file or socket that we open.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    if sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
        return None
    stdout = Outlet(1, "w", closefd=False)
    sys.stdout = _as_text(stdout, sys.stdout)
    sys.stderr = _as_text(Outlet(2, "w", closefd=False), sys.stderr)
    return stdout


def _as_text(outlet: Outlet, replaced: TextIO | None) -> TextIO:
    encoding = replaced.encoding if replaced else "utf-8"
    buffer = io.BufferedWriter(outlet)
    return io.TextIOWrapper(buffer, encoding, errors="backslashreplace", line_buffering=True)
