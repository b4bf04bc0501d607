"""The real SDKs run with no error, and each finding is confirmed with the SDK alone."""

import functools
import os
import subprocess

import pytest

from jevparity.files import DRIVERS
from jevparity.ports.build import build_folder
from jevparity.ports.config import load_port
from jevparity.ports.toolchains import find
from tests.support import Run, need_port

SDKS = ["toolnexus-python", "typesafe-python", "typesafe-js"]


@pytest.fixture(scope="module")
def run_of(tmp_path_factory):
    @functools.cache
    def run(name):
        need_port(name)
        if not (build_folder(load_port(name)) / ".built").exists():
            pytest.skip(f"{name} is not installed: run `jevparity build {name}`")
        return Run(tmp_path_factory.mktemp(name), name)

    return run


@pytest.mark.parametrize("name", SDKS)
def test_each_finding_is_confirmed_by_a_script_on_the_sdk_alone(run_of, name):
    run, built = run_of(name), build_folder(load_port(name))
    assert (run.status, run.cases("error"), run.cases("known")) == (1, set(), set())
    scripts = {script.stem: script for script in (DRIVERS / name / "confirm").glob("*.*")}
    assert set(scripts) == run.requirements("fail")
    for script in scripts.values():
        runtime = find("node") if script.suffix == ".cjs" else built / "bin/python"
        env = os.environ | {"NODE_PATH": str(built / "node_modules"), "no_proxy": "*"}
        done = subprocess.run([runtime, script], env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{script.name}: {done.stderr}"


def test_toolnexus_keeps_three_gates_and_breaks_deny_only(run_of):
    run = run_of("toolnexus-python")
    for requirement in ("canonical.bytes", "static.verdicts", "pathb.inline", "pathb.halt"):
        assert run.outcomes()[requirement] == {"pass"}
    assert (
        "deny-only/client-as-hook/first/judge-ask/other-deny/human-approves-by-wait_for"
        in run.cases("fail")
    )
    assert "THE TOOL RAN" in run.verdict
    assert "guard.as_hook(deny)" in run.verdict


def test_sdk_points_a_driver_at_a_working_copy_and_follows_its_edits(tmp_path):
    install = "import shutil, sys; shutil.copy(sys.argv[1] + '/version', sys.argv[2])"
    (tmp_path / "port.toml").write_text(f"""
        name = "port"
        command = ["sh", "-c", 'cat "$0/version" >&2', "{{build}}"]
        sdk = {{ version = "1", release = "sdk=={{version}}" }}
        build.inputs = ["port.toml"]
        build.commands = [["{{python}}", "-c", "{install}", "{{sdk}}", "{{build}}"]]
    """)
    (tmp_path / "copy").mkdir()
    for version in ("first draft", "second draft"):
        (tmp_path / "copy/version").write_text(version)
        run = Run(
            tmp_path / "out",
            ".",
            "--sdk",
            "copy",
            "-k",
            "base",
            cwd=tmp_path,
            env={"JEVPARITY_CACHE": str(tmp_path / "cache")},
        )
        assert version in run.verdict
        assert "--sdk ./copy" in run.verdict
