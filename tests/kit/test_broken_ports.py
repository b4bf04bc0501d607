"""Each broken port fails the requirement that it breaks and no unrelated one. Allowed ones pass."""

from collections import defaultdict

import pytest

from jevparity.cases.suite import MANDATED, suite
from jevparity.catalogue import REQUIREMENTS
from jevparity.running.runner import handshakes, make_plan, run
from jevparity.running.selection import Selection
from tests.broken.patches import ALLOWED, BROKEN, PATCHES
from tests.broken.patching import applied
from tests.support import patched_port

NAMED_IN_THE_ADR = {
    *("html-escaping", "escaped-unicode", "cultural-key-order", "sorted-rubric"),
    *("empty-criteria-left-out", "absent-criteria-as-null", "0.0-for-0"),
    *("order-lost-above-32-keys", "unawaited-guardrail", "crash-with-no-toolkit"),
}
# A whole run for each port would cost too much, so each first gets this many of a requirement.
OWN, NEIGHBOURS, FOR_ALLOWED = 90, 2, 8


@pytest.fixture(scope="module")
def cases():
    """The reference's cases, under each requirement that they judge."""
    [hello] = handshakes(make_plan(["reference"], [], [], None, None))
    grouped = defaultdict(list)
    for case in suite(hello):
        for requirement in case.requirements:
            grouped[requirement].append(case)
    return grouped


def cross_section(cases, each):
    """Evenly spaced cases of every requirement, but for those that sleep."""
    awake = ([case for case in group if not case.waits] for group in cases.values())
    return {*MANDATED, *(name for group in awake for name in spread(group, each))}


def spread(group, count):
    return {group[at * len(group) // count].name for at in range(count)} if group else set()


def outcomes(folder, patch, names):
    port = patched_port(folder, patch, extra="processes = 2")
    plan = make_plan([str(port)], [], [], None, 1)
    plan.selection = Selection("a cross-section", lambda _, every: [*names.intersection(every)])
    found = defaultdict(dict)
    for result in run(plan).ports[0].results:
        found[result.outcome].setdefault(result.requirement, f"{result.case}: {result.cause}")
    assert len(found["pass"]) > len(REQUIREMENTS) / 2
    return found


def test_every_requirement_and_every_bug_in_the_adr_has_a_broken_port():
    assert {patch.breaks for patch in BROKEN.values()} == REQUIREMENTS.keys()
    assert {name for patch in BROKEN.values() for name in patch.related} <= REQUIREMENTS.keys()
    assert BROKEN.keys() >= NAMED_IN_THE_ADR
    assert not BROKEN.keys() & ALLOWED.keys()


@pytest.mark.parametrize("name", PATCHES)
def test_the_names_that_a_patch_aims_at_exist(name):
    with applied(PATCHES[name]) as changed:
        assert changed


@pytest.mark.slow
@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_port_fails_its_requirement_and_no_unrelated_one(tmp_path, cases, name):
    patch = BROKEN[name]
    own = [case for case in cases[patch.breaks] if "@" not in case.name]
    neighbours = cross_section(cases, NEIGHBOURS)
    found = outcomes(tmp_path, name, spread(own, OWN) | neighbours)
    if patch.breaks not in found["fail"]:
        found = outcomes(tmp_path, name, {case.name for case in cases[patch.breaks]} | neighbours)
    assert patch.breaks in found["fail"]
    expected = {patch.breaks, *patch.related}
    unpassed = found["error"] | found["fail"]
    assert {name: why for name, why in unpassed.items() if name not in expected} == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", ALLOWED)
def test_a_port_that_differs_only_in_allowed_ways_passes(tmp_path, cases, name):
    odd_delays = {
        case.name for case in cases["retry.after-odd"] if "retry" in name or "wait" in name
    }
    found = outcomes(tmp_path, name, odd_delays | cross_section(cases, FOR_ALLOWED))
    assert {outcome: why for outcome, why in found.items() if outcome != "pass"} == {}
