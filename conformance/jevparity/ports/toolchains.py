"""Programs come from PATH, and failing that from the kit's own conda-forge environment."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from jevparity.errors import KitError
from jevparity.files import FIXTURES
from jevparity.ports.config import load_port
from jevparity.ports.environment import cache_folder
from jevparity.ports.languages import languages


def bundled_programs() -> list[str]:
    """What the languages' samples need. fixtures/toolchains.yml installs them all."""
    needed = (load_port(name).config.programs for name in languages())
    return list(dict.fromkeys(program for programs in needed for program in programs))


def prefix() -> Path:
    return cache_folder() / "toolchains"


def search_path() -> str:
    extra = (folder for language in languages().values() for folder in language.program_folders)
    own = [prefix() / folder for folder in ("bin", *extra)]
    return os.pathsep.join([os.environ.get("PATH", os.defpath), *map(str, own)])


def find(program: str) -> str | None:
    return shutil.which(program, path=search_path())


def require(programs: Iterable[str]) -> None:
    for program in programs:
        if find(program) is None:
            is_ours = program in bundled_programs()
            remedy = "run `jevparity toolchains --install`" if is_ours else "install it"
            raise KitError(f"the program {program!r} is not on PATH: {remedy}")


def conda_program() -> str | None:
    return next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)


def install_command() -> list[str]:
    """The command that installs every toolchain into the cache."""
    manager = conda_program()
    if manager is None:
        raise KitError("installing the toolchains needs micromamba, mamba or conda on PATH")
    file = FIXTURES / "toolchains.yml"
    return [manager, "env", "create", "--yes", "--prefix", str(prefix()), "--file", str(file)]
