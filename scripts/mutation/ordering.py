"""Which cases can kill a mutant, with the likeliest first."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from jevparity.cases.framework.case import Case

from .mutants import Mutant
from .trials import Reach


class Ordering:
    def __init__(self, cases: list[Case], reach: Reach) -> None:
        self._cases = {case.name: case for case in cases}
        self._by_line: dict[tuple[str, int], set[str]] = defaultdict(set)
        self._killers: dict[str, Counter[str]] = defaultdict(Counter)
        for name, modules in reach.items():
            for module, numbers in modules.items():
                for number in numbers:
                    self._by_line[module, number].add(name)
        # How far into its requirement's cases each one is, so that every requirement is met early.
        met: Counter[str] = Counter()
        self._depth = {}
        for case in cases:
            met[case.requirements[0]] += 1
            self._depth[case.name] = met[case.requirements[0]]

    def killed(self, mutant: Mutant, case: str) -> None:
        for neighbourhood in _neighbourhoods(mutant):
            self._killers[neighbourhood][case] += 1

    def cases_for(self, mutant: Mutant) -> list[Case]:
        """All that reach it: first those that killed its neighbours, then a wide spread."""
        names: Iterable[str] = self._cases
        if mutant.reached_by is not None:
            names = {n for row in mutant.reached_by for n in self._by_line[mutant.module, row]}
        itself, line, place = (self._killers[name] for name in _neighbourhoods(mutant))
        apt = {self._cases[name].requirements[0] for name in place}

        def unlikelihood(name: str) -> tuple[object, ...]:
            case = self._cases[name]
            sleeps = case.waits and name not in line
            # A sleeping case waits its turn until the quick ones of short groups have had theirs.
            depth = 60 if sleeps else self._depth[name] / (8 if case.requirements[0] in apt else 1)
            proven = name in place and not sleeps
            return name not in itself, name not in line, not proven, depth, name

        return [self._cases[name] for name in sorted(names, key=unlikelihood)]


def _neighbourhoods(mutant: Mutant) -> tuple[str, ...]:
    return mutant.key, f"{mutant.place}\n{mutant.line}", mutant.place
