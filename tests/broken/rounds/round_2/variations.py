"""Other designs that meet every row of contract.md."""

import json
import uuid
from dataclasses import replace

import jevjudge as jj
from jevjudge import canonical
from tests.broken.patching import allowed, around, put


@allowed
def guard_words_its_own_prompt():
    """The question for the human is worded differently."""

    @around("guard._ruling")
    def _(original, call, verdict):
        ruling = original(call, verdict)
        if ruling is None:
            return None
        prompt = f"May {call.name} run?"
        return replace(ruling, requests=tuple(replace(r, prompt=prompt) for r in ruling.requests))


@allowed
def guard_denies_without_numbers():
    """The model is not told the rating behind a denial."""

    @around("guard._ruling")
    def _(original, call, verdict):
        return (
            jj.Ruling(denial="too risky") if verdict.kept == ("deny",) else original(call, verdict)
        )


@allowed
def guard_adds_the_band_to_its_data():
    """A Request's data names the band too."""

    @around("guard._ruling")
    def _(original, call, verdict):
        ruling = original(call, verdict)
        if ruling is None:
            return None
        asked = tuple(replace(r, data={**r.data, "band": "ask"}) for r in ruling.requests)
        return replace(ruling, requests=asked)


@allowed
def closed_guard_asks_in_an_outage():
    """A fail-closed guard leaves the call to a human while the service is down."""

    @around("guard.Guard.on_failure")
    def _(original, guard, call, failure):
        ruling = original(guard, call, failure)
        if ruling is None or not isinstance(failure.error, jj.TransportError):
            return ruling
        data = {"tool": call.name, "arguments": call.arguments}
        return jj.Ruling(requests=(jj.Request("The judge is down. Run this call?", data),))


@allowed
def hook_that_throws_denies():
    """A hook's exception becomes an error result, and the run goes on."""

    @around("hooks._hear")
    async def _(original, place, hook, call):
        try:
            return await original(place, hook, call)
        except jj.ClassifierError:
            raise
        except Exception:
            return await original(place, lambda _call: jj.Ruling(denial="a hook failed"), call)


@allowed
def decline_is_worded_differently():
    """The error result of a declined call has other words."""

    @around("runs.Progress.close_call")
    def _(original, progress, result):
        original(progress, result.replace("a human declined this call", "approval was declined"))


@allowed
def saved_halt_is_indented():
    """A halt is saved as indented JSON."""

    @around("runs.Halt.to_json")
    def _(original, halt):
        return json.dumps(json.loads(original(halt)), indent=2)


@allowed
def pending_run_has_no_text():
    """The prompt is only in the Request."""

    @around("agent.Agent._settle_calls")
    async def _(original, *arguments, **options):
        run = await original(*arguments, **options)
        return run and replace(run, text="")


@allowed
def evidence_is_in_key_order():
    """Only `kept` is ranked, and the evidence is listed by name."""

    @around("rules._verdict")
    def _(original, kept, evidence, decision):
        return original(kept, dict(sorted(evidence.items())), decision)


@allowed
def hint_is_worded_differently():
    """The hint lists the skills one to a line."""

    @around("judges._with_hint")
    def _(_original, messages, skills):
        return [*messages, {"role": "system", "content": "\n- ".join(["Consider:", *skills])}]


@allowed
def state_comes_first_in_the_body():
    """The body's top-level keys are in another order."""

    @around("backends.systemone.SystemOne._body")
    def _(original, *arguments):
        return dict(reversed(original(*arguments).items()))


@allowed
def state_is_sent_in_ascii():
    """The state, whose bytes are outside the claim, has spaces and escapes."""

    @around("canonical._member_json")
    def _(original, key, value):
        encoded = original(key, value)
        return json.dumps(value).encode() if key == "state" else encoded


@allowed
def backoff_is_linear():
    """Waits grow by a fixed step, with no jitter."""
    put("net.endpoint._backoff", lambda number: min(0.1 * (number + 1), 5))


@allowed
def retry_after_has_a_margin():
    """The client waits a little longer than it was told to."""

    @around("net.endpoint._wait")
    def _(original, error, number):
        return original(error, number) + 0.02


@allowed
def attempts_carry_a_trace_header():
    """Each attempt has an id of its own."""

    @around("net.attempt.build_request")
    def _(original, url, body, headers, *rest):
        return original(url, body, {"x-trace-id": uuid.uuid4().hex, **headers}, *rest)


@allowed
def errors_quote_nothing():
    """No words of the server's go into an error."""
    put("net.credentials.Credentials.quoted", lambda _credentials, _text: "(omitted)")


@allowed
def record_key_is_questions_first():
    """The corpus lays out its keys in another way."""

    @around("backends.static._key")
    def _(original, state, asked):
        return canonical.canonical_json(json.loads(original(state, asked))[::-1])


@allowed
def aliases_count_from_zero():
    """The chat model's first question is q0."""
    put("backends.llm._aliases", lambda asked: {key: f"q{at}" for at, key in enumerate(asked)})


@allowed
def only_winners_reach_the_final():
    """Each heat of a wide choice sends one option on."""

    @around("backends.chunking._leaders")
    def _(original, heat, _places):
        return original(heat, 1)


@allowed
def chunks_leave_more_room():
    """Requests are planned to four fifths of the budget."""
    put("backends.chunking._PLANNED_SHARE", 0.8)
