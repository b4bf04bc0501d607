"""Boards and moves in words, so that a model compares outcomes and never computes one."""

from collections.abc import Mapping

from .board import Board, Outcome, rows

_CORNERS = {0: "top-left", 3: "top-right", 12: "bottom-left", 15: "bottom-right"}


# --8<-- [start:describe]
def describe(outcome: Outcome) -> str:
    merges = f"merges {_counted(outcome.merges, 'pair')} for +{outcome.points} points"
    return f"{merges if outcome.merges else 'merges nothing'}, leaves {position(outcome.board)}"


def position(board: Board) -> str:
    largest = max(board)
    corner = next((name for at, name in _CORNERS.items() if board[at] == largest), None)
    place = f"in the {corner} CORNER" if corner else "outside the corners"
    return f"the largest tile ({largest}) {place} and {_counted(board.count(0), 'empty cell')}"
    # --8<-- [end:describe]


def options(legal: Mapping[str, Outcome]) -> dict[str, str]:
    return {move: describe(outcome) for move, outcome in legal.items()}


def grid(board: Board) -> str:
    return "\n".join(" ".join(str(tile or ".") for tile in row) for row in rows(board))


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
