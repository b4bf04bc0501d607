"""Which files make up an SDK, and a digest of each.

Every file counts, whatever its folder is called, unless it is plainly a by-product: our own
reports, logs, tools' caches, and installed dependencies.
"""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from jevparity.errors import KitError
from jevparity.files import replacing
from jevparity.ports import git
from jevparity.ports.build import Digests
from jevparity.ports.environment import cache_folder
from jevparity.reports.output import written_files

MOST_FILES = 500_000
_FOLDERS = {".git", ".hg", ".svn", ".hypothesis", "__pycache__", "node_modules", "jevparity-fuzz"}
# A virtual environment, a conda environment, and the tag by which tools mark their caches.
_FOLDER_MARKERS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
_ENDINGS = (".git", ".log", ".out", ".tmp", ".swp", "~", ".DS_Store", ".coverage")
_REPORT_NAMES = {"report.json", "verdict.md"}
_SETTLED_NANOSECONDS = 2 * 10**9


def digests(root: Path) -> Digests:
    """Of each file under a folder, by its relative name; or of one file. Links are followed."""
    if not root.is_dir():
        return {root.name: file_digest(root)}
    memory = _Memory(root)
    names = {*_walk(root), *git.tracked(root)}
    found = {name: memory.digest(f"{root}/{name}") for name in names}
    memory.save()
    return {name: digest for name, digest in found.items() if digest}


def file_digest(path: Path | str) -> str:
    """Empty if there is no such file."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb", buffering=0) as file:
            total = hashlib.sha256()
            while chunk := file.read(1 << 16):
                total.update(chunk)
    except (PermissionError, FileNotFoundError):
        return "unreadable"  # And so no build can have read it.
    return total.hexdigest()[:32]


def combined(files: Digests) -> str:
    return hashlib.sha256(ascii(sorted(files.items())).encode()).hexdigest()[:32]


def without_by_products(files: list[Path], top: Path) -> list[Path]:
    """Of some files under a folder, those that `digests` would count."""
    counted: dict[Path, set[str]] = {}

    def is_counted(path: Path) -> bool:
        if path == top:
            return True
        if path.parent not in counted:
            entries = _counted_in(path.parent, top) if is_counted(path.parent) else []
            counted[path.parent] = {entry.name for entry in entries}
        return path.name in counted[path.parent]

    return list(filter(is_counted, files))


def _walk(root: Path) -> Iterator[str]:
    folders, visited, count = [""], {os.path.realpath(cache_folder())}, 0
    for prefix in folders:
        # Links can lead to one folder by many ways, or in a circle.
        if (real := os.path.realpath(root / prefix)) in visited:
            continue
        visited.add(real)
        for entry in _counted_in(root / prefix, root):
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                folders.append(f"{prefix}{entry.name}/")
            yield prefix + entry.name
            count += 1
        if count > MOST_FILES:
            raise KitError(
                f"{root} holds more than {MOST_FILES:,} files; "
                "set `path` under [sdk] in port.toml to the SDK's own folder"
            )


def _counted_in(folder: Path, root: Path) -> list[os.DirEntry[str]]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except (PermissionError, FileNotFoundError):
        return []
    names = {entry.name for entry in entries}
    is_by_product = names & _FOLDER_MARKERS or folder.name.endswith(".egg-info")
    if folder != root and (is_by_product or folder == cache_folder()):
        return []
    skipped = set(_FOLDERS)
    if names & _REPORT_NAMES:
        skipped.update(path.name for path in written_files(folder))
    return [
        entry
        for entry in entries
        if entry.name not in skipped and not (entry.name.endswith(_ENDINGS) and entry.is_file())
    ]


class _Memory:
    """Digests from earlier runs, so that a large tree is read once.

    An edit always moves a file's change time, which no tool can set back.
    """

    def __init__(self, root: Path) -> None:
        name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
        self._file = cache_folder() / "digests" / f"{name}.json"
        self._started = time.time_ns()
        self._earlier: dict[str, str] = {}
        self._now: dict[str, str] = {}
        with suppress(OSError, msgspec.MsgspecError):
            self._earlier = msgspec.json.decode(self._file.read_bytes(), type=dict[str, str])

    def digest(self, path: str) -> str:
        """Empty for what has no content, such as a folder, a socket or a dangling link."""
        try:
            seen = os.stat(path)
        except OSError:
            return ""
        if stat.S_ISDIR(seen.st_mode) and os.path.islink(path):
            return f"link to {os.readlink(path)}"
        state = f"{seen.st_dev} {seen.st_ino} {seen.st_size} {seen.st_mtime_ns} {seen.st_ctime_ns}"
        digest = self._earlier.get(state) or file_digest(path)
        # Clocks are coarse, so a file that has just changed could change again unseen.
        if digest and seen.st_ctime_ns < self._started - _SETTLED_NANOSECONDS:
            self._now[state] = digest
        return digest

    def save(self) -> None:
        if self._now != self._earlier:
            with suppress(KitError), replacing(self._file) as stream:
                stream.write(msgspec.json.encode(self._now))
