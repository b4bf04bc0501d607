"""All the cases for a port, in a stable order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import msgspec

from jevparity.cases.backends import chunking, custom, llm, logprobs, static
from jevparity.cases.client import decoding, options, requests, retries, secrets
from jevparity.cases.data.loading import Fixture, load_fixtures
from jevparity.cases.data.requests import MANDATED, request_case
from jevparity.cases.framework.case import Case
from jevparity.cases.framework.settings import NO_LOOP, guarded_loops_of
from jevparity.cases.judging import (
    deny_only,
    guard,
    guarded_loop,
    guardrails,
    judges,
    pathb,
    rules,
    seams,
    team,
)
from jevparity.files import FIXTURES
from jevparity.protocol import Hello
from jevparity.protocol.messages import Rule

__all__ = ["MANDATED", "fixture_cases", "suite"]

_CLIENT = [requests, decoding, retries, secrets, options, static, custom, llm, logprobs, chunking]
_JUDGING = [rules, judges, guard, team, guardrails, seams, pathb, guarded_loop]


def suite(hello: Hello | None, own_fixtures: Iterable[Fixture] = ()) -> list[Case]:
    """The bundled cases, for the loops that a port declares, and then the user's own."""
    return [
        *fixture_cases("fixture", _bundled_fixtures(), hello),
        *(case for module in _CLIENT for case in module.cases.for_port(hello)),
        *rules.table(),
        *(case for module in _JUDGING for case in module.cases.for_port(hello)),
        *deny_only.for_port(hello),
        *fixture_cases("own", own_fixtures, hello),
    ]


class _RuleFixture(msgspec.Struct):
    rule: Rule
    values: dict[str, float]


def fixture_cases(prefix: str, fixtures: Iterable[Fixture], hello: Hello | None) -> Iterator[Case]:
    port_chunks = hello is not None and "chunking" in hello.features()
    for fixture in fixtures:
        name = f"{prefix}/{fixture.name}"
        if fixture.kind == "request":
            yield request_case(name, fixture, port_chunks)
        elif fixture.kind == "rule":
            entry = msgspec.json.decode(fixture.text, type=_RuleFixture, strict=False)
            yield rules.rule_case(name, entry.rule, entry.values, fixture.since)
        else:
            yield from _chain_cases(name, fixture, hello)


def _chain_cases(name: str, fixture: Fixture, hello: Hello | None) -> Iterator[Case]:
    """One for each loop that can hold the chain. If none can, one that shows as unclaimed."""
    row = msgspec.json.decode(fixture.text, type=deny_only.Row)
    loops = [loop for loop in guarded_loops_of(hello) if row.fits(loop)]
    for loop in loops:
        yield deny_only.row_case(f"{name}/{loop.name}", loop, row, fixture.since)
    if not loops:
        case = deny_only.row_case(name, NO_LOOP, row, fixture.since)
        yield replace(case, needs=("a composition that can hold this chain",))


@cache
def _bundled_fixtures() -> list[Fixture]:
    return load_fixtures([FIXTURES / "cases"]).fixtures
