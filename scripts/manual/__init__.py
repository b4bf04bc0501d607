"""The parts of the manual that are written from data. scripts/generate.py writes them out."""

import re
from pathlib import Path

import jinja2

from jevparity.reports import text

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
ADR_URL = (
    "https://github.com/muthuishere/toolnexus/blob/HEAD/docs/adr/"
    "0020-classifier-is-to-judgments-what-tool-is-to-actions.md"
)


def rendered(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.jinja").render(values).rstrip() + "\n"


def _prose(line: str) -> str:
    """A line in which only code spans are markup."""
    # Splitting leaves the code spans at the odd places.
    pieces = enumerate(re.split(r"(`[^`]+`)", line))
    return "".join(piece if at % 2 else text.markdown(piece) for at, piece in pieces)


def _anchor(requirement_id: str) -> str:
    """The address of a heading that is an id, on the site and on GitHub alike."""
    return requirement_id.replace(".", "")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    anchor=_anchor,
    md=text.markdown,
    prose=_prose,
    code=text.code,
    counted=text.counted,
    sentence=text.sentence,
)
_TEMPLATES.globals.update(ADR_URL=ADR_URL)
