"""python -m scripts.mutation: how many of cosmic-ray's mutants of jevjudge the suite kills."""

import asyncio
import gc
import random
import sys
from pathlib import Path

import click

from .mutants import LEFT_OUT, Mutant, mutants_of, sources
from .ordering import Ordering
from .trials import SURVIVED, UNLOADABLE, baseline, trial, workshop

# Most of a slow trial is sleep, so several fit on a core.
AT_ONCE = 8


@click.command(help="Mutate jevjudge, with the conformance suite as the only test.")
@click.argument("modules", nargs=-1)
@click.option("--sample", type=click.IntRange(1), help="Try this many mutants, drawn by seed 1.")
@click.option("--most", type=click.IntRange(1), help="Stop each mutant after this many cases.")
def main(modules: tuple[str, ...], sample: int | None, most: int | None) -> None:
    with workshop() as folder:
        mutants = _mutants(folder, modules)
        chosen = random.Random(1).sample(mutants, min(sample or len(mutants), len(mutants)))
        fates = asyncio.run(_measure(folder, chosen, most))
    survivors = [mutant for mutant, fate in fates.items() if fate == SURVIVED]
    for mutant in sorted(survivors, key=lambda mutant: mutant.key):
        print(f"{mutant.place}\n  - {mutant.line}\n  + {mutant.becomes}")
    loaded = sum(fate != UNLOADABLE for fate in fates.values())
    killed = loaded - len(survivors)
    print(f"\nTried {len(fates)} of {len(mutants)} mutants; {len(fates) - loaded} do not load")
    print(f"Raw score: {killed}/{loaded} = {killed / (loaded or 1):.1%}")


def _mutants(folder: Path, modules: tuple[str, ...]) -> list[Mutant]:
    texts = sources(folder / "jevjudge")
    covered = [module for module in texts if module not in LEFT_OUT]
    if unknown := set(modules) - set(covered):
        raise click.UsageError(f"{min(unknown)} is not one of {', '.join(covered)}")
    return [m for module in modules or covered for m in mutants_of(module, texts[module])]


async def _measure(folder: Path, mutants: list[Mutant], most: int | None) -> dict[Mutant, str]:
    """For each mutant, the case that killed it, or what else became of it."""
    cases, reach = await baseline(folder)
    ordering = Ordering(cases, reach)
    fates: dict[Mutant, str] = {}
    gc.freeze()
    # Neighbours run one after another, since a case that kills one often kills the next.
    queue = iter(sorted(mutants, key=lambda mutant: mutant.key))

    async def work() -> None:
        for mutant in queue:
            fate = fates[mutant] = await trial(folder, mutant, ordering.cases_for(mutant)[:most])
            if fate in reach:
                ordering.killed(mutant, fate)
            if len(fates) % 50 == 0:
                print(f"{len(fates)}/{len(mutants)} mutants", file=sys.stderr, flush=True)

    await asyncio.gather(*(work() for _ in range(AT_ONCE)))
    return fates


main()
