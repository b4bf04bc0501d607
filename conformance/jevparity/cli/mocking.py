"""`jevparity mock`."""

from pathlib import Path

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
    type=click.Choice(["typesafe", "openrouter", "vercel", "cloudflare"]),
    default="typesafe",
    help="Whose paths, wrappers and errors to use.",
)
@click.option(
    "--model", "models", multiple=True, metavar="NAME", help="Serve only the models named."
)
@click.option(
    "--replay",
    type=options.PATH,
    multiple=True,
    help="Answer only from these fixtures, cassettes or HAR files.",
)
@click.option("--script", type=options.PATH, help="A JSON file of answers, faults and chat turns.")
@click.option("--jitter", type=int, metavar="SEED", help="Vary answers as the real service does.")
def mock(
    port: int,
    host: str,
    key: str | None,
    dialect: str,
    models: tuple[str, ...],
    replay: tuple[Path, ...],
    script: Path | None,
    jitter: int | None,
) -> None:
    """Serve a mock Jev, and print its base URL. Its answers are made up."""
    import asyncio

    from jevparity.cases.data.loading import load_replies
    from jevparity.mock.scripts import read_script
    from jevparity.mock.server import serving
    from jevparity.mock.service import Service
    from jevparity.mock.standalone import CAPTURE_PATH, Standalone
    from jevparity.reports.text import one_line
    from jevparity.running.signals import until_interrupted

    if replay and jitter is not None:
        raise KitError("--jitter varies made-up answers, and cannot be used with --replay")
    skipped: dict[str, str] = {}
    service = Service(
        key, dialect, load_replies(replay, skipped) if replay else None, jitter, models
    )
    if service.recorded and not service.recorded.models:
        raise KitError("--replay: none of these fixtures has a response")
    for what, why in skipped.items():
        click.echo(one_line(f"Not replayed: {what}: {why}"), err=True)
    handler = Standalone(service)
    if script:
        handler.follow(read_script(script))

    async def serve() -> None:
        try:
            async with serving(handler, host, port) as origin:
                click.echo(origin + service.gateway.base_path)
                click.echo(f"Captured requests: {origin}{CAPTURE_PATH}. Ctrl-C stops.", err=True)
                await asyncio.Event().wait()
        except OSError as error:
            raise KitError(f"cannot listen on {host}, port {port}: {error.strerror}") from None

    until_interrupted(serve())
