"""All the cases for a port, in a stable order."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import msgspec

from jevparity.cases.backends import chunking, custom, llm, logprobs, static
from jevparity.cases.client import (
    canonical_paths,
    decoding,
    errors,
    options,
    requests,
    retries,
    reuse,
    secrets,
)
from jevparity.cases.data.loading import Fixture, load_fixtures
from jevparity.cases.data.requests import MANDATED, request_case
from jevparity.cases.framework.case import Case
from jevparity.cases.framework.scenario import BYSTANDER_NEEDS, Scenario
from jevparity.cases.framework.settings import NO_LOOP, Setting, guarded_loops_of
from jevparity.cases.judging import (
    approvals,
    deny_only,
    guard,
    guard_sight,
    guarded_loop,
    guardrails,
    judges,
    pathb,
    rules,
    seams,
    team,
    uncalibrated,
)
from jevparity.cases.judging.stories import story_cases
from jevparity.cases.judging.story import Story
from jevparity.files import FIXTURES
from jevparity.protocol import Hello
from jevparity.protocol.messages import Rule

__all__ = ["MANDATED", "fixture_cases", "suite"]

_WIRE = [requests, decoding, retries, secrets, errors, reuse, canonical_paths, options]
_BACKENDS = [static, custom, llm, logprobs, chunking]
_JUDGES = [rules, judges, uncalibrated, guard, guard_sight, team]
_LOOPS = [guardrails, seams, pathb, approvals, guarded_loop]
_NO_PLACE = ("a composition that can hold this chain",)
_SWEPT = re.compile(r"retry/status/(?!40[08]|429|50[013]|529)\d+$")
"""The statuses of the sweep that a port's other clients are spared."""
_UNTOUCHED_BY_OPTIONS = re.compile(
    r"(fixture|request|limits|state|canonical|retry|reuse/(in-turn|after|at-once))/"
    r"|secret/(?!.*redirect)"
)
"""Timeouts and redirects are left out, since a host's own transport has its say in them."""


def suite(hello: Hello | None, own_fixtures: Iterable[Fixture] = ()) -> list[Case]:
    """The bundled cases, for the clients and loops that a port declares; then the user's own."""
    fixtures = list(fixture_cases("fixture", _bundled_fixtures(), hello))
    on_a_client = [
        *(case for case in fixtures if case.setting.loop is NO_LOOP),
        *(case for module in (*_WIRE, *_BACKENDS) for case in module.cases.for_port(hello)),
    ]
    return [
        *on_a_client,
        *_on_other_clients(on_a_client, hello),
        *_with_options(on_a_client, hello),
        *rules.table(),
        *(case for module in (*_JUDGES, *_LOOPS) for case in module.cases.for_port(hello)),
        *(case for case in fixtures if case.setting.loop is not NO_LOOP),
        *deny_only.for_port(hello),
        *fixture_cases("own", own_fixtures, hello),
    ]


def _on_other_clients(cases: list[Case], hello: Hello | None) -> Iterator[Case]:
    """The cases again, on each further way that the SDK has to evaluate."""
    for client in hello.other_clients if hello else ():
        for case in cases:
            if not _SWEPT.match(case.name):
                setting = replace(case.setting, client=client)
                yield _variant(case, client, setting)


def _with_options(cases: list[Case], hello: Hello | None) -> Iterator[Case]:
    """The cases again, with the options that often send a request down another path of the code."""
    if hello is None or hello.features.issuperset(BYSTANDER_NEEDS):
        for case in cases:
            is_quick = not case.waits and not _SWEPT.match(case.name)
            if is_quick and _UNTOUCHED_BY_OPTIONS.match(case.name):
                setting = replace(case.setting, with_options=True)
                yield _variant(case, "with-options", setting)


def _variant(case: Case, label: str, setting: Setting) -> Case:
    return replace(case, name=f"{case.name}@{label}", since=max(2, case.since), setting=setting)


class _RuleFixture(msgspec.Struct):
    rule: Rule
    values: dict[str, float]


def fixture_cases(prefix: str, fixtures: Iterable[Fixture], hello: Hello | None) -> Iterator[Case]:
    port_chunks = hello is not None and "chunking" in hello.features
    for fixture in fixtures:
        name = f"{prefix}/{fixture.name}"
        if fixture.kind == "request":
            yield request_case(name, fixture, port_chunks)
        elif fixture.kind == "rule":
            entry = msgspec.json.decode(fixture.text, type=_RuleFixture, strict=False)
            yield rules.rule_case(name, entry.rule, entry.values, fixture.since)
        elif fixture.kind == "story":
            yield from _story_cases(name, fixture, hello, is_bundled=prefix == "fixture")
        else:
            yield from _chain_cases(name, fixture, hello)


class _StoryFixture(msgspec.Struct):
    story: Story


def _story_cases(name: str, fixture: Fixture, hello: Hello | None, is_bundled: bool) -> list[Case]:
    """One for each loop and route that can hold it. A user's story never drops out unseen."""
    story = msgspec.json.decode(fixture.text, type=_StoryFixture).story
    cases = list(story_cases(name, story, hello, fixture.since))
    if cases or is_bundled:
        return cases
    return [Case(name, ("pathb.approval-scope",), _never_played, _NO_PLACE, since=2)]


async def _never_played(_scenario: Scenario) -> None:
    raise AssertionError("an unclaimed case was played")


def _chain_cases(name: str, fixture: Fixture, hello: Hello | None) -> Iterator[Case]:
    """One for each loop that can hold the chain. If none can, one that shows as unclaimed."""
    row = msgspec.json.decode(fixture.text, type=deny_only.Row)
    loops = [loop for loop in guarded_loops_of(hello) if row.fits(loop)]
    for loop in loops:
        yield deny_only.row_case(f"{name}/{loop.name}", loop, row, fixture.since)
    if not loops:
        case = deny_only.row_case(name, NO_LOOP, row, fixture.since)
        yield replace(case, needs=_NO_PLACE)


@cache
def _bundled_fixtures() -> list[Fixture]:
    return load_fixtures([FIXTURES / "cases"]).fixtures
