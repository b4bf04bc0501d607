"""Twenty other designs, each of which still meets the whole contract."""

import json
import uuid
from dataclasses import replace

import jevjudge as jj
from jevjudge.arguments import as_json
from tests.broken.patching import allowed, around, put

# The loop, the guard and the rules


@allowed
def throwing_hook_denies():
    """A hook that throws denies its call, and the run goes on."""

    @around("agent.Agent._settle")
    def _(original, self, progress, resumed):
        def contained(hook):
            async def heard(call):
                try:
                    return await jj.hooks.invoke(hook, call)
                except jj.ClassifierError:
                    raise
                except Exception as error:
                    return jj.Ruling(denial=f"a hook failed ({type(error).__name__})")

            return heard

        agent = replace(self, before_tool=[contained(hook) for hook in self.before_tool])
        return original(agent, progress, resumed)


@allowed
def closed_guard_asks_in_an_outage():
    """In an outage, a fail-closed guard asks a human instead of denying."""

    @around("guard.Guard.on_failure")
    def _(original, self, call, failure):
        ruling = original(self, call, failure)
        if ruling is None or not failure.is_outage:
            return ruling
        data = {"tool": call.name, "arguments": json.loads(as_json(call.arguments))}
        request = jj.Request(f"Approve this call to {call.name}?", data | {"evidence": {}})
        return jj.Ruling(requests=(request,))


@allowed
def guard_denies_huge_calls_unasked():
    """A call of over a million characters is denied without a request."""

    @around("guard.Guard.hear")
    async def _(original, self, call):
        if self.covers(call) and len(repr(call.arguments)) > 1_000_000:
            return jj.Ruling(denial="the call is too large to judge")
        return await original(self, call)


@allowed
def guard_prompt_spells_out_the_call():
    """The guard's Request shows the arguments in its prompt, and has a URN for an id."""

    @around("guard._ruling")
    def _(original, call, verdict):
        ruling = original(call, verdict)
        if ruling is None or not ruling.requests:
            return ruling
        prompt = f"Run {call.name} with {as_json(call.arguments)}?"
        return jj.Ruling(
            requests=(replace(ruling.requests[0], prompt=prompt, id=uuid.uuid4().urn),)
        )


@allowed
def guard_denial_hides_the_numbers():
    """The model is not told the risk for which its call was denied."""

    @around("guard._ruling")
    def _(original, call, verdict):
        if verdict.kept == ("deny",):
            return jj.Ruling(denial="the judge found this call too risky")
        return original(call, verdict)


@allowed
def guard_state_puts_arguments_first():
    """The state that a guard builds has its members in the other order."""

    @around("guard._state")
    def _(original, call):
        return dict(reversed(original(call).items()))


@allowed
def repeated_argument_names_refused():
    """Arguments that name one member twice count as not parsing."""

    def unique(pairs):
        if len(dict(pairs)) != len(pairs):
            raise ValueError("a name is repeated")
        return dict(pairs)

    @around("arguments.parse_arguments")
    def _(original, text):
        if (arguments := original(text)) is None:
            return None
        try:
            json.loads(text or "{}", object_pairs_hook=unique)
        except ValueError:
            return None
        return arguments


@allowed
def halts_saved_indented():
    """A saved halt is indented, and names its writer."""

    @around("runs._to_json")
    def _(original, point):
        return json.dumps({"writer": "port", **json.loads(original(point))}, indent=2)


@allowed
def evidence_in_key_order():
    """Evidence is listed by name. What is kept still goes most probable first."""

    @around("rules._verdict")
    def _(original, kept, evidence, decision):
        return original(kept, dict(sorted(evidence.items())), decision)


@allowed
def hysteresis_remembers_more_calls():
    """A guard remembers far more calls for hysteresis."""
    put("guard._REMEMBERED_CALLS", 65_536)


@allowed
def skill_hint_is_a_list():
    """The hint has other words, and a line for each skill."""

    @around("judges._with_hint")
    def _(_original, messages, skills):
        hint = "Consider these skills:\n" + "\n".join(f"- {name}" for name in skills)
        return [*messages, {"role": "system", "content": hint}]


@allowed
def send_back_adds_advice():
    """A failed verification gives its reason, and then asks for another try."""

    @around("runs.Progress.send_back")
    def _(original, self, reason):
        original(self, f"{reason}\nPlease try again.")


# The wire and the backends


@allowed
def body_members_reversed():
    """The top-level members of the body go in the other order."""

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        return dict(reversed(original(self, state, questions).items()))


@allowed
def state_has_spaces_after_separators():
    """The state is not compact. Its bytes are outside the canonical claim."""

    @around("canonical._member_json")
    def _(original, key, value):
        encoded = original(key, value)
        return json.dumps(value, ensure_ascii=False).encode() if key == "state" else encoded


@allowed
def backoff_is_linear():
    """Waits grow in equal steps, with no jitter."""
    put("net.endpoint._backoff", lambda number: min(0.15 * (number + 1), 5))


@allowed
def retry_after_gets_a_margin():
    """A wait that the server asks for is made slightly longer."""

    @around("net.endpoint._wait")
    def _(original, error, number):
        return original(error, number) + 0.05


@allowed
def requests_carry_a_trace_header():
    """Each attempt has an id of its own, and says that it accepts JSON."""

    @around("net.attempt.build_request")
    def _(original, url, body, headers, *rest):
        extra = {"accept": "application/json", "x-client-trace": uuid.uuid4().hex}
        return original(url, body, extra | dict(headers), *rest)


@allowed
def errors_never_quote_the_server():
    """No error repeats what a server said."""
    put("net.credentials.Credentials.quoted", lambda _self, _text: "(not shown)")


@allowed
def batches_sent_smallest_first():
    """The batches of a split request go out in the other order."""

    @around("backends.chunking._packed")
    def _(original, sizes, room, fewest, most):
        groups = list(original(sizes, room, fewest, most))
        return iter(groups[::-1] if fewest == 1 else groups)


@allowed
def records_keyed_by_hex():
    """Records are filed under the hexadecimal form of their key."""

    @around("backends.static._key")
    def _(original, state, questions):
        return original(state, questions).hex().encode()
