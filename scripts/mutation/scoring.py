"""The survivors' kinds, and the scores that follow from them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import tomli

from .mutants import Mutant
from .trials import SURVIVED, UNLOADABLE

KINDS = ("equivalent", "message wording", "outside the contract", "specified")
UNCLASSIFIED = "unclassified"
TARGET = 0.95


def read_kinds(file: Path) -> dict[str, str]:
    """The kind of each listed mutant, by its key."""
    kinds = {}
    for entry in tomli.loads(file.read_text("utf-8")).get("survivors", []):
        if entry["kind"] not in KINDS or not entry["reason"]:
            raise SystemExit(f"{file.name}: {entry['place']} needs a known kind and a reason")
        for becomes in entry["becomes"]:
            kinds[f"{entry['place']}\n{entry['line']}\n{becomes}"] = entry["kind"]
    return kinds


def is_specified(mutant: Mutant, kinds: Mapping[str, str]) -> bool:
    return kinds.get(mutant.key, "specified") == "specified"


class Score:
    def __init__(self, fates: Mapping[Mutant, str], kinds: Mapping[str, str]) -> None:
        self._kinds = kinds
        self._unloadable = sum(fate == UNLOADABLE for fate in fates.values())
        self._survivors = [mutant for mutant, fate in fates.items() if fate == SURVIVED]
        self._loaded = len(fates) - self._unloadable
        self._killed = self._loaded - len(self._survivors)
        self._missed = [mutant for mutant in self._survivors if is_specified(mutant, kinds)]
        self._specified = self._killed + len(self._missed)
        self.adjusted = self._killed / self._specified if self._specified else 0

    def lines(self) -> Iterator[str]:
        for mutant in self._missed:
            kind = self._kinds.get(mutant.key, UNCLASSIFIED)
            yield f"{kind}: {mutant.place}\n  - {mutant.line}\n  + {mutant.becomes}"
        counts = Counter(self._kinds.get(mutant.key, UNCLASSIFIED) for mutant in self._survivors)
        yield f"\nMutants: {self._loaded}, and {self._unloadable} more that do not load"
        yield f"Killed: {self._killed}"
        yield from (f"Survived, {kind}: {counts[kind]}" for kind in (*KINDS, UNCLASSIFIED))
        yield f"Raw score: {self._killed}/{self._loaded} = {self._killed / (self._loaded or 1):.1%}"
        yield f"Adjusted score: {self._killed}/{self._specified} = {self.adjusted:.1%}"
