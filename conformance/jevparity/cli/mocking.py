"""`jevparity mock`."""

from pathlib import Path
from typing import Any

import click

from jevparity.cli import options
from jevparity.errors import KitError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--key", help="The key to insist on. Default: accept any, or none.")
@click.option(
    "--as",
    "dialect",
    type=click.Choice(["typesafe", "openrouter", "cloudflare"]),
    default="typesafe",
    help="Whose paths, wrappers and errors to use.",
)
@click.option(
    "--replay", type=options.PATH, multiple=True, help="Answer only from these recordings."
)
@click.option(
    "--script", type=options.PATH, help="A JSON list of replies and faults to give first."
)
@click.option("--jitter", type=int, metavar="SEED", help="Vary answers as the real service does.")
def mock(
    port: int,
    host: str,
    key: str | None,
    dialect: Any,
    replay: tuple[Path, ...],
    script: Path | None,
    jitter: int | None,
) -> None:
    """Serve a mock Jev, and print its base URL. Its answers are made up."""
    import asyncio

    from jevparity.cases.data.loading import load_fixtures
    from jevparity.mock.core import Mock
    from jevparity.mock.server import serving
    from jevparity.mock.service import BASE_PATHS, Service
    from jevparity.mock.standalone import CAPTURE_PATH, Inspectable, read_script
    from jevparity.running.signals import until_interrupted

    entries = [fixture.parsed() for fixture in load_fixtures(replay).fixtures]
    recordings = [
        (entry["request"], entry["response"]) for entry in entries if entry.get("response")
    ]
    if replay and not recordings:
        raise KitError("--replay: none of these fixtures has a response")
    if replay and jitter is not None:
        raise KitError("--jitter varies made-up answers, and cannot be used with --replay")
    service = Service(key, dialect, recordings or None, jitter)
    handler = Inspectable(Mock(service, read_script(script, service) if script else ()), service)

    async def serve() -> None:
        try:
            async with serving(handler, host, port) as origin:
                click.echo(origin + BASE_PATHS[dialect])
                click.echo(f"Captured requests: {origin}{CAPTURE_PATH}. Ctrl-C stops.", err=True)
                await asyncio.Event().wait()
        except OSError as error:
            raise KitError(f"cannot listen on {host}, port {port}: {error.strerror}") from None

    until_interrupted(serve())
