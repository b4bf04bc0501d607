"""The Action's and the GitLab job's own commands, run as their runners would run them."""

import os
import subprocess
import sys

import pytest
import yaml

from tests.support import ROOT, patched_port

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def act(tmp_path, **inputs):
    step = ACTION["runs"]["steps"][-1]
    given = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | inputs
    env = {name: given[text.split(".")[1].rstrip(" }")] for name, text in step["env"].items()}
    (tmp_path / "jevparity").unlink(missing_ok=True)
    (tmp_path / "jevparity").symlink_to(sys.prefix)
    env |= {
        "GITHUB_ACTION_PATH": str(ROOT),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": "summary",
    }
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(
        command, cwd=tmp_path, env=os.environ | env, capture_output=True, text=True
    )


@pytest.mark.slow
def test_the_action_annotates_summarises_and_fails_the_step(tmp_path):
    patched_port(tmp_path, "html-escaping")
    done = act(tmp_path)
    assert done.returncode == 1
    assert "::error title=port%3A canonical.bytes::HTML escaping" in done.stdout
    assert (tmp_path / "summary").read_text() == (
        tmp_path / "jevparity-report/verdict.md"
    ).read_text()


@pytest.mark.slow
def test_the_action_passes_the_reference_but_never_on_an_earlier_report(tmp_path):
    assert act(tmp_path, port="reference", strict="true", profile="client\nguard").returncode == 0
    assert act(tmp_path, port="$(touch planted)").returncode == 2
    assert not (tmp_path / "planted").exists()


@pytest.mark.parametrize(("port", "status"), [("reference", 0), ("nowhere", 2)])
@pytest.mark.slow
def test_the_gitlab_job(tmp_path, port, status):
    job = yaml.safe_load((ROOT / "ci/gitlab.yml").read_text())[".jevparity"]
    after_installing = "\n".join(job["script"][2:]).replace("/tmp/jevparity", sys.prefix)
    env = os.environ | {"JEVPARITY_PORT": port}
    done = subprocess.run(
        ["sh", "-ec", after_installing], cwd=tmp_path, env=env, capture_output=True
    )
    assert done.returncode == status
    assert (tmp_path / job["artifacts"]["reports"]["junit"]).exists() == (status == 0)
