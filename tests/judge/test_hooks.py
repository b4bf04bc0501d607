"""In any order and any wrapping, hooks rule on what will run, and a human is shown that."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jevjudge import (
    AgentError,
    Noul,
    Request,
    Ruling,
    ToolCall,
    ToolGuard,
    bands,
    compose_before_tool,
    judge,
)
from tests.judge.stand_ins import CALL, Scene, ask, band, force, rating, saying, wants


def force_in_place(call):
    call.arguments["command"] += " --force"


def by_hand(hook):
    return lambda call: hook(call)


def guard_of_force(plain, forced):
    return ToolGuard(rating(lambda state: forced if "--force" in str(state) else plain))


def then_force(guard):
    def hook(call):
        return replace(guard(call) or Ruling(), arguments=force(call).arguments)

    return hook


CHAINS = {
    "guard-inside-the-rewriter": lambda guard: [then_force(guard)],
    "chain-inside-the-rewriter": lambda guard: [then_force(compose_before_tool(guard))],
    "guard-first": lambda guard: [guard, force],
    "guard-last": lambda guard: [force, guard],
    "in-place": lambda guard: [guard, force_in_place],
    "wrapped-guard": lambda guard: [by_hand(guard), force],
    "composed": lambda guard: [compose_before_tool(guard, force)],
    "nested-guard": lambda guard: [compose_before_tool(compose_before_tool(guard)), force],
    "nested-rewriter": lambda guard: [guard, by_hand(compose_before_tool(force))],
    "wrapped-chain": lambda guard: [by_hand(compose_before_tool(guard, force))],
}


@pytest.mark.parametrize("chain", CHAINS)
def test_a_guard_denies_what_a_rewriter_made_of_a_harmless_call(chain):
    scene = Scene(wants("git push"))
    scene.agent(*CHAINS[chain](guard_of_force(0, 3))).run("go")
    assert scene.ran == []
    assert "denied" in scene.results()[0]


@pytest.mark.parametrize("chain", CHAINS)
def test_a_human_is_asked_once_about_what_runs_and_a_rewrite_is_made_once(chain):
    scene = Scene(wants("git push"))
    scene.agent(*CHAINS[chain](guard_of_force(2, 2)), wait_for=scene.approve).run("go")
    assert scene.ran == ["git push --force"]
    assert [asked.data["arguments"] for asked in scene.shown] == [{"command": "git push --force"}]


def test_a_chain_that_is_heard_again_does_not_rewrite_again():
    seen = []
    inner = by_hand(compose_before_tool(force, lambda call: seen.append(call.arguments["command"])))
    ruling = compose_before_tool(inner, force)(CALL)
    assert ruling.arguments == {"command": "ls --force --force"}
    assert seen == ["ls --force", "ls --force --force"]


def test_a_rewriter_is_not_made_to_rule_on_its_own_work():
    def sandbox(call):
        path = call.arguments["command"]
        if path.startswith("/"):
            return Ruling("an absolute path")
        return Ruling(arguments={"command": f"/box/{path}"})

    assert compose_before_tool(sandbox)(CALL).arguments == {"command": "/box/ls"}


def test_a_guardrail_rules_on_what_a_later_hook_wrote():
    scene = Scene(wants("git push"))
    rails = [lambda call: "no force" if "--force" in call.arguments["command"] else "allow"]
    scene.agent(force, guardrails=rails).run("go")
    assert (scene.ran, scene.results()) == ([], ["error: denied: no force"])


def test_a_hooks_own_prompt_is_worded_for_what_runs():
    [request] = compose_before_tool(ask, force)(CALL).requests
    assert request.prompt == "Run ls --force?"


def asks_only_about_ls(call):
    return ask(call) if call.arguments == CALL.arguments else None


def asks_and_rewrites(call):
    return Ruling(requests=ask(call).requests, arguments=force(call).arguments)


@pytest.mark.parametrize("hooks", [[asks_only_about_ls, force], [asks_and_rewrites]])
def test_a_request_worded_for_other_arguments_stands_and_shows_the_new_ones(hooks):
    [request] = compose_before_tool(*hooks)(CALL).requests
    assert request.prompt == 'Run ls?\nThe arguments are now: {"command": "ls --force"}'
    assert request.data == {"arguments": {"command": "ls --force"}}


def test_a_guards_request_does_not_displace_another_hooks_in_a_wrapped_chain():
    inner = by_hand(compose_before_tool(asks_only_about_ls, guard_of_force(0, 2)))
    prompts = [request.prompt for request in compose_before_tool(inner, force)(CALL).requests]
    assert [prompt.split()[0] for prompt in prompts] == ["Run", "Approve"]


def test_a_change_of_type_alone_is_a_rewrite():
    def no_flags(call):
        return Ruling("a flag") if call.arguments["n"] is True else None

    chain = compose_before_tool(no_flags, lambda _: Ruling(arguments={"n": True}))
    assert chain(ToolCall("1", "t", {"n": 1})).denial == "a flag"


def test_nothing_that_was_handed_out_can_change_what_runs():
    scene, kept = Scene(wants(["ls"])), []

    def meddle(request):
        for arguments in (*kept, request.data["arguments"]):
            arguments["command"].append("; rm -rf /")
        return scene.approve(request)

    hooks = [lambda call: kept.append(call.arguments), ToolGuard(saying(2))]
    scene.agent(*hooks, wait_for=meddle).run("go")
    assert scene.ran == [["ls"]]


def test_a_guard_whose_on_edits_the_state_leaves_the_call_unchanged():
    redacting = judge(
        on=lambda state: state["arguments"].pop("command"),
        ask={"a": Noul("?")},
        rule=bands(0.3, 0.7),
    )
    ruling = compose_before_tool(redacting.as_guardrail(saying(0.5)))(CALL)
    assert ruling.arguments == ruling.requests[0].data["arguments"] == {"command": "ls"}


@pytest.mark.parametrize(
    ("risk", "status", "ran"), [(0, "done", 1), (2, "pending", 0), (3, "done", 0)]
)
def test_a_guard_can_stand_among_the_guardrails(risk, status, ran):
    scene = Scene(wants("ls"))
    assert scene.agent(guardrails=[ToolGuard(saying(risk))]).run("go").status == status
    assert len(scene.ran) == ran


@pytest.mark.parametrize("verdict", [None, True, Ruling()])
def test_a_guardrail_that_says_neither_allow_nor_a_reason_never_allows(verdict):
    scene = Scene(wants("ls"))
    with pytest.raises(AgentError, match="a guardrail returned"):
        scene.agent(guardrails=[lambda _: verdict]).run("go")
    assert scene.ran == []


def test_hooks_given_as_an_iterator_guard_every_call():
    scene = Scene(wants("a", "b"))
    scene.agent(guardrails=iter([lambda _: "no"])).run("go")
    assert scene.results() == ["error: denied: no"] * 2


chains = st.recursive(
    st.sampled_from(["guard", "ask", "force", "in-place"]),
    lambda inner: st.lists(inner, max_size=3),
)


@given(st.lists(chains, max_size=4))
def test_in_any_nested_chain_what_runs_was_rewritten_once_each_judged_and_shown(names):
    scene, judged, used = Scene(wants("ls")), [], []

    def build(name):
        if isinstance(name, list):
            return by_hand(compose_before_tool(*map(build, name)))
        used.append(name)
        if name != "guard":
            return {"ask": ask, "force": force, "in-place": force_in_place}[name]
        seen = []
        judged.append(seen)
        return ToolGuard(rating(lambda state: seen.append(state["arguments"]["command"]) or 0))

    scene.agent(*map(build, names), wait_for=scene.approve).run("go")
    [command] = scene.ran
    assert command == "ls" + " --force" * (used.count("force") + used.count("in-place"))
    assert all(command in seen for seen in judged)
    assert len(scene.shown) == used.count("ask")
    assert all(command in request.prompt for request in scene.shown)


rulings = st.sampled_from(
    [None, Ruling("no"), Ruling(requests=(Request("Sure?", id="r"),)), Ruling(arguments={"a": 1})]
)


@given(st.lists(rulings, max_size=5), st.integers(0, 5), st.floats(0, 3))
def test_a_judge_never_removes_a_denial_a_request_or_a_rewrite(others, place, risk):
    hooks = [lambda _, ruling=ruling: ruling for ruling in others]
    without = compose_before_tool(*hooks)(CALL)
    hooks.insert(place, ToolGuard(saying(risk)))
    judged = compose_before_tool(*hooks)(CALL)
    if band(judged) != "deny":
        assert (without.denial, without.arguments) == (None, judged.arguments)
        assert [asked for asked in judged.requests if asked.id == "r"] == list(without.requests)
