"""The short summary, for a terminal and for GitHub's annotations."""

from collections.abc import Iterator

from jevparity.reports.findings import Finding
from jevparity.reports.text import counted, one_line, visible
from jevparity.reports.view import PortView, View

_SHOWN_FINDINGS = 12
_SHOWN_ERRORS = 3
_SHOWN_ANNOTATIONS = 10
"""Of each level. GitHub drops the rest of a step's in silence."""


def summary(view: View) -> Iterator[str]:
    for port in view.ports:
        yield from _port(port)
        yield ""
    for name, reason in list(view.report.not_run.items())[:_SHOWN_FINDINGS]:
        yield one_line(f"Not run: {name}: {reason}")
    if (more := len(view.report.not_run) - _SHOWN_FINDINGS) > 0:
        yield f"Not run: and {more:,} more, in report.html"
    for objection in view.ruling.objections:
        if objection.port is None:
            yield one_line(f"! {objection.text}")
    yield f"Verdict: {view.headline}"


def _port(port: PortView) -> Iterator[str]:
    yield one_line(f"{port.report.name}: {port.headline.text} ({port.sdk})")
    if port.claims:
        yield f"  claims: {', '.join(port.claims)}"
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(port.tally.items()))
    yield f"  {counted(port.cases, 'case')}" + (f"; results: {counts}" if counts else "")
    yield f"  judged: {port.extent.lower()}"
    if port.is_held_to_adr:
        yield "  " + " | ".join(f"{name}: {tally.label}" for name, tally in port.adr_checks.items())
    errors = 0
    # Few are shown, so those that block come before worse ones that do not.
    for finding in sorted(port.findings, key=lambda f: not f.blocking)[:_SHOWN_FINDINGS]:
        cases = counted(len(finding.cases), "case")
        yield one_line(f"  - {finding.title} ({finding.status}, {cases}): {finding.example.cause}")
        if finding.example.outcome == "error" and (errors := errors + 1) <= _SHOWN_ERRORS:
            for label, said in finding.example.evidence:
                if label in ("stderr", "Output", "Detail", "The SDK returned"):
                    yield from (
                        f"      {label}| {line}" for line in visible(said).split("\n")[-12:]
                    )
    if len(port.findings) > _SHOWN_FINDINGS:
        yield f"  - and {len(port.findings) - _SHOWN_FINDINGS} more in the verdict"
    for notice in port.notices:
        yield one_line(f"  note: {notice}")
    for objection in port.ruling.objections:
        if objection.port is not None:
            yield one_line(f"  ! {objection.text}")


def annotations(view: View) -> Iterator[str]:
    """GitHub Actions workflow commands, worst first."""
    findings = [(port, finding) for port in view.ports for finding in port.findings]
    findings.sort(key=lambda pair: pair[1].urgency)
    blocking = [_of_finding(port, finding) for port, finding in findings if finding.blocking]
    objections = [
        (objection.port or "jevparity", objection.text)
        for objection in view.ruling.objections
        if not objection.sums_up_findings
    ]
    # No finding shows a wrong commit or a missing port, so findings must not crowd those out.
    half = _SHOWN_ANNOTATIONS // 2
    errors = [*blocking[:half], *objections, *blocking[half:]]
    yield from _within_limit("error", errors)
    yield from _within_limit("warning", [_of_finding(p, f) for p, f in findings if not f.blocking])
    notices = [(port.report.name, text) for port in view.ports for text in port.notices]
    yield from _within_limit("notice", notices)


def _of_finding(port: PortView, finding: Finding) -> tuple[str, str]:
    title = f"{port.report.name}: {finding.title}"
    return title, f"{finding.example.cause}. Rerun: {finding.rerun}"


def _within_limit(level: str, titled: list[tuple[str, str]]) -> Iterator[str]:
    if len(titled) > _SHOWN_ANNOTATIONS:
        shown = titled[: _SHOWN_ANNOTATIONS - 1]
        rest = counted(len(titled) - len(shown), f"more {level}")
        titled = [*shown, ("jevparity", f"{rest}: see the step summary")]
    return (_command(level, title, message) for title, message in titled)


def _command(level: str, title: str, message: str) -> str:
    title, message = (one_line(part).replace("%", "%25") for part in (title, message))
    return f"::{level} title={title.replace(':', '%3A').replace(',', '%2C')}::{message}"
