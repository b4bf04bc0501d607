"""`jevparity fuzz`."""

from pathlib import Path

import click

from jevparity.cli import options
from jevparity.cli.endings import INTERRUPTED
from jevparity.fuzzing.kinds import NEEDS, Kind

_EXAMPLES = 1000


@click.command()
@options.ports
@options.every
@options.seed
@click.option("--examples", type=click.IntRange(1), help=f"Default, without --time: {_EXAMPLES}.")
@click.option(
    "--time",
    "seconds",
    type=click.FloatRange(0, min_open=True),
    metavar="S",
    help="Seconds to search.",
)
@click.option(
    "--out",
    type=options.PATH,
    default="jevparity-fuzz",
    show_default=True,
    help="Where fixtures go.",
)
@click.option("--only", multiple=True, type=click.Choice(NEEDS), help="A kind of input to try.")
@options.sdk
@options.python
@options.strict
@options.known
def fuzz(
    ports: tuple[str, ...],
    every: bool,
    seed: int | None,
    examples: int | None,
    seconds: float | None,
    out: Path,
    only: tuple[Kind, ...],
    sdk: str | None,
    python: str | None,
    strict: bool,
    known: tuple[str, ...],
) -> None:
    """Try generated inputs on each PORT, and save each failure as a fixture."""
    import shlex

    from jevparity.cli.progress import progress_display
    from jevparity.fuzzing.campaign import Campaign, Signature
    from jevparity.fuzzing.findings import as_report, save_fixture
    from jevparity.gating.policy import Policy, decide
    from jevparity.ports.config import bundled_names
    from jevparity.reports.text import counted, one_line
    from jevparity.results import Result
    from jevparity.running.cores import as_batch_work
    from jevparity.running.runner import make_plan
    from jevparity.running.signals import until_interrupted

    specs = [*ports, *(bundled_names() if every else [])]
    plan = make_plan(specs, [], list(known), sdk, seed, python)
    examples = examples or (None if seconds else _EXAMPLES)
    lines = []

    def on_failure(signature: Signature, result: Result, example: bytes) -> None:
        what = f"{result.requirement} ({result.level})" if signature.requirement else "not judged"
        lines.append(one_line(f"{signature.port}: {what}: {result.cause}"))
        lines.append(one_line(f"    {save_fixture(out, signature, example)}"))

    with progress_display("examples") as progress, as_batch_work():
        campaign = Campaign(
            plan,
            examples,
            seconds,
            lambda done: progress("fuzzing", done, examples or 0),
            on_failure,
            only,
        )
        complete = bool(until_interrupted(campaign.run()))
    tally, report = campaign.tally, as_report(campaign, complete)
    ruling = decide(report, Policy(strict=strict))
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in tally.examples.items())
    distinct = counted(len(tally.failures), "distinct failure")
    lines.append(f"Seed {plan.seed}: {kinds or 'no examples'}; {distinct}")
    if tally.known:
        lines.append(f"Went past known failures {counted(tally.known.total(), 'time')}")
    if tally.compared:
        lines.append(f"The ports' bytes differed on {tally.disagreed:,} of {tally.compared:,}")
    lines += [one_line(f"! {o.port or 'fuzzing'}: {o.text}") for o in ruling.objections]
    if tally.failures:
        named = [argument for port in report.ports for argument in port.rerun]
        replay = ["jevparity", "run", *named, "--fixtures", str(out), "-k", "own/"]
        lines.append(one_line(f"Replay: {shlex.join(replay)}"))
    click.echo("\n".join(lines))
    raise SystemExit(ruling.status if complete else INTERRUPTED)
