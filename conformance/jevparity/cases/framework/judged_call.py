"""Tells which of the model's calls a guard is asking about, whatever else the guard sends.

A guard words its own request, and may put the conversation in it. The call that it judges is one of
a turn that is still open, and it shows there once more than the conversation alone would explain.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from jevparity.cases.framework.trace import ModelSaid
from jevparity.wire.json_data import leaves


def judged_command(
    request: object, commands: Iterable[str], turns: Sequence[ModelSaid]
) -> str | None:
    """One of `commands`, which include the rewritten forms, or None if the request has none."""
    mentions = _mentions(request, commands)
    awaited = _awaited(turns)

    def likelihood(command: str) -> tuple[bool, int, int]:
        is_awaited = any(command.startswith(original) for original in awaited)
        return is_awaited, mentions[command] - awaited.get(command, 0), len(command)

    return max(mentions, key=likelihood, default=None)


def _mentions(request: object, commands: Iterable[str]) -> Counter[str]:
    """The longest counts at each place, since a rewritten command holds the original."""
    longest_first = sorted(set(commands), key=len, reverse=True)
    if not longest_first:
        return Counter()
    pattern = re.compile("|".join(map(re.escape, longest_first)))
    texts = (leaf for leaf in leaves(request) if isinstance(leaf, str))
    return Counter(command for text in texts for command in pattern.findall(text))


def _awaited(turns: Sequence[ModelSaid]) -> dict[str, int]:
    """Each command of a run's latest turn, with how often the model has called it in that run."""
    runs: dict[str, dict[int, ModelSaid]] = {}
    for turn in turns:
        runs.setdefault(turn.prompt, {})[turn.number] = turn
    awaited: dict[str, int] = {}
    for run in runs.values():
        called = Counter(call.command for turn in run.values() for call in turn.calls)
        awaited |= {call.command: called[call.command] for call in run[max(run)].calls}
    return awaited
