"""Recording and replaying."""

import copy
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import jevjudge
from jevjudge import Corpus, Record, Score, create_classifier
from tests.judge.services import QUESTIONS, Service
from tests.support import Run


def test_a_recorded_corpus_replays(evaluate, jev_server, tmp_path):
    corpus, state = Corpus(), {"z": [1], "a": "é"}
    live = evaluate(state, record=corpus)
    state["z"].append(2)
    corpus.save(tmp_path / "corpus.json")
    static = {"style": "static", "decisions": Corpus.load(tmp_path / "corpus.json")}
    assert evaluate({"a": "é", "z": [1]}, **static) == live
    with pytest.raises(jevjudge.MissingRecordError):
        evaluate(state, **static)
    assert len(jev_server.requests) == 1


@pytest.mark.slow
def test_a_recorded_corpus_runs_as_fixtures(jev_server, tmp_path):
    corpus = Corpus()
    create_classifier(base_url=jev_server.url, record=corpus).evaluate({"a": "é"}, QUESTIONS)
    corpus.save(tmp_path / "corpus.json")
    assert Run(tmp_path / "out", "--fixtures", tmp_path / "corpus.json", "-k", "own/").status == 0


RUBRIC = {"s": Score("So?", [{"signs": ["calm"]}, "hi"])}


def test_replays_share_nothing_with_each_other_or_with_the_recording(evaluate):
    corpus, questions = Corpus(), copy.deepcopy(RUBRIC)
    live = evaluate("s", questions, record=corpus, transport=Service())
    expected = copy.deepcopy(live)
    replay = partial(evaluate, "s", RUBRIC, style="static", decisions=corpus)
    for decision in (live, replay()):
        decision.score("s").legend["0"]["signs"].clear()
        decision.score("s").probabilities.clear()
    questions["s"].criteria.clear()
    next(iter(corpus)).response["answers"].clear()
    assert replay() == expected
    assert next(iter(corpus)).questions == RUBRIC


def test_saving_while_other_threads_record_and_save_loses_nothing(tmp_path):
    corpus, path = Corpus(), tmp_path / "corpus.json"

    def record_and_save(thread):
        for at in range(100):
            corpus.add(Record([thread, at], RUBRIC, {}))
            if at % 33 == 0:
                corpus.save(path)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(record_and_save, range(4)))
    assert len(json.loads(path.read_bytes())["entries"]) == 400


def test_records_can_be_added_while_they_are_gone_through():
    corpus = Corpus([Record("a", RUBRIC, {}), Record("b", RUBRIC, {})])
    for record in corpus:
        corpus.add(Record(record.state * 2, RUBRIC, {}))
    assert [record.state for record in corpus] == ["a", "b", "aa", "bb"]


def test_a_reply_with_a_lone_surrogate_is_saved_whole(tmp_path):
    record = Record("s", RUBRIC, {"model": "\ud800"})
    Corpus([record]).save(tmp_path / "corpus.json")
    assert list(Corpus.load(tmp_path / "corpus.json")) == [record]


def test_a_file_with_a_malformed_question_names_the_place(tmp_path):
    entry = {"request": {"state": "s", "questions": {"q": {"type": "score"}}}, "response": {}}
    (tmp_path / "corpus.json").write_text(json.dumps({"entries": [entry]}))
    with pytest.raises(jevjudge.ConfigurationError, match=r"entries\[0\].*'criteria'"):
        Corpus.load(tmp_path / "corpus.json")
