"""What git says of a folder. Without git, or outside a repository, it says nothing."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_SECONDS = 120
# Inside a git hook, these would point every question at the hook's own repository.
_REDIRECTIONS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}


@dataclass(frozen=True, slots=True)
class Checkout:
    top: Path
    commit: str
    changed: list[Path]
    untracked: list[Path]


def checkout_of(folder: Path) -> Checkout | None:
    head = _git(folder, "rev-parse", "--show-toplevel", "HEAD")
    options = "--untracked-files=all", "--ignore-submodules=untracked", "--no-renames"
    status = _git(folder, "status", "--porcelain", "-z", *options) if head else None
    if head is None or status is None:
        return None
    top, _, commit = head.strip().rpartition("\n")
    entries = _split(status)  # Each is two letters, a space and a path.
    return Checkout(
        Path(top),
        commit,
        changed=[Path(top, entry[3:]) for entry in entries if not entry.startswith("??")],
        untracked=[Path(top, entry[3:]) for entry in entries if entry.startswith("??")],
    )


def tracked(folder: Path) -> list[str]:
    """The files under a folder that git tracks, relative to it."""
    return _split(_git(folder, "ls-files", "-z"))


def ignored(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of the names, which are relative to the folder, that git ignores."""
    return _split(_git(folder, "check-ignore", "-z", "--stdin", given="\0".join(names)))


def _split(output: str | None) -> list[str]:
    return (output or "").split("\0")[:-1]


def _git(folder: Path, *arguments: str, given: str = "") -> str | None:
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-C", str(folder), *arguments],
            input=os.fsencode(given),
            env={name: value for name, value in os.environ.items() if name not in _REDIRECTIONS},
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout)
