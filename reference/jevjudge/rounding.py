"""What rounding to two decimals can explain.

Each number in a reply stands for a true value within 0.005 of it. A reply is explained if some
true probabilities, none negative and summing to 1, could have given it.
"""

from collections.abc import Collection, Sequence

_HALF_STEP = 0.005
_FLOAT_ERROR = 1e-9


def explains_sum(shares: Collection[float]) -> bool:
    """Whether the true probabilities could sum to 1."""
    total = sum(shares)
    if total <= 1 + _FLOAT_ERROR:
        return total + len(shares) * _HALF_STEP >= 1 - _FLOAT_ERROR
    return sum(map(_least, shares)) <= 1 + _FLOAT_ERROR


def could_lead(chosen: float, shares: Collection[float]) -> bool:
    """Whether one of the shares could truly be the largest, given that their sum is explained."""
    if chosen == max(shares):
        return True
    # The most that it can be, with every other share at its least.
    most = _least(chosen) + min(_play(chosen), _spare(shares)) + _FLOAT_ERROR
    none_must_be_above = _least(max(shares)) <= most
    return none_must_be_above and sum(min(share + _HALF_STEP, most) for share in shares) >= 1


def explains_score(score: float, shares: Sequence[float]) -> bool:
    """Whether the score could be the mean level, given that the shares' sum is explained."""
    levels = range(len(shares))
    lowest, highest = _mean_favouring(levels, shares), _mean_favouring(levels[::-1], shares)
    slack = _HALF_STEP + _FLOAT_ERROR
    return lowest - slack <= score <= highest + slack


def _mean_favouring(levels: Sequence[int], shares: Sequence[float]) -> float:
    """The mean level, if each share has its least and the rest goes to levels in this order."""
    mean, spare = 0.0, _spare(shares)
    for level in levels:
        extra = min(spare, _play(shares[level]))
        mean += level * (_least(shares[level]) + extra)
        spare -= extra
    return mean


def _least(share: float) -> float:
    return max(0.0, share - _HALF_STEP)


def _play(share: float) -> float:
    """How far above its least a share's true value can be."""
    return share + _HALF_STEP - _least(share)


def _spare(shares: Collection[float]) -> float:
    """What is left of 1 when every share is at its least."""
    return max(0.0, 1 - sum(map(_least, shares)))
