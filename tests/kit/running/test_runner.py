"""The runner, called directly."""

import signal
import sys

import pytest

from jevparity.catalogue import TRAITS
from jevparity.errors import KitError
from jevparity.running import runner
from jevparity.running.selection import selection
from jevparity.running.session import Session
from tests.support import small_port, write_port


def plan_for(*ports, k="fixture/base"):
    plan = runner.make_plan(list(map(str, ports)), [], [], None, 7)
    plan.selection = selection(k, None)
    return plan


def test_each_port_gets_its_own_results_and_its_session_is_closed_once(tmp_path, monkeypatch):
    closed, close = [], Session.close
    monkeypatch.setattr(Session, "close", lambda it: closed.append(it.port.spec) or close(it))
    dead, progress = write_port(tmp_path, "false", name="dead"), {}
    report = runner.run(
        plan_for("reference", dead), lambda name, *counts: progress.update({name: counts})
    )
    outcomes = {port.name: {found.outcome for found in port.results} for port in report.ports}
    assert outcomes == {"reference": {"pass"}, "dead": {"error"}}
    assert progress == {"reference": (1, 1), "dead": (1, 1)}
    assert (report.complete, report.seed) == (True, 7)
    assert all(port.finished and port.partial and port.source.content for port in report.ports)
    assert sorted(closed) == sorted(["reference", str(dead)])


def test_an_interrupted_run_keeps_what_it_judged():
    def interrupt_once(_name, done, _total):
        if done == 1:
            signal.raise_signal(signal.SIGTERM)

    report = runner.run(plan_for("reference", k="fixture/"), interrupt_once)
    [port] = report.ports
    assert (report.complete, port.finished) == (False, False)
    assert {found.outcome for found in port.results} == {"pass"}


def test_it_runs_without_uvloop(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvloop", None)
    [port] = runner.run(plan_for("reference")).ports
    assert {found.outcome for found in port.results} == {"pass"}


def test_a_port_is_held_to_its_own_profiles_and_the_runs(tmp_path):
    plan = plan_for(small_port(tmp_path, extra='profiles = ["guard", "client"]'))
    plan.profiles = runner.profiles_named(["client", "approvals"])
    profiles = runner.blank_port_report(plan.ports[0], plan).profiles
    assert profiles == ["guard", "client", "approvals"]
    with pytest.raises(KitError, match="did you mean 'client'"):
        runner.profiles_named(["clinet"])


def test_the_handshake_is_judged_as_said_and_shown_alike_in_any_job(monkeypatch):
    [plain] = runner.run(plan_for("reference", k="options/surface")).ports
    assert {found.outcome for found in plain.results} == {"pass"}
    monkeypatch.setenv("CI_JOB_STAGE", "evaluate")
    monkeypatch.setenv("CI_JOB_NAME", "jevjudge")
    assert runner.run(plan_for("reference", k="options/surface")).ports == [plain]


def test_no_part_of_a_handshake_carries_a_password_or_a_path_to_the_report(tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://app:hunter22@db/app")
    hello = {
        "sdk": {"name": "hunter22", "version": "hunter22", "location": f"{tmp_path}/hunter22.py"},
        "runtime": "hunter22",
        "capabilities": ["wire", "options"],
        "options": {"model": "hunter22"},
        "lacks": dict.fromkeys(TRAITS, "hunter22"),
    }
    [port] = runner.run(plan_for(small_port(tmp_path, hello=hello), k="state/order")).ports
    assert any("lacks" in found.cause for found in port.results)
    shown = repr([port.hello, port.source, port.results])
    assert "hunter22" not in shown
    assert str(tmp_path) not in shown
