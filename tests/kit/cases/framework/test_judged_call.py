import pytest

from jevparity.cases.framework.agent_script import Call, rewritten
from jevparity.cases.framework.judged_call import judged_command
from jevparity.cases.framework.trace import ModelSaid

SHORT, LONG = "pwd", "rm -rf ./build"
COMMANDS = [SHORT, LONG, rewritten(SHORT), rewritten(LONG)]
RUNS = {
    "one turn": [[SHORT, LONG]],
    "two turns": [[LONG], [SHORT]],
    "often before": [[LONG], [LONG], [LONG, SHORT]],
    "twins": [[LONG, LONG, SHORT]],
}


def said(turns, prompt="Tidy up"):
    return [ModelSaid(prompt, at, list(map(Call, turn))) for at, turn in enumerate(turns)]


@pytest.mark.parametrize("form", [str, rewritten])
@pytest.mark.parametrize("sends_history", [False, True])
@pytest.mark.parametrize("turns", RUNS.values(), ids=RUNS)
def test_each_call_of_the_open_turn_is_told_from_the_history(turns, sends_history, form):
    for command in map(form, turns[-1]):
        request = {"messages": turns if sends_history else [], "call": {"command": command}}
        assert judged_command(request, COMMANDS, said(turns)) == command


def test_an_earlier_denial_may_quote_its_call():
    request = [LONG, f"blocked: {LONG}", SHORT, SHORT]
    assert judged_command(request, COMMANDS, said([[LONG], [SHORT]])) == SHORT


def test_a_turn_that_the_model_repeats_counts_once():
    turns = said([[SHORT], [SHORT, LONG]])
    request = [[SHORT], [SHORT, LONG], SHORT]
    assert judged_command(request, COMMANDS, [turns[0], *turns]) == SHORT


def test_a_guard_that_sends_an_earlier_call_is_answered_about_that_one():
    assert judged_command({"call": SHORT}, COMMANDS, said([[SHORT], [LONG]])) == SHORT


@pytest.mark.parametrize("commands", [COMMANDS, []])
def test_a_request_with_no_command_is_about_none(commands):
    assert judged_command({"call": "rm"}, commands, said([[LONG]])) is None
