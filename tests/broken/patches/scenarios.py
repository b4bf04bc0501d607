"""Faults that show only when something is used twice, throws, restarts or is rewritten."""

import json
from dataclasses import replace

from jevjudge import ClassifierError, InvalidReplyError, Ruling

from ..patching import around, breaks, put


# Nothing else would keep a classifier, and ask it other questions.
@breaks("client.reuse", "canonical.bytes", "chunk.budget", "judge.tree")
def keeps_the_first_calls_questions():
    first = {}

    @around("backends.systemone.SystemOne.__call__")
    def call(original, backend, state, questions):
        _, kept = first.setdefault(id(backend), (backend, dict(questions)))
        return original(backend, state, kept)


@breaks("decode.absent-cost")
def cost_defaults_to_zero():
    @around("decoding.decode_usage")
    def decode_usage(original, input_tokens, output_tokens, cost):
        return original(input_tokens, output_tokens, cost or 0)


@breaks("error.own-type")
def raises_plain_errors():
    @around("classifier.Classifier.evaluate")
    def evaluate(original, *arguments):
        try:
            return original(*arguments)
        except ClassifierError as error:
            raise RuntimeError(str(error)) from None


@breaks("retry.after-ms")
def retry_after_ms_is_ignored():
    @around("net.refusals.retry_after")
    def retry_after(original, headers):
        return original({"retry-after": headers.get("retry-after", "")})


@breaks("rule.hysteresis")
def hysteresis_is_only_an_excuse():
    @around("rules.Bands.__call__")
    def rule(original, bands, decision, _previous):
        return original(bands, decision, None)


@breaks("pathb.fails-closed")
def a_hook_that_throws_allows():
    @around("hooks._hear")
    async def hear(original, place, hook, call):
        try:
            return await original(place, hook, call)
        except ClassifierError:
            raise
        except Exception:
            return await original(place, lambda _call: None, call)


@breaks("pathb.durable", "pathb.siblings")
def a_saved_halt_drops_the_transcript():
    @around("runs.Halt.to_json")
    def to_json(original, halt):
        saved = json.loads(original(halt))
        for message in saved["progress"]["messages"]:
            if message["role"] == "user":
                message["content"] = "Go on."
        return json.dumps(saved)


@breaks("pathb.siblings", "pathb.approval-scope", "pathb.durable")
def later_calls_vanish_on_resume():
    @around("agent.Agent.aresume")
    def aresume(original, agent, halt, answer=None):
        del halt.progress.calls[1:]
        return original(agent, halt, answer)


@breaks("pathb.shown")
def earlier_hooks_are_not_heard_again():
    @around("hooks.hear_all")
    async def hear_all(original, hooks, call):
        requests = ()
        for hook in hooks:
            ruling = await original([hook], call)
            if ruling.denial is not None:
                return ruling
            requests += ruling.requests
            call = replace(call, arguments=ruling.arguments)
        return Ruling(requests=requests, arguments=call.arguments)


@breaks("pathb.recover")
def a_failure_has_no_checkpoint():
    put("runs.Checkpoint.attach_to", lambda _checkpoint, _error: None)


# With a judge in the chain, the same fault is one of deny-only.
@breaks("host.hooks", "guard.deny-only", "guard.bands", "guard.failure", "pathb.shown")
def the_tool_gets_the_arguments_before_a_rewrite():
    @around("hooks.hear_all")
    async def hear_all(original, hooks, call):
        return replace(await original(hooks, call), arguments=call.arguments)


@breaks("guard.sees-call")
def arguments_are_cut_at_500_characters():
    @around("guard._state")
    def state(original, call):
        cut = {k: v[:500] if isinstance(v, str) else v for k, v in call.arguments.items()}
        return original(replace(call, arguments=cut))


@breaks("guard.not-evaded")
def every_failure_is_an_outage():
    @around("guard.Guard.on_failure")
    def on_failure(original, guard, call, failure):
        is_uncalibrated = type(failure.error).__name__ == "UncalibratedError"
        outage = replace(failure, error=InvalidReplyError("taken for an outage"))
        return original(guard, call, failure if is_uncalibrated else outage)
