"""Writes the files that are derived from code and data. A test holds that they are current."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from jevparity import catalogue
from jevparity.protocol.schema import protocol_schema
from jevparity.reports.text import markdown
from jevparity.results import Report

ROOT = Path(__file__).parent.parent


def report_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | msgspec.json.schema(Report), indent=2) + "\n"


def requirements_page() -> str:
    lines = [
        "# Requirements",
        "",
        "<!-- Written by scripts/generate.py from fixtures/requirements.toml. -->",
        "",
        "A requirement is a MUST if ADR 0020 says so, if its promise of identical bytes needs it,",
        "or if breaking it leaks a secret or runs a tool that should not run. Our other rulings",
        "are SHOULDs. Where a shipped SDK and the ADR disagree, the ADR wins.",
        "Some MUSTs are the ADR's own policy, and are SHOULDs under the other",
        "[profiles](ci.md#profiles). `jevparity explain ID` adds a requirement's cases, and the",
        "usual fix in each language.",
    ]
    groups: dict[str, list[catalogue.Requirement]] = {}
    for requirement in catalogue.REQUIREMENTS.values():
        groups.setdefault(_group(requirement), []).append(requirement)
    for group, members in groups.items():
        rows = (
            [
                f"`{r.id}`",
                r.level,
                markdown(f"{r.text} {r.outside_adr}".strip()),
                markdown(r.why),
                r.ground,
                r.capability or "each case",
                str(r.since),
            ]
            for r in members
        )
        columns = ["Id", "Level", "Requirement", "Why", "Ground", "Claimed by", "Since suite"]
        lines += _table(group, columns, rows)
    group_of = {name: group for group, names in catalogue.GROUPS.items() for name in names}
    capabilities = (
        [f"`{name}`", markdown(c.text), group_of.get(name, ""), str(c.since)]
        for name, c in catalogue.CAPABILITIES.items()
    )
    lines += _table(
        "Capabilities", ["Name", "Meaning", "In the group", "Since suite"], capabilities
    )
    traits = (
        [
            f"`{name}`",
            markdown(text),
            ", ".join(r.name for r in catalogue.RUNTIMES if name in r.has),
        ]
        for name, text in catalogue.TRAITS.items()
    )
    lines += _table("Traits", ["Name", "Meaning", "Known to have it"], traits)
    profiles = (
        [f"`{name}`", scope.needs, ", ".join(f"`{pattern}`" for pattern in scope.requirements)]
        for name, scope in catalogue.PROFILES.items()
    )
    lines += _table("Profiles", ["Name", "Must claim", "Must be judged, where claimed"], profiles)
    return "\n".join(lines) + "\n"


def _table(title: str, columns: list[str], rows: Iterable[list[str]]) -> list[str]:
    cells = [columns, ["---"] * len(columns), *rows]
    return ["", f"## {title}", "", *(f"| {' | '.join(row)} |" for row in cells)]


def _group(requirement: catalogue.Requirement) -> str:
    group = (requirement.capability or "rules").partition(".")[0]
    return "wire" if group == "limits" else group


GENERATED = {
    ROOT / "fixtures/schemas/protocol.json": lambda: json.dumps(protocol_schema(), indent=2) + "\n",
    ROOT / "fixtures/schemas/report.json": report_schema,
    ROOT / "docs/requirements.md": requirements_page,
}

if __name__ == "__main__":
    for path, render in GENERATED.items():
        path.write_text(render(), "utf-8")
