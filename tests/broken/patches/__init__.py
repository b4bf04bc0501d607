"""Changes to make to the reference from outside: faults, and differences that are allowed."""

from .. import patching

# Importing a module registers its patches.
from . import allowed, backends, canonical, hidden, hooks, options, rules, scenarios, watched, wire  # noqa: F401

# Copies without the blind rounds, which register their patches in the same place.
BROKEN, ALLOWED, HIDDEN = (
    {name: patch for name, patch in group.items() if "/" not in name}
    for group in (patching.BROKEN, patching.ALLOWED, patching.HIDDEN)
)
PATCHES = BROKEN | ALLOWED | HIDDEN

__all__ = ["ALLOWED", "BROKEN", "HIDDEN", "PATCHES"]
