"""How work grows with its input, counted so that a busy machine changes nothing."""

import sys


def lines_run(work):
    """How many lines of Python, compiled templates included, `work()` runs."""
    count = 0

    def trace(_frame, _event, _argument):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(previous)
    return count
