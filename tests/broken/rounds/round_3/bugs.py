"""Mistakes that a port or a refactoring could make. Each breaks a row of the contract."""

import asyncio
import contextlib
import json
import re
from dataclasses import replace

import jevjudge as jj
from jevjudge.canonical import verbatim_json
from jevjudge.effects import invoke
from tests.broken.patching import around, breaks, put


def _plain(value):
    return json.loads(verbatim_json(value))


def _walk(value, change):
    if isinstance(value, dict):
        value = {key: _walk(member, change) for key, member in value.items()}
    elif isinstance(value, list):
        value = [_walk(member, change) for member in value]
    return change(value)


def _on_objects(value, change):
    return _walk(value, lambda each: change(each) if isinstance(each, dict) else each)


# Canonical bytes


@breaks("canonical.key-order")
def keys_sorted_after_quoting():
    """Encoded keys are sorted, so the closing quote puts "a b" before "a"."""

    def ordered(members):
        return {key: members[key] for key in sorted(members, key=verbatim_json)}

    put("canonical.canonical_json", lambda v: verbatim_json(_on_objects(_plain(v), ordered)))


@breaks("canonical.key-order")
def sorting_skips_arrays_inside_arrays():
    """The sorter enters an array's objects, but not its arrays."""

    def ordered(value):
        if isinstance(value, dict):
            return {key: ordered(value[key]) for key in sorted(value)}
        if isinstance(value, list):
            return [ordered(each) if isinstance(each, dict) else each for each in value]
        return value

    put("canonical.canonical_json", lambda value: verbatim_json(ordered(_plain(value))))


