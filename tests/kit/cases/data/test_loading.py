"""Whatever was meant as a fixture is run or refused, and all else is skipped and counted."""

import json

import pytest

from jevparity.cases.data.loading import load_fixtures
from jevparity.errors import KitError
from tests.support import write_files

REQUEST = {
    "model": "jev-latest",
    "state": "text",
    "questions": {"q": {"type": "noul", "instructions": "Is it late?"}},
}
RESPONSE = {
    "model": "jev-1.13.0",
    "answers": {"q": {"type": "noul", "noul": 0.5}},
    "usage": {"input_tokens": 1, "output_tokens": 0},
}
PLAIN = {"request": REQUEST, "response": RESPONSE}
RULE = {"format": 1, "rule": {"kind": "one"}, "values": {"a": 1}}
CHAIN = {"format": 1, "chain": ["judge", "deny"], "human": "absent"}
LISTED = {"name": "set", "entries": [PLAIN]}


def beside_a_good_fixture(folder, content):
    text = content if isinstance(content, str) else json.dumps(content)
    return load_fixtures([write_files(folder, {"good.json": json.dumps(PLAIN), "mine.json": text})])


def spelt(fixture, right, wrong):
    return json.dumps(fixture).replace(f'"{right}":', f'"{wrong}":')


@pytest.mark.parametrize(
    ("fixture", "right", "wrong"),
    [
        *((PLAIN, "request", wrong) for wrong in ("reqest", "Request", "REQUEST", "req", "body")),
        *((PLAIN, "response", wrong) for wrong in ("responce", "RESPONSE", "respnose")),
        *((PLAIN, "questions", wrong) for wrong in ("questons", "question", "Questions", "asks")),
        *((LISTED, "entries", wrong) for wrong in ("entires", "entry", "Entries", "entries ")),
        (LISTED, "request", "reqest"),
        (PLAIN | {"since": 2}, "since", "snice"),
        (CHAIN, "chain", "chian"),
        (CHAIN, "human", "humna"),
        (CHAIN, "format", "fromat"),
        (RULE, "rule", "rlue"),
        (RULE, "values", "vaules"),
        (REQUEST, "questions", "questons"),
        (REQUEST, "state", "sate"),
        (REQUEST, "instructions", "instrutions"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_misspelt_key_stops_the_run(tmp_path, fixture, right, wrong):
    with pytest.raises(KitError, match=rf"mine\.json.*{right}"):
        beside_a_good_fixture(tmp_path, spelt(fixture, right, wrong))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ({"rule": RULE["rule"], "values": RULE["values"]}, '"format": 1'),
        ({"chain": CHAIN["chain"], "human": "absent"}, '"format": 1'),
        ({"chian": CHAIN["chain"], "human": "absent"}, "did you mean 'chain'"),
        ({"entries": [PLAIN, {"why": "lost its request"}]}, "mine/2.*'request' is a required"),
        (REQUEST | {"state": [2**53]}, "beyond 2"),
        ({"entries": {"one": PLAIN}}, "must be a list"),
        ({"format": 2, "entries": [PLAIN]}, "format: 1 was expected"),
        (LISTED | PLAIN, "is a fixture itself"),
        ({"entries": [PLAIN], "snice": 2}, "did you mean 'since'"),
        (json.dumps(LISTED)[:-1] + f', "entries": [{json.dumps(PLAIN)}]}}', "written twice"),
        ({"state": "text", "questions": REQUEST["questions"]}, "model must be a string"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_misshapen_fixture_stops_the_run(tmp_path, content, said):
    with pytest.raises(KitError, match=said):
        beside_a_good_fixture(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        {"name": "gate", "why": "w", "cases": [{"state": "s", "expect": "deny"}]},
        {"name": "gate", "state": "s", "questions": [{"id": "q"}], "expect": {}},
        {"name": "halt", "request": {"id": "r1", "kind": "approval", "prompt": "Sure?"}},
        {"name": "chat", "request": {"model": "m", "messages": []}, "response": {}},
        {"name": "spelling", "entries": [{"value": 1, "text": "1"}]},
        {"format": 1, "on": ["tool"], "ask": REQUEST["questions"], "rule": {"kind": "one"}},
        '{"a": 1e999, "a": 2}',
        [1, 2],
    ],
    ids=range(8),
)
def test_a_file_of_another_kind_is_skipped_and_counted(tmp_path, content):
    library = beside_a_good_fixture(tmp_path, content)
    assert (len(library.fixtures), list(library.not_run)) == (1, ["mine.json"])


def test_a_folder_in_which_nothing_can_run_stops_the_run_and_says_why(tmp_path):
    write_files(tmp_path, {"good/a.json": json.dumps(PLAIN), "other/a.txt": ""})
    with pytest.raises(KitError, match=r"other: holds no fixture.*\n  a\.txt: not a \.json"):
        load_fixtures([tmp_path / "good", tmp_path / "other"])


@pytest.mark.parametrize("key", ["expect", "expected", "expcet"])
def test_an_expectation_is_said_to_be_unchecked(tmp_path, key):
    library = beside_a_good_fixture(tmp_path, PLAIN | {key: {"q": 0.5}})
    assert "not checked" in library.not_run[f"mine.json: the {key} of mine"]


def test_so_is_that_of_a_whole_list(tmp_path):
    library = beside_a_good_fixture(tmp_path, LISTED | {"expect": {}})
    assert "not checked" in library.not_run["mine.json: the expect of set"]


@pytest.mark.parametrize(
    "fixture", [PLAIN, PLAIN | {"response": {}, "rejects": True}, RULE, CHAIN, LISTED]
)
def test_every_kind_keeps_its_since(tmp_path, fixture):
    library = beside_a_good_fixture(tmp_path, fixture | {"since": 2})
    assert [fixture.since for fixture in library.fixtures] == [1, 2]


def test_a_bare_list_of_fixtures_runs(tmp_path):
    library = beside_a_good_fixture(tmp_path, [PLAIN, RULE])
    assert [fixture.name for fixture in library.fixtures] == ["good", "mine/1", "mine/2"]
