"""Judges as files."""

import json

import pytest

import jevjudge
from tests.judge.stand_ins import CALL, band, saying

GUARD = {
    "on": ["arguments"],
    "ask": {"risk": {"type": "score", "instructions": "Risk?", "criteria": ["0", "1", "2", "3"]}},
    "rule": {"kind": "bands", "ask_at": 1.5, "deny_at": 2.5},
}


def test_judges_load_from_files_however_they_are_saved(tmp_path):
    (tmp_path / "guard.json").write_text(json.dumps(GUARD, indent=1), "utf-8-sig", newline="\r\n")
    assert band(jevjudge.load_judge(tmp_path / "guard.json").as_guardrail(saying(2))(CALL)) == "ask"
    stage = {"ask": {"fits": {"type": "each_item", "instructions": "Fits?"}}}
    stages = [stage | {"rule": {"kind": "top_k", "k": 2}}, stage | {"rule": {"kind": "one"}}]
    (tmp_path / "router.json").write_text(json.dumps({"tree": stages}))
    route = jevjudge.load_judge(tmp_path / "router.json").as_route(
        saying(0.6), dict.fromkeys("cba", "x")
    )
    assert route("task") == jevjudge.Route("a", {"a": 0.6, "b": 0.6})


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"on"', '"fail_close": true, "on"', "fail_close"),
        ("2.5", "0.5", "out of order"),
        ("2.5", "25", "never reach deny_at"),
        ("2.5", '2.5, "per_question": {"rsk": [1, 2]}', "'rsk'"),
        ('"score"', '"over_items"', "no criteria"),
        ("2.5", '"2.5"', "deny_at"),
        ('["0", "1", "2", "3"]', '["0"]', "'risk'"),
        ('"ask_at": 1.5', '"ask_at": 1.5, "ask_at": 2', "twice"),
        ("}}", "}", "line 1"),
    ],
)
def test_a_faulty_judge_file_is_named_with_its_fault(tmp_path, old, new, said):
    (tmp_path / "guard.json").write_text(json.dumps(GUARD).replace(old, new, 1))
    with pytest.raises(jevjudge.ConfigurationError, match=rf"guard\.json.*{said}"):
        jevjudge.load_judge(tmp_path / "guard.json")


def test_a_misspelt_on_never_leaves_a_guard_judging_nothing(tmp_path):
    (tmp_path / "guard.json").write_text(json.dumps(GUARD | {"on": ["args"], "fail_closed": False}))
    with pytest.raises(jevjudge.ConfigurationError, match="'args'"):
        jevjudge.load_judge(tmp_path / "guard.json").as_guardrail(saying(0))(CALL)


@pytest.mark.parametrize("rule", [{"deny_at": None}, {"per_question": {"risk": [1, None]}}])
def test_null_never_denies(tmp_path, rule):
    (tmp_path / "guard.json").write_text(json.dumps(GUARD | {"rule": GUARD["rule"] | rule}))
    assert band(jevjudge.load_judge(tmp_path / "guard.json").as_guardrail(saying(3))(CALL)) == "ask"
