"""The command line. Commands import what they need when they run, so that --help is instant."""

import io
import sys
from typing import Any

import click

from jevparity import __version__
from jevparity.cli import browsing, fuzzing, gating, live, mocking, running, starting
from jevparity.errors import KitError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except KitError as error:
            from jevparity.reports.text import visible

            click.echo(f"jevparity: {visible(str(error))}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(running.INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Check an SDK against the Classifier and judge of ADR 0020.

    Exit status: 1 if something failed; else 2 if something could not be judged; else 0.
    """


for command in (
    running.run,
    running.build,
    gating.gate,
    gating.diff,
    gating.merge,
    gating.known,
    live.live,
    fuzzing.fuzz,
    mocking.mock,
    starting.init,
    browsing.list_,
    browsing.explain,
    browsing.toolchains,
):
    main.add_command(command)
