"""Commands on stored reports: `gate`, `diff`, `merge` and `known`."""

from pathlib import Path

import click

from jevparity.catalogue import PROFILE_NAMES, ProfileName
from jevparity.cli import options
from jevparity.errors import KitError, unknown

_reports = click.argument(
    "reports", nargs=-1, required=True, type=options.PATH, metavar="REPORT..."
)
_LISTED_CASES = 3


@click.command()
@_reports
@options.strict
@click.option(
    "--policy", "policy_file", type=options.PATH, help="Required ports, profiles and claims."
)
@click.option(
    "--require", multiple=True, metavar="PORT[:CAP,...]", help="Require a port, and capabilities."
)
@click.option(
    "--profile",
    "profiles",
    multiple=True,
    type=click.Choice(PROFILE_NAMES),
    help="Hold every port to this profile too.",
)
@click.option("--commit", metavar="SHA", help="Insist that every SDK was tested at this commit.")
@options.known
@click.option("--out", type=options.PATH, help="Write the reports again, with the gate's verdict.")
@click.option("--github", is_flag=True, help="Add annotations and a step summary.")
def gate(
    reports: tuple[Path, ...],
    strict: bool,
    policy_file: Path | None,
    require: tuple[str, ...],
    profiles: tuple[ProfileName, ...],
    commit: str | None,
    known: tuple[str, ...],
    out: Path | None,
    github: bool,
) -> None:
    """Decide a release from stored reports. Only whole runs pass."""
    import os

    from msgspec.structs import replace

    from jevparity import catalogue
    from jevparity.gating import merge as merging
    from jevparity.gating.known import apply_known, read_known
    from jevparity.gating.policy import Demand, Policy, read_policy
    from jevparity.reports import output, terminal
    from jevparity.results import load_report
    from jevparity.running.publishing import publish

    written = read_policy(policy_file) if policy_file else Policy()
    demands = dict(written.ports)
    for demand in require:
        name, _, listed = demand.partition(":")
        held = demands.get(name, Demand())
        added = catalogue.expanded(filter(None, map(str.strip, listed.split(","))))
        demands[name] = replace(held, capabilities=[*held.capabilities, *added])
    overlay = [entry for path in known for entry in read_known(Path(path))]
    report = merging.merge([load_report(path) for path in reports])
    for port in report.ports:
        apply_known(port, overlay)
    policy = Policy(
        strict=strict or written.strict,
        release=True,
        ports=demands,
        commit=commit,
        profiles=[*written.profiles, *profiles],
    )
    view = publish(report, policy, out)
    click.echo("\n".join(terminal.summary(view)))
    if github:
        click.echo("\n".join(terminal.annotations(view)))
        with open(os.environ.get("GITHUB_STEP_SUMMARY", os.devnull), "a", encoding="utf-8") as step:
            step.write(output.verdict(view))
    raise SystemExit(view.ruling.status)


@click.command()
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
def diff(old: Path, new: Path) -> None:
    """Show what changed between two reports.

    Exits 1 on a regression: something that passed now fails, or was judged and now is not.
    """
    from typing import get_args

    from jevparity.gating.compare import REGRESSIONS, Kind, compare
    from jevparity.reports.text import counted, one_line
    from jevparity.results import load_report

    before, after = load_report(old), load_report(new)
    for path, report in ((old, before), (new, after)):
        if not report.complete:
            raise KitError(f"{path}: that run did not finish, so it cannot be compared")
    changes = compare(before, after)
    for port in dict.fromkeys(change.port for change in changes):
        click.echo(one_line(port))
        for kind in get_args(Kind):
            for change in (c for c in changes if (c.port, c.kind) == (port, kind)):
                count = f" ({counted(len(change.cases), 'case')})" if change.cases else ""
                click.echo(one_line(f"  {kind}: {change.subject}{count}"))
                for case in change.cases[:_LISTED_CASES] if kind != "newly judged" else ():
                    click.echo(one_line(f"      {case}"))
    regressions = sum(change.kind in REGRESSIONS for change in changes)
    click.echo(f"{counted(len(changes), 'change')}, {counted(regressions, 'regression')}")
    raise SystemExit(1 if regressions else 0)


@click.command()
@_reports
@options.out
@options.strict
def merge(reports: tuple[Path, ...], out: Path, strict: bool) -> None:
    """Join reports from separate jobs into one. `gate` decides on it."""
    from jevparity.gating import merge as merging
    from jevparity.gating.policy import Policy
    from jevparity.reports.terminal import summary
    from jevparity.results import load_report
    from jevparity.running.publishing import publish

    report = merging.merge([load_report(path) for path in reports])
    click.echo("\n".join(summary(publish(report, Policy(strict=strict), out))))
    click.echo(f"Reports: {out / 'verdict.md'}")


@click.command()
@click.argument("report", type=options.PATH)
@click.argument("file", type=options.PATH)
@click.option("--port", "name", help="Which port of the report, if it has several.")
@click.option(
    "--reason", default="", help="For failures not listed yet. Default: each one's cause."
)
@click.option(
    "--deliberate",
    default="",
    metavar="REFERENCE",
    help="Mark failures not listed yet as by design, and say where that is written down.",
)
def known(report: Path, file: Path, name: str | None, reason: str, deliberate: str) -> None:
    """Write a run's failures into FILE as known.

    FILE is a port.toml, or an overlay for --known. Reasons already there are kept.
    """
    from jevparity.gating.known_file import write_known
    from jevparity.reports.text import counted, one_line
    from jevparity.results import load_report

    loaded = load_report(report)
    ports = {port.name: port for port in loaded.ports}
    if name is None and len(ports) != 1:
        raise KitError(f"{report} has {counted(len(ports), 'port')}; choose one with --port")
    if name is not None and name not in ports:
        raise KitError(unknown("port", name, ports))
    port = ports[name] if name else loaded.ports[0]
    if not loaded.complete or port.partial or any(r.outcome == "error" for r in port.results):
        raise KitError(f"{report}: the list can be written only from a whole run with no errors")
    path = file / "port.toml" if file.is_dir() else file
    count = write_known(port, path, reason.strip(), deliberate.strip())
    click.echo(one_line(f"{file}: {counted(count, 'known failure')}"))
