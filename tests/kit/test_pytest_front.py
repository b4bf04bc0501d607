"""`pytest --jevparity` gives the CLI's results, with or without xdist."""

import json
import subprocess
import sys

import junitparser
import pytest

from tests.support import Run, patched_port, small_port, unruly_port


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def results(folder):
    return json.loads((folder / "jevparity-report/report.json").read_text())["ports"][0]["results"]


@pytest.mark.slow
@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_a_test_for_each_case_and_the_same_report(tmp_path, reference, workers):
    (tmp_path / "test_unrelated.py").write_text("raise SystemExit")
    done = run_pytest(tmp_path, "--jevparity", "reference", *workers)
    assert done.returncode == 0, done.stdout
    assert f"{len(reference.cases('pass'))} passed" in done.stdout
    assert results(tmp_path) == reference.results
    assert (tmp_path / "jevparity-report/verdict.md").read_text() == reference.verdict


@pytest.mark.slow
@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_failures_are_failed_tests_with_their_evidence(tmp_path, workers):
    port = patched_port(tmp_path / "port", "html-escaping")
    done = run_pytest(
        tmp_path, f"--jevparity={port}", "-k", "fixture", "--junitxml=j.xml", *workers
    )
    assert done.returncode == 1
    assert "First difference at byte" in done.stdout
    [suite] = junitparser.JUnitXml.fromfile(str(tmp_path / "j.xml"))
    failed = {case.name for case in suite if not case.is_passed}
    assert failed == Run(tmp_path / "cli", port, "-k", "fixture").cases("fail")


@pytest.mark.slow
def test_nothing_judged_is_not_a_pass_and_a_bad_port_is_a_usage_error(tmp_path):
    port = unruly_port(tmp_path / "port", "wire-only")
    done = run_pytest(tmp_path, f"--jevparity={port}", "-k", "static")
    assert (done.returncode, "skipped" in done.stdout, "passed" in done.stdout) == (1, True, False)
    done = run_pytest(tmp_path, "--jevparity", "refrence")
    assert (done.returncode, "did you mean 'reference'" in done.stderr) == (4, True)


@pytest.mark.slow
def test_it_runs_beside_tests_that_are_named(tmp_path):
    (tmp_path / "test_own.py").write_text("def test_hardened(jev_server): assert jev_server.url")
    done = run_pytest(tmp_path, "test_own.py", "--jevparity", "reference", "-k", "hardened")
    assert (done.returncode, "4 passed" in done.stdout) == (0, True), done.stdout


def test_the_bare_option_tests_the_port_here_with_the_names_of_pytest_8_3(tmp_path):
    (tmp_path / "older.py").write_text("import pytest\nvars(pytest).pop('TerminalReporter', None)")
    small_port(tmp_path, name="mine")
    options = "-p older --jevparity --jevparity-profile client -k fixture/base"
    done = run_pytest(tmp_path, *options.split())
    [port] = json.loads((tmp_path / "jevparity-report/report.json").read_text())["ports"]
    assert (port["name"], port["profiles"], done.returncode) == ("mine", ["client"], 1)
