"""Mistakes that a port or a refactoring could make. Each breaks one row of contract.md."""

import asyncio
import inspect
import json
import re
import time
import unicodedata
from contextvars import ContextVar
from dataclasses import replace

import httpx

from jevjudge import (
    Answer,
    ChoiceAnswer,
    Halt,
    InvalidReplyError,
    Noul,
    RejectedError,
    Ruling,
    Score,
    UncalibratedError,
    canonical,
    hooks,
)
from jevjudge.effects import Seam, invoke, setting
from jevjudge.failures import Failure
from jevjudge.net import deadlines
from jevjudge.questions import questions_to_wire
from tests.broken.patching import around, breaks, put


def _compact(value, **options):
    return json.dumps(value, separators=(",", ":"), **options).encode()


def _map_leaves(value, change):
    if isinstance(value, dict):
        return {key: _map_leaves(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [_map_leaves(member, change) for member in value]
    return change(value)


def _reordered(value, sort_key):
    if isinstance(value, dict):
        return {key: _reordered(value[key], sort_key) for key in sorted(value, key=sort_key)}
    if isinstance(value, list):
        return [_reordered(member, sort_key) for member in value]
    return value


# Byte identity


@breaks("canonical.astral-order")
def keys_sort_by_utf16_units():
    """Keys are compared as UTF-16 code units, as Java and JavaScript compare strings."""

    @around("canonical.canonical_json")
    def _(original, value):
        plain = json.loads(original(value))
        return canonical.verbatim_json(_reordered(plain, lambda key: key.encode("utf-16-be")))


@breaks("canonical.key-order")
def keys_sort_after_quoting():
    """Members are sorted once encoded, so the closing quote puts "sales team" before "sales"."""

    @around("canonical.canonical_json")
    def _(original, value):
        plain = json.loads(original(value))
        return canonical.verbatim_json(_reordered(plain, canonical.verbatim_json))


@breaks("canonical.key-order")
def sorting_stops_at_arrays():
    """The sort descends through objects but not arrays, so a structured level keeps its order."""

    def ordered(value):
        if not isinstance(value, dict):
            return value
        return {key: ordered(value[key]) for key in sorted(value)}

    @around("canonical._member_json")
    def _(original, key, value):
        encoded = original(key, value)
        if key != "questions":
            return encoded
        return canonical.verbatim_json(ordered(json.loads(canonical.verbatim_json(value))))


@breaks("canonical.key-order")
def split_requests_keep_the_packing_order():
    """A part of a split request joins canonical questions in the order that they were packed."""
    splitting = ContextVar("splitting", default=False)

    @around("backends.chunking.Chunker._in_parts")
    async def _(original, self, questions):
        with setting(splitting, True):
            return await original(self, questions)

    @around("canonical._member_json")
    def _(original, key, value):
        if key != "questions" or not splitting.get():
            return original(key, value)
        encode = canonical.canonical_json
        return b"{%b}" % b",".join(encode(name) + b":" + encode(q) for name, q in value.items())


@breaks("canonical.unescaped")
def transformed_bodies_use_the_stock_encoder():
    """After a body transform, the body is written by an encoder that escapes all but ASCII."""

    @around("backends.systemone.SystemOne._transformed")
    async def _(original, self, encoded):
        body = await original(self, encoded)
        return body if self.body_transform is None else _compact(json.loads(body))


@breaks("canonical.unescaped", "retry.statuses")
def retries_encode_the_body_again():
    """A retry rebuilds its request from the parsed body, and escapes all but ASCII."""
    sent = ContextVar("sent")

    @around("net.endpoint.Endpoint.post")
    async def _(original, self, body):
        with setting(sent, []):
            return await original(self, body)

    @around("net.attempt.attempt")
    def _(original, url, body, *rest):
        is_retry = bool(sent.get())
        sent.get().append(body)
        return original(url, _compact(json.loads(body)) if is_retry else body, *rest)


@breaks("canonical.unescaped", "judge.choice-over")
def item_descriptions_are_normalised():
    """Descriptions of tools and skills are put in NFC when they are made into options."""

    def normalised(text):
        return unicodedata.normalize("NFC", text) if isinstance(text, str) else text

    @around("items.roster")
    def _(original, items):
        return {name: normalised(text) for name, text in original(items).items()}


@breaks("canonical.controls")
def keys_have_no_short_escapes():
    """Keys have an escaper of their own, which writes a tab or a newline in the long form."""
    long_forms = {b"b": b"u0008", b"t": b"u0009", b"n": b"u000a", b"f": b"u000c", b"r": b"u000d"}

    def lengthened(string):
        if not string[1]:
            return string[0]
        return re.sub(rb"\\(.)", lambda at: b"\\" + long_forms.get(at[1], at[1]), string[0])

    @around("canonical.canonical_json")
    def _(original, value):
        return re.sub(rb'"(?:[^"\\]|\\.)*"(:?)', lengthened, original(value))


@breaks("canonical.absent-empty", "request.shape")
def merging_parameters_drops_null_descriptions():
    """Request parameters are merged by a helper that prunes nulls from the questions too."""

    def pruned(value):
        if not isinstance(value, dict):
            return value
        return {key: pruned(member) for key, member in value.items() if member is not None}

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        body = original(self, state, questions)
        return body | {"questions": pruned(body["questions"])} if self.request_params else body


@breaks("canonical.arrays", "client.reuse")
def rubric_cache_ignores_level_order():
    """Encoded rubrics are cached under their set of levels, so the first order seen is reused."""
    cache = {}

    @around("questions.question_to_wire")
    def _(original, question):
        wire = original(question)
        if not isinstance(question, Score):
            return wire
        key = repr(question.instructions), tuple(sorted(map(repr, question.criteria)))
        return cache.setdefault(key, wire)


# Static verdicts


@breaks("static.replay")
def replays_share_one_decision():
    """A record is decoded once, so a caller who edits a Decision changes every later replay."""
    decoded = {}

    @around("backends.static.Corpus.replay")
    async def _(original, self, state, questions):
        decision = await original(self, state, questions)
        return decoded.setdefault((self, repr(state), repr(decision)), decision)


@breaks("static.replay")
def records_lose_the_calibrated_flag():
    """A record keeps the model, answers and usage alone, so every replay is calibrated."""

    @around("backends.static._entry")
    def _(original, record):
        entry = original(record)
        entry["response"].pop("calibrated", None)
        return entry


@breaks("static.replay")
def record_keys_sort_only_the_top_of_the_state():
    """The lookup key sorts the state's own keys, but not those of the objects inside it."""

    @around("backends.static._key")
    def _(original, state, questions):
        top = dict(sorted(state.items())) if isinstance(state, dict) else state
        return canonical.verbatim_json(top) + original("", questions)


@breaks("static.miss")
def record_keys_leave_out_descriptions():
    """The lookup key has the names of criteria but not their text, so an edited question hits."""

    def outline(wire):
        criteria = wire.get("criteria") or ()
        names = sorted(criteria) if isinstance(criteria, dict) else len(criteria)
        return wire | {"criteria": names}

    @around("backends.static._key")
    def _(original, state, questions):
        outlines = {key: outline(wire) for key, wire in questions_to_wire(questions).items()}
        return original(state, {}) + canonical.canonical_json(outlines)


@breaks("static.miss")
def record_keys_flatten_scalars_to_text():
    """The lookup key holds each scalar as text, so the number 7 finds the record for "7"."""

    def as_text(leaf):
        return leaf if isinstance(leaf, str) else json.dumps(leaf)

    @around("backends.static._key")
    def _(original, state, questions):
        original(state, questions)
        return original(_map_leaves(state, as_text), questions)


@breaks("static.miss", "static.replay")
def corpora_share_one_table():
    """The table of records belongs to the class, so a classifier replays another's records."""
    table = {}

    @around("backends.static.Corpus.__init__")
    def _(original, self, records=()):
        original(self, records)
        table.update(self._entries)
        self._entries = table


@breaks("static.verdicts", "static.replay")
def replayed_scores_are_whole_levels():
    """The static backend reads a score as an integer level, so 2.97 becomes 2."""

    def whole(answer):
        return replace(answer, score=int(answer.score)) if hasattr(answer, "score") else answer

    @around("backends.static.Corpus.replay")
    async def _(original, self, state, questions):
        decision = await original(self, state, questions)
        return replace(decision, answers={k: whole(a) for k, a in decision.answers.items()})


# Path B


@breaks("pathb.approval-scope")
def an_approval_covers_a_twin_call():
    """A repeat of the call just approved is taken for the same question, and runs unasked."""

    @around("runs.Progress.close_call")
    def _(original, self, result):
        approved = self.approved
        original(self, result)
        if self.calls and self.calls[0]["arguments"] == in_hand(self):
            self.approved = approved

    def in_hand(progress):
        turn = next(m for m in reversed(progress.messages) if m.get("tool_calls"))
        return turn["tool_calls"][-len(progress.calls) - 1]["function"].get("arguments", "")


@breaks("pathb.approval-scope")
def requests_with_one_prompt_are_merged():
    """Requests with the same wording are asked once, so one answer settles two hooks."""

    @around("hooks.Ruling.asked")
    def _(original, self):
        first = {}
        for place, request in original(self):
            first.setdefault(request.prompt, (place, request))
        return list(first.values())


@breaks("pathb.approval-scope")
def resume_does_not_match_the_answer_to_the_halt():
    """Resume reads only `ok`, so the Answer to another run's Request releases this call."""

    @around("agent.Agent.aresume")
    def _(original, self, halt, answer=None):
        if isinstance(halt, Halt) and isinstance(answer, Answer):
            answer = Answer(halt.request.id, answer.ok)
        return original(self, halt, answer)


@breaks("pathb.approval-scope", "pathb.shown")
def the_call_in_hand_is_kept_on_the_tool():
    """Vetted arguments wait in a slot for each tool, which a concurrent run overwrites."""
    slots = {}

    @around("approvals.unanswered")
    def _(original, ruling, call, progress):
        slots[call.name] = call.arguments
        return original(ruling, call, progress)

    @around("tools.run_tool")
    def _(original, tool, call):
        return original(tool, replace(call, arguments=slots[call.name]))


@breaks("pathb.decline")
def a_decline_counts_only_if_the_hook_asks_again():
    """On resume, a decline is applied to the hook's next Request. If there is none, it is lost."""
    declined = set()

    @around("agent.Agent.aresume")
    def _(original, self, halt, answer=None):
        if isinstance(halt, Halt) and answer == Answer(halt.request.id, False):
            declined.add(halt.key)
            answer = replace(answer, ok=True)
        return original(self, halt, answer)

    @around("hooks.hear_all")
    async def _(original, chain, call):
        ruling = await original(chain, call)
        if call.key in declined and ruling.requests:
            return Ruling(denial="a human declined this call")
        return ruling


@breaks("pathb.fails-closed")
def a_hook_that_throws_on_resume_is_skipped():
    """On resume a hook's exception is swallowed, as if an approved call needed no more checks."""
    resuming = ContextVar("resuming", default=False)

    @around("agent.Agent._settle")
    async def _(original, self, progress, resumed):
        with setting(resuming, resumed):
            return await original(self, progress, resumed)

    @around("hooks._hear")
    async def _(original, place, hook, call):
        try:
            return await original(place, hook, call)
        except Exception:
            if not resuming.get():
                raise
            return await original(place, lambda _call: None, call)


@breaks("pathb.fails-closed")
def arguments_are_read_up_to_the_first_object():
    """A streaming parser stops after one JSON value, so arguments with trailing text run."""

    @around("arguments.parse_arguments")
    def _(original, text):
        try:
            _, end = json.JSONDecoder().raw_decode(text)
        except (ValueError, TypeError, RecursionError):
            return original(text)
        return original(text[:end])


@breaks("pathb.durable")
def saved_halts_omit_earlier_approvals():
    """A saved halt lacks the approvals given so far, so two asking hooks take turns for ever."""

    @around("runs.Halt.to_json")
    def _(original, self):
        return original(replace(self, progress=replace(self.progress, approved=[])))


@breaks("pathb.siblings")
def saved_halts_keep_only_the_waiting_call():
    """A saved halt holds the call that waits, and the turn's later calls vanish."""

    @around("runs.Halt.to_json")
    def _(original, self):
        progress = replace(self.progress, calls=self.progress.calls[:1])
        return original(replace(self, progress=progress))


@breaks("pathb.shown")
def rewrites_are_detected_by_a_shallow_copy():
    """Hooks get a shallow copy, so an edit to a nested argument is not seen as a rewrite."""

    @around("hooks._hear")
    async def _(original, place, hook, call):
        async def with_shared_members(own):
            own.arguments.update(call.arguments)
            return await invoke(hook, own)

        return replace(await original(place, with_shared_members, call), hook=hook)


@breaks("pathb.halt")
def a_halt_rebuilds_the_request_from_its_prompt():
    """The pending Request is made anew from the prompt and data, without the hook's id or kind."""

    @around("agent.Agent._settle")
    async def _(original, self, progress, resumed):
        request = await original(self, progress, resumed)
        return request and hooks.Request(request.prompt, request.data)


# The guard


@breaks("guard.deny-only")
def a_request_ends_the_chain():
    """Hooks after one that asks are never heard, so an approval passes over their denial."""

    @around("hooks.hear_all")
    def _(original, chain, call):
        askers = []

        def unless_behind_an_asker(place, hook):
            async def heard(own):
                if any(asker < place for asker in askers):
                    return None
                ruling = await invoke(hook, own)
                if isinstance(ruling, Ruling) and ruling.requests:
                    askers.append(place)
                return ruling

            return heard

        return original([unless_behind_an_asker(*each) for each in enumerate(chain)], call)


@breaks("guard.deny-only", "guard.failure")
def failing_open_ends_the_chain():
    """A guard that fails open lets the call run, where it should pass it to the next hook."""
    waved_through = set()

    @around("guard.Guard.on_failure")
    def _(original, self, call, failure):
        ruling = original(self, call, failure)
        if ruling is None and call.key:
            waved_through.add(call.key)
        return ruling

    @around("hooks._hear")
    def _(original, place, hook, call):
        return original(place, (lambda _call: None) if call.key in waved_through else hook, call)


@breaks("guard.deny-only")
def an_approved_call_is_not_heard_again():
    """Resume ignores denials of an approved call, so the judge's approval beats a new denial."""
    approved = ContextVar("approved", default=False)

    @around("agent.Agent._settle")
    async def _(original, self, progress, resumed):
        with setting(approved, resumed and bool(progress.approved)):
            return await original(self, progress, resumed)

    @around("hooks._hear")
    async def _(original, place, hook, call):
        hearing = await original(place, hook, call)
        if approved.get():
            return replace(hearing, ruling=replace(hearing.ruling, denial=None))
        return hearing


@breaks("guard.sees-call")
def an_allowed_call_is_not_judged_again():
    """The Verdict kept for hysteresis doubles as a cache of the calls that were allowed."""

    @around("guard.Guard.__init__")
    def _(original, self, rate, only, fail_closed):
        async def cached(state, last):
            return last if last and last.kept == ("allow",) else await rate(state, last)

        original(self, cached, only, fail_closed)


@breaks("guard.sees-call")
def long_lists_are_abridged_for_the_judge():
    """To save tokens, the judge sees only the first fifty entries of a list."""

    def abridged(value):
        if isinstance(value, dict):
            return {key: abridged(member) for key, member in value.items()}
        return [abridged(member) for member in value[:50]] if isinstance(value, list) else value

    @around("guard._state")
    def _(original, call):
        return abridged(original(call))


@breaks("guard.sees-call")
def concurrent_judgments_are_joined_by_call_id():
    """A call takes the ruling of one in flight with the same id, though ids repeat across runs."""
    in_flight = {}

    @around("guard.Guard.hear")
    async def _(original, self, call):
        key = self, asyncio.get_running_loop(), call.id
        if key in in_flight:
            return await in_flight[key]
        in_flight[key] = asyncio.ensure_future(original(self, call))
        try:
            return await in_flight[key]
        finally:
            del in_flight[key]


@breaks("guard.failure")
def an_outage_starts_a_cooldown():
    """After an outage a guard leaves the classifier alone for a while, and repeats the failure."""

    @around("guard.Guard.__init__")
    def _(original, self, rate, only, fail_closed):
        outage, until = None, 0.0

        async def cooling(state, last):
            nonlocal outage, until
            if time.monotonic() < until:
                return outage
            outcome = await rate(state, last)
            if isinstance(outcome, Failure) and outcome.is_outage:
                outage, until = outcome, time.monotonic() + 5
            return outcome

        original(self, cooling, only, fail_closed)


@breaks("guard.not-evaded")
def every_server_refusal_is_an_outage():
    """Fail-open also covers a request that the server refused for its own size or text."""
    is_outage = Failure.is_outage.fget
    put(
        "failures.Failure.is_outage",
        property(lambda self: isinstance(self.error, RejectedError) or is_outage(self)),
    )


@breaks("guard.uncalibrated")
def failing_open_covers_uncalibrated_decisions():
    """The refusal of an uncalibrated Decision is caught as an outage, so fail-open allows."""
    is_outage = Failure.is_outage.fget
    put(
        "failures.Failure.is_outage",
        property(lambda self: isinstance(self.error, UncalibratedError) or is_outage(self)),
    )


@breaks("guard.bands")
def requests_share_one_evidence_object():
    """The evidence of every ask is written into one dict, so a later ask changes an earlier one."""
    evidence = {}

    @around("guard._ruling")
    def _(original, call, verdict):
        ruling = original(call, verdict)
        for request in ruling.requests if ruling else ():
            evidence.clear()
            evidence.update(verdict.evidence)
            request.data["evidence"] = evidence
        return ruling


@breaks("guard.only")
def only_matches_by_prefix():
    """`only` is matched as an unanchored pattern, so "shell" takes in "shell_history"."""

    @around("guard.Guard.covers")
    def _(original, self, call):
        return original(self, call) or call.name.startswith(tuple(self._only))


@breaks("guard.first-deny")
def the_last_denial_is_reported():
    """The chain goes on after a denial, and a later denial's reason replaces the first."""

    @around("hooks.hear_all")
    async def _(original, chain, call):
        reasons = []

        def noting(hook):
            async def heard(own):
                ruling = await invoke(hook, own)
                if isinstance(ruling, Ruling) and ruling.denial is not None:
                    reasons.append(ruling.denial)
                    return None
                return ruling

            return heard

        ruling = await original([noting(hook) for hook in chain], call)
        return Ruling(denial=reasons[-1]) if reasons else ruling


@breaks("guard.invalid-answer", "decode.rejects-invalid")
def negative_numbers_are_clamped_to_zero():
    """A value below its range is clamped, so a negative risk reads as no risk."""

    @around("decoding.number_within")
    def _(original, value, name, highest=1):
        return original(max(value, 0) if type(value) in (int, float) else value, name, highest)


# The wire


@breaks("request.shape")
def one_sided_criteria_gain_the_other_side():
    """Noul criteria are a pair of strings, so the side that was left out is sent as empty."""

    @around("questions.question_to_wire")
    def _(original, question):
        wire = original(question)
        if isinstance(question, Noul) and question.criteria:
            wire["criteria"] = {"false": "", "true": ""} | wire["criteria"]
        return wire


@breaks("state.values")
def a_transform_turns_integers_into_floats():
    """The body is parsed for a transform with every number as a float, so 0 goes out as 0.0."""

    @around("backends.systemone.SystemOne._transformed")
    def _(original, self, encoded):
        if self.body_transform is not None:
            encoded = canonical.request_json(json.loads(encoded, parse_int=float))
        return original(self, encoded)


@breaks("decode.values")
def probabilities_are_rescaled_to_one():
    """A choice's rounded probabilities are divided by their sum, and no longer equal the reply."""

    @around("decoding._choice")
    def _(original, wire, question):
        answer = original(wire, question)
        total = sum(answer.probabilities.values()) or 1
        shares = {name: share / total for name, share in answer.probabilities.items()}
        return ChoiceAnswer(answer.choice, shares, answer.confidence)


@breaks("decode.rounding")
def the_sum_has_a_fixed_tolerance():
    """The sum may be off by 0.05 however many options there are, which a wide choice exceeds."""

    @around("rounding.explains_sum")
    def _(original, shares):
        return original(shares) and abs(sum(shares) - 1) <= 0.05


@breaks("client.reuse", "request.shape")
def questions_are_cached_by_identity():
    """The wire form is cached for each mapping of questions, so the host's edits are not sent."""
    cache = {}

    @around("backends.systemone.SystemOne._body")
    def _(original, self, state, questions):
        body = original(self, state, questions)
        _, _, wire = cache.setdefault(
            (id(self), id(questions)), (self, questions, body["questions"])
        )
        return body | {"questions": wire}


@breaks("client.reuse")
def the_retry_count_resets_only_on_success():
    """The attempt counter lives on the client, so the call after a failed one has no retries."""
    spent = {}

    @around("net.endpoint.Endpoint._retries")
    def _(original, self, error, number):
        _, used = spent.get(id(self), (self, 0))
        spent[id(self)] = self, used + 1
        return original(self, error, used)

    @around("net.endpoint.Endpoint._received")
    def _(original, self, reply, credentials):
        spent.pop(id(self), None)
        return original(self, reply, credentials)


@breaks("client.reuse", "retry.statuses")
def a_retry_sends_the_latest_body():
    """The body to resend is a field of the client, which a concurrent call overwrites."""
    latest, is_first = {}, ContextVar("is_first")

    @around("net.endpoint.Endpoint.post")
    async def _(original, self, body):
        latest[id(self.url)] = body
        with setting(is_first, iter([True])):
            return await original(self, body)

    @around("net.attempt.attempt")
    def _(original, url, body, *rest):
        return original(url, body if next(is_first.get(), False) else latest[id(url)], *rest)


@breaks("retry.after")
def retry_after_is_read_only_on_429():
    """`Retry-After` is taken for a rate-limit header, and ignored on a 503."""

    @around("net.refusals.Refusals.of_status")
    def _(original, self, reply):
        error = original(self, reply)
        if error.status != 429:
            error.retry_after = None
        return error


@breaks("retry.budget")
def broken_connections_have_their_own_budget():
    """Statuses and broken connections are counted apart, so a mix exceeds `retries`."""
    failures = ContextVar("failures")

    @around("net.endpoint.Endpoint.post")
    async def _(original, self, body):
        with setting(failures, []):
            return await original(self, body)

    @around("net.endpoint.Endpoint._retries")
    def _(original, self, error, number):
        has_status = hasattr(error, "status")
        failures.get().append(has_status)
        return original(self, error, failures.get().count(has_status) - 1)


@breaks("timeout.whole-request")
def the_deadline_restarts_at_each_read():
    """A blocking call's timeout bounds each read, so a body that trickles in never ends it."""
    allowed = ContextVar("allowed", default=None)

    @around("net.attempt._exchange_blocking")
    def _(original, request, timeout, given):
        with setting(allowed, timeout):
            return original(request, timeout, given)

    @around("net.deadlines.remaining")
    def _(original, *arguments):
        if allowed.get() is not None:
            deadlines.deadline.set(time.monotonic() + allowed.get())
        return original(*arguments)


@breaks("secret.not-disclosed")
def a_reply_that_is_not_json_is_quoted():
    """The error for a 200 that does not parse quotes the body, without masking it."""

    @around("decoding.parse_json")
    def _(original, body):
        try:
            return original(body)
        except InvalidReplyError:
            raise InvalidReplyError(f"the reply is not JSON: {body[:300]!r}") from None


@breaks("secret.redirect")
def an_injected_client_follows_its_own_redirects():
    """The host's client keeps its redirect setting, and takes secret headers to another origin."""

    @around("net.attempt._send_blocking")
    def _(original, request, carrier):
        if isinstance(carrier, httpx.Client):
            return carrier.send(request, stream=True)
        return original(request, carrier)


@breaks("state.order")
def objects_in_state_arrays_are_sorted():
    """A state that is an array goes through the canonical encoder, which sorts its objects."""

    @around("canonical._member_json")
    def _(original, key, value):
        if key == "state" and isinstance(value, list):
            return canonical.canonical_json(value)
        return original(key, value)


@breaks("retry.statuses")
def a_server_error_about_size_is_final():
    """Refusals are classed by their words first, so a 504 that "took too long" is not retried."""

    @around("net.refusals._kind")
    def _(original, status, text):
        as_a_refusal = original(400, text)
        return as_a_refusal if issubclass(as_a_refusal, RejectedError) else original(status, text)

    @around("net.endpoint._retryable")
    def _(original, error):
        return original(error) and not isinstance(error, RejectedError)


@breaks("retry.after", "retry.after-ms")
def only_the_first_retry_after_is_obeyed():
    """The server's wait seeds the first retry alone, and later ones use plain backoff."""

    @around("net.endpoint._wait")
    def _(original, error, number):
        return original(error if number == 0 else None, number)


@breaks("decode.rejects-invalid")
def missing_options_default_to_zero():
    """Probabilities are read option by option, and one that the reply lacks becomes zero."""

    @around("decoding._distribution")
    def _(original, wire, names):
        if isinstance(shares := wire.get("probabilities"), dict):
            wire = wire | {"probabilities": dict.fromkeys(names, 0) | shares}
        return original(wire, names)


# Options


@breaks("options.key-env", "options.headers")
def credentials_are_kept_from_the_first_call():
    """The key is read lazily but only once, so a rotated key is never picked up."""
    kept = {}

    @around("net.endpoint.Endpoint._credentials")
    def _(original, self):
        if id(self) not in kept:
            kept[id(self)] = self, original(self)
        return kept[id(self)][1]


@breaks("options.on-error")
def on_error_hears_only_retryable_failures():
    """A status that the default policy would not retry fails before `on_error` is asked."""

    @around("net.endpoint.Endpoint._tier")
    async def _(original, self, info):
        return await original(self, info) if info.retryable else "fail"


@breaks("options.metrics", "client.reuse")
def metrics_report_running_totals():
    """Token counts add up on the classifier, so each event includes the calls before it."""
    totals = {}

    @around("classifier.Classifier._emit")
    def _(original, self, event):
        _, inputs, outputs = totals.get(id(self), (self, 0, 0))
        inputs, outputs = inputs + event.input_tokens, outputs + event.output_tokens
        totals[id(self)] = self, inputs, outputs
        return original(self, replace(event, input_tokens=inputs, output_tokens=outputs))


@breaks("options.transport")
def transports_are_pooled_by_url():
    """An injected transport joins a pool for its URL, and carries other classifiers' requests."""
    pool = {}

    @around("net.attempt.attempt")
    def _(original, url, body, credentials, timeout, transport):
        pooled = transport and pool.setdefault(url, transport)
        return original(url, body, credentials, timeout, pooled)


@breaks("options.body")
def parameters_merge_after_the_transform():
    """Request parameters are merged in last, over whatever the body transform made of them."""

    @around("backends.systemone.SystemOne._transformed")
    async def _(original, self, encoded):
        body = await original(self, encoded)
        if self.body_transform is None:
            return body
        return canonical.request_json(json.loads(body) | dict(self.request_params))


# Backends


@breaks("llm.schema")
def schemas_are_cached_by_shape():
    """Schemas are cached by the questions' types and sizes, so old options are admitted."""
    cache = {}

    @around("backends.answer_schema.schema_of")
    def _(original, posed):
        shape = tuple((key, p.shown["type"], len(p.outcomes)) for key, p in posed.items())
        return cache.setdefault(shape, original(posed))


@breaks("llm.keys-hidden")
def a_lone_question_keeps_its_key():
    """Aliases are made only to tell questions apart, so a single one goes under its own key."""

    @around("backends.llm._aliases")
    def _(original, questions):
        return original(questions) if len(questions) > 1 else {key: key for key in questions}


@breaks("llm.calibrated")
def merging_decisions_resets_calibrated():
    """A Decision merged from several calls gets the default for `calibrated`, which is true."""

    @around("decision.merged")
    def _(original, parts):
        return replace(original(parts), calibrated=True) if len(parts) > 1 else original(parts)


@breaks("chunk.budget")
def halves_of_a_refused_request_are_not_summed():
    """After the service refuses a request as too large, only the last half's usage is kept."""
    halving = ContextVar("halving", default=False)

    @around("backends.chunking.Chunker._ask_or_split")
    async def _(original, self, questions):
        with setting(halving, True):
            return await original(self, questions)

    @around("decision.merged")
    def _(original, parts):
        whole = original(parts)
        return replace(whole, usage=parts[-1].usage) if halving.get() else whole


@breaks("chunk.options")
def a_heat_of_one_is_dropped():
    """A last heat with a single option is skipped as no contest, so that option is not offered."""

    @around("backends.chunking.Chunker._heats")
    def _(original, self, choice):
        return [heat for heat in original(self, choice) if len(heat.criteria) > 1]


@breaks("custom.evaluate")
def an_explicit_style_beats_evaluate():
    """`evaluate` is used only if no style is named, so with "systemone" a request is made."""

    @around("classifier.create_classifier")
    def _(original, **options):
        if options.get("style") == "systemone":
            options.pop("evaluate", None)
        return original(**options)


@breaks("llm.logprobs")
def logprobs_are_read_from_the_first_answer():
    """The search for an answer's tokens always starts at the first question's answer."""

    @around("backends.logprobs.answer_distribution")
    def _(original, completion, alias, spellings, chosen):
        return original(completion, next(iter(json.loads(completion.text))), spellings, chosen)


# Rules


@breaks("judge.on")
def an_empty_selection_falls_back_to_the_state():
    """`on(state) or state` sends the whole state whenever `on` selects nothing."""

    @around("judges._Single.__init__")
    def _(original, self, on, ask, rule, fail_closed):
        async def selected(state):
            return await invoke(on, state) or state

        original(self, on and selected, ask, rule, fail_closed)


@breaks("judge.choice-over", "judge.tree")
def a_judge_caches_questions_by_item_names():
    """A judge caches its questions by the items' names, so changed descriptions are not sent."""
    cache = {}

    @around("items.questions_for")
    def _(original, ask, items):
        return cache.setdefault((id(ask), tuple(items)), (ask, original(ask, items)))[1]


@breaks("rule.bands")
def the_highest_value_picks_the_band():
    """Of several questions the largest number is banded, though each has its own boundaries."""

    @around("rules.Bands.__call__")
    def _(original, self, decision, previous):
        verdict = original(self, decision, previous)
        key = max(verdict.evidence, key=verdict.evidence.get)
        alone = replace(decision, answers={key: decision.answers[key]})
        return replace(verdict, kept=original(self, alone, previous).kept)


@breaks("rule.hysteresis")
def hysteresis_remembers_only_the_last_call():
    """A guard remembers one call, so another in between lets the first flip back to allow."""
    put("guard._REMEMBERED_CALLS", 1)


@breaks("rule.edges")
def ties_follow_the_order_of_the_reply():
    """Ranking is a stable sort on probability alone, so ties are not in key order."""

    @around("rules._ranked")
    def _(original, decision):
        shares = original(decision)
        first = next(iter(decision.answers.values()))
        names = first.probabilities if isinstance(first, ChoiceAnswer) else decision.answers
        return {name: shares[name] for name in sorted(names, key=lambda name: -shares[name])}


@breaks("judge.tree")
def later_stages_filter_the_original_items():
    """Each stage of a tree is offered all items, and what they keep is intersected afterwards."""

    @around("judges._Tree.arule")
    async def _(original, self, classifier, state, items=(), *, previous=None):
        items = items if isinstance(items, dict) else list(items)
        verdicts = [await stage.arule(classifier, state, items) for stage in self._stages]
        kept = [name for name in verdicts[-1].kept if all(name in v.kept for v in verdicts)]
        calibrated = all(verdict.calibrated for verdict in verdicts)
        return replace(verdicts[-1], kept=tuple(kept), calibrated=calibrated)


@breaks("rule.clearance")
def clearance_skips_per_question_boundaries():
    """Only the default boundaries are compared with the expected values."""

    @around("rules.bands")
    def _(original, ask_at, deny_at, **options):
        original(ask_at, deny_at, **options | {"per_question": None})
        return original(ask_at, deny_at, **options | {"expected": ()})


# Seams and guardrails


@breaks("seam.skill-hint")
def a_hint_replaces_later_system_messages():
    """To clear stale hints, system messages after the first message go, other hooks' included."""

    @around("judges._with_hint")
    def _(original, messages, skills):
        rest = [message for message in messages[1:] if message["role"] != "system"]
        return original(messages[:1] + rest, skills)


@breaks("seam.verify")
def failed_verifications_add_up_across_runs():
    """The count of attempts lives on the agent, so a later run is never sent back."""
    counts = {}

    @around("agent.Agent._finish")
    async def _(original, self, progress):
        _, progress.attempts = counts.get(id(self), (self, 0))
        run = await original(self, progress)
        counts[id(self)] = self, progress.attempts
        return run


@breaks("seam.lint-team")
def only_neighbouring_agents_are_compared():
    """Pairs are made with a sliding window, so an overlap between distant agents is missed."""
    put("team.combinations", lambda names, _size: zip(names, list(names)[1:], strict=False))


@breaks("seam.route")
def a_route_reports_only_its_agent():
    """A Route's distribution is cut down to the share of the agent that was chosen."""

    @around("judges.Judge.as_route")
    def _(original, self, classifier, agents):
        router = original(self, classifier, agents)

        async def route(task):
            found = await router.acall(task)
            shares = {name: p for name, p in found.probabilities.items() if name == found.agent}
            return replace(found, probabilities=shares)

        return Seam(route)


@breaks("guardrail.async")
def only_declared_coroutines_are_awaited():
    """A plain function that returns an awaitable is not awaited, and its result reads as denial."""

    @around("hooks.guardrail_hook")
    def _(original, guardrail):
        if isinstance(guardrail, Seam) or inspect.iscoroutinefunction(guardrail):
            return original(guardrail)

        def unawaited(call):
            verdict = guardrail(call)
            if inspect.iscoroutine(verdict):
                verdict.close()
            return "blocked by a guardrail" if inspect.isawaitable(verdict) else verdict

        return original(unawaited)


@breaks("guardrail.verdict")
def a_guardrail_that_returns_nothing_allows():
    """A guardrail's None is read like a hook's None, and passes the call on."""

    @around("hooks.guardrail_hook")
    def _(original, guardrail):
        async def lenient(call):
            verdict = await invoke(guardrail, call)
            return "allow" if verdict is None else verdict

        return original(guardrail if isinstance(guardrail, hooks.ToolHook) else lenient)
