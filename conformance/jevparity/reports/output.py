"""Writes a report in every format."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import jinja2

from jevparity.cases.client.options import D3_OPTIONS
from jevparity.catalogue import ADR_CHECKS, REQUIREMENTS
from jevparity.errors import KitError
from jevparity.files import replacing
from jevparity.gating.coverage import is_gated
from jevparity.gating.policy import blocks
from jevparity.reports import text
from jevparity.reports.agreement import agreement_of
from jevparity.reports.findings import evidence_of, exchange_of
from jevparity.reports.glossary import REPORT_TERMS, anchor_of
from jevparity.reports.headline import Answer
from jevparity.reports.view import PortView, View
from jevparity.results import Result, save_report

COMMENT_CHARACTERS = 60_000
"""GitHub refuses a comment over 65,536."""
_CHUNKS_IN_A_WRITE = 10_000
_BADGE_COLOURS = {
    Answer.CONFORMANT: "#2e7d32",
    Answer.NOT_CONFORMANT: "#c62828",
    Answer.NOT_JUDGED: "#616161",
}
_FOOTER = rb"Suite \d+, jevparity .* Every reply came from a mock"
# What each file has held since the first release. `written_files` knows ours by these.
_SIGNATURES = {
    "report.json": rb'\A\W*format"\s*:\s*\d+\s*,\s*"kit"|"kit"\s*:[\s\S]*"rerun"\s*:',
    "verdict.md": _FOOTER + rb"|Cut short to fit a comment\. The rest is in report\.html",
    "report.html": _FOOTER,
    "junit.xml": rb'<testsuites name="jevparity">',
}


class _Room(NamedTuple):
    """How much of each port verdict.md shows."""

    findings_in_full: int
    findings_in_a_line: int
    has_appendices: bool


_ROOMS = [
    *(_Room(in_full, 40, True) for in_full in (100, 40, 25, 15, 10, 5)),
    *(_Room(in_full, 20, False) for in_full in (5, 2, 1)),
    *(_Room(0, in_a_line, False) for in_a_line in (10, 3, 0)),
]


def written_files(folder: Path) -> list[Path]:
    """The files that any release of the kit wrote in a folder, with report.json first.

    A file is ours if it holds what we write under that very name. So a user's own
    `verdict-notes.md` is not, and neither is a copy of a badge that they kept under another name.
    """
    candidates = [folder / name for name in _SIGNATURES]
    candidates += sorted([*folder.glob("verdict-*.md"), *folder.glob("badge-*.svg")])
    try:
        return [path for path in candidates if path.is_file() and _is_ours(path)]
    except OSError as error:
        raise KitError(f"cannot read {error.filename}: {error.strerror}") from None


def _is_ours(path: Path) -> bool:
    content = path.read_bytes()
    if path.name in _SIGNATURES:
        return re.search(_SIGNATURES[path.name], content) is not None
    slug, written = path.stem.partition("-")[2], content.decode(errors="replace")
    if path.suffix == ".svg":
        return f">ADR 0020: {slug}</text>" in written or f">jevparity: {slug}</desc>" in written
    # The heading is "# NAME: ANSWER", and either part may hold a colon of its own.
    heading = written.partition("\n")[0].removeprefix("# ")
    names = (text.from_markdown(heading[: colon.start()]) for colon in re.finditer(": ", heading))
    return "| Requirement | Level | Results |" in written and slug in map(text.slug, names)


def write_all(view: View, folder: Path) -> None:
    """Replace whatever the kit wrote there before, so that no other port's badge stays behind."""
    slugs = {port.slug for port in view.ports}
    for path in written_files(folder):
        if path.name not in _SIGNATURES and path.stem.partition("-")[2] not in slugs:
            try:
                path.unlink()
            except OSError as error:
                raise KitError(f"cannot remove {path}: {error.strerror}") from None
    save_report(view.report, folder / "report.json")
    _write(folder / "verdict.md", [verdict(view)])
    _write(folder / "junit.xml", junit(view))
    _write(folder / "report.html", page(view))
    for port in view.ports:
        _write(folder / f"verdict-{port.slug}.md", _template("port.md").generate(port=port))
        _write(folder / f"badge-{port.slug}.svg", [badge(port)])


