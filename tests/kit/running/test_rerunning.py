"""`run --failed`, as a maintainer uses it between saves."""

import json
import shutil
from pathlib import Path

import pytest

from jevparity.files import DRIVERS, FIXTURES
from tests.support import Run, jevparity, patched_port, write_port

SOME = "fixture/base or fixture/hardened"
FAILING = {"fixture/hardened", "fixture/hardened@async", "fixture/hardened@with-options"}
PIPE = f'[env]\nPYTHONPATH = "{DRIVERS / "pipes/python"}"'


def mend(port):
    write_port(port, "{python}", DRIVERS / "reference/adapter.py", extra=PIPE)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def rerun(folder, *arguments):
    """The finished command, and the outcomes of each case in its report."""
    done = jevparity("run", "--failed", *arguments, cwd=folder)
    report, outcomes = folder / "jevparity-report/failed/report.json", {}
    for port in json.loads(report.read_bytes())["ports"] if report.exists() else []:
        for result in port["results"]:
            outcomes.setdefault(result["case"], set()).add(result["outcome"])
    return done, outcomes


@pytest.fixture(scope="module")
def after_a_failing_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    patched_port(folder / "port", "html-escaping")
    run = Run(folder / "jevparity-report", "./port", "reference", "-k", SOME, cwd=folder)
    assert (run.status, run.cases("fail")) == (1, FAILING)
    return folder


@pytest.fixture
def folder(after_a_failing_run, tmp_path):
    return Path(shutil.copytree(after_a_failing_run, tmp_path / "work"))


def test_it_reruns_the_failures_on_each_save_and_keeps_the_report(folder):
    kept = contents(folder / "jevparity-report")
    done, outcomes = rerun(folder)
    assert (done.returncode, set(outcomes), "reference:" in done.stdout) == (1, FAILING, False)
    mend(folder / "port")
    for _ in range(2):
        done, outcomes = rerun(folder)
        assert (done.returncode, outcomes) == (0, {case: {"pass"} for case in FAILING})
    assert contents(folder / "jevparity-report") == kept
    assert "partial run" in done.stdout
    refused = jevparity("gate", "jevparity-report/failed", cwd=folder)
    assert (refused.returncode, "(--failed)" in refused.stdout) == (2, True)


def test_a_selection_narrows_it_further(folder):
    assert set(rerun(folder, "./port", "-k", "async")[1]) == {"fixture/hardened@async"}


def test_any_later_run_withdraws_the_rerun_and_a_refused_rerun_keeps_the_report(folder):
    kept = contents(folder / "jevparity-report")
    for later in (["--failed", "--no-such-option"], ["--no-such-option"]):
        assert rerun(folder)[1]
        assert jevparity("run", *later, cwd=folder).returncode == 2
        assert contents(folder / "jevparity-report/failed") == {}
        assert contents(folder / "jevparity-report") == (kept if "--failed" in later else {})


@pytest.mark.parametrize(
    "claimed",
    ['"canonical", ', '"other_clients": ["async"],'],
    ids=["a claim", "a client"],
)
def test_dropping_what_failed_is_no_pass(folder, claimed):
    adapter = (DRIVERS / "reference/adapter.py").read_text("utf-8")
    assert claimed in adapter
    (folder / "port/adapter.py").write_text(adapter.replace(claimed, ""), "utf-8")
    write_port(folder / "port", "{python}", "adapter.py", extra=PIPE)
    done, outcomes = rerun(folder)
    assert not any("fail" in found for found in outcomes.values())
    assert (done.returncode, "Now unclaimed or gone" in done.stdout) == (2, True)


@pytest.mark.parametrize("named", [[], ["./port"]])
def test_it_takes_the_fixtures_profile_and_seed_of_the_last_run(tmp_path, named):
    shutil.copy(FIXTURES / "cases/hardened.json", tmp_path / "mine.json")
    patched_port(tmp_path / "port", "html-escaping")
    arguments = "./port", "--fixtures", "mine.json", "--profile", "adr-0020", "-k", "own/"
    first = Run(tmp_path / "jevparity-report", *arguments, cwd=tmp_path)
    done, outcomes = rerun(tmp_path, *named)
    assert (done.returncode, set(outcomes)) == (1, first.cases("fail"))
    report = json.loads((tmp_path / "jevparity-report/failed/report.json").read_bytes())
    assert (report["ports"][0]["profiles"], report["seed"]) == (["adr-0020"], first.report["seed"])


def test_a_should_that_still_fails_is_no_pass(tmp_path):
    patched_port(tmp_path / "port", "cost-defaults-to-zero")
    Run(tmp_path / "jevparity-report", "./port", "-k", "decode/absent-cost", cwd=tmp_path)
    assert rerun(tmp_path)[0].returncode == 1


def test_a_port_that_would_not_start_has_all_of_its_cases_to_run(tmp_path):
    write_port(tmp_path / "port", "false")
    assert Run(tmp_path / "jevparity-report", "./port", cwd=tmp_path).status == 2
    mend(tmp_path / "port")
    done, outcomes = rerun(tmp_path, "-k", "fixture/base@async")
    assert (done.returncode, outcomes) == (0, {"fixture/base@async": {"pass"}})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "nowhere"], "nowhere has no report.json"),
        (["reference"], "only other ports failed"),
        (["sample-go"], "unknown port 'sample-go'"),
    ],
)
def test_nothing_to_rerun_is_no_pass(folder, arguments, cause):
    done, outcomes = rerun(folder, *arguments)
    assert (done.returncode, cause in done.stderr, outcomes) == (2, True, {})


def test_nor_is_a_report_with_no_failure(tmp_path):
    Run(tmp_path / "jevparity-report", "-k", "fixture/base")
    done, _ = rerun(tmp_path)
    assert (done.returncode, "has no failure to rerun" in done.stderr) == (2, True)
