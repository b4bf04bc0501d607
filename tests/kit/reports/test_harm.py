"""harms.toml keeps up with the catalogue and the suite."""

from jevparity.cases.suite import suite
from jevparity.catalogue import REQUIREMENTS, matches
from jevparity.reports.harm import HARMS, LIKELY
from tests.stored.runs import stored_run


def test_every_requirement_has_a_harm():
    patterns = [pattern for harm in HARMS for pattern in harm.requirements]
    assert [name for name in REQUIREMENTS if not matches(name, patterns)] == []


def test_every_likely_case_exists():
    cases = [case.name for case in suite(stored_run().ports[0].hello)]
    assert [p for p in LIKELY if not any(matches(case, [p]) for case in cases)] == []
