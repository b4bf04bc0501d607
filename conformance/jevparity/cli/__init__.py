"""The command line. Commands import what they need when they run, so that --help is instant."""

import gc
import sys
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

import click

from jevparity import __version__
from jevparity.cli import browsing, fuzzing, gating, live, mocking, running, starting
from jevparity.cli.endings import exit_status


class _Commands(click.Group):
    def main(  # type: ignore[override]
        self, args: Sequence[str] | None = None, prog_name: str | None = None
    ) -> NoReturn:
        sys.exit(exit_status(partial(super().main, args, prog_name, standalone_mode=False)))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # An option in front of the command is a mistake, and the run is still a refused run.
        named = args[:1] if args and not args[0].startswith("-") else args
        command = next((word for word in named if word in self.commands), None)
        only_asking = set(ctx.help_option_names).intersection(args)
        if command == "run" and not only_asking and not ctx.resilient_parsing:
            running.withdraw_reports(args)
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Check an SDK against the Classifier and judge of ADR 0020.

    Exit status: 1 if something failed; else 2 if something could not be judged; else 0.
    """
    # Commands allocate fast and keep their results, which the collector would scan again and again.
    gc.set_threshold(50_000, 20, 100)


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
