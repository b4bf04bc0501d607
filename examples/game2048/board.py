"""The rules of 2048. All of the arithmetic happens here."""

import random
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

Board: TypeAlias = tuple[int, ...]
"""Sixteen cells, row by row. An empty one is 0."""

SIDE = 4
_ROWS = [range(start, start + SIDE) for start in range(0, SIDE * SIDE, SIDE)]
_COLUMNS = [range(start, SIDE * SIDE, SIDE) for start in range(SIDE)]
# In alphabetical order, as the System One wire sorts options, so every player sees one order.
_LINES = {
    "down": [column[::-1] for column in _COLUMNS],
    "left": _ROWS,
    "right": [row[::-1] for row in _ROWS],
    "up": _COLUMNS,
}


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a move does, before the next tile appears."""

    board: Board
    merges: int
    points: int


def opening(seed: int) -> Board:
    return spawn(spawn((0,) * SIDE * SIDE, seed, -1), seed, 0)


def spawn(board: Board, seed: int, move: int) -> Board:
    """Add a tile. The dice depend only on the seed and the move's number, not on the player."""
    dice = random.Random(f"{seed}:{move}")
    empty = [at for at, tile in enumerate(board) if not tile]
    at = empty[int(dice.random() * len(empty))]
    return (*board[:at], 4 if dice.random() < 0.1 else 2, *board[at + 1 :])


def legal_moves(board: Board) -> dict[str, Outcome]:
    """The moves that change the board. With none, the game is over."""
    outcomes = {move: slide(board, move) for move in _LINES}
    return {move: outcome for move, outcome in outcomes.items() if outcome.board != board}


def slide(board: Board, move: str) -> Outcome:
    cells, merges, points = [0] * len(board), 0, 0
    for line in _LINES[move]:
        packed: list[int] = []
        for tile, run in groupby(board[at] for at in line if board[at]):
            pairs, odd = divmod(len(list(run)), 2)
            packed += [2 * tile] * pairs + [tile] * odd
            merges += pairs
            points += 2 * tile * pairs
        for at, tile in zip(line, packed, strict=False):
            cells[at] = tile
    return Outcome(tuple(cells), merges, points)


def rows(board: Board) -> list[list[int]]:
    return [[board[at] for at in row] for row in _ROWS]
