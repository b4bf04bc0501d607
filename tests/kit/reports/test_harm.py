"""harms.toml keeps up with the catalogue and the suite."""

from jevparity.cases.suite import suite
from jevparity.catalogue import REQUIREMENTS, matches
from jevparity.reports.harm import HARMS, LIKELY, harm_of
from tests.stored.runs import stored_run


def test_every_requirement_has_a_harm():
    topics = [topic for harm in HARMS for topic in harm.topics]
    assert [r.id for r in REQUIREMENTS.values() if topics.count(r.topic) != 1] == []


def test_a_new_requirement_takes_the_harm_of_its_topic(monkeypatch):
    monkeypatch.setitem(REQUIREMENTS, "vault.sealed", REQUIREMENTS["request.auth"])
    assert harm_of("vault.sealed").title == "A leak" != harm_of("request.auth").title


def test_every_likely_case_exists():
    cases = [case.name for case in suite(stored_run().ports[0].hello)]
    assert [p for p in LIKELY if not any(matches(case, [p]) for case in cases)] == []
