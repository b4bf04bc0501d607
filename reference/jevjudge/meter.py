"""The tokens that one evaluate has cost so far, so that its metric has them even if it fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from jevjudge.decision import Usage
from jevjudge.effects import setting


@dataclass(slots=True)
class Meter:
    """The sum over the replies so far."""

    usage: Usage


_current: ContextVar[Meter | None] = ContextVar("jevjudge.meter", default=None)


@contextmanager
def running() -> Iterator[Meter]:
    """A new meter, which `count` adds to until the block ends."""
    meter = Meter(Usage())
    with setting(_current, meter):
        yield meter


def count(reply: object, inputs: str = "input_tokens", outputs: str = "output_tokens") -> None:
    """Add the counts that a parsed reply states under these names, whatever else is wrong."""
    meter = _current.get()
    stated = reply.get("usage") if isinstance(reply, dict) else None
    if meter is not None and isinstance(stated, dict):
        meter.usage += Usage(_tokens(stated.get(inputs)), _tokens(stated.get(outputs)))


def _tokens(stated: object) -> int:
    return stated if type(stated) is int and stated >= 0 else 0
