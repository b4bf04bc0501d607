"""The short summary, for a terminal and for GitHub's annotations."""

from collections.abc import Iterator

from jevparity.reports.text import counted, one_line, visible
from jevparity.reports.view import PortView, View

_SHOWN_FINDINGS = 12
_SHOWN_ERRORS = 3


def summary(view: View) -> Iterator[str]:
    for port in view.ports:
        yield from _port(port)
        yield ""
    for name, reason in list(view.report.not_run.items())[:_SHOWN_FINDINGS]:
        yield one_line(f"Not run: {name}: {reason}")
    for objection in view.ruling.objections:
        if objection.port is None:
            yield one_line(f"! {objection.text}")
    yield f"Verdict: {view.answer}"


def _port(port: PortView) -> Iterator[str]:
    yield one_line(f"{port.report.name}: {port.answer} ({port.sdk})")
    if port.claims:
        yield f"  claims: {', '.join(port.claims)}"
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(port.tally.items()))
    yield f"  {counted(port.cases, 'case')}" + (f"; results: {counts}" if counts else "")
    yield "  " + " | ".join(f"{gate}: {tally.label}" for gate, tally in port.gates.items())
    errors = 0
    for finding in port.findings[:_SHOWN_FINDINGS]:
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
    for objection in port.ruling.objections:
        if objection.port is not None:
            yield one_line(f"  ! {objection.text}")


def annotations(view: View) -> Iterator[str]:
    """GitHub Actions workflow commands."""
    for objection in view.ruling.objections:
        yield _command("error", objection.port or "jevparity", objection.text)
    for port in view.ports:
        for finding in port.findings:
            title = f"{port.report.name}: {finding.title}"
            message = f"{finding.example.cause}. Rerun: {finding.rerun}"
            yield _command("error" if finding.blocking else "warning", title, message)


def _command(level: str, title: str, message: str) -> str:
    title, message = (one_line(part).replace("%", "%25") for part in (title, message))
    return f"::{level} title={title.replace(':', '%3A').replace(',', '%2C')}::{message}"
