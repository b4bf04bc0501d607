"""Changes to jevjudge from outside, each aimed at a name such as `net.endpoint.Endpoint.post`.

A patch is a function, and its name is the port's. It runs in the adapter's process, before the
first message, and calls `around` or `put`. Rewriting the body of a function in the reference
breaks no patch; renaming one fails a quick test that names the patch.
"""

import functools
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from unittest import mock


class Patch(NamedTuple):
    """It must fail the requirement that it `breaks`, and may fail only the `related` ones too."""

    apply: Callable[[], None]
    breaks: str | None = None
    related: tuple[str, ...] = ()


BROKEN: dict[str, Patch] = {}
"""Faults that the fixed suite must catch."""
HIDDEN: dict[str, Patch] = {}
"""Faults where no fixed case looks, for the fuzzer to find."""
ALLOWED: dict[str, Patch] = {}
"""Other designs that the contract allows. Each must pass."""

_undo = ExitStack()
_changed: list[str] = []


def breaks(requirement, *related, name=None):
    """`name` is for a port whose name no function can have."""
    return lambda apply: _register(BROKEN, Patch(apply, requirement, related), name)


def hides(requirement, *related):
    return lambda apply: _register(HIDDEN, Patch(apply, requirement, related))


def allowed(apply):
    return _register(ALLOWED, Patch(apply))


def _register(group, patch, name=None):
    name = name or patch.apply.__name__.replace("_", "-")
    # Blind rounds never saw each other, so each has names of its own.
    if found := re.search(r"round_\d+", patch.apply.__module__):
        name = f"{found[0]}/{name}"
    assert name not in BROKEN | HIDDEN | ALLOWED, f"two patches are named {name}"
    group[name] = patch
    return patch.apply


def put(name, value):
    """Give a name of jevjudge another value, also in the modules that imported it."""
    owner, attribute = _owner(name)
    original = getattr(owner, attribute)
    owners = [owner]
    if inspect.ismodule(owner):
        owners = [
            module
            for module_name, module in sys.modules.items()
            if module_name.partition(".")[0] == "jevjudge"
            and vars(module).get(attribute) is original
        ]
    _changed.append(name)
    for each in owners:
        _undo.enter_context(mock.patch.object(each, attribute, value))


def around(name):
    """Replace a function or method. The decorated one gets the original, then its arguments."""

    def decorate(wrapper):
        original = getattr(*_owner(name))

        @functools.wraps(original)
        def replacement(*arguments, **options):
            return wrapper(original, *arguments, **options)

        put(name, replacement)

    return decorate


def _owner(name):
    path, _, attribute = f"jevjudge.{name}".rpartition(".")
    return pkgutil.resolve_name(path), attribute


@contextmanager
def applied(patch):
    """The reference with this patch, until the block ends. Gives the names that it changed."""
    _changed.clear()
    with _undo:
        patch.apply()
        yield _changed