def verdict(view: View) -> str:
    """Markdown that fits a comment: as many findings in full as there is room for."""
    agreement = agreement_of(view)
    for room in _ROOMS:
        rendered = _template("verdict.md").render(view=view, room=room, agreement=agreement)
        if len(rendered) <= COMMENT_CHARACTERS:
            return rendered
    kept = rendered[: COMMENT_CHARACTERS - 100].rpartition("\n")[0]
    return f"{kept}\n\nCut short to fit a comment. The rest is in report.html.\n"


def page(view: View) -> Iterable[str]:
    return _template("page/report.html").generate(view=view, agreement=agreement_of(view))


def junit(view: View) -> Iterable[str]:
    """Streamed from a template, since a tree of 100,000 test cases would double peak memory."""
    suites = ((port, _test_cases(port)) for port in view.ports)
    return _template("junit.xml").generate(view=view, suites=suites)


def badge(port: PortView) -> str:
    words = port.headline.text.replace(Answer.PARTIAL_RUN, "partial run")
    return badge_of(port.slug, words, port.answer)


def badge_of(label: str, words: str, answer: Answer) -> str:
    colour = _BADGE_COLOURS.get(answer, "#9a6700")
    return _template("badge.svg").render(slug=label, words=words, colour=colour)


def case_status(port: PortView, results: list[Result]) -> tuple[str, list[Result]]:
    """How a test runner should show one case, and the results that say why, worst first."""
    unhappy = [result for result in results if result.outcome not in ("pass", "unclaimed")]
    blocking = [result for result in unhappy if blocks(port.report, result, port.ruling.policy)]
    errors = [r for r in unhappy if r.outcome == "error" and is_gated(port.report, r)]
    for status, causes in (("failure", blocking), ("error", errors)):
        if causes:
            return status, [*causes, *(result for result in unhappy if result not in causes)]
    if unhappy:
        return "tolerated", unhappy
    is_judged = any(result.outcome == "pass" for result in results)
    return ("passed", []) if is_judged else ("skipped", results)


def explained(results: list[Result]) -> str:
    """One line for each result that did not pass."""
    return "\n".join(
        f"{r.requirement} ({r.level}) {r.outcome}: {r.cause}"
        + (f" [{r.reason}]" if r.reason else "")
        + (f" [deliberate: {r.deliberate}]" if r.deliberate else "")
        for r in results
    )


def _test_cases(port: PortView) -> list[tuple[str, str, list[Result]]]:
    by_case = groupby(port.report.results, lambda result: result.case)
    return [(case, *case_status(port, list(results))) for case, results in by_case]


def _write(path: Path, chunks: Iterable[str]) -> None:
    """In pieces, since the whole text could take four bytes of memory for each character."""
    left = iter(chunks)
    with replacing(path) as stream:
        while piece := list(islice(left, _CHUNKS_IN_A_WRITE)):
            stream.write("".join(piece).encode())


@cache
def _environment(markup: bool) -> jinja2.Environment:
    def printable(value: object) -> object:
        return text.visible(value) if type(value) is str else value

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("jevparity.reports"),
        autoescape=markup,
        finalize=printable if markup else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        md=text.markdown,
        summary=text.summary,
        code=text.code,
        fenced=text.fenced,
        counted=text.counted,
        explained=explained,
        evidence=evidence_of,
        exchange=exchange_of,
        term_anchor=anchor_of,
    )
    environment.globals.update(
        ADR_CHECKS=ADR_CHECKS,
        TERMS=REPORT_TERMS,
        REQUIREMENTS=REQUIREMENTS,
        D3_OPTIONS=D3_OPTIONS,
    )
    return environment


def _template(name: str) -> jinja2.Template:
    return _environment(not name.endswith(".md")).get_template(f"{name}.jinja")
