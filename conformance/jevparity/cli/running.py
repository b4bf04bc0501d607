"""`jevparity run` and `jevparity build`."""

from pathlib import Path

import click

from jevparity.cli import options

INTERRUPTED = 130


@click.command()
@options.ports
@options.every
@options.out
@click.option("-k", "expression", metavar="EXPR", help="Select cases by name, as pytest does.")
@click.option("--fixtures", multiple=True, metavar="PATH", help="Add your own fixtures.")
@options.sdk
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
    sdk: str | None,
    seed: int | None,
    strict: bool,
    known: tuple[str, ...],
    shard: str | None,
) -> None:
    """Run the suite on each PORT.

    A PORT is a bundled name, a port.toml or its folder. The default is `reference`.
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
    plan = runner.make_plan(specs, list(fixtures), list(known), sdk, seed)
    plan.selection = chosen
    with progress_display("cases") as progress:
        view = run_and_publish(plan, Policy(strict=strict), out, progress)
    click.echo("\n".join(summary(view)))
    click.echo(f"Reports: {out / 'verdict.md'} (seed {plan.seed})")
    raise SystemExit(view.ruling.status if view.report.complete else INTERRUPTED)


@click.command()
@options.ports
@options.every
@options.sdk
def build(ports: tuple[str, ...], every: bool, sdk: str | None) -> None:
    """Build each PORT now, so that later runs need no network."""
    from jevparity.errors import KitError
    from jevparity.ports import build as building
    from jevparity.ports.children import Children
    from jevparity.ports.config import bundled_names, load_ports
    from jevparity.reports.text import visible
    from jevparity.running.signals import until_interrupted

    async def each() -> int:
        status = 0
        for port in load_ports([*ports, *(bundled_names() if every else [])], sdk):
            try:
                await building.build(port, children)
                click.echo(visible(f"{port.config.name}: ready"))
            except KitError as error:
                click.echo(visible(f"{port.config.name}: {error}"), err=True)
                status = 2
        return status

    children = Children()
    status = until_interrupted(each())
    children.close()
    raise SystemExit(INTERRUPTED if status is None else status)
