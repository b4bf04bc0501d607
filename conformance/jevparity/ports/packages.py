"""The commands that give a port with [python] or [node] its own runtime and packages."""

import shutil
import sysconfig
from pathlib import Path

from jevparity.ports import toolchains


def python_in(build: Path) -> Path:
    return build / "venv" / "bin" / "python"


def node_in(build: Path) -> Path:
    """A link to the chosen Node, in a folder of its own, which leads the port's PATH."""
    return build / "node" / "node"


def python_commands(
    interpreter: Path, build: Path, packages: list[str], *, from_source: bool
) -> list[list[str]]:
    """Make a new virtual environment, and fill it: with uv if the user has that, or else pip."""
    python = python_in(build)
    create = [str(interpreter), "-m", "venv", "--clear", str(python.parent.parent)]
    if not packages:
        return [create]
    uv = shutil.which("uv", path=sysconfig.get_path("scripts")) or toolchains.find("uv")
    if uv is None:
        pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        return [create, [*pip, *packages]]
    install = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", str(python)]
    if from_source:
        install.append("--refresh")  # Or uv would reuse the wheel it built before the last edit.
    return [[*create, "--without-pip"], [*install, *packages]]


def link_node(node: Path, build: Path) -> None:
    links = node_in(build).parent
    links.mkdir(exist_ok=True)
    for name, target in {"node": node, "npm": node.with_name("npm")}.items():
        (links / name).unlink(missing_ok=True)
        if target.exists():
            (links / name).symlink_to(target)


def node_commands(build: Path, packages: list[str]) -> list[list[str]]:
    quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
    return [["npm", "install", "--prefix", str(build), *quietly, *packages]] if packages else []
