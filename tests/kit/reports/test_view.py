"""What the first screen says, in HTML and in Markdown."""

import re

import pytest
from msgspec.structs import replace

from jevparity.gating.policy import Policy, decide
from jevparity.reports import output
from jevparity.reports.glossary import REPORT_TERMS
from jevparity.reports.headline import MAY_SHIP, Answer
from jevparity.reports.view import view_of
from jevparity.results import Result
from tests.growth import lines_run
from tests.stored.runs import ruled, stored_run, turn


def pages(view):
    return ["".join(output.page(view)), output.verdict(view)]


def decided(report):
    return view_of(report, decide(report, Policy()))


def test_every_answer_says_whether_to_ship_and_has_a_meaning():
    assert set(MAY_SHIP) == set(Answer) <= set(REPORT_TERMS)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("reference", ["Yes", "ADR 0020: conformant", "None found.", "All 76 requirements"]),
        ("sample-go", ["53 of 76 requirements; 23 not tried"]),
        ("typesafe-python", ["No", "client: not conformant", "echoes the key in a 401, a secret"]),
    ],
)
def test_the_answer_comes_before_the_findings(name, words):
    for page in pages(ruled(stored_run(name))):
        opening = re.split(r'<form id="filters"|<details', page)[0]
        assert [phrase for phrase in words if phrase not in opening] == []


def test_a_client_is_not_shown_the_adrs_gates():
    for page in pages(ruled(stored_run("typesafe-python"))):
        assert "The four gates of ADR 0020" not in page


def test_the_worst_problem_is_one_that_blocks():
    report = turn(stored_run(), "guard.slot-replace", cause="displaced")
    assert ruled(report).ports[0].worst_problem == "Displaced."
    assert "not tested at a commit" in ruled(report, commit="0" * 40).ports[0].worst_problem
    assert ruled(turn(report, "retry.after", cause="early")).ports[0].worst_problem == "Early."


def test_a_breach_that_was_only_come_across_does_not_count_as_judged():
    report = stored_run("sample-go")
    stray = Result("fixture/base", "llm.schema", "MUST", "fail", "c", incidental=True)
    report.ports[0].results.append(stray)
    assert "llm.schema" in ruled(report).ports[0].untried


def test_a_partial_run_clears_nothing():
    report = stored_run()
    report.ports[0].partial = "-k base"
    view = decided(report)
    assert view.ports[0].may_ship == "Not known"
    for page in pages(view):
        assert "nothing blocks" not in page.lower()
        assert "cannot clear a release" in page


def test_observations_are_shown():
    report = stored_run()
    report.ports[0].observations = {"resuming one halt twice": "the tool ran again"}
    for page in pages(ruled(report)):
        assert "resuming one halt twice: the tool ran again" in page


def test_bytes_marks_a_disagreement_and_names_who_was_left_out():
    report = stored_run("reference", "sample-go", "typesafe-js")
    turn(report, "canonical.bytes", case="fixture/hardened")
    report.ports[0].digests["fixture/hardened"] = "f" * 64
    for page in pages(decided(report)):
        assert page.count("DISAGREES") == 1
        assert re.search(r"Not compared, since byte identity is not claimed: .*typesafe-js", page)


@pytest.mark.slow
def test_thirty_failing_ports_fit_a_comment_with_every_link_whole(tmp_path):
    report = stored_run("toolnexus-python")
    report.ports = [replace(report.ports[0], name=f"sdk-{number}") for number in range(30)]
    output.write_all(decided(report), tmp_path)
    verdict = (tmp_path / "verdict.md").read_text()
    assert "Cut short" not in verdict
    assert verdict.count("| **No** |") == verdict.count("## Findings: ") == 30
    links = re.findall(r"\]\(([^#)]*)#([^)]+)\)", verdict)
    assert len(links) >= 30
    for file, anchor in links:
        assert f'id="{anchor}"' in (tmp_path / (file or "verdict.md")).read_text()


@pytest.mark.slow
def test_ten_times_the_ports_take_no_more_than_ten_times_the_work():
    def work_for(count):
        report = turn(stored_run("typesafe-js"), "request.shape")
        [port] = report.ports
        port.results = [result for result in port.results if result.case == "fixture/base"]
        report.ports = [replace(port, name=f"sdk-{number}") for number in range(count)]
        ruling = decide(report, Policy())
        return lines_run(lambda: "".join(output.page(view_of(report, ruling))))

    work_for(1)  # Compiles the templates.
    assert work_for(300) <= 10 * work_for(30)
