"""Killing the kit leaves no process behind."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support import leftovers, wait_until, write_port

# One child leaves the group, one drops its environment, and none heeds a polite signal.
HUNG = """
import os, signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen(["sleep", "60"], start_new_session=True)
subprocess.Popen(["sleep", "60"], env={"PATH": os.environ["PATH"]})
time.sleep(60)
"""


@pytest.mark.parametrize(
    ("command", "builds"),
    [
        (["jevparity", "run"], False),
        (["jevparity", "build"], True),
        pytest.param(["jevparity", "run"], True, marks=pytest.mark.slow),
        pytest.param(["jevparity", "fuzz"], False, marks=pytest.mark.slow),
        pytest.param(["pytest", "--jevparity=."], False, marks=pytest.mark.slow),
    ],
)
@pytest.mark.usefixtures("own_cache")
def test_sigkill_to_the_kits_whole_group(tmp_path, command, builds):
    (tmp_path / "hung.py").write_text(HUNG)
    build = '[build]\ncommands = [["{python}", "hung.py"]]' if builds else ""
    write_port(tmp_path, "{python}", "hung.py", extra=f"timeout = 60\n{build}")
    with subprocess.Popen([sys.executable, "-m", *command], cwd=tmp_path, process_group=0) as kit:
        try:
            wait_until(
                lambda: [p["cmdline"] for p in leftovers(tmp_path)].count(["sleep", "60"]) > 1
            )
        finally:
            os.killpg(kit.pid, signal.SIGKILL)
    wait_until(lambda: not leftovers(tmp_path))
