"""The scheduled workflow's own commands, but for those that ask a registry."""

import json
import os
import runpy
import subprocess
import sys

import pytest
import yaml

from jevparity.ports.audit import real_sdks
from jevparity.ports.config import load_port
from tests.support import ROOT, Run, patched_port, write_port

SCRIPT = runpy.run_path(str(ROOT / "scripts/newest_releases.py"))
JOBS = yaml.safe_load((ROOT / ".github/workflows/newest-releases.yml").read_text())["jobs"]


def run_step(job, folder):
    """In a folder that looks like a checkout whose environment is installed."""
    (folder / ".venv").symlink_to(sys.prefix)
    (folder / "scripts").symlink_to(ROOT / "scripts")
    (folder / "dev").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m "$@"\n')
    (folder / "dev").chmod(0o755)
    [script] = [step["run"] for step in JOBS[job]["steps"] if "run" in step]
    env = os.environ | {"GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary"}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=env).returncode


def test_every_real_sdk_has_a_package_manager_to_ask():
    for name in real_sdks():
        sdk = load_port(name).config.sdk
        command, _ = SCRIPT["lookup"](sdk)
        assert any(sdk.release.startswith(word) for word in command[2:]), name


def test_the_matrix_is_every_real_sdk(tmp_path):
    assert run_step("list", tmp_path) == 0
    assert json.loads((tmp_path / "output").read_text().removeprefix("drivers=")) == real_sdks()


@pytest.mark.slow
def test_the_jobs_are_merged_and_a_regression_is_shown(tmp_path):
    working = write_port(tmp_path / "old", "{python}", ROOT / "drivers/reference/adapter.py")
    releases = {"pinned": working, "newest": patched_port(tmp_path / "new", "html-escaping")}
    for release, port in releases.items():
        for job, spec in {"a": port, "b": "reference"}.items():
            Run(tmp_path / "runs" / release / job, spec, "--seed", 1, "-k", "fixture/")
    assert run_step("diff", tmp_path) == 1
    assert "canonical.bytes" in (tmp_path / "summary").read_text()
