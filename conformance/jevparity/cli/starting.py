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
        return list(_folders())


def _folders() -> dict[str, Path]:
    from jevparity.ports.languages import every_language

    every = every_language().items()
    return {name: folder for folder, language in every for name in language.names}


@click.command()
@click.option("--lang", required=True, type=_LanguageName())
@click.option(
    "--profile",
    "profiles",
    multiple=True,
    metavar="NAME",
    help="Hold the port to this profile. `client` alone gives a short adapter and no sample SDK.",
)
@click.argument("folder", type=options.PATH, metavar="DIR")
def init(lang: str, profiles: tuple[str, ...], folder: Path) -> None:
    """Write a port.toml, an adapter and its pipe library into DIR."""
    from jevparity.errors import KitError
    from jevparity.ports.languages import every_language, languages
    from jevparity.ports.scaffold import MARKER, scaffold, scaffold_client
    from jevparity.running.runner import profiles_named

    source, named = _folders()[lang], profiles_named(profiles)
    has_sample = source.name in languages()
    run = f"jevparity run {shlex.quote(f'{folder}/')}"
    if named == ["client"] or not (named or has_sample):
        places = scaffold_client(source, folder)
        click.echo("\n  ".join([f"Call your SDK at the places marked {MARKER}:", *places]))
        click.echo(f"Then: {run}")
    elif has_sample:
        places = scaffold(source.name, folder, named)
        click.echo(f"It runs as it is, on a sample SDK: {run}")
        click.echo("\n  ".join([f"Then call your own SDK at the places marked {MARKER}:", *places]))
    else:
        raise KitError(
            f"{every_language()[source].title} has no sample for any profile but client: "
            "start with --profile client, and add the operations that the protocol describes"
        )
