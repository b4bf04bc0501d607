"""Every real SDK runs on loopback with no error, and each of its failures is its own."""

import subprocess

import pytest

from jevparity.files import DRIVERS
from jevparity.ports.audit import read_audit, real_sdks
from jevparity.ports.build import build_folder, expand, port_environment
from jevparity.ports.config import load_port
from jevparity.ports.environment import adapter_environment
from tests.real_sdks.connections import destinations, traced

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("name", real_sdks())]

ABOUT_SECRETS_OR_TOOLS = ("secret.", "pathb.", "guard.", "guardrail.", "seam.task-guard")


def failures(port):
    return [result for result in port.results if result.outcome == "fail"]


def confirm_scripts(name):
    return {path.stem: path for path in (DRIVERS / name / "confirm").glob("*.*") if path.is_file()}


def command_for(port, script):
    if script.suffix == ".py":
        return [expand(port, "{python}"), "-B", script]
    if script.suffix in (".cjs", ".mjs"):
        return ["node", script, build_folder(port)]
    words = read_audit(port.config.name).confirm_command
    return [expand(port, word.replace("{requirement}", script.stem)) for word in words]


def test_the_whole_suite_is_judged_and_nothing_is_excused(real_run, name):
    port = real_run(name).port
    assert port.is_whole
    assert {r.cause for r in port.results if r.outcome in ("error", "known")} == set()
    assert any(result.outcome == "pass" for result in port.results)


def test_every_failure_is_audited_and_no_entry_is_stale(real_run, name):
    port, audit = real_run(name).port, read_audit(name)
    assert (audit.unexplained(port), audit.stale(port)) == ([], [])


def test_a_must_about_secrets_or_tools_has_a_script_and_no_script_is_stale(real_run, name):
    failed = failures(real_run(name).port)
    musts = {result.requirement for result in failed if result.level == "MUST"}
    grave = {must for must in musts if must.startswith(ABOUT_SECRETS_OR_TOOLS)}
    assert grave <= set(confirm_scripts(name)) <= {result.requirement for result in failed}


def test_each_script_shows_its_fault_on_the_sdk_alone(real_run, name, tmp_path):
    real_run(name)  # Skips a driver that is not built.
    port, log = load_port(name), tmp_path / "strace"
    env = adapter_environment() | port_environment(port)
    env |= {"NODE_PATH": str(build_folder(port) / "node_modules"), "PYTHONPATH": ""}
    for script in confirm_scripts(name).values():
        command = traced(command_for(port, script), log)
        done = subprocess.run(
            command, cwd=port.folder, env=env, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, f"{script.name}: {done.stderr}"
        assert all(sent.stays_here for sent in destinations(log.read_text())), script.name


def test_it_connects_to_loopback_alone(real_run, name):
    sent_to = real_run(name).destinations
    assert sent_to, "not even the calls to the mock were seen"
    assert {destination for destination in sent_to if not destination.stays_here} == set()
