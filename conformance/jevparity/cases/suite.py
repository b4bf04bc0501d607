"""All the cases for a port, in a stable order."""

from collections.abc import Iterable, Iterator
from functools import cache

from jevparity.cases.backends import chunking, llm, static
from jevparity.cases.client import decoding, options, requests, retries, secrets
from jevparity.cases.data.loading import Fixture, load_fixtures
from jevparity.cases.data.requests import request_case
from jevparity.cases.framework.case import AnyCase
from jevparity.cases.judging import deny_only, guard, pathb, rules, seams
from jevparity.files import FIXTURES
from jevparity.protocol import Composition, Hello

MANDATED = ("fixture/base", "fixture/hardened", "fixture/numbers", "fixture/wide")
# Stands in where a port declares none, so that these cases show as unclaimed and not at all absent.
_NO_COMPOSITION = Composition("none", "none declared", ("first",), ("deny",))


def suite(hello: Hello | None, own_fixtures: Iterable[Fixture] = ()) -> list[AnyCase]:
    """The bundled cases, for the compositions that a port declares, and then the user's own."""
    ways = (hello.compositions if hello else ()) or (_NO_COMPOSITION,)
    cases = list(fixture_cases("fixture", _bundled_fixtures(), hello))
    for module in (requests, decoding, retries, secrets, options, static, llm, chunking):
        cases += module.cases()
    cases += [*rules.cases(), *guard.cases(), *seams.cases()]
    cases += [*pathb.guardrail_cases(ways[0]), *seams.loop_cases(ways[0])]
    cases += map(guard.slot_case, [way for way in ways if way.wider] or ways[:1])
    for way in ways:
        cases += pathb.cases(way)
    for way in _chains(hello):
        cases += [*guard.composed_cases(way), *seams.task_guard_cases(way), *deny_only.cases(way)]
    return [*cases, *fixture_cases("own", own_fixtures, hello)]


def fixture_cases(
    prefix: str, fixtures: Iterable[Fixture], hello: Hello | None
) -> Iterator[AnyCase]:
    port_chunks = hello is not None and "chunking" in hello.features()
    for fixture in fixtures:
        name = f"{prefix}/{fixture.name}"
        if fixture.kind == "request":
            yield request_case(name, fixture, port_chunks)
            continue
        entry = fixture.parsed()
        if fixture.kind == "rule":
            yield rules.rule_case(name, entry["rule"], entry["values"])
            continue
        scene = {key: entry[key] for key in ("judge", "human", "via") if key in entry}
        row = deny_only.Row(tuple(entry["chain"]), **scene)
        is_short = len(row.chain) == 2 or row.chain[:-1] == ("allow", "judge")
        fitting = [way for way in _chains(hello) if row.fits(way) and (way.any_length or is_short)]
        for way in fitting:
            yield deny_only.row_case(f"{name}/{way.name}", way, row)
        if not fitting:
            yield deny_only.unfit_case(name, row)


def _chains(hello: Hello | None) -> list[Composition]:
    """The compositions in which a judge can stand beside other hooks."""
    return [way for way in (hello.compositions if hello else ()) if way.positions] or [
        _NO_COMPOSITION
    ]


@cache
def _bundled_fixtures() -> list[Fixture]:
    return load_fixtures([FIXTURES / "cases"]).fixtures
