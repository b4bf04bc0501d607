"""Faults of judge({on, ask, rule}), and of the seams that are not hooks before a tool."""

from dataclasses import replace
from itertools import pairwise

from jevjudge import ChoiceAnswer, Route, Seam
from jevjudge.effects import invoke
from jevjudge.items import roster
from jevjudge.rules import BANDS

from ..patching import allowed, around, breaks, hides, put


@breaks("judge.on")
def on_is_ignored():
    @around("judges.judge")
    def judge(original, on=None, **options):
        return original(**options)


# lint_team compares those remits.
@breaks("judge.choice-over", "seam.lint-team")
def agents_lose_their_remit():
    @around("items._member")
    def member(original, item, name):
        return None if name == "does" else original(item, name)


@breaks("judge.verdict")
def verdict_is_always_calibrated():
    @around("rules._verdict")
    def verdict(original, *arguments):
        return replace(original(*arguments), calibrated=True)


@breaks("rule.one")
def one_keeps_the_first_name():
    @around("rules.One.__call__")
    def rule(original, one, decision, previous):
        verdict = original(one, decision, previous)
        is_choice = isinstance(next(iter(decision.answers.values())), ChoiceAnswer)
        return replace(verdict, kept=(min(verdict.evidence),)) if is_choice else verdict


# Ties are a matter of that same order.
@breaks("rule.top-k", "rule.edges")
def top_k_in_name_order():
    @around("rules.TopK.__call__")
    def rule(original, *arguments):
        verdict = original(*arguments)
        return replace(verdict, kept=tuple(sorted(verdict.kept)))


@hides("rule.top-k", "rule.edges")
def top_five_keeps_four():
    @around("rules.top_k")
    def top_k(original, k):
        return original(4 if k == 5 else k)


# The reference's verifier is such a rule, and so is the stage of a tree that should keep nothing.
@breaks("rule.at-least", "seam.verify", "judge.tree")
def at_least_keeps_something():
    @around("rules.AtLeast.__call__")
    def rule(original, *arguments):
        verdict = original(*arguments)
        return replace(verdict, kept=verdict.kept or tuple(verdict.evidence)[:1])


@breaks("rule.bands")
def mildest_band_wins():
    @around("rules.Bands.__call__")
    def rule(original, bands, decision, previous):
        each = [
            original(bands, replace(decision, answers={key: answer}), previous).kept[0]
            for key, answer in decision.answers.items()
        ]
        return replace(original(bands, decision, previous), kept=(min(each, key=BANDS.index),))


@breaks("rule.edges")
def a_boundary_is_lenient():
    @around("rules.Bands._band")
    def band(original, bands, key, value, held):
        return original(bands, key, value - 1e-9, held)


@breaks("rule.edges")
def ties_follow_the_reply():
    @around("rules._ranked")
    def ranked(original, decision):
        shares = original(decision)
        first = next(iter(decision.answers.values()))
        as_sent = first.probabilities if isinstance(first, ChoiceAnswer) else decision.answers
        return {name: shares[name] for name in sorted(as_sent, key=lambda name: -shares[name])}


# A guard is bands.
@breaks("rule.uncalibrated", "guard.uncalibrated")
def bands_trust_anything():
    @around("rules.Bands.__call__")
    def rule(original, bands, *arguments):
        return original(replace(bands, allow_uncalibrated=True), *arguments)


@breaks("rule.clearance")
def half_the_clearance():
    put("rules.CLEARANCE", 0.05)


@breaks("judge.tree")
def tree_never_narrows():
    async def arule(tree, classifier, state, items=(), *, previous=None):
        for stage in tree._stages:
            verdict = await stage.arule(classifier, state, items)
            if not verdict.kept:
                break
        return verdict

    put("judges._Tree.arule", arule)


@breaks("seam.skill-hint", "pathb.siblings")
def hint_replaces_the_messages():
    @around("judges._with_hint")
    def with_hint(original, _messages, skills):
        return original([], skills)


@allowed
def hint_comes_first():
    @around("judges._with_hint")
    def with_hint(original, messages, skills):
        return [*original([], skills), *messages]


@breaks("seam.skill-hint")
def last_before_model_hook_wins():
    @around("hooks.compose_before_llm")
    def compose(original, *hooks):
        return original(*hooks[-1:])


@breaks("seam.verify")
def sent_back_without_a_reason():
    @around("runs.Progress.send_back")
    def send_back(original, progress, _reason):
        original(progress, "")


@breaks("seam.route")
def route_falls_back_to_the_first():
    @around("judges.Judge.as_route")
    def as_route(original, judge, classifier, agents):
        offered = roster(agents)

        async def route(task):
            found = await invoke(original(judge, classifier, offered), task)
            return found if found.probabilities else Route(next(iter(offered)), {})

        return Seam(route)


@breaks("seam.lint-team")
def lint_tries_neighbours_only():
    put("team.combinations", lambda remits, _two: pairwise(remits))
