"""Hold a real SDK's audit.toml against a run: python scripts/audit.py jevparity-report"""

import sys
from pathlib import Path

from jevparity.ports.audit import read_audit
from jevparity.results import PortReport, load_report


def gaps(port: PortReport) -> list[str]:
    audit, lines = read_audit(port.name), []
    for requirement, cause in audit.unexplained(port):
        met = [r for r in port.results if (r.requirement, r.cause) == (requirement, cause)]
        lines.append(f"no entry: {requirement}: {cause!r}, in {len(met)}, such as {met[0].case}")
    if port.is_whole:
        lines += [f"stale: {requirement}: {cause!r}" for requirement, cause in audit.stale(port)]
    errors = {result.cause: result.case for result in port.results if result.outcome == "error"}
    return lines + [f"error: {cause!r}, such as in {case}" for cause, case in errors.items()]


if __name__ == "__main__":
    ports = load_report(Path(sys.argv[1])).ports
    found = [f"{port.name}: {line}" for port in ports for line in gaps(port)]
    sys.exit("\n".join(found) or None)
