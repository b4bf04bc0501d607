"""An earlier run's reports must never pass for this one's, however this one ends."""

import os
from pathlib import Path

from jevparity.errors import KitError
from jevparity.reports.output import written_files


def withdraw(folder: Path) -> None:
    """Delete what the kit wrote in a folder, and nothing else."""
    refusals = []
    for path in written_files(folder):
        try:
            # Reports are written through a link, which is the user's and stays.
            Path(os.path.realpath(path)).unlink(missing_ok=True)
        except OSError as error:
            refusals.append(f"{path}: {error.strerror}")
    if refusals:
        raise KitError(f"cannot withdraw an earlier run's report, {refusals[0]}")
