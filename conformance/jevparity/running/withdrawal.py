"""An earlier run's reports must never pass for this one's, however this one ends."""

import os
from pathlib import Path

from jevparity.errors import KitError
from jevparity.reports.output import written_files

RERUNS = "failed"
"""The folder, inside that of a report, for the reports of `run --failed`."""


def withdraw(folder: Path) -> None:
    """Delete what the kit wrote in a folder and in that of its reruns, and nothing else."""
    refusals = []
    for path in [*written_files(folder), *written_files(folder / RERUNS)]:
        try:
            # Reports are written through a link, which is the user's and stays.
            Path(os.path.realpath(path)).unlink(missing_ok=True)
        except OSError as error:
            refusals.append(f"{path}: {error.strerror}")
    if refusals:
        raise KitError(f"cannot withdraw an earlier run's report, {refusals[0]}")
