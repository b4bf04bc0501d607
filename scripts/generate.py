"""Writes the files that are derived from code and data. A test holds that they are current."""

import json
from itertools import groupby
from pathlib import Path

import msgspec

from jevparity import catalogue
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
        "`jevparity explain ID` adds a requirement's cases, and the usual fix in each language.",
    ]
    for group, members in groupby(catalogue.REQUIREMENTS.values(), _group):
        lines += ["", f"## {group}", "", "| Id | Level | Requirement | Why | Ground | Claimed by |"]
        lines.append("|---|---|---|---|---|---|")
        lines += (
            f"| `{r.id}` | {r.level} | {markdown(r.text)} | {markdown(r.why)} | {r.ground} "
            f"| {r.capability or 'each case'} |"
            for r in members
        )
    capabilities = {name: c.text for name, c in catalogue.CAPABILITIES.items()}
    for title, meanings in (("Capabilities", capabilities), ("Traits", catalogue.TRAITS)):
        lines += ["", f"## {title}", "", "| Name | Meaning |", "|---|---|"]
        lines += (f"| `{name}` | {markdown(text)} |" for name, text in meanings.items())
    return "\n".join(lines) + "\n"


def _group(requirement: catalogue.Requirement) -> str:
    group = (requirement.capability or "rules").partition(".")[0]
    return "wire" if group == "limits" else group


GENERATED = {
    ROOT / "fixtures/schemas/report.json": report_schema,
    ROOT / "docs/requirements.md": requirements_page,
}

if __name__ == "__main__":
    for path, render in GENERATED.items():
        path.write_text(render(), "utf-8")
