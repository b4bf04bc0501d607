"""The project's words, from glossary.toml. The manual lists all, and a report those it uses."""

import re
from pathlib import Path

import msgspec

from jevparity.files import read_toml


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    in_reports: bool
    terms: dict[str, str]
    """Each term's meaning, in a line."""


GLOSSARY = msgspec.convert(read_toml(Path(__file__).with_name("glossary.toml")), dict[str, Section])
REPORT_TERMS = {
    term: meaning
    for section in GLOSSARY.values()
    if section.in_reports
    for term, meaning in section.terms.items()
}


def anchor_of(term: str) -> str:
    return "term-" + re.sub(r"\W+", "-", term)
