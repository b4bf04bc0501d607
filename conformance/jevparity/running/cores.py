"""The cores that a run has, and how it shares them with its adapters."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def as_batch_work() -> Iterator[None]:
    """On Linux, keep this thread and all that it starts from pushing each other off a core.

    By default a process that is woken takes the core from the one that woke it, and a case wakes
    one several times. Under SCHED_BATCH it waits its turn, with the same share of the CPU.
    """
    with ExitStack() as afterwards:
        if sys.platform == "linux":
            no_priority = os.sched_param(0)
            with suppress(OSError):  # A sandbox may refuse, and then a run is only slower.
                if os.sched_getscheduler(0) == os.SCHED_OTHER:
                    os.sched_setscheduler(0, os.SCHED_BATCH, no_priority)
                    afterwards.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, no_priority)
        yield
