"""The process behind a `Source`. It reads batches, and writes their examples one to a line."""

import gc
import sys
from contextlib import suppress

import hypothesis
import msgspec
from hypothesis.configuration import set_hypothesis_home_dir

from jevparity.fuzzing.source import FAILS, Batch
from jevparity.fuzzing.strategies import BY_KIND, Entry
from jevparity.ports.environment import cache_folder


class _Failed(Exception):
    pass


def _write_line(text: bytes) -> None:
    sys.stdout.buffer.write(text + b"\n")
    sys.stdout.buffer.flush()


def _draw(batch: Batch) -> None:
    @hypothesis.seed(batch.seed)
    @hypothesis.settings(
        max_examples=batch.size,
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=hypothesis.Verbosity.quiet,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(BY_KIND[batch.kind])
    def probe(entry: Entry) -> None:
        _write_line(msgspec.json.encode({"format": 1, **entry}))
        if batch.shrinks and sys.stdin.buffer.readline() == FAILS:
            raise _Failed

    with suppress(_Failed):
        probe()


def main() -> None:
    gc.freeze()
    gc.set_threshold(50_000)  # Hypothesis makes many small objects.
    set_hypothesis_home_dir(cache_folder() / "hypothesis")
    for order in sys.stdin.buffer:
        _draw(msgspec.json.decode(order, type=Batch))
        _write_line(b"")


if __name__ == "__main__":
    main()
