"""Known failures. Each names its cases, so a new breach of the same requirement still blocks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from jevparity.errors import KitError
from jevparity.files import read_text, read_toml, replacing
from jevparity.ports.config import check_known
from jevparity.results import KnownFailure, PortReport
from jevparity.schemas import read_checked_toml


def read_known(path: Path) -> list[KnownFailure]:
    """A file that is laid over a port."""
    listed = read_checked_toml(path, "known").get("known_failures", [])
    entries = msgspec.convert(listed, list[KnownFailure])
    try:
        check_known(entries)
    except KitError as error:
        raise KitError(f"{path}: {error}") from None
    return entries


def apply_known(port: PortReport, overlay: Iterable[KnownFailure] = ()) -> None:
    """Add an overlay's entries to the port's, and mark exactly the listed failures as known."""
    entries = [e for e in (*port.known_failures, *overlay) if e.port in (None, port.name)]
    port.known_failures = list(dict.fromkeys(entries))
    reasons = _reasons(port.known_failures)
    for result in port.results:
        if result.outcome in ("fail", "known"):
            result.reason = reasons.get((result.case, result.requirement), "")
            result.outcome = "known" if result.reason else "fail"


def stale(port: PortReport, *, whole: bool) -> Iterator[tuple[str, str, str]]:
    """Listed cases that no longer fail. Only a whole run can tell that one matches nothing."""
    listed = _reasons(port.known_failures)
    if not listed:
        return
    outcomes = {(result.case, result.requirement): result.outcome for result in port.results}
    ran = {case for case, _ in outcomes}
    for case, requirement in listed:
        outcome = outcomes.get((case, requirement))
        if outcome == "pass":
            yield case, requirement, "now passes"
        elif outcome == "unclaimed" or (outcome is None and (whole or case in ran)):
            yield case, requirement, "matches nothing"


def write_known(port: PortReport, path: Path, reason: str | None) -> int:
    """Replace the port's list in a port.toml or an overlay. The rest of the file is kept."""
    existing = read_toml(path) if path.exists() else {}
    is_port_file = "command" in existing
    if is_port_file and existing.get("name") != port.name:
        raise KitError(f"{path} is for {existing.get('name')!r}, and the report for {port.name!r}")
    if existing:
        read_checked_toml(path, "port" if is_port_file else "known")
    before = msgspec.convert(existing.get("known_failures", []), list[KnownFailure])
    reasons = _reasons(entry for entry in before if entry.port in (None, port.name))
    groups: dict[tuple[str, str], list[str]] = {}
    for result in port.results:
        if result.outcome in ("fail", "known"):
            why = reasons.get((result.case, result.requirement)) or result.reason
            groups.setdefault((result.requirement, why or reason or result.cause), []).append(
                result.case
            )

    owner = None if is_port_file else port.name
    wanted = [KnownFailure(*key, tuple(cases), owner) for key, cases in groups.items()]
    kept = [e for e in before if e.port not in (None, port.name) or e in wanted]
    if not path.exists() or kept != before or not {*wanted} <= {*before}:
        _rewrite(path, before, kept, [entry for entry in wanted if entry not in kept])
    return sum(map(len, groups.values()))


def _rewrite(
    path: Path, before: list[KnownFailure], kept: list[KnownFailure], added: list[KnownFailure]
) -> None:
    import tomlkit

    document = tomlkit.parse(read_text(path) if path.exists() else "")
    listed = tomlkit.aot()
    for entry, table in zip(before, document.get("known_failures", []), strict=True):
        if entry in kept:  # As it was written, with its comments.
            listed.append(table if isinstance(table, tomlkit.items.Table) else dict(table))
    for entry in added:
        names = tomlkit.item(list(entry.cases)).multiline(True)
        owner = {} if entry.port is None else {"port": entry.port}
        listed.append(
            owner | {"requirement": entry.requirement, "reason": entry.reason, "cases": names}
        )
    document.pop("known_failures", None)
    if listed:
        document["known_failures"] = listed
    with replacing(path) as stream:
        stream.write(tomlkit.dumps(document).encode())


def _reasons(entries: Iterable[KnownFailure]) -> dict[tuple[str, str], str]:
    return {(case, entry.requirement): entry.reason for entry in entries for case in entry.cases}
