"""What the tests share: the CLI as a user runs it, and ports made on the spot."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import psutil
import pytest

from jevparity.ports import toolchains
from jevparity.ports.config import load_port

ROOT = Path(__file__).parent.parent
USERS_FILES = dict.fromkeys(["notes.txt", "verdict-notes.md", "badge-coverage.svg"], "mine")


def jevparity(*arguments, cwd=None, env=None, timeout=600, module="jevparity"):
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | (env or {}),
        timeout=timeout,
    )
    assert "Traceback (most recent call last):\n  File" not in done.stderr, done.stderr
    return done


class Run:
    """`jevparity run`, with its report read as plain JSON."""

    def __init__(self, out, *arguments, **options):
        self.out = Path(out)
        done = jevparity("run", "--out", out, *arguments, **options)
        self.status, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr
        assert (self.out / "report.json").exists(), done.stderr
        self.report = json.loads((self.out / "report.json").read_bytes())
        self.verdict = (self.out / "verdict.md").read_text("utf-8")
        self.results = [result for port in self.report["ports"] for result in port["results"]]

    def requirements(self, outcome):
        return {result["requirement"] for result in self.results if result["outcome"] == outcome}

    def cases(self, outcome):
        return {result["case"] for result in self.results if result["outcome"] == outcome}

    def outcomes(self):
        found = defaultdict(set)
        for result in self.results:
            found[result["requirement"]].add(result["outcome"])
        return found


def write_port(folder, *command, name="port", extra=""):
    folder.mkdir(parents=True, exist_ok=True)
    text = f"name = {json.dumps(name)}\ncommand = {json.dumps(list(map(str, command)))}\n{extra}"
    (folder / "port.toml").write_text(text, "utf-8")
    return folder


def patched_port(folder, patch, **options):
    """The reference, with one of the patches in tests/broken applied from outside."""
    return write_port(folder, "{python}", ROOT / "tests/broken/adapter.py", patch, **options)


def unruly_port(folder, behaviour, **options):
    """An adapter that misbehaves in one of the ways of tests/broken/unruly.py."""
    return write_port(folder, "{python}", ROOT / "tests/broken/unruly.py", behaviour, **options)


def leftovers(folder):
    """Processes whose working folder is the port's."""
    found = (p.info for p in psutil.process_iter(["cwd", "status", "cmdline"]))
    return [p for p in found if p["cwd"] == str(folder) and p["status"] != psutil.STATUS_ZOMBIE]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def in_locale(locale, **env):
    """Options for `Run`, under which the kit and its adapters have this locale."""
    return {"module": "tests.samples.in_locale", "cwd": ROOT, "env": {"LC_ALL": locale, **env}}


def need_programs(*programs):
    """Their paths. Skips the test if one is missing."""
    for program in programs:
        if toolchains.find(program) is None:
            pytest.skip(f"{program} is not installed: run `jevparity toolchains --install`")
    return [toolchains.find(program) for program in programs]


def need_strace():
    if shutil.which("strace") is None:
        pytest.skip("strace is not installed")


def need_port(name):
    need_programs(*load_port(name).config.programs)


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def commit_all(folder):
    """Make the folder a repository if it is none, commit everything, and return the commit."""
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.test"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "-m", "work"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def small_port(folder, *, hello=None, extra="", **options):
    """An adapter that starts at once, claims `wire`, and refuses all but the handshake."""
    said = {"protocol": 1, "sdk": {"name": "acme", "version": "1"}, "runtime": "a test"}
    said |= {"capabilities": ["wire"]} | (hello or {})
    adapter = ROOT / "tests/broken/small.py"
    return write_port(folder, "{python}", adapter, json.dumps(said), extra=extra, **options)


def earlier_reports(folder, run):
    """A folder that holds a finished run's reports, and files of the user's with like names."""
    shutil.copytree(run.out, folder, dirs_exist_ok=True)
    return write_files(folder, USERS_FILES)
