"""Changes to make to the reference from outside: faults, and differences that are allowed."""

from .. import patching
from . import allowed, backends, canonical, hidden, hooks, options, rules, wire

BROKEN = patching.BROKEN | {
    name: patch
    for group in (wire, canonical, options, backends, rules, hooks)
    for name, patch in getattr(group, "PATCHES", {}).items()
}
ALLOWED = allowed.PATCHES | patching.ALLOWED
HIDDEN = hidden.PATCHES | patching.HIDDEN
PATCHES = BROKEN | ALLOWED | HIDDEN
