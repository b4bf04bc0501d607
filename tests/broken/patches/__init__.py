"""Changes to make to the reference from outside: faults, and differences that are allowed."""

from ..patching import ALLOWED, BROKEN, HIDDEN

# Importing a module registers its patches.
from . import allowed, backends, canonical, hidden, hooks, options, rules, wire  # noqa: F401

PATCHES = BROKEN | ALLOWED | HIDDEN

__all__ = ["ALLOWED", "BROKEN", "HIDDEN", "PATCHES"]
