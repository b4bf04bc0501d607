"""`jevparity run` and `jevparity build`."""

from contextlib import closing
from functools import partial
from pathlib import Path

import click

from jevparity.cli import options
from jevparity.cli.endings import INTERRUPTED as INTERRUPTED
from jevparity.cli.endings import TROUBLE


def withdraw_reports(arguments: list[str]) -> None:
    """Withdraw the reports in a run's folder. The arguments may be wrong in any other way."""
    from jevparity.running.withdrawal import withdraw

    lenient = click.Command("run", params=[click.Option(["--out"])], add_help_option=False)
    parsed = lenient.make_context(
        "run", list(arguments), resilient_parsing=True, ignore_unknown_options=True
    )
    named = parsed.params.get("out")
    withdraw(Path(named) if isinstance(named, str) else options.REPORTS)


@click.command()
@options.ports
@options.every
@options.out
@click.option("-k", "expression", metavar="EXPR", help="Select cases by name, as pytest does.")
@click.option("--fixtures", multiple=True, metavar="PATH", help="Add your own fixtures.")
@click.option(
    "--profile", "profiles", multiple=True, metavar="NAME", help="Hold each port to this profile."
)
@options.sdk
@options.python
@options.seed
@options.strict
@options.known
@click.option("--shard", metavar="I/N", help="Run one of N parts, to be merged later.")
def run(
    ports: tuple[str, ...],
    every: bool,
    out: Path,
    expression: str | None,
    fixtures: tuple[str, ...],
    profiles: tuple[str, ...],
    sdk: str | None,
    python: str | None,
    seed: int | None,
    strict: bool,
    known: tuple[str, ...],
    shard: str | None,
) -> None:
    """Run the suite on each PORT.

    A PORT is a FILE.py or FILE.mjs that defines evaluate(options, state, questions), a port.toml
    or its folder, or a bundled name. The default is the port.toml here, or else `reference`.
    """
    import gc

    from jevparity.cli.progress import progress_display
    from jevparity.gating.policy import Policy
    from jevparity.ports.config import bundled_names
    from jevparity.reports.terminal import summary
    from jevparity.running import runner
    from jevparity.running.publishing import run_and_publish
    from jevparity.running.selection import selection

    # A run allocates fast and keeps its results, which the collector would scan again and again.
    gc.set_threshold(50_000, 20, 100)
    specs = [*ports, *(bundled_names() if every else [])]
    chosen = selection(expression, shard)
    plan = runner.make_plan(specs, list(fixtures), list(known), sdk, seed, python)
    plan.selection = chosen
    plan.profiles = runner.profiles_named(profiles)
    with progress_display("cases") as progress:
        view = run_and_publish(plan, Policy(strict=strict), out, progress)
    click.echo("\n".join(summary(view)))
    click.echo(f"Reports: {out / 'verdict.md'} (seed {plan.seed})")
    raise SystemExit(view.ruling.status if view.report.complete else INTERRUPTED)


@click.command()
@options.ports
@options.every
@options.sdk
@click.option("--where", is_flag=True, help="Print only each port's build folder.")
def build(ports: tuple[str, ...], every: bool, sdk: str | None, where: bool) -> None:
    """Build each PORT now, so that later runs need no network. The default is as for `run`."""
    from jevparity.errors import KitError
    from jevparity.ports import build as building
    from jevparity.ports.children import Children
    from jevparity.ports.config import bundled_names, load_ports
    from jevparity.reports.text import visible
    from jevparity.running.provenance import build_inputs
    from jevparity.running.signals import until_interrupted

    async def each() -> int:
        status = 0
        for port in load_ports([*ports, *(bundled_names() if every else [])], sdk):
            try:
                await building.build(port, children, partial(build_inputs, port))
                ready = visible(f"{port.config.name}: ready")
                click.echo(building.build_folder(port) if where else ready)
            except KitError as error:
                click.echo(visible(f"{port.config.name}: {error}"), err=True)
                status = TROUBLE
        return status

    with closing(Children()) as children:
        status = until_interrupted(each())
    raise SystemExit(INTERRUPTED if status is None else status)