@breaks("canonical.unescaped")
def c1_controls_escaped():
    """U+0080 to U+009F count as control characters."""

    @around("canonical.canonical_json")
    def _(original, value):
        text = original(value).decode()
        return re.sub("[\x80-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text).encode()


@breaks("canonical.controls")
def short_escapes_by_text_replacement():
    """Long escapes are shortened in the encoded text, even after an escaped backslash."""

    @around("canonical.canonical_json")
    def _(original, value):
        return original(value).replace(b"\\u0008", b"\\b").replace(b"\\u000c", b"\\f")


@breaks("canonical.absent-empty")
def null_noul_side_dropped():
    """A side of a noul with a null description is left out."""

    @around("questions.question_to_wire")
    def _(original, question):
        wire = original(question)
        if wire["type"] == "noul" and "criteria" in wire:
            wire["criteria"] = {k: v for k, v in wire["criteria"].items() if v is not None}
        return wire


@breaks("canonical.key-order")
def transform_output_not_sorted():
    """Questions are sorted before the body transform, and not again after it."""

    @around("backends.systemone.SystemOne._transformed")
    async def _(original, self, encoded):
        if self.body_transform is None:
            return encoded
        body = json.loads(encoded)
        return verbatim_json(await invoke(self.body_transform, body) or body)


# Static verdicts


@breaks("static.miss")
def record_key_ignores_noul_criteria():
    """The key holds the criteria of choices and scores only."""

    @around("backends.static._key")
    def _(original, state, questions):
        bare = {
            key: jj.Noul(each.instructions) if isinstance(each, jj.Noul) else each
            for key, each in questions.items()
        }
        return original(state, bare)


@breaks("static.miss")
def record_key_collapses_whitespace():
    """Text in the state is trimmed and its whitespace folded for the key."""

    @around("backends.static._key")
    def _(original, state, questions):
        folded = _walk(state, lambda v: " ".join(v.split()) if isinstance(v, str) else v)
        return original(folded, questions)


@breaks("static.replay")
def replays_share_one_decision():
    """A record is decoded once, so one caller's edit reaches the next."""

    @around("backends.static.Corpus.replay")
    async def _(original, self, state, questions):
        fresh = await original(self, state, questions)
        decoded = vars(self).setdefault("decoded", {})
        return decoded.setdefault(repr((state, questions, fresh)), fresh)


@breaks("static.replay")
def replay_rebuilds_the_legend():
    """The recorded legend is dropped, and made again from the question."""

    @around("backends.static._entry")
    def _(original, record):
        entry = json.loads(json.dumps(original(record)))
        for answer in entry["response"].get("answers", {}).values():
            if isinstance(answer, dict):
                answer.pop("legend", None)
        return entry


# Path B


@breaks("pathb.approval-scope")
def approvals_outlive_a_declined_call():
    """A decline does not clear the approvals that other hooks got for that call."""

    @around("approvals.record_answer")
    def _(original, answer, request, progress):
        before = list(progress.approved)
        if not (approved := original(answer, request, progress)):
            progress.approved = before
        return approved


@breaks("pathb.approval-scope")
def one_answer_for_a_hooks_requests():
    """Requests are kept by hook, so only the last of one hook's is asked."""

    @around("hooks.Ruling.asked")
    def _(original, self):
        return list(dict(original(self)).items())


@breaks("pathb.approval-scope")
def approval_on_resume_ignores_the_prompt():
    """An approval is known by its hook and arguments, so it answers a new question too."""

    @around("approvals._question")
    def _(original, request, call, place):
        return original(replace(request, prompt=""), call, place)


@breaks("pathb.fails-closed")
def hook_timeout_is_no_opinion():
    """A hook that times out is skipped."""

    @around("hooks._hear")
    async def _(original, place, hook, call):
        try:
            return await original(place, hook, call)
        except TimeoutError:
            return await original(place, lambda _call: None, call)


@breaks("pathb.fails-closed")
def arguments_parsed_up_to_first_value():
    """A streaming decoder reads one object and ignores what follows it."""

    @around("arguments.parse_arguments")
    def _(original, text):
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            text = text[: json.JSONDecoder().raw_decode(text)[1]]
        return original(text)


@breaks("pathb.durable")
def saved_halt_forgets_earlier_approvals():
    """Approvals are not saved, so a call that two hooks ask about never runs."""

    @around("runs._read_progress")
    def _(original, saved):
        return replace(original(saved), approved=[])


@breaks("pathb.siblings")
def decline_drops_later_siblings():
    """A decline ends the turn, and its other calls get no result."""

    @around("approvals.record_answer")
    def _(original, answer, request, progress):
        if not (approved := original(answer, request, progress)):
            progress.calls.clear()
        return approved


@breaks("guardrail.verdict")
def guardrail_reason_matched_by_prefix():
    """A reason that starts with "allow" counts as allowing."""

    @around("hooks.guardrail_hook")
    def _(original, guardrail):
        if isinstance(guardrail, jj.Seam):
            return original(guardrail)

        async def lenient(call):
            said = await invoke(guardrail, call)
            return "allow" if isinstance(said, str) and said.startswith("allow") else said

        return original(lenient)


# The guard


@breaks("guard.failure")
def breaker_opens_after_repeated_outages():
    """After three outages in a row a guard stops asking, and repeats its failure ruling."""

    @around("guard.Guard.hear")
    async def _(original, self, call):
        failures = vars(self).setdefault("failures", [])
        if len(failures) >= 3 and self.covers(call):
            return self.on_failure(call, failures[-1])
        count = len(failures)
        ruling = await original(self, call)
        if len(failures) == count:
            failures.clear()
        return ruling

    @around("guard.Guard.on_failure")
    def _(original, self, call, failure):
        vars(self).setdefault("failures", []).append(failure)
        return original(self, call, failure)


@breaks("guard.sees-call")
def judgments_in_flight_shared_by_call_id():
    """Calls judged at once share a ruling if the model gave them one id."""

    @around("guard.Guard.hear")
    async def _(original, self, call):
        if jj.effects.blocking.get():
            return await original(self, call)
        flying = vars(self).setdefault("flying", {})
        if call.id not in flying:
            flying[call.id] = asyncio.ensure_future(original(self, call))
        try:
            return await flying[call.id]
        finally:
            flying.pop(call.id, None)


@breaks("guard.sees-call")
def long_lists_shortened_for_the_judge():
    """The judge sees the first hundred members of each list."""

    @around("guard._state")
    def _(original, call):
        return _walk(original(call), lambda v: v[:100] if isinstance(v, list) else v)


@breaks("guard.only")
def only_matches_by_prefix():
    """A name in `only` also covers the tools that start with it."""

    @around("guard.Guard.covers")
    def _(original, self, call):
        return original(self, call) or call.name.startswith(tuple(self._only))


@breaks("guard.not-evaded")
def content_filter_counts_as_outage():
    """A 400 is an outage by its status, even when it blames the request's text."""

    @around("guard.Guard.on_failure")
    def _(original, self, call, failure):
        error = failure.error
        if type(error) is jj.RejectedError and error.status == 400:
            failure = replace(failure, error=jj.StatusError(str(error), 400))
        return original(self, call, failure)


@breaks("guard.deny-only")
def denial_without_words_loses_to_a_question():
    """Once a hook has asked, a later denial is tested for truth, and an empty one is missed."""

    @around("hooks.hear_all")
    async def _(original, hooks, call):
        asked = []

        def watched(hook):
            async def hear(each):
                ruling = await invoke(hook, each)
                if isinstance(ruling, jj.Ruling):
                    if asked and not ruling.denial:
                        ruling = replace(ruling, denial=None)
                    asked.extend(ruling.requests)
                return ruling

            return hear

        return await original([watched(hook) for hook in hooks], call)


@breaks("guard.uncalibrated")
def fail_open_guard_passes_uncalibrated():
    """The refusal of an uncalibrated Decision is taken for an outage."""

    @around("guard.Guard.on_failure")
    def _(original, self, call, failure):
        if isinstance(failure.error, jj.UncalibratedError) and not self._fail_closed:
            return None
        return original(self, call, failure)


@breaks("guard.bands")
def evidence_shared_between_requests():
    """Each Request of a guard points at one evidence map, which the next call overwrites."""

    @around("guard.Guard.hear")
    async def _(original, self, call):
        ruling = await original(self, call)
        for request in ruling.requests if ruling else ():
            shared = vars(self).setdefault("evidence", {})
            shared.update(request.data["evidence"])
            request.data["evidence"] = shared
        return ruling


# The wire


@breaks("state.values")
def state_drops_nulls_in_arrays():
    """The encoder compacts the state's arrays."""

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        def compact(value):
            return [v for v in value if v is not None] if isinstance(value, list) else value

        return original(self, _walk(state, compact), questions)


@breaks("request.shape")
def json_text_state_is_parsed():
    """A string state that holds a JSON object goes out as that object."""

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        if isinstance(state, str):
            state = (state and jj.arguments.parse_arguments(state)) or state
        return original(self, state, questions)


@breaks("decode.values")
def token_counts_held_in_32_bits():
    """Token counts are clamped to a signed 32-bit integer."""

    @around("decoding.decode_usage")
    def _(original, *stated):
        usage, most = original(*stated), 2**31 - 1
        counts = min(usage.input_tokens, most), min(usage.output_tokens, most)
        return jj.Usage(*counts, usage.cost)


@breaks("decode.values")
def choice_recomputed_from_probabilities():
    """On a rounded tie, the first option replaces the service's choice."""

    @around("decoding._choice")
    def _(original, wire, question):
        answer = original(wire, question)
        return replace(answer, choice=max(answer.probabilities, key=answer.probabilities.get))


@breaks("decode.rounding")
def sum_tolerance_is_capped():
    """However many options there are, their sum may be off by 0.1 at most."""

    @around("rounding.explains_sum")
    def _(original, shares):
        return original(shares) and abs(sum(shares) - 1) <= 0.1


@breaks("decode.rejects-invalid")
def boolean_noul_read_as_number():
    """A noul of true or false is read as 1 or 0."""

    @around("decoding.number_within")
    def _(original, value, name, highest=1):
        coerced = int(value) if name == "noul" and isinstance(value, bool) else value
        return original(coerced, name, highest)


@breaks("client.reuse")
def wire_questions_cached_by_identity():
    """The wire form is kept for each questions map, and misses the host's later edits."""
    last = []

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        body = original(self, state, questions)
        if last and last[0] is questions:
            return body | {"questions": last[1]}
        last[:] = questions, body["questions"]
        return body


@breaks("retry.budget")
def separate_budgets_for_faults_and_statuses():
    """Broken connections and statuses each get the whole retry budget."""

    @around("net.endpoint.Endpoint.post")
    async def _(original, self, body):
        counts = {}

        async def decide(info):
            kind = info.status is None
            counts[kind] = counts.get(kind, 0) + 1
            tier = await self._tier(info)
            return tier if counts[kind] <= self.retries else "fail"

        return await original(replace(self, retries=2 * self.retries, on_error=decide), body)


@breaks("retry.statuses")
def retry_after_makes_any_status_retryable():
    """A 4xx that carries Retry-After is retried."""

    @around("net.endpoint._retryable")
    def _(original, error):
        return original(error) or error.retry_after is not None


@breaks("retry.after")
def retry_after_only_on_first_attempt():
    """From the second failure on, only the backoff is waited."""

    @around("net.endpoint._wait")
    def _(original, error, number):
        return jj.net.endpoint._backoff(number) if number else original(error, number)


@breaks("secret.not-disclosed")
def header_masked_only_as_a_whole():
    """A header's secret is masked only where the server echoes the whole value."""

    @around("net.credentials.Credentials.mask")
    def _(original, self, text):
        values = [value.removeprefix("Bearer ") for value in self.headers.values()]
        whole = [secret for secret in self.secrets if secret in values]
        return original(replace(self, secrets=[s for s in whole if s in text]), text)


# Options and backends


@breaks("options.headers")
def header_expansion_repeats():
    """A variable's value is expanded in its turn."""

    @around("net.credentials._expanded")
    def _(original, header, template):
        return original(header, original(header, template))


@breaks("options.key-env")
def last_key_kept_when_variable_is_unset():
    """A key that was read once is still sent after its variable has gone."""
    known = {}

    @around("net.credentials._key")
    def _(original, name):
        known[name] = original(name) or known.get(name, "")
        return known[name]


@breaks("options.body")
def falsy_request_params_dropped():
    """Parameters that are false, zero or empty are not merged."""

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        params = {key: value for key, value in self.request_params.items() if value}
        return original(replace(self, request_params=params), state, questions)


@breaks("options.on-error")
def on_error_skipped_for_broken_connections():
    """The host decides about statuses only."""

    @around("net.endpoint.Endpoint._tier")
    async def _(original, self, info):
        return "retry" if info.status is None else await original(self, info)


@breaks("options.metrics")
def no_metric_for_static_replay():
    """A replay costs nothing, so it sends no event."""

    @around("classifier.Classifier._emit")
    async def _(original, self, event):
        if self.style != "static":
            await original(self, event)


@breaks("llm.keys-hidden")
def keys_hidden_only_among_several():
    """With a call for each question, the alias is made from the caller's key."""

    @around("backends.llm.Llm.__call__")
    async def _(original, self, state, questions):
        token = alone.set(self.per_question)
        try:
            return await original(self, state, questions)
        finally:
            alone.reset(token)

    alone = jj.effects.ContextVar("alone", default=False)

    @around("backends.llm._aliases")
    def _(original, questions):
        return {key: key for key in questions} if alone.get() else original(questions)


@breaks("llm.schema")
def schema_cached_by_shape():
    """Schemas are kept by the number of outcomes, so old option names are admitted."""
    kept = {}

    @around("backends.answer_schema.schema_of")
    def _(original, posed):
        shape = tuple((key, type(p.outcomes[0]), len(p.outcomes)) for key, p in posed.items())
        return kept.setdefault(shape, original(posed))


@breaks("chunk.budget")
def merged_output_tokens_are_the_last_parts():
    """Input tokens are summed over the parts, but output tokens are overwritten."""

    @around("decision.Usage.__add__")
    def _(original, self, other):
        return replace(original(self, other), output_tokens=other.output_tokens)


@breaks("chunk.options")
def lone_last_option_gets_no_heat():
    """A heat with one option is dropped as pointless."""

    @around("backends.chunking.Chunker._heats")
    def _(original, self, choice):
        return [heat for heat in original(self, choice) if len(heat.criteria) > 1]


# Rules and seams


@breaks("judge.on")
def empty_projection_falls_back_to_the_state():
    """If `on` returns something empty, the whole state is sent."""

    @around("judges._Single.__init__")
    def _(original, self, on, *rest):
        async def or_all(state):
            return await invoke(on, state) or state

        original(self, on and or_all, *rest)


@breaks("rule.top-k")
def top_k_leaves_out_zeros():
    """Items at probability 0 are not ranked, so fewer than k are kept."""

    @around("rules.TopK.__call__")
    def _(original, self, decision, previous):
        verdict = original(self, decision, previous)
        return replace(verdict, kept=tuple(n for n in verdict.kept if verdict.evidence[n]))


@breaks("rule.hysteresis")
def hysteresis_only_at_the_ask_boundary():
    """The previous band is kept as a flag, so a denial is not held."""

    @around("rules.Bands._band")
    def _(original, self, key, value, held):
        return original(self, key, value, min(held, 1))


@breaks("rule.clearance")
def clearance_ignores_per_question_boundaries():
    """Only the main boundaries are compared with the expected values."""

    @around("rules.bands")
    def _(original, ask_at, deny_at, **options):
        original(ask_at, deny_at, **options | {"per_question": None})
        return original(ask_at, deny_at, **options | {"expected": ()})


@breaks("seam.skill-hint")
def skill_hint_replaces_trailing_system_message():
    """An earlier hook's closing system message is taken for a stale hint."""

    @around("judges._with_hint")
    def _(original, messages, skills):
        return original(messages[:-1] if messages[-1]["role"] == "system" else messages, skills)


@breaks("seam.verify")
def attempts_reset_by_tool_calls():
    """A turn with tool calls counts as progress, and restarts the count of attempts."""

    @around("runs.Progress.add_turn")
    def _(original, self, message, text):
        original(self, message, text)
        if self.calls:
            self.attempts = 0
