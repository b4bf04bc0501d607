"""`jevparity init`."""

import functools
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from jevparity.cli import options


class _LanguageName(click.Choice[str]):
    """Reads its choices from the drivers only when asked, so that other commands start sooner."""

    def __init__(self) -> None:
        self.case_sensitive = False

    @functools.cached_property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        return list(_drivers())


def _drivers() -> dict[str, str]:
    from jevparity.ports.languages import languages

    return {name: driver for driver, language in languages().items() for name in language.names}


@click.command()
@click.option("--lang", required=True, type=_LanguageName())
@click.argument("folder", type=options.PATH, metavar="DIR")
def init(lang: str, folder: Path) -> None:
    """Write a working port.toml and adapter into DIR."""
    from jevparity.ports.scaffold import MARKER, scaffold

    places = scaffold(_drivers()[lang], folder)
    click.echo(f"It runs as it is, on a sample SDK: jevparity run {shlex.quote(f'{folder}/')}")
    click.echo("\n  ".join([f"Then call your own SDK at the places marked {MARKER}:", *places]))
