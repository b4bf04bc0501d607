"""What reaches a CI log."""

import re

import pytest
from msgspec.structs import replace

from jevparity.protocol import Sdk
from jevparity.reports.terminal import annotations
from jevparity.results import save_report
from tests.stored.runs import command, ruled, stored_run, turn


@pytest.mark.parametrize(
    "text",
    ["##[warning]x", "a ##vso[task.complete]x", "::add-mask::x", " \t::error::x", "a\n::error::x"],
)
def test_no_text_from_a_port_is_a_workflow_command(tmp_path, monkeypatch, text):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    save_report(stored_run(), tmp_path / "old.json")
    report = turn(turn(stored_run(), "retry.zero", cause=text), "retry.after", "error", text)
    [port] = report.ports
    port.name, port.hello = text, replace(port.hello, sdk=Sdk(text, text), runtime=text)
    next(r for r in port.results if r.outcome == "error").evidence = (("stderr", text),)
    save_report(report, tmp_path / "report.json")
    said = command("gate", tmp_path, "--github")[1]
    said += command("diff", tmp_path / "old.json", tmp_path)[1]
    said += command("known", tmp_path, tmp_path / "known.toml", "--port", "other")[1]
    assert not re.search(r"##\w*\[", said)
    commands = [line for line in said.splitlines() if line.lstrip().startswith("::")]
    assert commands == list(annotations(ruled(report)))


def test_annotations_come_worst_first_and_the_rest_are_counted():
    report = turn(stored_run(), "guard.deny-only")
    for result in report.ports[0].results:
        if result.requirement in ("retry.statuses", "decode.rejects-invalid"):
            result.outcome, result.cause = "fail", result.case
    lines = list(annotations(ruled(report, commit="0" * 40)))
    errors, warnings = (
        [line for line in lines if line.startswith(f"::{level} ")] for level in ("error", "warning")
    )
    assert (len(errors), len(warnings)) == (10, 10)
    assert "guard.deny-only" in errors[0]
    assert any("was not tested at a commit" in line for line in errors)
    assert f"{1 + 204 + 1 - 9} more errors" in errors[-1]
    assert f"{73 - 9} more warnings" in warnings[-1]
