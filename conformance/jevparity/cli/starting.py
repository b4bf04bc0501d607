"""`jevparity init`."""

import shlex
from pathlib import Path

import click

from jevparity.cli import options


class _DriverByLanguage(click.ParamType):
    """A choice that is read from the drivers when it is needed, so that other commands skip it."""

    name = "language"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{'|'.join(_drivers())}]"

    def get_missing_message(self, param: click.Parameter, ctx: click.Context | None) -> str:
        return f"Choose from: {', '.join(_drivers())}"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        drivers = _drivers()
        return drivers[click.Choice(list(drivers), case_sensitive=False).convert(value, param, ctx)]


def _drivers() -> dict[str, str]:
    from jevparity.ports.languages import languages

    return {name: driver for driver, language in languages().items() for name in language.names}


@click.command()
@click.option("--lang", "driver", required=True, type=_DriverByLanguage())
@click.argument("folder", type=options.PATH, metavar="DIR")
def init(driver: str, folder: Path) -> None:
    """Write a working port.toml and adapter into DIR."""
    from jevparity.ports.scaffold import MARKER, scaffold

    places = scaffold(driver, folder)
    click.echo(f"It runs as it is, on a sample SDK: jevparity run {shlex.quote(f'{folder}/')}")
    click.echo("\n  ".join([f"Then call your own SDK at the places marked {MARKER}:", *places]))
