"""Findings come by harm, lead with the likely case, and keep their address."""

import shlex

from jevparity.results import Result
from tests.stored.runs import ruled, stored_run, turn


def findings(report):
    return ruled(report).ports[0].findings


def test_harm_comes_before_level():
    report = stored_run()
    for name in (
        "retry.statuses",
        "decode.rejects-invalid",
        "secret.redirect",
        "guard.slot-replace",
    ):
        turn(report, name)
    assert [(f.title, f.blocking) for f in findings(report)] == [
        ("guard.slot-replace", False),
        ("secret.redirect", True),
        ("decode.rejects-invalid", False),
        ("retry.statuses", True),
    ]


def test_a_client_that_retries_no_rare_status_is_told_of_529():
    [finding] = findings(
        turn(stored_run(), "retry.statuses", cause="no retry", case="/5[0-9][19]$")
    )
    assert finding.cases[:2] == ["retry/status/529", "retry/status/521"]
    assert finding.problem == "when the service is overloaded (529), no retry"
    assert "-k retry/status/529 " in finding.rerun


def test_the_example_is_a_case_that_names_the_requirement():
    report = turn(stored_run(), "secret.redirect", case="key/redirect-302")
    stray = Result("retry/status/529", "secret.redirect", "MUST", "fail", "c", incidental=True)
    report.ports[0].results.insert(0, stray)
    [finding] = findings(report)
    assert finding.cases == ["secret/key/redirect-302", "retry/status/529"]


def test_an_address_does_not_move_when_other_findings_come_and_go():
    [alone] = findings(turn(stored_run(), "retry.after"))
    together = findings(turn(turn(stored_run(), "retry.after"), "secret.redirect"))
    assert alone.anchor == together[1].anchor != together[0].anchor


def test_each_rerun_has_a_folder_of_its_own_and_the_runs_profiles():
    report = stored_run("toolnexus-python")
    report.ports[0].profiles = ["client"]
    commands = [shlex.split(finding.rerun) for finding in findings(report)]
    folders = {words[words.index("--out") + 1] for words in commands}
    assert len(folders) == len(commands) > 1
    assert all(folder.startswith("jevparity-rerun/") for folder in folders)
    assert commands[0][3:5] == ["--profile", "client"]
