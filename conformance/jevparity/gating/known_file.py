"""Writes a run's failures into a user's file, and changes as little else in it as it can."""

import codecs
from collections import defaultdict
from pathlib import Path

import msgspec
import tomlkit
from msgspec.structs import replace
from tomlkit.items import Table

from jevparity.errors import KitError
from jevparity.files import read_text, read_toml, replacing
from jevparity.gating.families import folded
from jevparity.gating.known import KnownList, listed_cases
from jevparity.results import KnownFailure, PortReport
from jevparity.schemas import read_checked_toml


def write_known(port: PortReport, path: Path, reason: str = "", deliberate: str = "") -> int:
    """Bring the port's list in a port.toml or an overlay up to date, and count its failures.

    `reason` and `deliberate` are for the failures that no entry covers yet.
    """
    existing = read_toml(path) if path.exists() else {}
    is_port_file = "command" in existing
    if is_port_file and existing.get("name") != port.name:
        raise KitError(f"{path} is for {existing.get('name')!r}, and the report for {port.name!r}")
    if existing:
        read_checked_toml(path, "port" if is_port_file else "known")
    before = msgspec.convert(existing.get("known_failures", []), list[KnownFailure])
    in_file, in_report = KnownList(port, before), KnownList(port, port.known_failures)

    # The cases that fail, under the file's entry that covers them and what that entry should say.
    failing: dict[KnownFailure | None, dict[KnownFailure, list[str]]] = defaultdict(dict)
    failures = [result for result in port.results if result.outcome in ("fail", "known")]
    for result in failures:
        written = in_file.covering(result)
        source = written or in_report.covering(result)
        heading = KnownFailure(
            result.requirement,
            source.reason if source else reason or result.cause,
            cases=(),
            port=written.port if written else None if is_port_file else port.name,
            cause=result.cause,
            deliberate=source.deliberate if source else deliberate,
        )
        failing[written].setdefault(heading, []).append(result.case)

    def successors(entry: KnownFailure | None) -> list[KnownFailure]:
        groups = failing.pop(entry, {})
        if entry is not None and len(groups) == 1:
            [(heading, cases)] = groups.items()
            is_same = {*cases} == {*listed_cases(entry, in_file.case_names)}
            if is_same and heading.cause == entry.cause:
                return [entry]
        return [replace(heading, cases=tuple(folded(cases))) for heading, cases in groups.items()]

    after = [successors(e) if e.port in (None, port.name) else [e] for e in before]
    added = successors(None)
    if added or after != [[entry] for entry in before] or not path.exists():
        _rewrite(path, after, added)
    return len(failures)


def _rewrite(path: Path, after: list[list[KnownFailure]], added: list[KnownFailure]) -> None:
    """`after` has, for each entry in the file, those that take its place."""
    original = path.read_bytes() if path.exists() else b""
    document = tomlkit.parse(read_text(path) if original else "")
    listed = tomlkit.aot()
    for written, entries in zip(document.get("known_failures", []), after, strict=True):
        # The first successor takes over the table, and so its comments.
        if entries and isinstance(written, Table):
            listed.append(_filled(written, entries[0]))
            entries = entries[1:]
        listed.extend(_filled(tomlkit.table(), entry) for entry in entries)
    listed.extend(_filled(tomlkit.table(), entry) for entry in added)
    document.pop("known_failures", None)
    if listed:
        document["known_failures"] = listed
    line_end = "\r\n" if original.partition(b"\n")[0].endswith(b"\r") else "\n"
    encoding = "utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8"
    with replacing(path) as stream:
        stream.write(tomlkit.dumps(document).replace("\n", line_end).encode(encoding))


def _filled(table: Table, entry: KnownFailure) -> Table:
    texts = {
        "port": entry.port,
        "requirement": entry.requirement,
        "cause": entry.cause,
        "reason": entry.reason,
        "deliberate": entry.deliberate or None,
    }
    for key, text in texts.items():
        if text is not None and table.get(key) != text:
            table[key] = text
    if table.get("cases") != list(entry.cases):
        table["cases"] = tomlkit.item(list(entry.cases)).multiline(len(entry.cases) > 1)
    return table
