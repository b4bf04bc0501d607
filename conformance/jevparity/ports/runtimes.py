"""Finds the version of Python or Node that a port asks for, on this machine or on conda-forge."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jevparity.errors import KitError
from jevparity.ports import toolchains
from jevparity.ports.environment import build_environment, cache_folder

_PROBE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Runtime:
    title: str
    program: str
    conda_package: str
    probe: tuple[str, ...]
    """Arguments that print its version and then its real path, which a shim would hide."""


PYTHON = Runtime(
    "Python",
    "python3",
    "python",
    ("-I", "-c", "import sys; print('%d.%d.%d' % sys.version_info[:3]); print(sys.executable)"),
)
NODE = Runtime("Node", "node", "nodejs", ("-p", r"process.versions.node + '\n' + process.execPath"))


def satisfies(version: str, wanted: str) -> bool:
    """`3.12` means any 3.12, and `>=3.12` that or anything newer."""
    least = _numbers(wanted.removeprefix(">="))
    have = _numbers(version)[: len(least)]
    return have >= least if wanted.startswith(">=") else have == least


def find(runtime: Runtime, wanted: str) -> Path | None:
    """The first program on this machine that has the wanted version."""
    for program in dict.fromkeys(_candidates(runtime, wanted)):
        try:
            said = subprocess.check_output(
                [program, *runtime.probe],
                env=build_environment(),
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_PROBE_SECONDS,
            )
        except (OSError, subprocess.SubprocessError):
            continue  # Such as the shim of a version that is switched off.
        version, _, path = os.fsdecode(said).strip().partition("\n")
        if satisfies(version, wanted):
            return Path(path)
    return None


def conda_prefix(runtime: Runtime, wanted: str) -> Path:
    return cache_folder() / "runtimes" / f"{runtime.conda_package}-{wanted.removeprefix('>=')}"


def install_command(runtime: Runtime, wanted: str) -> list[str]:
    manager = toolchains.conda_program()
    if manager is None:
        raise KitError(
            f"the port needs {runtime.title} {wanted}: put it on PATH, "
            "or else micromamba, mamba or conda, which can install it"
        )
    package = f"{runtime.conda_package}={wanted.removeprefix('>=')}"
    place = ["--prefix", str(conda_prefix(runtime, wanted))]
    channel = ["--override-channels", "--channel", "conda-forge"]
    return [manager, "create", "--yes", "--quiet", *place, *channel, package]


def _candidates(runtime: Runtime, wanted: str) -> Iterator[Path]:
    folders = [Path(folder) for folder in toolchains.search_path().split(os.pathsep)]
    if runtime is PYTHON:
        yield Path(sys.executable)
        # pyenv puts only its chosen version on PATH.
        pyenv = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"))
        folders += sorted(pyenv.glob("versions/3.*/bin"))
    for folder in [*folders, conda_prefix(runtime, wanted) / "bin"]:
        for program in sorted(folder.glob(f"{runtime.program}*")):
            if _may_be(program.name, runtime, wanted):
                yield program


def _may_be(name: str, runtime: Runtime, wanted: str) -> bool:
    """A name such as python3.12 rules a program out without the cost of starting it."""
    if re.fullmatch(r"python3\.\d+", name):
        return satisfies(name, wanted)
    return name == runtime.program


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
