"""Joins reports from separate jobs, one a port or a shard, into one."""

from collections.abc import Sequence

from msgspec.structs import replace

from jevparity.cases.suite import suite
from jevparity.errors import KitError
from jevparity.gating.known import apply_known
from jevparity.protocol import Hello
from jevparity.results import PortReport, Report, Result

# Where jobs overlap and disagree, the worse result stands.
_BADNESS = {"unclaimed": 0, "pass": 1, "known": 2, "error": 3, "fail": 4}


def merge(reports: Sequence[Report]) -> Report:
    first = reports[0]
    if len(reports) == 1:
        return first
    if len({report.suite for report in reports}) > 1:
        versions = sorted({report.suite for report in reports})
        raise KitError(f"these reports are from different suites: versions {versions}")
    if len({report.fixtures for report in reports}) > 1:
        raise KitError("these reports are from different suites: their --fixtures differ")
    parts: dict[str, list[PortReport]] = {}
    for report in reports:
        for port in report.ports:
            parts.setdefault(port.name, []).append(port)
    return replace(
        first,
        ports=[_joined(shards) for shards in parts.values()],
        complete=all(report.complete and report.ports for report in reports),
    )


def _joined(shards: list[PortReport]) -> PortReport:
    first = next((shard for shard in shards if shard.hello), shards[0])
    if len(shards) == 1:
        return first
    for shard in shards:
        if fact := _difference(first, shard):
            raise KitError(f"the reports for {first.name!r} are not of one port: {fact} differs")
    worst: dict[tuple[str, str], Result] = {}
    for result in (result for shard in shards for result in shard.results):
        held = worst.setdefault((result.case, result.requirement), result)
        if _BADNESS[result.outcome] > _BADNESS[held.outcome]:
            worst[result.case, result.requirement] = result
    order = {case.name: at for at, case in enumerate(suite(first.hello))}
    results = sorted(worst.values(), key=lambda r: (order.get(r.case, len(order)), r.case))
    whole = sum(not result.incidental for result in results) >= first.planned
    digests = {case: digest for shard in shards for case, digest in shard.digests.items()}
    joined = replace(
        first,
        results=results,
        partial=None if whole else "; ".join(shard.partial or "a part" for shard in shards),
        finished=all(shard.finished for shard in shards),
        digests={r.case: digests[r.case] for r in results if r.case in digests},
        spellings={n: text for shard in shards for n, text in shard.spellings.items()},
        observations={n: text for shard in shards for n, text in shard.observations.items()},
        reproductions={n: text for shard in shards for n, text in shard.reproductions.items()},
    )
    apply_known(joined, (entry for shard in shards for entry in shard.known_failures))
    return joined


def _difference(first: PortReport, shard: PortReport) -> str | None:
    """Jobs may keep the same code in different folders, so where it was is not compared."""

    def handshake(port: PortReport) -> Hello | None:
        return port.hello and replace(port.hello, sdk=replace(port.hello.sdk, location=None))

    same = {
        "the tested code": first.source.content == shard.source.content,
        "source": replace(first.source, loaded_from=shard.source.loaded_from) == shard.source,
        "pinned_suite": first.pinned_suite == shard.pinned_suite,
        "requires": first.requires == shard.requires,
        "profiles": {*first.profiles} == {*shard.profiles},
        "hello": shard.hello is None or handshake(first) == handshake(shard),
    }
    return next((fact for fact, is_same in same.items() if not is_same), None)
