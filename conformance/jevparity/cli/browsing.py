"""Commands that look things up: `list`, `explain` and `toolchains`."""

import click

from jevparity.errors import KitError

_LISTED_CASES = 12


@click.command("list")
@click.argument(
    "what",
    required=False,
    type=click.Choice(["ports", "profiles", "requirements", "capabilities", "cases"]),
)
@click.option("--port", default="reference", show_default=True, help="Whose cases to list.")
def list_(what: str | None, port: str) -> None:
    """Show ports, profiles, requirements, capabilities or cases."""
    from collections import Counter

    from jevparity import catalogue
    from jevparity.ports.config import bundled_names, load_port
    from jevparity.reports.text import counted

    def table(title: str, rows: dict[str, str]) -> None:
        width = max(map(len, rows))
        lines = [f"{name:{min(width, 30)}}  {text}" for name, text in rows.items()]
        click.echo("\n".join(lines) if what else "\n  ".join([title, *lines]) + "\n")

    if what in (None, "ports"):
        table("Ports", {name: load_port(name).config.description for name in bundled_names()})
    if what in (None, "profiles"):
        table("Profiles", {name: scope.needs for name, scope in catalogue.PROFILES.items()})
    if what in (None, "requirements"):
        listed = catalogue.REQUIREMENTS.values()
        table("Requirements", {r.id: f"{r.level:6}  {r.text}" for r in listed})
    if what == "capabilities":
        traits = {name: f"(runtime trait) {text}" for name, text in catalogue.TRAITS.items()}
        table("Capabilities", {n: c.text for n, c in catalogue.CAPABILITIES.items()} | traits)
    if what == "cases":
        table("Cases", {name: ", ".join(named) for name, named in _cases(port).items()})
    if what is None:
        families = Counter(name.partition("/")[0] for name in _cases(port))
        title = "Cases (`jevparity list cases` names each)"
        table(title, {f"{family}/": counted(count, "case") for family, count in families.items()})


@click.command()
@click.argument("requirement_id", metavar="ID")
def explain(requirement_id: str) -> None:
    """Show a requirement, its reason, its cases and the usual fix."""
    from jevparity import catalogue
    from jevparity.ports.languages import advice_on

    found = catalogue.requirement(requirement_id)
    cases = [name for name, named in _cases("reference").items() if found.id in named]
    advice = advice_on(found.topic)
    more = len(cases) - _LISTED_CASES
    lines = [
        f"{found.id} ({found.level}; ground: {found.ground})",
        click.wrap_text(found.text, 100, "  ", "  "),
        *([f"  {note}"] if (note := found.outside_adr) else []),
        f"\nWhy: {found.why}",
        f"Claimed by: {found.capability or 'whatever each case needs'}",
        f"\nUsual fix: {found.fix}",
        *(
            click.wrap_text(f"{name:12}{text}", 100, "  ", " " * 14)
            for name, text in advice.items()
        ),
        f"\nCases ({len(cases)}, on the reference):",
        *(f"  {name}" for name in cases[:_LISTED_CASES]),
        *([f"  and {more} more: jevparity list cases | grep {found.id}"] if more > 0 else []),
    ]
    click.echo("\n".join(lines))


@click.command()
@click.option("--install", is_flag=True, help="Install them all from conda-forge, into the cache.")
def toolchains(install: bool) -> None:
    """Show or install the toolchains of the bundled ports."""
    import subprocess

    from jevparity.ports import toolchains as chains

    programs = chains.bundled_programs()
    wanted = install and not all(map(chains.find, programs))
    if wanted and subprocess.run(chains.install_command(), check=False).returncode:
        raise KitError("the toolchains could not be installed; the output above says why")
    for program in programs:
        click.echo(
            f"{program:9}{chains.find(program) or 'missing: run `jevparity toolchains --install`'}"
        )


def _cases(spec: str) -> dict[str, tuple[str, ...]]:
    """A port's cases depend on the compositions in its handshake."""
    from jevparity.cases.suite import suite
    from jevparity.running.runner import handshakes, make_plan

    [hello] = handshakes(make_plan([spec], [], [], None, 0))
    if hello is None:
        raise KitError(f"{spec} would not start; `jevparity run {spec}` says why")
    return {case.name: case.requirements for case in suite(hello)}
