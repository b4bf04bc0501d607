"""What is true of one language, from drivers/NAME/language/language.toml.

A bundled port that has this file stands for its language. Nothing else lists the languages.
"""

import functools

import msgspec

from jevparity.files import DRIVERS, read_toml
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
    recipe: Recipe
    advice: dict[str, str]
    """The usual fix, for each topic of fixtures/requirements.toml."""
    program_folders: list[str] = []
    """Where its toolchain keeps programs in the conda environment, other than bin/."""


@functools.cache
def languages() -> dict[str, Language]:
    """Each language, by the name of its driver."""
    files = {driver: DRIVERS / driver / FOLDER / "language.toml" for driver in bundled_names()}
    return {
        driver: msgspec.convert(read_toml(file), Language)
        for driver, file in files.items()
        if file.exists()
    }


def advice_on(topic: str) -> dict[str, str]:
    """Each language's advice on a topic, by the language's name."""
    return {
        language.names[0]: language.advice[topic]
        for language in languages().values()
        if topic in language.advice
    }
