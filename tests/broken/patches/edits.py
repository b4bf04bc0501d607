"""What a patch is made of."""

from typing import NamedTuple


class Edit(NamedTuple):
    """Replaces text that occurs once in a module of jevjudge."""

    module: str
    old: str
    new: str


class Patch(NamedTuple):
    """It must fail the requirement that it `breaks`, and may fail only the `related` ones too."""

    edits: list[Edit]
    breaks: str | None = None
    related: tuple[str, ...] = ()


def fault(breaks: str, module: str, old: str, new: str, *related: str) -> Patch:
    return Patch([Edit(module, old, new)], breaks, related)


def before(module: str, line: str, *added: str, indent: int = 4) -> Edit:
    """Puts lines above the one that starts with `line`, which is indented by so much."""
    return Edit(module, line, f"\n{' ' * indent}".join([*added, line]))
