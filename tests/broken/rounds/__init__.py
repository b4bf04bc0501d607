"""Blind rounds: bugs and variations that were written without sight of the cases.

Each round is a folder with `bugs.py`, `variations.py`, and a `witnesses.py` that shows each bug on
the reference alone. docs/suite-power.md gives the method.
"""

from importlib import import_module
from pathlib import Path

from ..patching import ALLOWED, BROKEN, applied

ROUNDS = sorted(folder.name for folder in Path(__file__).parent.glob("round_*"))


def load(round_name):
    """A round's bugs and its variations, each by a name that starts with the round's."""
    for module in ("bugs", "variations"):
        import_module(f"{__name__}.{round_name}.{module}")
    bugs, variations = (
        {name: patch for name, patch in group.items() if name.startswith(f"{round_name}/")}
        for group in (BROKEN, ALLOWED)
    )
    return bugs, variations


def together(variations):
    """As few ports as hold these variations, as `a+b`. No two in a port patch the same name."""
    ports = []
    for name, patch in variations.items():
        with applied(patch) as changed:
            targets = set(changed)
        port = next((port for port in ports if not targets & port["targets"]), None)
        if port is None:
            ports.append(port := {"names": [], "targets": set()})
        port["names"].append(name)
        port["targets"] |= targets
    return ["+".join(port["names"]) for port in ports]
