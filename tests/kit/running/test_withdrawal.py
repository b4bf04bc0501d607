"""However a run ends, by either front, no earlier report is left to pass for it."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from jevparity.cli import main
from jevparity.running.withdrawal import withdraw
from tests.support import USERS_FILES, earlier_reports, small_port, write_files


@pytest.fixture
def out(tmp_path, short_run, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"broken/port.toml": "name = "}))
    return earlier_reports(tmp_path / "out", short_run)


@pytest.mark.parametrize(
    "line",
    [
        "run refrence --out out",
        "run broken --out=out",
        "run --out out --fixtures missing.json",
        "run --out out --known missing.toml",
        "run --out out -k (",
        "run --out out --shard 5/4",
        "run --out out --profile clinet",
        "run --stict --out out",
        "run --strict=yes --out out",
        "run --seed x --out out",
        "run -khello --out out --seed",
        "run --sdk --out out",
        "--strict run --out out",
    ],
)
def test_a_refused_run(out, line):
    assert CliRunner().invoke(main, line.split()).exit_code == 2
    assert set(os.listdir(out)) == USERS_FILES.keys()


def test_the_default_folder_is_withdrawn_only_when_it_is_the_runs(out):
    default = out.rename("jevparity-report")
    for line in ("run --help", "run refrence --out other", "explain run"):
        CliRunner().invoke(main, line.split())
    assert (default / "report.json").exists()
    CliRunner().invoke(main, ["run", "refrence"])
    assert set(os.listdir(default)) == USERS_FILES.keys()


def test_a_run_of_another_port(out):
    small_port(out.parent, name="mine")
    CliRunner().invoke(main, ["run", "--out", "out", "-k", "no-such-case"])
    assert {path.name for path in out.glob("*-*")} - USERS_FILES.keys() == {
        "badge-mine.svg",
        "verdict-mine.md",
    }


def test_a_report_behind_a_link_is_withdrawn_and_the_link_stays(out):
    published = (out / "badge-reference.svg").rename(out.parent / "published.svg")
    (out / "badge-reference.svg").symlink_to(published)
    withdraw(out)
    assert (published.exists(), (out / "badge-reference.svg").is_symlink()) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "files", "withdrawn"),
    [
        ("--jevparity refrence", {}, True),
        ("--jevparity --no-such-option", {}, True),
        ("--jevparity --jevparity-seed x", {}, True),
        ("--jevparity --jevparity-profile clinet", {}, True),
        ("--jevparity -k (", {}, True),
        ("--jevparity -k no_such_case", {}, True),
        ("--jevparity -k no_such_case -n 2", {}, True),
        ("missing.py --jevparity", {}, True),
        ("test_own.py --jevparity", {"test_own.py": "import missing"}, True),
        ("--jevparity", {"conftest.py": "import missing"}, True),
        ("--no-such-option", {"pytest.ini": "[pytest]\naddopts = --jevparity=reference"}, True),
        ("@options", {"options": "--jevparity=refrence"}, True),
        ("--jevparity --collect-only", {}, False),
        ("--jevparity --help", {}, False),
        ("", {}, False),
    ],
)
def test_a_pytest_run_that_reaches_no_case(out, line, files, withdrawn):
    write_files(out.parent, files)
    command = [sys.executable, "-m", "pytest", "--jevparity-out=out", *line.split()]
    subprocess.run(command, capture_output=True)
    assert (set(os.listdir(out)) == USERS_FILES.keys()) == withdrawn
