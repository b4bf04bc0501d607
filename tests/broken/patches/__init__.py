"""Changes to make to the reference from outside: faults, and differences that are allowed."""

from . import allowed, backends, canonical, hidden, hooks, options, rules, wire
from .edits import Edit, Patch

BROKEN = {
    name: patch
    for group in (wire, canonical, options, backends, rules, hooks)
    for name, patch in group.PATCHES.items()
}
ALLOWED = allowed.PATCHES
HIDDEN = hidden.PATCHES
PATCHES = BROKEN | ALLOWED | HIDDEN

__all__ = ["ALLOWED", "BROKEN", "HIDDEN", "PATCHES", "Edit", "Patch"]
