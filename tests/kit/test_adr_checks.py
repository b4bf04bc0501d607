"""The ADR's four checks pass the reference, fail a broken port, and cannot be cheated."""

import re

import pytest

from jevparity.catalogue import REQUIREMENTS
from tests.support import Run, patched_port, unruly_port


def check_row(run):
    table = run.verdict.partition("## The four gates")[2]
    table = re.sub(r"\[(.*?)\]\(#.*?\)", r"\1", table)
    header, _, row = [line for line in table.splitlines() if line.startswith("|")][:3]
    cells = ([cell.strip() for cell in line.split("|")[2:6]] for line in (header, row))
    return {check: cell.split()[0] for check, cell in zip(*cells, strict=True)}


def test_the_reference_passes_every_requirement_with_nothing_unclaimed(reference):
    assert reference.status == 0
    assert reference.outcomes() == {requirement: {"pass"} for requirement in REQUIREMENTS}
    assert reference.verdict.startswith("# ADR 0020: conformant\n")
    assert set(check_row(reference).values()) == {"pass"}


@pytest.mark.parametrize(
    ("patch", "check", "requirement"),
    [
        ("html-escaping", "Byte identity", "canonical.bytes"),
        ("static-ignores-state", "Static verdicts", "static.verdicts"),
        ("halt-runs-the-tool", "Path B", "pathb.halt"),
        ("asking-skips-later-hooks", "Deny-only", "guard.deny-only"),
    ],
)
@pytest.mark.slow
def test_a_port_broken_for_one_check_fails_that_check(tmp_path, patch, check, requirement):
    selected = "fixture/ or static/ or pathb/list or deny-only/list/first"
    run = Run(tmp_path / "out", patched_port(tmp_path, patch), "-k", selected)
    assert run.status == 1
    assert requirement in run.requirements("fail")
    failing = {name for name, state in check_row(run).items() if state == "FAIL"}
    # A call that runs without its approval fails both checks on the loop, where a judge is in it.
    on_the_loop = {"Path B", "Deny-only"}
    assert failing == (on_the_loop if check in on_the_loop else {check})


def test_a_byte_mismatch_shows_where_and_why(tmp_path):
    patched_port(tmp_path / "port", "html-escaping")
    run = Run(tmp_path / "out", "port", "-k", "hardened", cwd=tmp_path)
    assert "HTML escaping" in run.verdict
    assert "in $.questions._owner.criteria.alpha" in run.verdict
    assert "expected: <none>" in run.verdict
    assert "seen:     \\u003cnone>" in run.verdict
    assert "jevparity run ./port -k fixture/hardened" in run.verdict


@pytest.mark.parametrize("cheat", ["canned", "refuses-all", "says-nothing"])
@pytest.mark.slow
def test_an_adapter_that_sends_nothing_passes_nothing(tmp_path, cheat):
    run = Run(tmp_path / "out", unruly_port(tmp_path, cheat))
    assert run.status == 1
    assert run.cases("pass") == set()
    assert len(run.results) > 1000
