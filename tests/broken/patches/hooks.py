"""Faults of path B, of guardrails and of the guard."""

import inspect
from dataclasses import replace

from jevjudge import Answer, Request, Ruling, UncalibratedError

from ..patching import allowed, around, breaks, hides, put


@breaks("pathb.inline", "pathb.recover")
def approved_result_is_lost():
    @around("agent.Agent._settle")
    async def settle(original, agent, progress, resumed):
        approved = []

        def wait_for(request):
            answer = agent.wait_for(request)
            approved.append(answer and answer.ok)
            return answer

        watching = replace(agent, wait_for=wait_for) if agent.wait_for else agent
        request = await original(watching, progress, resumed)
        if approved and all(approved):
            progress.set_result("approved")
        return request


# Nothing halts, so nothing is resumed, and a guard that asks stops nothing.
@breaks(
    "pathb.halt",
    "pathb.decline",
    "pathb.approval-scope",
    "guard.bands",
    "guard.deny-only",
    "pathb.durable",
    "pathb.shown",
    "pathb.siblings",
)
def halt_runs_the_tool():
    @around("agent.Agent._settle")
    def settle(original, agent, progress, resumed):
        wait_for = agent.wait_for or (lambda request: Answer(request.id, ok=True))
        return original(replace(agent, wait_for=wait_for), progress, resumed)


# Resuming starts from that Request.
@breaks("pathb.halt", "pathb.approval-scope", "pathb.durable")
def halt_mints_its_own_request():
    @around("agent.Agent._settle")
    async def settle(original, *arguments):
        request = await original(*arguments)
        return request and replace(request, id="halt")


@breaks("pathb.decline", "pathb.siblings")
def decline_tells_nothing():
    @around("runs.Progress.close_call")
    def close_call(original, progress, result):
        original(progress, "" if "declined" in result else result)


@breaks("pathb.approval-scope")
def approval_is_never_spent():
    @around("runs.Progress.close_call")
    def close_call(original, progress, result):
        approved = progress.approved
        original(progress, result)
        progress.approved = approved

    put("approvals._answer_is_owed", lambda _call, _progress: False)


@breaks("pathb.approval-scope")
def any_answer_resumes():
    put("approvals._approves", lambda answer, _request: answer.ok is True)


@breaks("guardrail.async")
def unawaited_guardrail():
    @around("hooks.guardrail_hook")
    def guardrail_hook(original, guardrail):
        if inspect.iscoroutinefunction(guardrail):
            return original(lambda call: str(guardrail(call)))
        return original(guardrail)


@breaks("guardrail.verdict")
def falsy_guardrail_allows():
    @around("hooks.guardrail_hook")
    def guardrail_hook(original, guardrail):
        return original(lambda call: guardrail(call) or "allow")


@breaks("host.no-tools")
def crash_with_no_toolkit():
    @around("agent.Agent.__init__")
    def init(original, agent, chat, tools=None, **options):
        original(agent, chat, tools, **options)


@breaks("guard.bands")
def ask_without_evidence():
    @around("guard._ruling")
    def ruling(original, call, verdict):
        return original(call, replace(verdict, evidence={}))


# A task guard is a guard with `only`.
@breaks("guard.only", "seam.task-guard")
def only_matches_a_prefix():
    @around("guard.Guard.covers")
    def covers(original, guard, call):
        return original(guard, call) or any(name.startswith(call.name) for name in guard._only)


@breaks("guard.uncalibrated")
def uncalibrated_fails_open():
    @around("guard.Guard.on_failure")
    def on_failure(original, guard, call, failure):
        if isinstance(failure.error, UncalibratedError) and not guard._fail_closed:
            return None
        return original(guard, call, failure)


# A task guard is under the same rule, and the hook that is skipped may be the judge.
@breaks(
    "guard.deny-only",
    "seam.task-guard",
    "guard.bands",
    "guard.sees-call",
    "pathb.shown",
    "host.hooks",
    "pathb.approval-scope",
)
def asking_skips_later_hooks():
    @around("hooks.hear_all")
    async def hear_all(original, hooks, call):
        ruling = Ruling(arguments=call.arguments)
        for hook in hooks:
            ruling = await original([hook], replace(call, arguments=ruling.arguments))
            if ruling.denial is not None or ruling.requests:
                break
        return ruling


@hides("pathb.approval-scope", "guard.deny-only", "guard.bands", "guard.failure", "pathb.halt")
def a_denial_waives_the_next_calls_second_request():
    @around("approvals.unanswered")
    def unanswered(original, ruling, call, progress):
        follows_a_denial = "error: denied" in str(progress.messages[-1].get("content"))
        if follows_a_denial and ruling.askers.get(0, (0,))[0] == 1:
            ruling = replace(ruling, requests=ruling.requests[:1])
        return original(ruling, call, progress)


@breaks("guard.deny-only", "guard.bands", "guard.failure")
def fourth_hook_unheard():
    @around("hooks.hear_all")
    def hear_all(original, hooks, call):
        return original(list(hooks)[:3], call)


@breaks("guard.slot-replace")
def judge_displaces_wider_hooks():
    put(
        "agent.Agent.guarded",
        lambda agent, *hooks: replace(agent, before_tool=hooks or agent.before_tool),
    )


@breaks("guard.first-deny")
def last_denial_is_reported():
    @around("hooks.hear_all")
    async def hear_all(original, hooks, call):
        ruling = await original(hooks, call)
        if ruling.denial is None:
            return ruling
        backwards = await original(hooks[::-1], call)
        return ruling if backwards.denial is None else backwards


@breaks("guard.failure")
def always_fails_closed():
    put("failures.Failure.is_outage", False)


@breaks("guard.invalid-answer")
def invalid_answer_fails_open():
    @around("guard.Guard.on_failure")
    def on_failure(original, guard, call, failure):
        if str(failure.error).startswith("answer "):
            return None
        return original(guard, call, failure)


@allowed
def failing_closed_asks():
    @around("guard.Guard.on_failure")
    def on_failure(original, *arguments):
        asking = Ruling(requests=(Request("The judge could not rule. Approve?"),))
        return original(*arguments) and asking


@breaks("seam.task-guard")
def task_guard_judges_all():
    put("judges.Judge.as_task_guard", lambda judge, classifier: judge.as_guardrail(classifier))
