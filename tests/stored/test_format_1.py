"""What users stored in format 1 opens whole. These files are never edited."""

import json

import pytest

import jevjudge
from jevparity.cases.data.loading import load_fixtures
from jevparity.gating.known import read_known
from jevparity.gating.policy import read_policy
from jevparity.ports.config import load_port
from tests.stored.runs import STORED, command, objections, ruled, stored_bytes, stored_run


def as_far_as(stored, value):
    """The value without the fields that format 1 has gained since the other was stored."""
    if isinstance(stored, dict):
        return {key: as_far_as(stored[key], value[key]) for key in stored}
    if isinstance(stored, list):
        return [as_far_as(*pair) for pair in zip(stored, value, strict=True)]
    return value


def test_a_report_renders_again_with_nothing_lost(tmp_path):
    assert command("merge", STORED / "report.json", "--out", tmp_path)[0] == 0
    before, after = (json.loads((f / "report.json").read_bytes()) for f in (STORED, tmp_path))
    assert as_far_as(before, after) == before
    assert "Fixed in 2.0." in (tmp_path / "verdict.md").read_text()


def test_every_bundled_ports_run_gates_as_it_did(tmp_path):
    (tmp_path / "report.json").write_bytes(stored_bytes())
    status, said = command("gate", tmp_path, "--policy", STORED / "policy.toml")
    assert (status, said.count(": ADR 0020: conformant (")) == (1, 7)
    assert [line.split()[1] for line in said.splitlines() if line.startswith("  ! ")] == [
        "fails"
    ] * 3


@pytest.mark.parametrize("name", ["reference", "sample-go"])
def test_a_port_file_still_passes_a_run_that_it_passed(name):
    report, config = stored_run(name), load_port(str(STORED)).config
    report.ports[0].requires, report.ports[0].pinned_suite = config.requires, config.suite
    assert objections(ruled(report, strict=True)) == ""


def test_a_list_of_known_failures_still_covers_its_run():
    known = read_known(STORED / "known-by-case.toml")
    assert ruled(stored_run("typesafe-python")).ruling.status == 1
    view = ruled(stored_run("typesafe-python"), known=known, strict=True)
    assert view.headline == "client: passes with known failures"


def test_a_maintainers_files_open():
    assert load_port(str(STORED)).config.requires == ["wire", "canonical", "guard"]
    assert read_known(STORED / "known.toml")[0].cases == ("retry/budget/0",)
    assert read_policy(STORED / "policy.toml").ports["reference"].compositions
    library = load_fixtures(STORED / name for name in ("refund.json", "chain.json", "corpus.json"))
    assert [fixture.kind for fixture in library.fixtures] == ["request", "chain", "request"]


def test_a_corpus_a_judge_and_a_halt_still_work(jev_server):
    static = jevjudge.create_classifier(
        style="static", decisions=jevjudge.Corpus.load(STORED / "corpus.json")
    )
    assert (
        static.evaluate("It never came.", {"late": jevjudge.Noul("Is it late?")}).noul("late").noul
        == 0.9
    )
    assert jevjudge.load_judge(STORED / "guard.json").has_bands
    ran = []
    agent = jevjudge.Agent(
        jevjudge.ChatClient(jev_server.url, "m"),
        [jevjudge.Tool("shell", "d", ran.append)],
        before_tool=[lambda _: jevjudge.Ruling(requests=(jevjudge.Request("Sure?"),))],
    )
    halt = jevjudge.Halt.from_json((STORED / "halt.json").read_text())
    assert agent.resume(halt, jevjudge.Answer("r1", ok=True)).status == "done"
    assert ran == [{"command": "ls"}]
