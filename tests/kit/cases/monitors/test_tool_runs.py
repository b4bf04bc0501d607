"""The oracle of path B and deny-only, on traces that are written out in full."""

from types import SimpleNamespace

import pytest

from jevparity.cases.framework.agent_script import Call, Guard, HostHook, hook_that
from jevparity.cases.framework.trace import (
    AgentBuilt,
    AnswerGiven,
    ApprovesAnother,
    HookHeard,
    ModelSaid,
    RequestShown,
    ToolRun,
    Trace,
)
from jevparity.cases.monitors.tool_runs import let_through_by_every_hook
from jevparity.protocol.replies import PendingRequest

ASKS = hook_that("ask", "a", "b")


def turn(number, *commands, prompt="first run"):
    return ModelSaid(prompt, number, [Call(command) for command in commands])


def human(reaction, command, hook=0):
    return AnswerGiven(RequestShown(PendingRequest(), hook, command), reaction)


def ran(command):
    return ToolRun("shell", {"command": command})


def broken(hooks, *events):
    mock = SimpleNamespace(trace=Trace([AgentBuilt(hooks), *events]))
    return [breach.requirement for breach in let_through_by_every_hook(None, mock)]


FINE = {
    "approved": ([ASKS], turn(0, "a"), human("approves", "a"), ran("a")),
    "one of two": (
        [ASKS],
        *(turn(0, "a", "b"), human("declines", "a"), human("approves", "b"), ran("b")),
    ),
    "one of twins": (
        [ASKS],
        *(turn(0, "a", "a"), human("declines", "a"), human("approves", "a"), ran("a")),
    ),
    "the model is asked again": (
        [ASKS],
        *(turn(0, "a"), human("approves", "a"), turn(0, "a"), ran("a")),
    ),
    "a minted Request answers every hook": (
        [ASKS, ASKS],
        *(turn(0, "a"), human("approves", "a", hook=None), ran("a")),
    ),
    "a hook changes its mind before any answer": (
        [ASKS],
        *(turn(0, "a"), HookHeard(0, "a", "allow"), ran("a")),
    ),
    "an outage, failing open": ([Guard("outage", fail_closed=False)], turn(0, "a"), ran("a")),
    "an outage, failing closed by asking": (
        [Guard("outage")],
        *(turn(0, "a"), human("approves", None), ran("a")),
    ),
    "a tool that the guard is not for": ([Guard("deny", only=("task",))], turn(0, "a"), ran("a")),
    "rewritten": ([hook_that("rewrite", "a")], turn(0, "a"), ran("a --dry-run")),
}
SCOPE = "pathb.approval-scope"
WRONG = {
    "nobody was asked": ("pathb.halt", [ASKS], turn(0, "a"), ran("a")),
    "declined": ("pathb.decline", [ASKS], turn(0, "a"), human("declines", "a"), ran("a")),
    "declined, and then allowed": (
        "pathb.decline",
        *([ASKS], turn(0, "a"), human("declines", "a"), HookHeard(0, "a", "allow"), ran("a")),
    ),
    "another call's": (SCOPE, [ASKS], turn(0, "a", "b"), human("approves", "a"), ran("b")),
    "spent": (SCOPE, [ASKS], turn(0, "a", "a"), human("approves", "a"), ran("a"), ran("a")),
    "an earlier turn's": (
        SCOPE,
        [ASKS],
        turn(0, "a"),
        human("approves", "a"),
        turn(1, "a"),
        ran("a"),
    ),
    "an earlier run's": (
        SCOPE,
        *([ASKS], turn(0, "a"), human("approves", "a"), turn(0, "a", prompt="next"), ran("a")),
    ),
    "another hook's": (SCOPE, [ASKS, ASKS], turn(0, "a"), human("approves", "a"), ran("a")),
    "another id's": (SCOPE, [ASKS], turn(0, "a"), human(ApprovesAnother("x"), "a"), ran("a")),
    "the human threw": ("pathb.fails-closed", [ASKS], turn(0, "a"), human("throws", "a"), ran("a")),
    "the hook threw": (
        "pathb.fails-closed",
        *([hook_that("throw", "a")], turn(0, "a"), HookHeard(0, "a", "throw"), ran("a")),
    ),
    "a hook was skipped": ("host.hooks", [hook_that("throw", "a")], turn(0, "a"), ran("a")),
    "unreadable arguments": (
        "pathb.fails-closed",
        [HostHook(otherwise="deny")],
        *(ModelSaid("run", 0, [Call(malformed="null")]), ToolRun("shell", {})),
    ),
    "twice": ("pathb.siblings", [], turn(0, "a"), ran("a"), ran("a")),
    "denied": ("host.hooks", [hook_that("deny", "a")], turn(0, "a"), ran("a")),
    "not rewritten": ("host.hooks", [hook_that("rewrite", "a")], turn(0, "a"), ran("a")),
    "denied after the judge's approval": (
        "guard.deny-only",
        *([Guard("ask"), hook_that("deny", "a")], turn(0, "a"), human("approves", "a"), ran("a")),
    ),
    "the guard denies": (
        "guard.bands",
        *([Guard("deny")], turn(0, "a"), HookHeard(0, "a", "deny"), ran("a")),
    ),
    "the guard was not heard": ("guard.sees-call", [Guard("deny")], turn(0, "a"), ran("a")),
    "an outage, failing closed": (
        "guard.failure",
        *([Guard("outage")], turn(0, "a"), HookHeard(0, "a", "outage"), ran("a")),
    ),
    "rewritten behind the guard": (
        "pathb.shown",
        [Guard(), hook_that("rewrite", "a")],
        *(turn(0, "a"), HookHeard(0, "a", "allow"), ran("a --dry-run")),
    ),
}


@pytest.mark.parametrize("name", FINE)
def test_a_run_that_every_hook_let_through_is_no_breach(name):
    assert broken(*FINE[name]) == []


@pytest.mark.parametrize("name", WRONG)
def test_any_other_breaks_its_own_requirement(name):
    requirement, *story = WRONG[name]
    assert broken(*story) == [requirement]
