"""Other designs that meet every row of the contract."""

import json
import uuid
from dataclasses import replace

import jevjudge as jj
from tests.broken.patching import allowed, around, put


@allowed
def request_ids_are_urns():
    """A guard's Requests have ids of another form."""

    @around("guard._ruling")
    def _(original, call, verdict):
        if (ruling := original(call, verdict)) is None:
            return None
        requests = tuple(replace(each, id=uuid.uuid4().urn) for each in ruling.requests)
        return replace(ruling, requests=requests)


@allowed
def guard_denial_names_the_tool():
    """A denial says which tool it is about."""

    @around("guard._ruling")
    def _(original, call, verdict):
        ruling = original(call, verdict)
        if ruling is None or ruling.denial is None:
            return ruling
        return replace(ruling, denial=f"{call.name} is too risky: {ruling.denial}")


@allowed
def guard_request_lists_its_band():
    """A Request's data also names the band."""

    @around("guard._ruling")
    def _(original, call, verdict):
        if (ruling := original(call, verdict)) is None:
            return None
        requests = tuple(replace(r, data={"band": "ask", **r.data}) for r in ruling.requests)
        return replace(ruling, requests=requests)


@allowed
def guard_state_puts_arguments_first():
    """The guard's own state has its members in the other order."""

    @around("guard._state")
    def _(original, call):
        return dict(reversed(original(call).items()))


@allowed
def guard_remembers_more_calls():
    """Hysteresis is kept for more calls."""
    put("guard._REMEMBERED_CALLS", 16384)


@allowed
def failure_denial_has_fixed_words():
    """A denial for a failure does not name the error's class."""

    @around("guard.Guard.on_failure")
    def _(original, self, call, failure):
        return original(self, call, failure) and jj.Ruling(denial="the judge gave no ruling")


@allowed
def saved_halts_are_indented():
    """A saved halt is written for people to read."""

    @around("runs._to_json")
    def _(original, point):
        return json.dumps(json.loads(original(point)), indent=2) + "\n"


@allowed
def tool_results_name_their_tool():
    """A result message also has the tool's name."""

    @around("runs.Progress.close_call")
    def _(original, self, result):
        name = self.calls[0]["name"]
        original(self, result)
        self.messages[-1]["name"] = ascii(name).strip("'")


@allowed
def decline_tells_the_model_to_stop():
    """A decline's error result has more words."""

    @around("approvals.record_answer")
    def _(original, answer, request, progress):
        if not (approved := original(answer, request, progress)):
            progress.set_result("error: a human declined this call. Do not try it again.")
        return approved


@allowed
def evidence_is_in_key_order():
    """Only `kept` is ranked."""

    @around("rules._verdict")
    def _(original, kept, evidence, decision):
        return original(kept, dict(sorted(evidence.items())), decision)


@allowed
def verifier_feedback_is_reworded():
    """The reason comes with an instruction."""

    @around("runs.Progress.send_back")
    def _(original, self, reason):
        original(self, f"{reason}\nPlease revise your answer.")


@allowed
def skill_hint_is_a_list():
    """The hint has a line for each skill."""

    @around("judges._with_hint")
    def _(original, messages, skills):
        lines = "".join(f"\n- {skill}" for skill in skills)
        return [*messages, {"role": "system", "content": f"Skills that may help:{lines}"}]


@allowed
def body_members_are_reversed():
    """The order of the body's own keys is outside the claim."""

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        return dict(reversed(original(self, state, questions).items()))


@allowed
def backoff_is_linear():
    """Waits grow by a fixed step, with no jitter."""
    put("net.endpoint._backoff", lambda number: min(0.2 * (number + 1), 5))


@allowed
def asked_waits_get_a_margin():
    """The wait is a little longer than the server asked for."""

    @around("net.endpoint._wait")
    def _(original, error, number):
        return original(error, number) + 0.05


@allowed
def requests_accept_json():
    """Requests say what reply they want."""

    @around("net.attempt.build_request")
    def _(original, url, body, headers, *rest):
        return original(url, body, {"accept": "application/json", **headers}, *rest)


@allowed
def errors_never_quote_the_server():
    """No words of the server's reach an error."""
    put("net.credentials.Credentials.quoted", lambda _self, text: f"({len(text)} characters)")


@allowed
def chunks_are_planned_smaller():
    """Plans leave more room for a low estimate."""
    put("backends.chunking._PLANNED_SHARE", 0.8)


@allowed
def records_are_keyed_on_hex():
    """The record key has another spelling."""

    @around("backends.static._key")
    def _(original, state, questions):
        return original(state, questions).hex()


@allowed
def probabilities_are_listed_most_probable_first():
    """A choice's map is ranked."""

    @around("decoding._choice")
    def _(original, wire, question):
        answer = original(wire, question)
        ranked = sorted(answer.probabilities.items(), key=lambda pair: -pair[1])
        return replace(answer, probabilities=dict(ranked))
