"""The game's command, against the mock."""

import ast
import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import jevjudge
from examples.game2048.__main__ import main
from examples.game2048.summary import MOCK_WARNING
from jevparity.mock.dialects import scripted_model
from jevparity.mock.messages import Reply
from jevparity.mock.structured import StructuredModel, schema_of
from tests.support import ROOT

KEY, LLM_KEY = "fake-systemone-0123456789", "sk-pretend-chat-abcdefgh"
STRATEGY = "Keep the largest tile in a corner."


def chat(strategy=STRATEGY, name="chat-mock"):
    def answer(request):
        if schema_of(request):
            return StructuredModel(name, "left", 0, {})(request)
        return StructuredModel(name, "left", 0, {}, edit=lambda _: strategy)(request)

    return answer


class Match:
    def __init__(self, out):
        self.out = out

    def __call__(self, *arguments, **env):
        words = ["--out", self.out, "--seeds", 1, "--moves", 6, *arguments]
        env |= {"JEV": KEY, "CHAT": LLM_KEY}
        return CliRunner().invoke(main, list(map(str, words)), env=env, catch_exceptions=False)

    def read(self, name):
        return (self.out / name).read_text("utf-8")

    def game(self, player):
        games = json.loads(self.read("results.json"))["games"]
        return next(game for game in games if game["player"] == player)


@pytest.fixture
def match(tmp_path):
    return Match(tmp_path / "out")


def test_four_players_play_and_every_call_is_counted(match, jev_server):
    jev_server.mock.chat = chat()
    jev_server.script(Reply(429, b"", {"Retry-After": "0"}))
    done = match(
        *("--systemone", jev_server.url, "--key-env", "JEV"),
        *("--llm", jev_server.url, "--llm-key-env", "CHAT", "--plan-every", 4),
    )
    assert done.exit_code == 0 and "Up to 20 calls" in done.stdout
    games = [match.game(name) for name in ("heuristic", "judge-only", "llm-only", "hybrid")]
    calls = [(game["judge"]["calls"], game["llm"]["calls"]) for game in games]
    assert calls == [(0, 0), (7, 0), (0, 6), (6, 2)]
    assert len(jev_server.mock.captured) == 21
    assert all(len(game["turns"]) == 6 and game["ended"] == "cap" for game in games)
    for role, key in (("classifier", KEY), ("chat", LLM_KEY)):
        sent = {request.headers["authorization"] for request in jev_server.mock.requests(role)}
        assert sent == {f"Bearer {key}"}
    assert "| Cost, dollars | 0 | not reported | not reported | not reported |" in match.read(
        "results.md"
    )
    for shown in (done.stdout, match.read("results.md"), match.read("chart.svg")):
        assert MOCK_WARNING in shown
    assert KEY not in done.output + match.read("results.json")


def test_the_strategy_becomes_the_instructions_and_the_judge_sees_only_prose(match, jev_server):
    jev_server.mock.chat = chat()
    match("--systemone", jev_server.url, "--llm", jev_server.url, "--player", "hybrid")
    assert len(jev_server.requests) == 6
    for request in jev_server.requests:
        question = request.member("questions")["move"]
        assert question["instructions"].endswith(STRATEGY)
        assert all(outcome.startswith("merges") for outcome in question["criteria"].values())
        assert request.member("state").startswith("the largest tile")
    assert match.game("hybrid")["turns"][0]["strategy"] == STRATEGY


def test_the_chat_model_judges_when_there_is_no_systemone(match, jev_server):
    jev_server.mock.chat = chat()
    assert match("--llm", jev_server.url, "--player", "judge-only").exit_code == 0
    assert match.game("judge-only")["judge"]["calls"] == len(jev_server.mock.requests("chat")) == 6
    assert "style llm" in match.read("results.md")


def test_a_price_of_zero_is_a_price(match, jev_server):
    jev_server.configure(dialect="openrouter")
    match("--systemone", jev_server.url)
    assert "| Cost, dollars | 0 | 0 |" in match.read("results.md")


@pytest.mark.parametrize(
    ("said", "cause"), [('{"move": "sideways"}', "not legal"), ("Left!", "names no move")]
)
def test_a_bad_move_is_shown_and_nothing_is_played_in_its_place(match, jev_server, said, cause):
    jev_server.mock.chat = scripted_model([], said)
    done = match("--llm", jev_server.url, "--player", "llm-only")
    game = match.game("llm-only")
    assert [turn["move"] for turn in game["turns"]] == [None] * 3
    assert (done.exit_code, game["ended"], game["board"].count(0)) == (1, "forfeit", 14)
    assert cause in done.stdout and cause in match.read("results.md")
    assert "llm-only (3 failed turns)" in match.read("chart.svg")


def test_a_failed_turn_does_not_change_the_dice(match, jev_server):
    match("--systemone", jev_server.url, "--moves", 5)
    unbroken = match.game("judge-only")["board"]
    jev_server.script(None, Reply(200, b"<html>"))
    assert match("--systemone", jev_server.url).exit_code == 1
    game = match.game("judge-only")
    assert (game["board"], game["judge"]["calls"]) == (unbroken, 6)


def test_a_missing_key_is_named(match, jev_server):
    jev_server.configure(key=KEY)
    assert "no key was sent" in match("--systemone", jev_server.url).stdout


def test_with_no_server_the_heuristic_plays_to_the_end(match):
    assert match("--moves", 5000, "--seeds", 2).exit_code == 0
    assert "no moves left (2)" in match.read("results.md")
    chart = match.read("chart.svg")
    assert match("--redraw").exit_code == 0 and match.read("chart.svg") == chart


def test_text_from_a_server_stays_text(match, jev_server):
    said = "`<img src=x>` [/bold] $\\x$ \x1b]0;title\x07"
    jev_server.mock.chat = chat(said, name=f"{said}\ud800")
    done = match("--llm", jev_server.url, "--moves", 1, "--watch", TTY_COMPATIBLE="1")
    assert done.exit_code == 0 and "Strategy: `<img" in done.stdout
    assert "\x1b]0" not in done.stdout
    assert "<img" not in MarkdownIt().render(match.read("results.md"))
    ElementTree.fromstring(match.read("chart.svg"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--player hybrid --systemone {url}", "hybrid needs --llm"),
        ("--llm nowhere", "http or https URL"),
        ("--systemone {url} --key-env {key}", "not the key"),
        ("--systemone {url} --key-env JEV --llm {url} --llm-key-env JEV", "never sent to --llm"),
        ("--llm {url} --llm-params []", "not a JSON object"),
        ("--llm {url} --chart chart.gif", ".svg or .png"),
        ("--llm {url} --out {file}/out", "cannot write"),
        ("--redraw", "cannot read"),
    ],
)
def test_bad_input_is_named_before_any_call(match, jev_server, arguments, cause):
    names = {"url": jev_server.url, "key": KEY, "file": __file__}
    done = match(*(word.format(**names) for word in arguments.split()))
    assert done.exit_code == 2 and cause in done.stderr
    assert KEY not in done.output and not jev_server.mock.captured


def test_the_game_uses_only_the_public_api():
    for path in (ROOT / "examples/game2048").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("jev"):
                assert node.module == "jevjudge"
                assert {alias.name for alias in node.names} <= set(jevjudge.__all__)
