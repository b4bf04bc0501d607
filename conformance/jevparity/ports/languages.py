"""What is true of one language, from drivers/NAME/language/language.toml.

A bundled port that has this file stands for its language. A language with no sample port has the
file beside its pipe library instead. Nothing else lists the languages.
"""

import functools
from pathlib import Path

import msgspec

from jevparity.files import DRIVERS, PIPES, read_toml
from jevparity.ports.config import bundled_names

FOLDER = "language"
"""In a driver: what is about its language and no part of the port, so `init` leaves it behind."""


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The manual's first judge."""

    file: str
    command: str
    """A shell command that runs the file in a copy of the port. $BUILD is the port's build."""


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    names: list[str]
    """What `init --lang` takes. The first is also what `explain` shows."""
    advice: dict[str, str]
    """The usual fix, for each topic of fixtures/requirements.toml."""
    recipe: Recipe | None = None
    """None for a language that has no sample."""
    client_files: list[str] = []
    """The driver's files that a client's adapter needs, beside those in language/client."""
    program_folders: list[str] = []
    """Where its toolchain keeps programs in the conda environment, other than bin/."""


@functools.cache
def every_language() -> dict[Path, Language]:
    """Each language, by the folder that stands for it."""
    folders = [*(DRIVERS / driver for driver in bundled_names()), *sorted(PIPES.iterdir())]
    files = {folder: folder / FOLDER / "language.toml" for folder in folders}
    return {
        folder: msgspec.convert(read_toml(file), Language)
        for folder, file in files.items()
        if file.exists()
    }


def languages() -> dict[str, Language]:
    """Each language that has a sample, by the name of its driver."""
    every = every_language().items()
    return {folder.name: language for folder, language in every if folder.parent == DRIVERS}


def advice_on(topic: str) -> dict[str, str]:
    """Each language's advice on a topic, by the language's name."""
    return {
        language.names[0]: language.advice[topic]
        for language in every_language().values()
        if topic in language.advice
    }
