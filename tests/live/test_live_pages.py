"""The two pages of measurements show what the harnesses wrote, and nothing typed in."""

import re
import shlex

import msgspec
import pytest

from examples.game2048 import chart, files, summary
from examples.game2048.__main__ import main as game
from examples.game2048.board import legal_moves, opening, spawn
from jevparity.cli.live import live
from jevparity.live import analysis, report
from jevparity.live.probes import BUNDLED, load_probes
from jevparity.live.records import Measurements
from tests.support import ROOT

PAGES = {"fast-and-slow.md": "reports/game/results.md", "live-models.md": "reports/live/live.md"}
COMMANDS = {"./dev jevparity live": live, "./dev python -m examples.game2048": game}


def read(path):
    return (ROOT / path).read_text("utf-8")


def commands(page):
    """The options of each documented command, as its own parser reads them."""
    return [
        command.make_context(start, shlex.split(line.removeprefix(start))).params
        for line in read(f"docs/{page}").replace("\\\n", "").splitlines()
        for start, command in COMMANDS.items()
        if line.startswith(start)
    ]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_opens_with_the_boundary_and_includes_its_figures(page):
    text = read(f"docs/{page}")
    opening_sentence = "A judge interprets inside a boundary; it is never the boundary."
    assert text.split("\n\n")[1] == opening_sentence
    assert f'--8<-- "{PAGES[page]}"' in text
    assert "Jev itself is unmeasured" in text
    assert any(given["systemone"] for given in commands(page))
    for path, section in re.findall(r'--8<-- "(.+?):(.+?)"', text):
        assert all(f"--8<-- [{edge}:{section}]" in read(path) for edge in ("start", "end"))


def test_the_live_figures_follow_from_a_real_models_samples():
    measured = msgspec.json.decode(read("reports/live/live.json"), type=Measurements)
    assert read("reports/live/live.md") == report.markdown(measured)
    for backend in measured.backends:
        assert backend.models and not backend.mock
        assert backend.totals == analysis.totals(backend.samples)
        assert backend.readings == analysis.readings(load_probes(BUNDLED), backend.samples)


def test_the_documented_probe_loads(tmp_path):
    [example] = re.findall("```toml\n(.*?)```", read("docs/live-models.md"), re.DOTALL)
    (tmp_path / "probes.toml").write_text(example)
    assert load_probes(tmp_path / "probes.toml")


def test_the_games_figures_follow_from_a_real_models_moves():
    results = files.load(ROOT / "reports/game/results.json")
    assert results.models("judge") and not results.mocked
    assert read("reports/game/results.md") == summary.markdown(results)
    assert chart.fingerprint(results) in read("docs/images/game2048.svg")
    for played in results.games:
        board, score = opening(played.seed), 0
        for number, move in enumerate(filter(None, (turn.move for turn in played.turns)), 1):
            outcome = legal_moves(board)[move]
            board, score = spawn(outcome.board, played.seed, number), score + outcome.points
        assert (board, score) == (played.board, played.score)
    given = commands("fast-and-slow.md")[0]
    assert (given["moves"], given["llm_params"]) == (results.cap, results.llm_params)
    assert given["seeds"] == len({played.seed for played in results.games})
