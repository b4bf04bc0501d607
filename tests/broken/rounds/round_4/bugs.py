"""Sixty planted bugs. The first thirty are on the four gates."""

import contextlib
import json
import re
from dataclasses import replace
from itertools import pairwise

import jevjudge as jj
from jevjudge import canonical, guard, hooks, rounding
from jevjudge.net import credentials
from tests.broken.patching import around, breaks, put


def _walk(value, change):
    """Apply `change` to every member, innermost first."""
    if isinstance(value, dict):
        value = {key: _walk(member, change) for key, member in value.items()}
    elif isinstance(value, list):
        value = [_walk(member, change) for member in value]
    return change(value)


def _on(kind, change):
    return lambda value: change(value) if isinstance(value, kind) else value


def _questions_as(encode):
    @around("canonical._member_json")
    def _(original, key, value):
        return encode(value) if key == "questions" else original(key, value)


# Canonical bytes


@breaks("canonical.key-order")
def keys_sorted_after_quoting():
    """Members are sorted as encoded text, so the closing quote takes part in the order."""
    order = _on(dict, lambda d: {k: d[k] for k in sorted(d, key=canonical.verbatim_json)})
    _questions_as(lambda value: canonical.verbatim_json(_walk(value, order)))


@breaks("canonical.key-order")
def sorting_skips_arrays_within_arrays():
    """The sorter visits the objects of an array, but not the arrays of an array."""

    def ordered(value):
        if isinstance(value, dict):
            return {key: ordered(value[key]) for key in sorted(value)}
        if isinstance(value, list):
            return [ordered(each) if isinstance(each, dict) else each for each in value]
        return value

    _questions_as(lambda value: canonical.verbatim_json(ordered(value)))


