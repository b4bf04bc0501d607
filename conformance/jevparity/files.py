"""The kit's own data, and reading and writing users' files."""

import codecs
import io
import math
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import tomli

from jevparity.errors import KitError

_PACKAGE = Path(__file__).parent
# A wheel carries the data inside the package. A checkout keeps it at the top.
_DATA = _PACKAGE if (_PACKAGE / "fixtures" / "schemas").is_dir() else _PACKAGE.parent.parent
FIXTURES = _DATA / "fixtures"
DRIVERS = _DATA / "drivers"
PIPES = DRIVERS / "pipes"
MAX_FILE_BYTES = 512 * 1024 * 1024
_SLICE_BYTES = 1024 * 1024


def read_bytes(path: Path) -> bytes:
    """A file within the limit of size."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise KitError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise KitError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """A UTF-8 file, with or without a byte-order mark. Every line end becomes a line feed."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error.start) from None


def _check_utf8(path: Path, content: bytes) -> None:
    # In slices, since one emoji makes a whole `str` take four bytes for each character.
    start = 0
    while start < len(content):
        end = start + _SLICE_BYTES
        try:
            _, used = codecs.utf_8_decode(content[start:end], "strict", end >= len(content))
        except UnicodeDecodeError as error:
            raise _not_utf8(path, start + error.start) from None
        start += used


def _not_utf8(path: Path, offset: int) -> KitError:
    return KitError(f"{path}: not UTF-8 at byte {offset}; save it as UTF-8")


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file."""
    try:
        return tomli.loads(read_text(path), parse_float=_finite)
    except tomli.TOMLDecodeError as error:
        # In ASCII, so that a no-break space or a curly quote shows for what it is.
        line = ascii(error.doc.split("\n")[error.lineno - 1][:100])
        raise KitError(f"{path}: not valid TOML: {error}: {line}") from None
    except (ValueError, RecursionError) as error:
        raise KitError(f"{path}: not valid TOML: {error}") from None


def read_json_bytes(path: Path) -> bytes:
    """A file's text, once it is known to be JSON. It is not parsed, since it may be large."""
    text = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    _check_utf8(path, text)
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        at = re.search(r"byte (\d+)", str(error))
        line = text.count(b"\n", 0, int(at[1]) if at else len(text)) + 1
        raise KitError(f"{path}: not valid JSON, at line {line}: {error}") from None
    return text


def _finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(f"{text} is not a finite number")
    return float(text)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file so that a reader sees either the old one or all of the new one.

    A file that exists keeps its mode.
    """
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                # Before the content, so that a private file's draft is private too.
                with suppress(FileNotFoundError):
                    shutil.copymode(path, draft)
                yield stream
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise KitError(f"cannot write {path}: {error.strerror}") from None
