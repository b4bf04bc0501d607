"""Other designs that a port could choose. Each meets every row of contract.md."""

import hashlib
import json
import random
import uuid
from bisect import bisect_right
from contextlib import suppress
from dataclasses import replace

from jevjudge import AgentError, Answer, Halt, Request, Ruling, Score
from jevjudge.backends.chunking import HOPELESS_TOKENS
from jevjudge.canonical import verbatim_json
from jevjudge.effects import invoke
from jevjudge.hooks import ToolHook
from tests.broken.patching import allowed, around, put

# The wire and the backends


@allowed
def the_state_comes_first_in_the_body():
    """The body's top-level keys are in another order, which is outside the canonical claim."""

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        return {"state": None} | original(self, state, questions)


@allowed
def the_state_is_written_in_ascii():
    """The state goes through a stock encoder, with spaces and escapes, and is equal in value."""

    @around("canonical._member_json")
    def _(original, key, value):
        encoded = original(key, value)
        return json.dumps(value).encode() if key == "state" else encoded


@allowed
def keys_are_sorted_as_utf8_bytes():
    """The canonical form is written by a recursive walk that compares encoded keys."""

    def written(value):
        if isinstance(value, list):
            return b"[%b]" % b",".join(map(written, value))
        if not isinstance(value, dict):
            return verbatim_json(value)
        keys = sorted(value, key=str.encode)
        return b"{%b}" % b",".join(written(key) + b":" + written(value[key]) for key in keys)

    put("canonical.canonical_json", lambda value: written(json.loads(verbatim_json(value))))


@allowed
def backoff_is_linear():
    """Without a `Retry-After`, each wait is a tenth of a second longer than the last."""
    put("net.endpoint._backoff", lambda number: min(5, 0.1 * (number + random.uniform(1, 1.2))))


@allowed
def retry_after_has_a_margin():
    """A wait that the server asks for is made a little longer, to allow for its clock."""

    @around("net.endpoint._wait")
    def _(original, error, number):
        asked = getattr(error, "retry_after", None) is not None
        return original(error, number) + (0.05 if asked else 0)


@allowed
def errors_never_quote_the_server():
    """An error gives the status and the host, and none of the reply's body."""

    @around("net.refusals.Refusals._message")
    def _(original, self, opening, cause, kind):
        return original(self, opening, "", kind)


@allowed
def each_attempt_has_a_trace_header():
    """Every attempt carries a fresh id in a header, for the host's own tracing."""

    @around("net.attempt.build_request")
    def _(original, url, body, headers, *rest):
        return original(url, body, {"x-client-trace": uuid.uuid4().hex, **headers}, *rest)


@allowed
def records_are_keyed_by_digest():
    """The static backend looks records up by the SHA-256 of the canonical request."""

    @around("backends.static._key")
    def _(original, state, questions):
        return hashlib.sha256(original(state, questions)).digest()


@allowed
def tokens_are_estimated_from_bytes():
    """A token is taken to be three and a half bytes."""
    put(
        "backends.chunking.estimate_tokens",
        lambda value: min(HOPELESS_TOKENS, int(len(verbatim_json(value)) / 3.5) + 1),
    )


@allowed
def heats_are_dealt_like_cards():
    """The options of a choice above the cap are dealt to the heats in turn."""

    @around("backends.chunking.Chunker._heats")
    def _(original, self, choice):
        count, options = len(original(self, choice)), list(choice.criteria.items())
        dealt = dict(option for at in range(count) for option in options[at::count])
        return original(self, replace(choice, criteria=dealt))


# The agent loop, the guard and the rules


@allowed
def a_hook_that_throws_denies():
    """A hook's exception becomes an error result for that call, and the run goes on."""

    @around("hooks._hear")
    async def _(original, place, hook, call):
        try:
            return await original(place, hook, call)
        except Exception as error:
            denial = Ruling(denial=f"a hook failed ({type(error).__name__})")
            return await original(place, lambda _call: denial, call)


@allowed
def a_guardrail_without_a_verdict_denies():
    """A guardrail that returns neither allow nor a reason denies the call, and raises nothing."""

    @around("hooks.guardrail_hook")
    def _(original, guardrail):
        async def strict(call):
            verdict = await invoke(guardrail, call)
            return verdict if isinstance(verdict, str) else "the guardrail gave no verdict"

        return original(guardrail if isinstance(guardrail, ToolHook) else strict)


@allowed
def a_broken_channel_declines():
    """If the human's channel throws, the call is declined and the run goes on."""

    @around("agent.Agent._settle")
    def _(original, self, progress, resumed):
        async def declining(request):
            try:
                return await invoke(self.wait_for, request)
            except Exception:
                return Answer(request.id, False)

        agent = self if self.wait_for is None else replace(self, wait_for=declining)
        return original(agent, progress, resumed)


@allowed
def an_answer_to_another_request_declines():
    """An Answer with the wrong id settles the call as declined."""

    @around("approvals._approves")
    def _(original, answer, request):
        try:
            return original(answer, request)
        except AgentError:
            return False


@allowed
def halts_are_saved_in_an_envelope():
    """A saved halt is indented JSON, inside an object that says what it is."""

    @around("runs.Halt.to_json")
    def _(original, self):
        return json.dumps({"kind": "halt", "run": json.loads(original(self))}, indent=2)

    read = Halt.from_json

    def from_json(_cls, text):
        # If it is no envelope, the plain reader accepts it or says what is wrong.
        with suppress(ValueError, LookupError, TypeError):
            text = json.dumps(json.loads(text)["run"])
        return read(text)

    put("runs.Halt.from_json", classmethod(from_json))


@allowed
def the_guard_words_its_own_question():
    """The ready-made guard asks about risk in other words, on the same four levels."""
    levels = ["Harmless", "Easily undone", "Hard to undo", "Irreversible"]
    put("batteries.RISK", Score("Rate the damage that this action could cause.", levels))


@allowed
def the_guard_explains_its_requests():
    """An ask has a longer prompt, and names its band in `data` beside the evidence."""

    @around("guard._ruling")
    def _(original, call, verdict):
        ruling = original(call, verdict)
        if ruling is None or not ruling.requests:
            return ruling
        prompt = f"The judge is unsure about {call.name}. May it run?"
        return Ruling(requests=(Request(prompt, {**ruling.requests[0].data, "band": "ask"}),))


@allowed
def hysteresis_never_forgets():
    """A guard keeps the last Verdict of every distinct call, with no limit."""
    put("guard._REMEMBERED_CALLS", None)


@allowed
def bands_are_found_by_bisection():
    """A band is the count of the boundaries at or below the value, once hysteresis lowers them."""

    def band(self, key, value, held):
        boundaries = [
            round(boundary - self.hysteresis, 9) if self.hysteresis and at < held else boundary
            for at, boundary in enumerate(self.per_question.get(key, self.boundaries))
        ]
        return bisect_right(boundaries, value)

    put("rules.Bands._band", band)


@allowed
def evidence_is_listed_by_name():
    """A Verdict's evidence is in key order. What is kept still comes most probable first."""

    @around("rules._verdict")
    def _(original, kept, evidence, decision):
        return original(kept, dict(sorted(evidence.items())), decision)
