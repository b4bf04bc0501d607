"""Whatever an adapter does, the run ends, the report is whole, and no process is left."""

import json
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from tests.support import Run, earlier_reports, jevparity, leftovers, unruly_port, write_port

CASES = "fixture/ or state/"
KIT_THAT_PRINTS_ITS_PEAK = """
import atexit, resource
from jevparity.cli import main
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        ("exits", "the adapter exited with status 3"),
        ("hangs", "the adapter gave no reply within 5 s"),
        ("logs-to-stdout", "log to stderr"),
        ("invalid-utf-8", "invalid UTF-8"),
        ("answers-twice", "answered one message twice"),
        ("answers-late", "answered one message twice"),
        ("wrong-shape", "does not follow the protocol"),
        ("gigabyte-line", "a line over 4 MiB"),
        ("floods-stderr", "flooded stderr"),
    ],
)
def test_only_the_case_in_hand_is_charged(tmp_path, behaviour, cause):
    port = unruly_port(tmp_path / "port", behaviour, extra="timeout = 5\nprocesses = 1")
    run = Run(tmp_path / "out", port, "-k", f"{CASES} or retry/after/1s")
    assert run.status == 2
    assert run.cases("error") == {"fixture/base"}
    assert len(run.cases("pass")) > 40
    assert not run.cases("fail")
    assert cause in run.verdict
    assert cause in run.stdout
    if behaviour in ("exits", "hangs"):
        assert "last words" in run.verdict
        assert "last words" in run.stdout
    assert leftovers(port) == []


@pytest.mark.parametrize("behaviour", ["gigabyte-line", "floods-stderr"])
def test_the_runners_memory_stays_bounded(tmp_path, behaviour):
    command = ["run", unruly_port(tmp_path, behaviour), "-k", "fixture/base", "--out", tmp_path]
    # A process starts with its parent's peak as its own, so a small shell stands between.
    shell = ["sh", "-c", '"$@"; exit $?', "sh"]
    done = subprocess.run(
        [*shell, sys.executable, "-c", KIT_THAT_PRINTS_ITS_PEAK, *command], capture_output=True
    )
    assert done.returncode == 2
    peak = int(done.stdout.splitlines()[-1])
    assert peak / (1024 if sys.platform == "linux" else 1024**2) < 300


@pytest.mark.slow
def test_an_adapter_that_never_reads_is_given_up(tmp_path):
    hello = {"protocol": 1, "sdk": {"name": "s", "version": "1"}, "runtime": "sh"}
    reply = json.dumps({"id": 1, "ok": hello | {"capabilities": ["wire"]}})
    port = write_port(
        tmp_path / "port", "sh", "-c", f"echo '{reply}'; exec sleep 600", extra="timeout = 0.5"
    )
    run = Run(tmp_path / "out", port, timeout=120)
    assert run.status == 2
    assert {result["outcome"] for result in run.results} == {"error", "unclaimed"}
    assert "given up" in run.verdict
    assert len(run.results) == run.report["ports"][0]["planned"]
    assert leftovers(port) == []


@pytest.mark.slow
def test_one_operation_that_always_crashes_does_not_stop_the_others(tmp_path):
    run = Run(
        tmp_path / "out",
        unruly_port(tmp_path, "agent-crashes"),
        "-k",
        "pathb/ or fixture/ or list/first",
    )
    assert run.status == 2
    assert run.outcomes()["guard.deny-only"] == {"error"}
    assert run.outcomes()["canonical.bytes"] == {"pass"}


@pytest.mark.slow
def test_a_late_request_is_charged_to_nobody(tmp_path):
    port = unruly_port(tmp_path / "port", "requests-late", extra="processes = 1")
    run = Run(
        tmp_path / "out", port, "-k", "fixture/base or retry/after/ or retry/budget or static/"
    )
    assert (run.status, {result["outcome"] for result in run.results}) == (0, {"pass"})


@pytest.mark.slow
def test_a_crash_on_the_behaviour_under_test_is_a_failure_and_no_refusal(tmp_path):
    port = unruly_port(tmp_path / "port", "dies-on-invalid")
    run = Run(
        tmp_path / "out", port, "--strict", "-k", "decode/invalid/html or decode/values/plain"
    )
    assert run.outcomes() == {"decode.rejects-invalid": {"fail"}, "decode.values": {"pass"}}
    assert "after its control passed, the adapter exited with status 5" in run.verdict


def test_children_are_killed_even_in_a_session_of_their_own(tmp_path):
    port = unruly_port(tmp_path / "port", "leaves-children")
    assert Run(tmp_path / "out", port, "-k", "fixture/base").status == 0
    time.sleep(0.2)
    assert leftovers(port) == []


@pytest.mark.parametrize(
    ("command", "extra", "said"),
    [
        (["no-such-program"], "", "cannot start 'no-such-program'"),
        (["{python}", "-c", "import sys; sys.exit('no licence')"], "", "no licence"),
        (["sleep", "600"], "timeout = 0.3", "no reply within 0.3 s"),
        (["true"], 'programs = ["no-such-compiler"]', "'no-such-compiler' is not on PATH"),
        (
            ["true"],
            '[build]\ncommands = [["sh", "-c", "echo line 3: oops; exit 1"]]',
            "line 3: oops",
        ),
    ],
)
def test_a_port_that_will_not_start_is_error_throughout(tmp_path, command, extra, said):
    port = write_port(tmp_path / "port", *command, extra=extra)
    run = Run(
        tmp_path / "out",
        port,
        "reference",
        "-k",
        "fixture/",
        env={"JEVPARITY_CACHE": str(tmp_path)},
    )
    broken, other = ({r["outcome"] for r in port["results"]} for port in run.report["ports"])
    assert (run.status, broken, other) == (2, {"error"}, {"pass"})
    assert said in run.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_a_report_that_cannot_pass(tmp_path, short_run, stop):
    out = earlier_reports(tmp_path / "out", short_run)
    port = unruly_port(tmp_path / "port", "wire-only")
    command = [sys.executable, "-m", "jevparity", "run", port, "--out", out]
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    streams = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(command, preexec_fn=as_in_a_terminal, **streams) as runner:
        while len(leftovers(port)) < 2:
            assert runner.poll() is None
            time.sleep(0.02)
        runner.send_signal(stop)
        assert b"Traceback" not in runner.stderr.read()
    assert runner.returncode == (-stop if stop == signal.SIGKILL else 130)
    assert json.loads((out / "report.json").read_bytes())["complete"] is False
    assert jevparity("gate", out).returncode == 2
    assert [file.name for file in out.glob(".*")] == []
    assert list(out.glob("*-reference.*")) == []
    if stop != signal.SIGKILL:
        assert leftovers(port) == []


def test_the_users_environment_reaches_no_report_and_their_keys_no_adapter(tmp_path):
    planted = {"PLANTED_HOST": "db.internal.example", "PLANTED_TOKEN": "hunter2-hunter2"}
    planted["DATABASE_URL"] = "postgres://app:swordfish@db/app"
    run = Run(
        tmp_path / "out",
        unruly_port(tmp_path, "dumps-environment"),
        "-k",
        "fixture/base",
        env=planted,
    )
    written = "".join(file.read_text() for file in run.out.iterdir())
    assert "$PLANTED_HOST" in run.verdict
    assert "PLANTED_TOKEN" not in written
    assert ("password in $DATABASE_URL" in run.verdict, "swordfish" in written) == (True, False)
    assert not any(value in written for value in planted.values())


def test_a_proxy_in_the_environment_is_bypassed(tmp_path):
    proxies = dict.fromkeys(["HTTP_PROXY", "http_proxy", "ALL_PROXY"], "http://127.0.0.1:1")
    assert Run(tmp_path, "-k", "pathb/list/wait_for/approved", env=proxies).status == 0