@breaks("canonical.unescaped")
def c1_controls_escaped():
    """U+0080 to U+009F are escaped as controls, with only DEL exempted."""

    def encode(value):
        text = canonical.canonical_json(value).decode()
        return re.sub("[\x80-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text).encode()

    _questions_as(encode)


@breaks("canonical.controls")
def html_unescape_eats_literal_backslash():
    """HTML escapes are undone by text replacement, which also hits an escaped backslash."""

    def encode(value):
        text = canonical.canonical_json(value)
        for mark in "<>&":
            text = text.replace(b"\\u%04x" % ord(mark), mark.encode())
        return text

    _questions_as(encode)


@breaks("canonical.astral-order")
def question_keys_in_utf16_order():
    """The outer map of questions uses the native UTF-16 sort; inner maps are right."""

    def encode(value):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be", "surrogatepass"))
        members = (canonical.canonical_json({key: value[key]})[1:-1] for key in keys)
        return b"{" + b",".join(members) + b"}"

    _questions_as(encode)


@breaks("canonical.absent-empty")
def heats_turn_null_descriptions_empty():
    """Options copied into a heat get an empty string for a null description."""

    @around("backends.chunking.Chunker._heats")
    def _(original, self, choice):
        return [
            replace(heat, criteria={k: "" if v is None else v for k, v in heat.criteria.items()})
            for heat in original(self, choice)
        ]


@breaks("canonical.controls")
def instructions_get_unix_line_ends():
    """Instructions pass through a text helper that turns CRLF into LF."""

    @around("questions.question_to_wire")
    def _(original, question):
        wire = original(question)
        if isinstance(wire["instructions"], str):
            wire["instructions"] = wire["instructions"].replace("\r\n", "\n")
        return wire


# Static verdicts


@breaks("static.miss")
def record_key_sorts_arrays():
    """The order-blind key of a record also sorts the arrays of the state."""

    @around("backends.static._key")
    def _(original, state, questions):
        order = _on(list, lambda items: sorted(items, key=canonical.canonical_json))
        return original(_walk(state, order), questions)


@breaks("static.miss")
def record_key_strips_whitespace():
    """The key is compacted by removing spaces, also inside strings."""

    @around("backends.static._key")
    def _(original, state, questions):
        return original(state, questions).replace(b" ", b"")


@breaks("static.miss")
def record_key_omits_noul_criteria():
    """A noul's optional criteria are no part of a record's key."""

    @around("backends.static._key")
    def _(original, state, questions):
        bare = _on(jj.Noul, lambda noul: jj.Noul(noul.instructions))
        return original(state, {key: bare(each) for key, each in questions.items()})


@breaks("static.replay")
def replay_hands_out_one_shared_decision():
    """Decoded records are cached, so one caller's edit reaches the next."""

    @around("backends.static.Corpus.replay")
    async def _(original, self, state, questions):
        fresh = await original(self, state, questions)
        return vars(self).setdefault("decoded", {}).setdefault(repr(fresh), fresh)


@breaks("static.replay")
def records_lose_calibrated_false():
    """Records are stored without false members, so uncalibrated replays as calibrated."""

    @around("backends.static._entry")
    def _(original, record):
        entry = original(record)
        entry["response"] = {k: v for k, v in entry["response"].items() if v is not False}
        return entry


# Path B


@breaks("pathb.approval-scope")
def approvals_survive_a_decline():
    """A decline leaves earlier approvals in place for the next call."""

    @around("approvals.record_answer")
    def _(original, answer, request, progress):
        before = list(progress.approved)
        approved = original(answer, request, progress)
        if not approved:
            progress.approved = before
        return approved


@breaks("pathb.approval-scope")
def request_id_derived_from_call_id():
    """A guard's Request id is the model's call id, so an answer fits another run's halt."""

    @around("guard._ruling")
    def _(original, call, verdict):
        ruling = original(call, verdict)
        if ruling is None:
            return None
        asked = tuple(replace(each, id=f"approve-{call.id}") for each in ruling.requests)
        return replace(ruling, requests=asked)


@breaks("pathb.approval-scope")
def equal_prompts_of_two_hooks_merge():
    """Requests with the same prompt are asked once, though two hooks raised them."""

    @around("hooks._joint_ruling")
    def _(original, hearings, arguments):
        ruling, first = original(hearings, arguments), {}
        for place, request in ruling.asked():
            first.setdefault(request.prompt, (place, request))
        return replace(
            ruling,
            requests=tuple(request for _, request in first.values()),
            askers={at: place for at, (place, _) in enumerate(first.values())},
        )


@breaks("pathb.fails-closed")
def arguments_parser_ignores_trailing_text():
    """A streaming decoder reads the first JSON value and never checks for the end."""

    @around("arguments.parse_arguments")
    def _(original, text):
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            text = text[: json.JSONDecoder().raw_decode(text)[1]]
        return original(text)


@breaks("pathb.fails-closed")
def second_hearing_swallows_exceptions():
    """A hook that throws when it is heard again is taken to have no objection."""

    @around("hooks._hear")
    async def _(original, place, hook, call):
        try:
            return await original(place, hook, call)
        except Exception:
            if not call.final:
                raise
            return await original(place, lambda _call: None, call)


@breaks("pathb.durable")
def saved_halt_forgets_approvals():
    """Approvals are not saved, so a call that needs two never runs across processes."""

    @around("runs._read_progress")
    def _(original, saved):
        return replace(original(saved), approved=[])


@breaks("pathb.siblings")
def siblings_with_one_id_vanish_on_resume():
    """Resuming drops the waiting calls whose id already has a result in the transcript."""

    @around("agent.Agent.aresume")
    def _(original, self, halt, answer=None):
        progress = halt.progress
        settled = {message.get("tool_call_id") for message in progress.messages}
        calls = progress.calls[:1] + [c for c in progress.calls[1:] if c["id"] not in settled]
        return original(self, replace(halt, progress=replace(progress, calls=calls)), answer)


@breaks("pathb.shown")
def approval_binds_argument_names_only():
    """An approval records the names of the arguments, so new values run unseen on resume."""

    @around("agent.unanswered")
    def _(original, ruling, call, progress):
        return original(ruling, replace(call, arguments=dict.fromkeys(call.arguments)), progress)


@breaks("guardrail.verdict")
def blank_guardrail_verdict_allows():
    """A guardrail's empty string counts as having no reason to deny."""

    @around("hooks.guardrail_hook")
    def _(original, guardrail):
        hook = original(guardrail)
        if hook is guardrail:
            return hook

        async def lenient(call):
            ruling = await hook.acall(call)
            return ruling if ruling and ruling.denial else None

        return jj.Seam(lenient)


# The guard


@breaks("guard.sees-call")
def guard_caps_long_arrays():
    """To save tokens, the judge sees only the first hundred items of an array."""

    @around("guard._state")
    def _(original, call):
        return _walk(original(call), _on(list, lambda items: items[:100]))


@breaks("guard.sees-call")
def guard_coalesces_calls_in_flight():
    """Judgments under way are shared by call id, though two runs can use the same id."""

    @around("guard.Guard.hear")
    async def _(original, self, call):
        flying = vars(self).setdefault("flying", {})
        try:
            return await original(self, flying.setdefault(call.id, call))
        finally:
            flying.pop(call.id, None)


@breaks("guard.failure")
def guard_breaker_opens_for_good():
    """After three failures in a row, a guard stops asking its classifier."""

    @around("guard.Guard.__init__")
    def _(original, self, rate, only, fail_closed):
        failures = []

        async def limited(state, previous):
            if len(failures) >= 3:
                return failures[-1]
            outcome = await rate(state, previous)
            failures[:] = [*failures, outcome] if isinstance(outcome, guard.Failure) else []
            return outcome

        original(self, limited, only, fail_closed)


@breaks("guard.not-evaded")
def content_filter_counts_as_outage():
    """A 400 from a content filter is treated like any 400, so a guard fails open on it."""
    put("net.refusals._FILTERED", re.compile(r"(?!)"))


@breaks("guard.deny-only")
def resume_skips_guardrails():
    """The approved call is not shown to the guardrails again, so their new denial is lost."""

    @around("agent.Agent._settle")
    def _(original, self, progress, resumed):
        skipped = [lambda _call: "allow"] * len(self.guardrails)
        agent = replace(self, guardrails=skipped) if resumed and progress.approved else self
        return original(agent, progress, resumed)


@breaks("guard.deny-only")
def guarded_copy_drops_guardrails():
    """Adding a judge rebuilds the agent without its guardrails."""

    @around("agent.Agent.guarded")
    def _(original, self, *added):
        return replace(original(self, *added), guardrails=())


@breaks("guard.only")
def only_matches_by_prefix():
    """`only` is matched as an unanchored prefix, so other tools are judged too."""

    @around("guard.Guard.covers")
    def _(original, self, call):
        return original(self, call) or call.name.startswith(tuple(self._only))


@breaks("guard.uncalibrated")
def fail_open_passes_uncalibrated():
    """A refusal to rule on an uncalibrated Decision is taken for an outage."""

    @around("guard.Guard.on_failure")
    def _(original, self, call, failure):
        if not self._fail_closed and isinstance(failure.error, jj.UncalibratedError):
            return None
        return original(self, call, failure)


@breaks("guard.sees-call")
def nested_edits_are_not_a_rewrite():
    """Hooks get a shallow copy, so a nested edit runs without the guard hearing of it."""

    def shallow(value):
        return dict(value) if isinstance(value, dict) else value

    @around("hooks._hear")
    async def _(original, place, hook, call):
        def sharing(own):
            own.arguments.update(shallow(call.arguments))
            return hooks.invoke(hook, own)

        return replace(await original(place, sharing, call), hook=hook)


# The wire


@breaks("retry.statuses")
def retried_range_excludes_its_end():
    """The half-open range of retried statuses leaves out 599."""

    @around("net.endpoint._retryable")
    def _(original, error):
        return original(error) and getattr(error, "status", 0) != 599


@breaks("retry.after")
def retry_after_ignored_on_408():
    """Retry-After is read for 429 and 5xx only."""

    @around("net.endpoint._wait")
    def _(original, error, number):
        if getattr(error, "status", 0) == 408:
            error = jj.StatusError("", 408)
        return original(error, number)


@breaks("retry.after")
def retry_after_heeded_once():
    """Only the first wait follows Retry-After; later ones back off."""

    @around("net.endpoint._wait")
    def _(original, error, number):
        return original(jj.TransportError() if number else error, number)


@breaks("retry.budget")
def connection_faults_have_own_budget():
    """Broken connections and bad statuses are counted apart."""
    counts = {}

    @around("net.endpoint.Endpoint._retries")
    def _(original, self, error, number):
        if number == 0:
            counts[id(self)] = []
        kinds = counts[id(self)]
        kinds.append(isinstance(error, jj.StatusError))
        return original(self, error, kinds.count(kinds[-1]) - 1)


@breaks("client.reuse")
def encoded_questions_cached_by_identity():
    """The wire form is cached for a map of questions, so later edits to it are not sent."""
    cache = {}

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        body = original(self, state, questions)
        body["questions"] = cache.setdefault(id(questions), (questions, body["questions"]))[1]
        return body


@breaks("client.reuse")
def retry_resends_the_latest_body():
    """The body is kept on the endpoint, so a retry can send a concurrent call's body."""
    latest = {}

    @around("net.endpoint.Endpoint.post")
    def _(original, self, body):
        latest[id(self.url)] = body
        return original(self, body)

    @around("net.attempt.attempt")
    def _(original, url, body, *rest):
        return original(url, latest.get(id(url), body), *rest)


@breaks("state.values")
def nulls_dropped_from_state():
    """The serialiser omits null members, in the state too."""

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        prune = _on(dict, lambda d: {k: v for k, v in d.items() if v is not None})
        return original(self, _walk(state, prune), questions)


@breaks("decode.values")
def zero_cost_becomes_absent():
    """A cost of zero is read as no cost."""

    @around("decoding.decode_usage")
    def _(original, inputs, outputs, cost):
        return original(inputs, outputs, cost or None)


@breaks("decode.rounding")
def sum_tolerance_is_capped():
    """The tolerance of a sum grows with the options, but never past a quarter."""

    @around("rounding.explains_sum")
    def _(original, shares):
        return original(shares) and abs(sum(shares) - 1) <= 50 * rounding._HALF_STEP


@breaks("decode.rejects-invalid")
def boolean_read_as_number():
    """A JSON boolean passes for a probability."""
    put("decoding._NUMBER_TYPES", frozenset({int, float, bool}))


@breaks("secret.not-disclosed")
def only_first_header_variable_masked():
    """Of the variables in a header, only the first is remembered as a secret."""

    @around("net.credentials.read_credentials")
    def _(original, variable, templates, also_sent):
        found = original(variable, {}, also_sent)
        names = [credentials._REFERENCE.findall(text)[:1] for text in templates.values()]
        values = [credentials._variable(name) for first in names for name in first]
        secrets = [*found.secrets, *filter(None, values)]
        return replace(original(variable, templates, also_sent), secrets=secrets)


@breaks("secret.not-disclosed")
def request_id_not_masked():
    """The reply's request id goes into errors as it came, even if it echoes the key."""

    @around("net.endpoint._request_id")
    def _(original, reply, found):
        return original(reply, replace(found, secrets=[]))


# Options


@breaks("options.key-env")
def key_outlives_its_variable():
    """Once the variable is unset, the last key that was read is still sent."""
    last = {}

    @around("net.credentials._key")
    def _(original, variable):
        last[variable] = original(variable) or last.get(variable, "")
        return last[variable]


@breaks("options.headers")
def header_values_expanded_twice():
    """Expansion is repeated, so a reference inside a variable's value is expanded too."""

    @around("net.credentials._expanded")
    def _(original, header, template):
        return original(header, original(header, template))


@breaks("options.body")
def falsy_request_params_dropped():
    """Request parameters that are false, zero or empty are not merged."""

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        params = {key: value for key, value in self.request_params.items() if value}
        return original(replace(self, request_params=params), state, questions)


@breaks("options.on-error")
def on_error_not_asked_about_deadlines():
    """A timeout is retried without asking the host."""

    @around("net.endpoint.Endpoint._tier")
    def _(original, self, info):
        skipped = isinstance(info.error, jj.DeadlineError)
        return original(replace(self, on_error=None) if skipped else self, info)


@breaks("options.metrics")
def static_backend_emits_no_metric():
    """Replays are not reported, as though metrics belonged to the network."""

    @around("classifier.Classifier._emit")
    async def _(original, self, event):
        if self.style != "static":
            await original(self, event)


# Backends


@breaks("llm.keys-hidden")
def per_question_calls_keep_the_key():
    """A call with one question does not alias its key."""

    @around("backends.llm._aliases")
    def _(original, questions):
        return {key: key for key in questions} if len(questions) == 1 else original(questions)


@breaks("llm.schema")
def score_schema_admits_one_level_more():
    """The levels in the schema run to the rubric's length, inclusive."""

    @around("backends.answer_schema._answer")
    def _(original, outcomes, listed):
        if type(outcomes[0]) is int and outcomes[0] == 0:
            outcomes = [*outcomes, len(outcomes)]
        return original(outcomes, listed)


@breaks("chunk.budget")
def heats_not_counted_in_usage():
    """The usage of a wide choice is that of its final alone."""

    @around("backends.chunking.Chunker._in_parts")
    async def _(original, self, questions):
        decision = await original(self, questions)
        heats = all(re.search(r"#\d+$", key) for key in questions)
        return replace(decision, usage=jj.Usage()) if heats else decision


@breaks("chunk.options")
def lone_last_option_never_offered():
    """A last heat of one option is dropped as needless."""

    @around("backends.chunking.Chunker._heats")
    def _(original, self, choice):
        return [heat for heat in original(self, choice) if len(heat.criteria) > 1]


# Rules and seams


@breaks("judge.on")
def empty_view_falls_back_to_state():
    """If `on` returns something empty, the whole state is sent."""

    @around("judges._Single.__init__")
    def _(original, self, on, *rest):
        async def view(state):
            return await hooks.invoke(on, state) or state

        original(self, on and view, *rest)


@breaks("rule.top-k")
def top_k_drops_zero_shares():
    """Items at probability zero are left out, so fewer than k are kept."""

    @around("rules.TopK.__call__")
    def _(original, self, decision, previous):
        verdict = original(self, decision, previous)
        return replace(verdict, kept=tuple(n for n in verdict.kept if verdict.evidence[n]))


@breaks("rule.edges")
def ties_ignore_case():
    """Ties are ordered by a case-blind comparison."""

    @around("rules._ranked")
    def _(original, decision):
        pairs = original(decision).items()
        return dict(sorted(pairs, key=lambda pair: (-pair[1], pair[0].casefold())))


@breaks("rule.hysteresis")
def hysteresis_holds_only_the_last_band():
    """Falling from deny, the ask boundary gets no hysteresis."""

    @around("rules.Bands._band")
    def _(original, self, key, value, held):
        band = original(self, key, value, held)
        return band if band >= held else original(self, key, value, 0)


@breaks("rule.clearance")
def clearance_checks_first_value_only():
    """The boundaries are compared with the first expected value alone."""

    @around("rules.bands")
    def _(original, *boundaries, expected=(), **options):
        return original(*boundaries, expected=list(expected)[:1], **options)


@breaks("judge.tree")
def empty_stage_passes_everything_on():
    """A stage that keeps nothing is skipped, so the next one sees what it dropped."""

    @around("judges._Tree.arule")
    async def _(_original, self, classifier, state, items=(), *, previous=None):
        left, calibrated = jj.choice_over(items).criteria, True
        for stage in self._stages:
            verdict = await stage.arule(classifier, state, left)
            calibrated &= verdict.calibrated
            left = {name: left[name] for name in verdict.kept if name in left} or left
        return replace(verdict, calibrated=calibrated)


@breaks("seam.skill-hint")
def hint_replaces_system_messages():
    """Clearing the last hint removes the host's own later system messages too."""

    @around("judges._with_hint")
    def _(original, messages, skills):
        kept = messages[:1] + [each for each in messages[1:] if each["role"] != "system"]
        return original(kept, skills)


@breaks("seam.verify")
def tool_call_resets_verify_attempts():
    """Each tool call resets the count of attempts, so their bound is not kept."""

    @around("runs.Progress.close_call")
    def _(original, self, result):
        original(self, result)
        self.attempts = 0


@breaks("seam.lint-team")
def lint_compares_neighbours_only():
    """Each agent is compared with the next one only."""
    put("team.combinations", lambda names, _size: pairwise(names))
