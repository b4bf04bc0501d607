"""A whole run: the plan, the calls and the files."""

import asyncio
import tempfile
from collections.abc import Callable
from datetime import date
from itertools import product
from pathlib import Path

import msgspec

from jevparity.errors import KitError
from jevparity.files import replacing
from jevparity.live import analysis
from jevparity.live.calling import Caller, CappedTransport, Limits
from jevparity.live.probes import Probe
from jevparity.live.records import Backend, Measurements
from jevparity.live.report import MOCK_MODELS, markdown
from jevparity.live.targets import Target, check_targets
from jevparity.reports.text import counted

INTERRUPTED = "interrupted"


class Run:
    """Making one checks the input and sends nothing."""

    def __init__(self, targets: list[Target], probes: list[Probe], limits: Limits) -> None:
        check_targets(targets)
        self.probes, self.limits = probes, limits
        self.planned = len(targets) * len(probes) * limits.repeats
        if self.planned > limits.max_calls:
            raise KitError(
                f"the run needs {counted(self.planned, 'call')}, over the cap of "
                f"{limits.max_calls:,}: lower --repeats or raise --max-calls"
            )
        transport = CappedTransport(limits.max_calls)
        self.callers = [Caller(target, limits, transport) for target in targets]

    def announcement(self) -> str:
        where = " and ".join(f"{c.target.origin} ({c.target.style})" for c in self.callers)
        return (
            f"Will make {counted(self.planned, 'call')}: {counted(len(self.probes), 'probe')}, "
            f"{counted(self.limits.repeats, 'time')} each, to {where}. "
            f"With retries, never more than {self.limits.max_calls:,}."
        )

    def measure(self, note: str, progress: Callable[[str, int, int], None]) -> Measurements:
        """Make the calls. After Ctrl-C, report on those that were made."""
        try:
            asyncio.run(self._call(progress))
        except KeyboardInterrupt:
            for caller in self.callers:
                caller.stopped = INTERRUPTED
        backends = [self._backend(caller) for caller in self.callers]
        return Measurements(
            format=1,
            date=date.today().isoformat(),
            note=note,
            repeats=self.limits.repeats,
            planned_calls=self.planned,
            max_calls=self.limits.max_calls,
            backends=backends,
            comparison=analysis.compare(*backends) if len(backends) == 2 else None,
        )

    def save_corpus(self, path: Path) -> int:
        """Save the first backend's replies, and count them. With none, an old corpus stays."""
        corpus = self.callers[0].corpus()
        if count := len(list(corpus)):
            try:
                corpus.save(path)
            except OSError as error:
                raise KitError(f"cannot write {path}: {error.strerror}") from None
        return count

    async def _call(self, progress: Callable[[str, int, int], None]) -> None:
        # One at a time and in turns, so that a slow minute falls on every probe and backend alike.
        turns = product(range(self.limits.repeats), self.probes, self.callers)
        for done, (_, probe, caller) in enumerate(turns, 1):
            if not caller.stopped:
                await caller.call(probe)
                progress("live", done, self.planned)

    def _backend(self, caller: Caller) -> Backend:
        models = sorted({sample.model for sample in caller.samples if sample.model is not None})
        return Backend(
            style=caller.target.style,
            origin=caller.target.origin,
            params=caller.target.params,
            models=models,
            mock=not MOCK_MODELS.isdisjoint(models),
            stopped=caller.stopped,
            totals=analysis.totals(caller.samples),
            readings=analysis.readings(self.probes, caller.samples),
            samples=caller.samples,
        )


def check_writable(path: Path) -> None:
    """Fail now, not after the calls are paid for."""
    try:
        if path.is_dir():
            raise KitError(f"cannot write {path}: it is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise KitError(f"cannot write {path}: {error.strerror}") from None


def save(measured: Measurements, folder: Path) -> None:
    with replacing(folder / "live.json") as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(measured), indent=1) + b"\n")
    with replacing(folder / "live.md") as stream:
        stream.write(markdown(measured).encode())
