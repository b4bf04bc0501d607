"""python -m scripts.mutation: exits 1 if the adjusted score is under the target."""

import asyncio
import gc
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import click
import uvloop

from jevparity.ports.environment import cache_folder

from .mutants import LEFT_OUT, Mutant, mutants_of, sources
from .ordering import Ordering
from .scoring import TARGET, Score, is_specified, read_kinds
from .trials import HERE, UNLOADABLE, baseline, trial, workshop

# Most of a slow trial is sleep, so several fit on a core.
AT_ONCE = 8
SPREAD = 20
"""How many cases a mutant meets if it is listed as changing nothing specified."""


@click.command(help="Mutate jevjudge, with the conformance suite as the only test.")
@click.argument("modules", nargs=-1)
@click.option("--survivors", is_flag=True, help="Keep the last run's kills, and try the rest.")
@click.option("--most", type=click.IntRange(1), help="Stop each mutant after this many cases.")
def main(modules: tuple[str, ...], survivors: bool, most: int | None) -> None:
    kinds = read_kinds(HERE / "survivors.toml")
    file = cache_folder() / "mutation.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    memory = json.loads(file.read_bytes()) if file.exists() else {"fates": {}}
    try:
        with workshop() as folder:
            fates = uvloop.run(_measure(folder, modules, kinds, memory, survivors, most))
    finally:
        file.write_text(json.dumps(memory))
    score = Score(fates, kinds)
    print(*score.lines(), sep="\n")
    sys.exit(score.adjusted < TARGET)


async def _measure(
    folder: Path,
    modules: tuple[str, ...],
    kinds: dict[str, str],
    memory: dict[str, Any],
    survivors: bool,
    most: int | None,
) -> dict[Mutant, str]:
    """Except with `survivors`, what is in `memory` only puts the cases in order."""
    texts = sources(folder / "jevjudge")
    covered = [module for module in texts if module not in LEFT_OUT]
    if unknown := set(modules) - set(covered):
        raise click.UsageError(f"{min(unknown)} is not one of {', '.join(covered)}")
    mutants = [m for module in modules or covered for m in mutants_of(module, texts[module])]
    digest = hashlib.sha256(json.dumps(texts).encode()).hexdigest()
    known = memory["reach"] if survivors and memory.get("digest") == digest else {}
    cases, reach = await baseline(folder, known)
    memory |= {"reach": reach, "digest": digest}
    ordering, fates = Ordering(cases, reach), {}
    for mutant in mutants:
        last = memory["fates"].get(mutant.key)
        if last in reach:
            ordering.killed(mutant, last)
        settled = last in reach or last == UNLOADABLE or (last and not is_specified(mutant, kinds))
        if survivors and settled:
            fates[mutant] = last
    gc.freeze()

    def is_slow(mutant: Mutant) -> bool:
        """It may meet every case, so it starts early, and others run while it sleeps."""
        return kinds.get(mutant.key) == "specified"

    queue = iter(sorted(set(mutants) - set(fates), key=lambda m: (not is_slow(m), m.key)))

    async def work() -> None:
        for mutant in queue:
            chosen = ordering.cases_for(mutant)[: most if is_specified(mutant, kinds) else SPREAD]
            fate = await trial(folder, mutant, chosen)
            fates[mutant] = memory["fates"][mutant.key] = fate
            if fate in reach:
                ordering.killed(mutant, fate)
            if len(fates) % 100 == 0:
                print(f"{len(fates)}/{len(mutants)} mutants", file=sys.stderr, flush=True)

    await asyncio.gather(*(work() for _ in range(AT_ONCE)))
    return {mutant: fates[mutant] for mutant in mutants}


main()
