"""The catalogue, the suite and the protocol agree, and can be looked up."""

import hashlib
import json

import msgspec
import pytest

from jevparity import catalogue
from jevparity.cases.suite import suite
from jevparity.catalogue import CAPABILITIES, REQUIREMENTS, SUITE_VERSION, TRAITS
from jevparity.protocol import Hello
from jevparity.schemas import schema
from tests.support import jevparity

# For each released suite, a digest of its cases. A new case gets `since`, and a new version.
RELEASED = {1: "fcb63acaab3f470e", 2: "85b4ae87fd609b7e"}


def cases_of(reference):
    return suite(msgspec.convert(reference.report["ports"][0]["hello"], Hello))


def test_every_requirement_has_cases_and_every_case_names_requirements(reference):
    cases = cases_of(reference)
    assert all(case.requirements for case in cases)
    assert {name for case in cases for name in case.requirements} == set(REQUIREMENTS)
    assert len({case.name for case in cases}) == len(cases)
    needed = {need for case in cases for need in case.needs}
    needed |= {requirement.capability for requirement in REQUIREMENTS.values()} - {None}
    released = {name for name, c in CAPABILITIES.items() if c.since <= SUITE_VERSION}
    assert released | {*TRAITS} <= needed <= {*CAPABILITIES, *TRAITS}


def test_the_documented_filter_for_a_users_fixtures_selects_no_bundled_case(reference):
    assert not [case.name for case in cases_of(reference) if "own/" in case.name]


def test_a_group_stands_for_its_members_of_suite_1_for_good():
    assert catalogue.expanded(["wire"]) == {"wire.requests", "wire.retries", "wire.timeouts"}
    assert catalogue.expanded(["host"]) == {
        f"host.{name}" for name in ("loop", "inline", "resume", "guardrails")
    }
    sizes = {group: len(members) for group, members in catalogue.GROUPS.items()}
    assert sizes == {"wire": 3, "options": 7, "rules": 7, "host": 4, "guard": 9, "seams": 5}
    assert catalogue.expanded(["guard.on"]) == {"guard.on"}


def test_the_catalogues_tables_name_what_exists():
    for scope in (*catalogue.PROFILES.values(), *catalogue.ADR_CHECKS):
        assert {*scope.capabilities, *scope.one_of} <= {*CAPABILITIES}
    for check in catalogue.ADR_CHECKS:
        assert {*check.capabilities} <= {*catalogue.PROFILES["adr-0020"].capabilities}
        assert {*check.requirements} <= {*catalogue.PROFILES["adr-0020"].requirements}
    assert {trait for runtime in catalogue.RUNTIMES for trait in runtime.has} <= {*TRAITS}
    for change in (*catalogue.WITHDRAWN, *catalogue.REWORDED):
        assert change.requirement in REQUIREMENTS
        assert 1 < change.suite <= SUITE_VERSION
    for name in ("port", "policy"):
        named = schema(name)["properties"]["profiles"]["items"]["enum"]
        assert named == [*catalogue.PROFILES] == [*catalogue.PROFILE_NAMES]


def test_a_released_suite_never_changes(reference):
    assert max(RELEASED) == max(case.since for case in cases_of(reference)) == SUITE_VERSION
    for version, digest in RELEASED.items():
        listed = sorted((c.name, c.requirements) for c in cases_of(reference) if c.since <= version)
        assert hashlib.sha256(json.dumps(listed).encode()).hexdigest()[:16] == digest


@pytest.mark.slow
def test_list_and_explain():
    listed = jevparity("list").stdout
    assert all(word in listed for word in ("toolnexus-python", "guard.deny-only", "fixture/"))
    assert "fixture/hardened" in jevparity("list", "cases").stdout
    explained = jevparity("explain", "canonical.astral-order").stdout
    assert REQUIREMENTS["canonical.astral-order"].why in explained
    assert "fixture/rulings/astral-options" in explained
    wrong = jevparity("explain", "guard.denyonly")
    assert (wrong.returncode, "did you mean 'guard.deny-only'?" in wrong.stderr) == (2, True)
