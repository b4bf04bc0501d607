"""Reads and writes the results."""

import tempfile
from pathlib import Path

import click
import msgspec

from .records import Results
from .summary import markdown


def load(path: Path) -> Results:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Results)
    except OSError as error:
        raise click.UsageError(f"cannot read {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise click.UsageError(f"{path} is not a game's results: {error}") from None


def save(results: Results, folder: Path) -> None:
    write(folder / "results.json", msgspec.json.format(msgspec.json.encode(results), indent=1))
    write(folder / "results.md", markdown(results).encode())


def check_writable(folder: Path) -> None:
    """Fail now, not after the calls are paid for."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise click.UsageError(f"cannot write in {folder}: {error.strerror}") from None


def write(path: Path, content: bytes) -> None:
    """Replace a file in one step."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as drafts:
            draft = Path(drafts, path.name)
            draft.write_bytes(content)
            draft.replace(path)
    except OSError as error:
        raise click.UsageError(f"cannot write {path}: {error.strerror}") from None
