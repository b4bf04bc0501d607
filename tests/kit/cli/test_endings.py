"""Trouble with the machine, or a bug of ours, is never status 1."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from jevparity.cli import main
from jevparity.running import runner

KIT = [sys.executable, "-m", "jevparity"]
needs_a_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        pytest.param('"$@" >/dev/full', 2, "cannot write to stdout", marks=needs_a_full_device),
        pytest.param('"$@" 2>/dev/full', 0, "", marks=[needs_a_full_device, slow]),
        ('"$@" <&- >&- 2>&-', 0, ""),
        ('ulimit -n 24; "$@"', 2, "too few file descriptors"),
        pytest.param('ulimit -S -n 24; "$@"', 0, "", marks=slow),
        pytest.param('ulimit -f 0; "$@"', 2, "cannot write", marks=slow),
        pytest.param('mkdir gone; cd gone; rmdir ../gone; "$@"', 2, "No such file", marks=slow),
    ],
)
def test_a_run_on_a_hard_machine(tmp_path, script, status, said):
    command = ["sh", "-c", script, "sh", *KIT, "run", "-k", "fixture/base"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert said in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("argument", "status"), [("--help", 0), ("no-such-command", 2)])
def test_a_reader_that_has_left_changes_no_status(argument, status):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert subprocess.run([*KIT, argument], stdout=pipe, stderr=pipe).returncode == status


def test_a_bug_is_called_ours_with_its_traceback(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "suite", lambda *_: 1 / 0)
    done = CliRunner().invoke(main, ["run", "reference", "--out", str(tmp_path)])
    assert done.exit_code == 2
    assert "a bug in jevparity" in done.stderr
    assert "Traceback" in done.stderr
    assert "ZeroDivisionError" in done.stderr
