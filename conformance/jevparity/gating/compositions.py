"""How much of the deny-only table a port's compositions let the kit try.

The table puts the judge first, between and last, beside a hook that allows, denies or asks. An
adapter chooses its rows by what it declares, so a narrow declaration can leave a breach untried.
"""

from jevparity.protocol import Composition, Hello

_POSITIONS = ("first", "middle", "last")
_HUMAN_ROUTES = ("host.inline", "host.resume")


def left_out(composition: Composition, features: frozenset[str]) -> list[str]:
    """The positions and verdicts that it does not declare. With no human, nothing can ask."""
    verdicts = ["allow", "deny", *([] if features.isdisjoint(_HUMAN_ROUTES) else ["ask"])]
    return [
        *(f"the judge {place}" for place in _POSITIONS if place not in composition.positions),
        *(f"hooks that {verdict}" for verdict in verdicts if verdict not in composition.verdicts),
    ]


def is_narrow_by_nature(composition: Composition, features: frozenset[str]) -> bool:
    """A single slot holds no other hook. Guardrails run before the judge, and cannot ask."""
    is_guardrails = (
        "host.guardrails" in features
        and {*composition.positions} == {"middle", "last"}
        and {*composition.verdicts} == {"allow", "deny"}
    )
    return is_guardrails or not composition.positions


def narrowed(hello: Hello) -> list[Composition]:
    """The compositions that have less than the whole table."""
    features = hello.features
    if "guard.composed" not in features:
        return []
    return [composition for composition in hello.compositions if left_out(composition, features)]


def shortfalls(hello: Hello) -> dict[str, str]:
    """By name, the compositions that make the table partial.

    One that is narrow by nature does so only if no other has the whole table.
    """
    features, narrow = hello.features, narrowed(hello)
    one_is_whole = len(narrow) < len(hello.compositions)
    return {
        each.name: f"the composition {each.name!r} leaves out {', '.join(left_out(each, features))}"
        for each in narrow
        if not (one_is_whole and is_narrow_by_nature(each, features))
    }
