"""Programs come from PATH, and failing that from the kit's own conda-forge environment."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from jevparity.errors import KitError
from jevparity.files import FIXTURES
from jevparity.ports.environment import cache_folder

PROGRAMS = (
    *("go", "node", "npm", "dotnet"),
    *("java", "javac", "jar", "mvn", "clojure"),
    *("elixir", "elixirc", "erl"),
)


def prefix() -> Path:
    return cache_folder() / "toolchains"


def search_path() -> str:
    own = [prefix() / "bin", prefix() / "lib" / "dotnet"]
    return os.pathsep.join([os.environ.get("PATH", os.defpath), *map(str, own)])


def find(program: str) -> str | None:
    return shutil.which(program, path=search_path())


def require(programs: Iterable[str]) -> None:
    for program in programs:
        if find(program) is None:
            remedy = "run `jevparity toolchains --install`" if program in PROGRAMS else "install it"
            raise KitError(f"the program {program!r} is not on PATH: {remedy}")


def install_command() -> list[str]:
    """The command that installs every toolchain into the cache."""
    manager = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if manager is None:
        raise KitError("installing the toolchains needs micromamba, mamba or conda on PATH")
    file = FIXTURES / "toolchains.yml"
    return [manager, "env", "create", "--yes", "--prefix", str(prefix()), "--file", str(file)]
