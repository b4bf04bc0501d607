"""A campaign's failures as fixture files, and its results as a report for the policy to decide."""

import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from jevparity.files import replacing
from jevparity.fuzzing.campaign import Campaign, Signature
from jevparity.results import Report
from jevparity.running.runner import blank_port_report
from jevparity.wire.canonical import digest, expected_bytes
from jevparity.wire.json_data import members
from jevparity.wire.parsing import parse, raw_members


def save_fixture(folder: Path, signature: Signature, example: bytes) -> Path:
    """Named after its content, so that no earlier finding is overwritten."""
    written = raw_members(example)  # So that each number keeps its spelling.
    entry: dict[str, object] = dict(written)
    if "requirement" in entry:
        request = members(parse(bytes(written["request"])))
        expected = expected_bytes(str(request["model"]), request["questions"])
        entry["canonicalSha256"] = digest(expected)
        if signature.requirement.startswith("canonical."):
            entry["requirement"] = signature.requirement
    label = re.sub(r"[^A-Za-z0-9.]+", "-", f"{signature.port}-{signature.requirement or 'error'}")
    name = f"{label}-{digest(msgspec.json.encode([signature, entry]))[:8]}"
    why = f"Found by fuzzing {signature.port}: {signature.cause}."
    text = msgspec.json.encode({"format": 1, "name": name, "why": why} | entry)
    path = folder / f"{name}.json"
    with replacing(path) as stream:
        stream.write(msgspec.json.format(text) + b"\n")
    return path


def as_report(campaign: Campaign, complete: bool) -> Report:
    report, tally = campaign.plan.empty_report(), campaign.tally
    report.complete = complete
    for name, session in campaign.sessions.items():
        port = blank_port_report(session.port, campaign.plan)
        found = [*tally.passed.items(), *tally.failures.items()]
        port.results = [result for key, result in found if key[0] == name]
        # As in a run, an adapter that speaks out of turn has passed nothing for certain.
        if fault := next(iter(session.late.values()), None):
            port.results = [
                replace(r, outcome="error", cause=fault.cause) if r.outcome == "pass" else r
                for r in port.results
            ]
        port.hello, port.known_failures, port.finished = session.hello, [], complete
        port.partial = "generated inputs"
        report.ports.append(port)
    return report
