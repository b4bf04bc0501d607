"""What changed between two reports."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from jevparity import catalogue
from jevparity.results import PortReport, Report, Result

Kind = Literal[
    "broke",
    "no longer judged",
    "fails in another way",
    "new and failing",
    "fixed",
    "newly judged",
    "withdrawn",
    "changed",
]
REGRESSIONS: tuple[Kind, ...] = ("broke", "no longer judged")
_FAILING = ("fail", "known")


@dataclass(frozen=True, slots=True)
class Change:
    port: str
    kind: Kind
    subject: str
    cases: tuple[str, ...] = ()


def compare(old: Report, new: Report) -> list[Change]:
    """Ports are matched by name; or, if each report has one, whatever their names."""
    before = {port.name: port for port in old.ports}
    if len(old.ports) == len(new.ports) == 1:
        before = {new.ports[0].name: old.ports[0]}
    newer_suites = range(old.suite + 1, new.suite + 1)
    changes: list[Change] = []
    for port in new.ports:
        if port.name in before:
            earlier = before.pop(port.name)
            changes += [*_facts(earlier, port), *_outcomes(earlier, port, newer_suites)]
        else:
            changes.append(Change(port.name, "changed", "the port is new"))
    return changes + [Change(name, "no longer judged", "the port is gone") for name in before]


def _facts(old: PortReport, new: PortReport) -> Iterator[Change]:
    if old.hello and new.hello:
        if old.hello.sdk != new.hello.sdk:
            was, now = (f"{h.sdk.name} {h.sdk.version}" for h in (old.hello, new.hello))
            yield Change(new.name, "changed", f"SDK: {was} to {now}")
        had, has = old.hello.features, new.hello.features
        for verb, names in (("now claims", has - had), ("no longer claims", had - has)):
            if names:
                yield Change(new.name, "changed", f"{verb} {', '.join(sorted(names))}")
    if moved := [c for c, digest in new.digests.items() if old.digests.get(c, digest) != digest]:
        yield Change(new.name, "changed", "the canonical bytes", tuple(moved))
    for number, spelling in new.spellings.items():
        if old.spellings.get(number, spelling) != spelling:
            yield Change(new.name, "changed", f"{number} in state is now spelt {spelling}")


def _outcomes(old: PortReport, new: PortReport, newer_suites: range) -> Iterator[Change]:
    before, after = ({(r.case, r.requirement): r for r in port.results} for port in (old, new))
    old_cases, new_cases = ({case for case, _ in results} for results in (before, after))
    groups: dict[tuple[Kind, str], list[str]] = {}
    for key in after | before:
        # An incidental result is there only while it fails.
        was = _state(before.get(key), after.get(key), key[0] in old_cases)
        now = _state(after.get(key), before.get(key), key[0] in new_cases)
        case, requirement = key
        cause = after[key].cause if key in after and now != "pass" else ""
        kind = _kind(was, now) if was != now else None
        if was == now == "fail" and not catalogue.is_same_cause(
            requirement, before[key].cause, cause
        ):
            kind = "fails in another way"
        if kind == "no longer judged" and now != "error" and _claims_as_much(old, new):
            withdrawal = catalogue.withdrawal(requirement, case)
            if withdrawal and withdrawal.suite in newer_suites:
                kind = "withdrawn"
        if kind:
            subject = f"{requirement}: {cause}" if cause else requirement
            groups.setdefault((kind, subject), []).append(case)
    return (
        Change(new.name, kind, subject, tuple(cases)) for (kind, subject), cases in groups.items()
    )


def _claims_as_much(old: PortReport, new: PortReport) -> bool:
    return bool(old.hello and new.hello and old.hello.features <= new.hello.features)


def _state(result: Result | None, other: Result | None, case_ran: bool) -> str:
    if result is None:
        return "pass" if case_ran and other is not None and other.incidental else "absent"
    return "fail" if result.outcome in _FAILING else result.outcome


def _kind(was: str, now: str) -> Kind | None:
    if now == "pass":
        return "fixed" if was in ("fail", "error") else "newly judged"
    if now == "fail":
        return "broke" if was == "pass" else "new and failing"
    return "no longer judged" if was in ("pass", "fail") else None
