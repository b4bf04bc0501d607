"""Known failures. An entry names its cases and its cause, so any other breach still blocks."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from jevparity import catalogue
from jevparity.errors import KitError
from jevparity.gating.families import members
from jevparity.ports.config import check_known
from jevparity.results import KnownFailure, PortReport, Result
from jevparity.schemas import read_checked_toml


def read_known(path: Path) -> list[KnownFailure]:
    """A file that is laid over a port."""
    listed = read_checked_toml(path, "known").get("known_failures", [])
    entries = msgspec.convert(listed, list[KnownFailure])
    try:
        check_known(entries)
        for entry in entries:
            listed_cases(entry)
    except KitError as error:
        raise KitError(f"{path}: {error}") from None
    return entries


def listed_cases(entry: KnownFailure, real_names: Container[str] = ()) -> list[str]:
    """An entry's cases, one by one. The name of a real case is never read as a family."""
    return [
        case
        for written in entry.cases
        for case in ([written] if written in real_names else members(written))
    ]


class KnownList:
    """The entries that are for one port, looked up by result."""

    def __init__(self, port: PortReport, entries: Iterable[KnownFailure]) -> None:
        self.entries = list(dict.fromkeys(e for e in entries if e.port in (None, port.name)))
        self.case_names = {result.case for result in port.results}
        self.by_case: dict[tuple[str, str], list[KnownFailure]] = defaultdict(list)
        for entry in self.entries:
            for case in listed_cases(entry, self.case_names):
                self.by_case[case, entry.requirement].append(entry)

    def covering(self, result: Result) -> KnownFailure | None:
        """The last entry that covers a failure."""
        entries = self.by_case.get((result.case, result.requirement), [])
        # An entry with no cause must not undo one that is more exact.
        if exact := [entry for entry in entries if entry.cause is not None]:
            entries = [
                entry
                for entry in exact
                if catalogue.is_same_cause(entry.requirement, entry.cause or "", result.cause)
            ]
        return entries[-1] if entries else None


def apply_known(port: PortReport, overlay: Iterable[KnownFailure] = ()) -> None:
    """Add an overlay's entries to the port's, and mark exactly the listed failures as known."""
    known = KnownList(port, [*port.known_failures, *overlay])
    port.known_failures = known.entries
    for result in port.results:
        if result.outcome in ("fail", "known"):
            entry = known.covering(result)
            result.outcome = "known" if entry else "fail"
            result.reason = entry.reason if entry else ""
            result.deliberate = entry.deliberate if entry else ""


@dataclass(frozen=True, slots=True)
class Remark:
    """Something that is out of date in a list of known failures."""

    text: str
    blocks: bool


def review(port: PortReport) -> Iterator[Remark]:
    """Hold a port's list against its results."""
    if not port.known_failures:
        return
    known = KnownList(port, port.known_failures)
    results = {(result.case, result.requirement): result for result in port.results}
    stale: dict[tuple[str, str], list[str]] = defaultdict(list)
    withdrawn: dict[catalogue.Withdrawal, list[str]] = defaultdict(list)
    other_cause: dict[str, list[str]] = defaultdict(list)
    for (case, requirement), entries in known.by_case.items():
        result = results.get((case, requirement))
        if result is None and not (port.is_whole or case in known.case_names):
            continue  # Only a whole run can tell that an entry matches nothing.
        if result is None or result.outcome in ("pass", "unclaimed"):
            withdrawal = catalogue.withdrawal(requirement, case)
            if withdrawal and all(entry.cause in (None, *withdrawal.causes) for entry in entries):
                withdrawn[withdrawal].append(case)
            else:
                passes = result is not None and result.outcome == "pass"
                stale[requirement, "now passes" if passes else "matches nothing"].append(case)
        elif result.outcome == "fail":
            other_cause[requirement].append(case)
    for (requirement, why), cases in stale.items():
        text = f"a known failure of {requirement} {why}: take {_some(cases)} off the list"
        yield Remark(text, blocks=True)
    for withdrawal, cases in withdrawn.items():
        text = (
            f"suite {withdrawal.suite} withdrew a failure of {withdrawal.requirement} "
            f"({withdrawal.reason}): {_some(cases)} can come off the list"
        )
        yield Remark(text, blocks=False)
    for requirement, cases in other_cause.items():
        text = f"{requirement} fails in {_some(cases)} for a cause other than the known one"
        yield Remark(text, blocks=False)
    if vague := [entry.requirement for entry in known.entries if entry.cause is None]:
        text = (
            f"the known failures of {_some(list(dict.fromkeys(vague)))} name no cause, so they "
            "would cover a worse one: `jevparity known` adds it"
        )
        yield Remark(text, blocks=False)


def _some(names: list[str]) -> str:
    return names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")
