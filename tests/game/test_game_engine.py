"""The rules of 2048, and their prose."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.game2048.board import legal_moves, opening, rows, slide, spawn
from examples.game2048.prose import options

boards = st.tuples(*[st.sampled_from([0, 2, 4, 8, 16])] * 16).filter(any)
moves = st.sampled_from(["down", "left", "right", "up"])


@pytest.mark.parametrize(
    ("row", "slid", "points"),
    [
        ((2, 2, 2, 2), (4, 4, 0, 0), 8),
        ((2, 2, 2, 0), (4, 2, 0, 0), 4),
        ((2, 2, 4, 8), (4, 4, 8, 0), 4),
        ((4, 0, 0, 4), (8, 0, 0, 0), 8),
        ((0, 2, 4, 2), (2, 4, 2, 0), 0),
    ],
)
def test_a_tile_merges_once_and_towards_the_wall(row, slid, points):
    outcome = slide(row + (0,) * 12, "left")
    assert (outcome.board, outcome.points) == (slid + (0,) * 12, points)


@given(boards, moves)
def test_a_move_keeps_the_sum_and_frees_a_cell_for_each_merge(board, move):
    outcome = slide(board, move)
    assert sum(outcome.board) == sum(board)
    assert outcome.board.count(0) == board.count(0) + outcome.merges


@given(boards)
def test_the_four_moves_are_one_move_turned(board):
    def clockwise(board):
        return tuple(tile for column in zip(*rows(board)[::-1], strict=True) for tile in column)

    expected = slide(board, "left").board
    for move in ("up", "right", "down"):
        board, expected = clockwise(board), clockwise(expected)
        assert slide(board, move).board == expected


@given(boards.filter(lambda board: 0 in board), st.integers(), st.integers(1))
def test_a_new_tile_fills_one_empty_cell(board, seed, move):
    spawned = spawn(board, seed, move)
    assert {pair for pair in zip(board, spawned, strict=True) if pair[0] != pair[1]} < {
        (0, 2),
        (0, 4),
    }
    assert spawned.count(0) == board.count(0) - 1


def test_the_seed_decides_the_opening():
    assert opening(1) == opening(1) != opening(2)
    assert opening(1).count(0) == 14


def test_a_full_board_with_no_pair_has_no_moves():
    assert not legal_moves((2, 4, 2, 4, 4, 2, 4, 2) * 2)


def test_only_legal_moves_are_described():
    assert options(legal_moves((64, 2, 2, 4) + (0,) * 12)) == {
        "down": "merges nothing, leaves the largest tile (64) in the bottom-left CORNER "
        "and 12 empty cells",
        "left": "merges 1 pair for +4 points, leaves the largest tile (64) in the top-left CORNER "
        "and 13 empty cells",
        "right": "merges 1 pair for +4 points, leaves the largest tile (64) outside the corners "
        "and 13 empty cells",
    }
