"""`jevparity run` and `jevparity build`."""

from contextlib import closing
from functools import partial
from pathlib import Path

import click

from jevparity.cli import options
from jevparity.cli.endings import INTERRUPTED, TROUBLE


def withdraw_reports(arguments: list[str]) -> None:
    """Withdraw the reports in a run's folder. The arguments may be wrong in any other way."""
    from jevparity.running.withdrawal import RERUNS, withdraw

    lenient = click.Command("run", params=[click.Option(["--out"])], add_help_option=False)
    parsed = lenient.make_context(
        "run", list(arguments), resilient_parsing=True, ignore_unknown_options=True
    )
    named = parsed.params.get("out")
    folder = Path(named) if isinstance(named, str) else options.REPORTS
    withdraw(folder / RERUNS if "--failed" in arguments else folder)


@click.command()
@options.ports
@options.every
@options.out
@click.option("-k", "expression", metavar="EXPR", help="Select cases by name, as pytest does.")
@click.option(
    "--failed",
    is_flag=True,
    help="Rerun what the report in --out failed. That report stays, and the new one is in failed/.",
)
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
    failed: bool,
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

    With --failed, the ports, --sdk, --python, --fixtures, --profile and --seed default to those of
    the last report, and any failure that is left gives status 1.
    """
    from jevparity.cli.progress import progress_display
    from jevparity.gating.policy import Policy
    from jevparity.ports.config import bundled_names
    from jevparity.reports.terminal import summary
    from jevparity.reports.text import counted, one_line
    from jevparity.running import runner
    from jevparity.running.publishing import run_and_publish
    from jevparity.running.rerunning import failures_in
    from jevparity.running.selection import selection
    from jevparity.running.withdrawal import RERUNS

    specs = [*ports, *(bundled_names() if every else [])]
    chosen = selection(expression, shard)
    failures = failures_in(out, specs) if failed else None
    if failures:
        specs = specs or failures.specs()
        seed = failures.seed if seed is None else seed
        fixtures = fixtures or tuple(failures.values_of("--fixtures"))
        profiles = profiles or failures.profiles()
        sdk = sdk or failures.value_of("--sdk")
        python = python or failures.value_of("--python")
    plan = runner.make_plan(specs, list(fixtures), list(known), sdk, seed, python)
    plan.selection = chosen
    plan.profiles = runner.profiles_named(profiles)
    if failures:
        failures.narrow(plan)
        out /= RERUNS
    with progress_display("cases") as progress:
        view = run_and_publish(plan, Policy(strict=strict or failed), out, progress)
    click.echo("\n".join(summary(view)))
    click.echo(f"Reports: {out / 'verdict.md'} (seed {plan.seed})")
    if not view.report.complete:
        raise SystemExit(INTERRUPTED)
    if failures and (left := list(failures.left_unjudged(view.report, chosen))):
        (port, case), cases = left[0], counted(len(left), "failed case")
        click.echo(one_line(f"! Now unclaimed or gone: {cases}, such as {case} of {port}"))
        raise SystemExit(view.ruling.status or TROUBLE)
    raise SystemExit(view.ruling.status)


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
