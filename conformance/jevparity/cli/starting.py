"""`jevparity init`."""

import shlex
from pathlib import Path

import click

from jevparity.cli import options

_DRIVERS = {"python": "reference", "javascript": "sample-js"} | {
    language: f"sample-{language}"
    for language in ("go", "js", "java", "csharp", "elixir", "clojure")
}


@click.command()
@click.option("--lang", required=True, type=click.Choice(list(_DRIVERS), case_sensitive=False))
@click.argument("folder", type=options.PATH, metavar="DIR")
def init(lang: str, folder: Path) -> None:
    """Write a working port.toml and adapter into DIR."""
    from jevparity.ports.scaffold import MARKER, scaffold

    places = scaffold(_DRIVERS[lang], folder)
    click.echo(f"It runs as it is, on a sample SDK: jevparity run {shlex.quote(f'{folder}/')}")
    click.echo("\n  ".join([f"Then call your own SDK at the places marked {MARKER}:", *places]))
