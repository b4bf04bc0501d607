"""Scores a blind round of tests/broken/rounds: ./dev python -m scripts.score_round round_1

Names after the round choose some of its patches. A bug is caught only by a `fail`.
A variation must pass the whole suite, with no `error` either. In place of names, `together` tries
only the variations, several to a port, which is much quicker.
"""

import asyncio
import json
import sys
from pathlib import Path

from tests.broken import rounds
from tests.broken.trial import trial

AT_ONCE = 3


def record(round_name: str, caught_by: dict[str, str | None]) -> None:
    """Note the case that catches each bug, so that the tests need run only that one."""
    file = Path(rounds.__file__).parent / round_name / "caught-by.json"
    earlier = json.loads(file.read_bytes()) if file.exists() else {}
    file.write_text(json.dumps(earlier | caught_by, indent=1) + "\n")


async def score(round_name: str, chosen: list[str]) -> None:
    bugs, variations = rounds.load(round_name)
    turn = asyncio.Semaphore(AT_ONCE)

    async def catching_case(name: str) -> str | None:
        async with turn:
            found = await trial(name, lambda case: bugs[name].breaks in case.requirements)
        how = found.failure and f"caught by {found.failure.case} ({found.failure.requirement})"
        print(f"{name}: {how or f'MISSED, with {len(found.errors)} errors'}", flush=True)
        return found.failure and found.failure.case

    async def is_failed(name: str) -> bool:
        async with turn:
            found = await trial(name)
        wrong = found.failure or next(iter(found.errors), None)
        how = wrong and f"FALSE FAILURE in {wrong.case} ({wrong.requirement}): {wrong.cause}"
        print(f"{name}: {how or 'passes'}", flush=True)
        return bool(wrong)

    def is_chosen(name: str) -> bool:
        return not chosen or name.partition("/")[2] in chosen

    if chosen == ["together"]:
        failed = await asyncio.gather(*map(is_failed, rounds.together(variations)))
        print(f"Failed {sum(failed)} of {len(failed)} ports")
        return
    tried = list(filter(is_chosen, bugs))
    cases = await asyncio.gather(*map(catching_case, tried))
    print(f"Caught {sum(map(bool, cases))} of {len(cases)} bugs", flush=True)
    record(round_name, dict(zip(tried, cases, strict=True)))
    failed = await asyncio.gather(*map(is_failed, filter(is_chosen, variations)))
    print(f"Failed {sum(failed)} of {len(failed)} variations")


if __name__ == "__main__":
    asyncio.run(score(sys.argv[1], chosen=sys.argv[2:]))
