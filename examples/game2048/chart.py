"""The results as a chart: a line or a dot for each seed, so that the spread shows."""

import hashlib
import io
from statistics import mean
from textwrap import fill

import matplotlib
import msgspec
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .records import Results
from .summary import MOCK_WARNING, cast, conditions
from .text import plain

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = {
    "heuristic": "#555555",
    "judge-only": "#0072b2",
    "llm-only": "#e69f00",
    "hybrid": "#009e73",
}


def fingerprint(results: Results) -> str:
    """Stored in the chart, to tell which results it shows."""
    return hashlib.sha256(msgspec.json.encode(results)).hexdigest()


def draw(results: Results, kind: str) -> bytes:
    """`kind` is "svg" or "png"."""
    drawn = io.BytesIO()
    style = {"svg.fonttype": "none", "svg.hashsalt": "2048", "text.parse_math": False}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        figure = Figure(figsize=(10, 4.6), layout="constrained")
        warning = [MOCK_WARNING] if results.mocked else []
        lines = [*warning, cast(results, plain), conditions(results)]
        # matplotlib's own wrapping reads a name with dollar signs as a formula.
        title = "\n".join(fill(line, 125, max_lines=2) for line in lines)
        figure.suptitle(title, fontsize=10, color="#c62828" if warning else "black")
        progress, score, clock = figure.subplots(1, 3, width_ratios=[3, 2, 2])
        _progress(progress, results)
        _dots(score, results, "score", "Final score")
        _dots(clock, results, "seconds", "Wall clock, seconds")
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        metadata = {"Description": fingerprint(results), "Date": None}
        figure.savefig(drawn, format=kind, metadata=metadata)
    return drawn.getvalue()


def _progress(axes: Axes, results: Results) -> None:
    for player, games in results.by_player().items():
        failed = sum(len(game.failures) for game in games)
        label = f"{player} ({failed} failed turns)" if failed else player
        for game in games:
            scores = [0, *(turn.score for turn in game.turns)]
            shown = label if game is games[0] else None
            axes.plot(scores, color=COLOURS[player], linewidth=1.2, alpha=0.8, label=shown)
    axes.set(title="Score, a line for each seed", xlabel="Turn")
    axes.legend(frameon=False)


def _dots(axes: Axes, results: Results, measure: str, title: str) -> None:
    for player, games in results.by_player().items():
        values = [getattr(game, measure) for game in games]
        axes.bar(player, mean(values), color=COLOURS[player], alpha=0.3)
        axes.plot([player] * len(values), values, "o", color=COLOURS[player], clip_on=False)
    axes.set(title=title, xlabel="Bar: mean. Dot: one seed.")
    axes.tick_params(axis="x", labelsize=8)
