"""Mistakes that a port or a refactoring could make. Each breaks one row of contract.md."""

import asyncio
import copy
import json
import re
import unicodedata
from dataclasses import replace

import jevjudge as jj
from jevjudge import canonical, hooks, questions
from tests.broken.patching import around, breaks, put


def _rebuilt(value, order):
    """The value, with `order` applied to the keys of every object."""
    if isinstance(value, dict):
        return {key: _rebuilt(value[key], order) for key in order(value)}
    return [_rebuilt(each, order) for each in value] if isinstance(value, list) else value


# Byte identity


@breaks("canonical.astral-order")
def keys_sort_by_utf16_units():
    """Keys are compared as UTF-16 strings."""

    def order(keys):
        return sorted(keys, key=lambda key: key.encode("utf-16-be"))

    @around("canonical.canonical_json")
    def _(original, value):
        return canonical.verbatim_json(_rebuilt(json.loads(original(value)), order))


@breaks("canonical.key-order")
def sorting_stops_at_arrays():
    """The sorter descends into objects, but not into the objects of an array."""

    def ordered(value):
        return {k: ordered(value[k]) for k in sorted(value)} if isinstance(value, dict) else value

    @around("canonical._member_json")
    def _(original, key, value):
        return (
            canonical.verbatim_json(ordered(value)) if key == "questions" else original(key, value)
        )


@breaks("canonical.unescaped")
def retry_encodes_the_body_anew():
    """A retry rebuilds the body with an encoder that escapes all but ASCII."""
    failed = []

    @around("net.endpoint.attempt")
    async def _(original, url, body, *rest):
        again = any(body is earlier for earlier in failed)
        sent = json.dumps(json.loads(body), separators=(",", ":")).encode() if again else body
        reply = await original(url, sent, *rest)
        if getattr(reply, "status", 0) != 200:
            failed.append(body)
        return reply


@breaks("canonical.controls")
def control_escapes_in_upper_case():
    """Control characters are written with upper-case hex digits."""

    def upper(found):
        return b"\\u" + found[1].upper() if found[1] else found[0]

    @around("canonical.canonical_json")
    def _(original, value):
        return re.sub(rb"\\u([0-9a-f]{4})|\\.", upper, original(value))


@breaks("canonical.unescaped")
def instructions_are_normalised():
    """Instructions are put into NFC before they are sent."""

    @around("questions.question_to_wire")
    def _(original, question):
        wire = original(question)
        if isinstance(wire["instructions"], str):
            wire["instructions"] = unicodedata.normalize("NFC", wire["instructions"])
        return wire


@breaks("canonical.absent-empty")
def empty_side_of_a_noul_is_omitted():
    """Beside a described side of a noul, an empty one is taken to be absent."""

    @around("questions.question_to_wire")
    def _(original, question):
        wire = original(question)
        if isinstance(question, jj.Noul) and any((question.criteria or {}).values()):
            wire["criteria"] = {k: text for k, text in question.criteria.items() if text != ""}
        return wire


@breaks("canonical.key-order")
def request_params_bypass_the_sorter():
    """A body with merged parameters goes through the plain encoder."""

    @around("canonical.request_json")
    def _(original, body):
        merged = "questions" in body and body.keys() - {"model", "questions", "state"}
        return canonical.verbatim_json(body) if merged else original(body)


# Static verdicts


@breaks("static.miss")
def record_key_leaves_out_criteria():
    """Records are keyed on each question's instructions, and not on its criteria."""

    @around("backends.static._key")
    def _(original, state, asked):
        return original(state, {key: jj.Noul(each.instructions) for key, each in asked.items()})


@breaks("static.miss")
def record_key_sorts_arrays():
    """Making the key independent of order sorts the state's arrays too."""

    def unordered(value):
        if isinstance(value, dict):
            return {key: unordered(each) for key, each in value.items()}
        return sorted(map(unordered, value), key=repr) if isinstance(value, list) else value

    @around("backends.static._key")
    def _(original, state, asked):
        return original(unordered(state), asked)


@breaks("static.replay")
def replays_share_one_decision():
    """A decoded record is cached, so one caller's edits reach the next."""
    cache = {}

    @around("backends.static.Corpus.replay")
    async def _(original, corpus, state, asked):
        decision = await original(corpus, state, asked)
        return cache.setdefault((corpus, repr(state), repr(asked), repr(decision)), decision)


@breaks("static.miss")
def corpora_share_one_table():
    """The table of records belongs to the class, so one corpus answers for another."""
    table = {}

    @around("backends.static.Corpus.__init__")
    def _(original, corpus, records=()):
        original(corpus, records)
        table.update(corpus._entries)
        corpus._entries = table


@breaks("static.replay")
def replay_forgets_calibration():
    """A replayed Decision always has the default, calibrated."""

    @around("backends.static.Corpus.replay")
    async def _(original, *arguments):
        return replace(await original(*arguments), calibrated=True)


@breaks("static.replay")
def record_key_sorts_only_the_top_level():
    """The order of nested keys in the state is part of a record's key."""

    @around("backends.static._key")
    def _(original, state, asked):
        if isinstance(state, dict):
            state = {key: json.dumps(value) for key, value in state.items()}
        return original(state, asked)


# Path B


@breaks("pathb.approval-scope")
def approvals_last_for_the_turn():
    """Approvals are cleared when the turn ends, so a twin call in it needs none."""

    @around("runs.Progress.close_call")
    def _(original, progress, result):
        approved = progress.approved
        original(progress, result)
        if progress.calls:
            progress.approved = approved


@breaks("pathb.approval-scope")
def like_requests_are_merged():
    """Two hooks' Requests with one prompt are settled by one answer."""

    @around("hooks._joint_ruling")
    def _(original, *arguments):
        ruling, firsts = original(*arguments), {}
        for place, request in ruling.asked():
            firsts.setdefault(request.prompt, (place, request))
        places = {at: place for at, (place, _) in enumerate(firsts.values())}
        return replace(ruling, requests=tuple(r for _, r in firsts.values()), askers=places)


@breaks("pathb.approval-scope")
def inline_answer_id_is_trusted():
    """Only resume checks which Request an Answer is for."""

    @around("agent.invoke")
    async def _(original, function, *arguments):
        result = await original(function, *arguments)
        if isinstance(result, jj.Answer) and isinstance(arguments[0], jj.Request):
            return replace(result, id=arguments[0].id)
        return result


@breaks("pathb.decline")
def decline_counts_only_if_asked_again():
    """On resume the hooks go first, and a decline is dropped if none asks any more."""

    @around("agent.Agent.aresume")
    async def _(original, agent, halt, answer=None):
        if isinstance(halt, jj.Halt) and answer and answer.id == halt.request.id and not answer.ok:
            wanted = halt.progress.calls[0]
            call = jj.ToolCall(wanted["id"], wanted["name"], json.loads(wanted["arguments"]))
            if not (await hooks.hear_all(agent.before_tool, call)).requests:
                return await original(agent, jj.Checkpoint(replace(halt.progress, awaited="")))
        return await original(agent, halt, answer)


@breaks("pathb.fails-closed")
def hook_that_times_out_abstains():
    """A hook's timeout or lost connection counts as having no opinion."""

    @around("hooks._hear")
    async def _(original, place, hook, call):
        try:
            return await original(place, hook, call)
        except (TimeoutError, ConnectionError):
            return await original(place, lambda _call: None, call)


@breaks("pathb.fails-closed")
def arguments_ignore_trailing_text():
    """A streaming parser stops at the first whole object and ignores what follows."""

    @around("arguments.parse_arguments")
    def _(original, text):
        try:
            return original(text[: json.JSONDecoder().raw_decode(text)[1]])
        except (ValueError, TypeError, RecursionError):
            return original(text)


@breaks("pathb.siblings")
def saved_halt_keeps_only_the_waiting_call():
    """The calls after the waiting one are not saved."""

    @around("runs.Halt.to_json")
    def _(original, halt):
        return original(
            replace(halt, progress=replace(halt.progress, calls=halt.progress.calls[:1]))
        )


@breaks("pathb.durable")
def saved_halt_loses_earlier_approvals():
    """Approvals are not saved, so a call that needs two never gets both."""

    @around("runs.Halt.to_json")
    def _(original, halt):
        return original(replace(halt, progress=replace(halt.progress, approved=[])))


@breaks("pathb.shown")
def request_keeps_arguments_from_before_a_rewrite():
    """The human is shown a hook's first Request, though a later hook changed the call."""

    @around("hooks._joint_ruling")
    def _(original, hearings, arguments):
        firsts = {}
        for hearing in hearings:
            if hearing.ruling.requests:
                firsts.setdefault(hearing.place, replace(hearing, given=arguments, left=arguments))
        return original(list(firsts.values()), arguments)


# The guard


@breaks("guard.sees-call")
def concurrent_judgments_of_a_tool_are_shared():
    """A call joins the judgment that is under way for the same tool."""
    flights = {}

    @around("guard.Guard.hear")
    async def _(original, guard, call):
        if jj.effects.blocking.get():
            return await original(guard, call)
        key = guard, call.name
        if key not in flights or flights[key].done():
            flights[key] = asyncio.ensure_future(original(guard, call))
        return await flights[key]


@breaks("guard.sees-call")
def guard_remembers_allowed_calls():
    """A call that was once allowed is not judged again."""
    passed = set()

    @around("guard.Guard.hear")
    async def _(original, guard, call):
        key = guard, call.name, repr(call.arguments)
        if key in passed:
            return None
        ruling = await original(guard, call)
        if ruling is None:
            passed.add(key)
        return ruling


@breaks("guard.sees-call")
def guard_abridges_long_lists():
    """To save tokens, the judge sees only the first hundred members of a list."""

    @around("guard._state")
    def _(original, call):
        short = {k: v[:100] if isinstance(v, list) else v for k, v in call.arguments.items()}
        return original(replace(call, arguments=short))


@breaks("guard.deny-only")
def composed_chain_stops_at_a_request():
    """In a composed hook, those after one that asks are never heard."""

    @around("hooks.compose_before_tool")
    def _(original, *chain):
        async def hear(call):
            for count in range(len(chain)):
                ruling = await hooks.hear_all(chain[count : count + 1], call)
                if ruling.denial is not None or ruling.requests:
                    return ruling
                call = replace(call, arguments=ruling.arguments)
            return jj.Ruling(arguments=call.arguments)

        return hooks.ToolHook(hear, original(*chain).check_tools)


@breaks("guard.failure")
def outage_switches_an_open_guard_off():
    """After one outage, a fail-open guard stops asking the classifier."""
    tripped = set()

    @around("guard.Guard.on_failure")
    def _(original, guard, call, failure):
        ruling = original(guard, call, failure)
        if ruling is None:
            tripped.add(guard)
        return ruling

    @around("guard.Guard.covers")
    def _(original, guard, call):
        return guard not in tripped and original(guard, call)


@breaks("guard.not-evaded")
def any_status_is_an_outage():
    """A refusal for size counts as an outage, like every other HTTP error."""
    plain = jj.failures.Failure.is_outage.fget
    put(
        "failures.Failure.is_outage",
        property(lambda f: isinstance(f.error, jj.StatusError) or plain(f)),
    )


@breaks("guard.first-deny")
def guardrails_report_the_last_denial():
    """Every hook is heard, and each denial overwrites the one before."""

    @around("hooks.hear_all")
    async def _(original, chain, call):
        chain = list(chain)
        ruling = await original(chain, call)
        if ruling.denial is not None:
            for hook in reversed(chain[1:]):
                if (later := await original([hook], call)).denial is not None:
                    return later
        return ruling


@breaks("guard.uncalibrated")
def open_guard_passes_uncalibrated_decisions():
    """The refusal of an uncalibrated Decision is handled as an outage."""

    @around("guard.Guard.on_failure")
    def _(original, guard, call, failure):
        if isinstance(failure.error, jj.UncalibratedError):
            failure = replace(failure, error=jj.TransportError("no usable Decision"))
        return original(guard, call, failure)


@breaks("guard.deny-only")
def approved_call_skips_guardrails_on_resume():
    """Guardrails are not heard again for a call that a human has approved."""

    @around("agent.Agent._settle")
    def _(original, agent, progress, resumed):
        if resumed and progress.approved:
            agent = replace(agent, guardrails=[lambda _call: "allow"] * len(agent.guardrails))
        return original(agent, progress, resumed)


# The wire


@breaks("client.reuse")
def wire_questions_are_cached_by_identity():
    """A mapping of questions is converted once, though the caller may change it."""
    cache = {}

    @around("questions.questions_to_wire")
    def _(original, asked):
        return cache.setdefault(id(asked), (asked, original(asked)))[1]


@breaks("client.reuse")
def retries_are_counted_per_client():
    """The count of spent retries is never reset."""
    spent = []

    @around("net.endpoint.Endpoint._retries")
    async def _(original, endpoint, error, _number):
        number = sum(each is endpoint for each in spent)
        spent.append(endpoint)
        return await original(endpoint, error, number)


@breaks("state.values")
def null_members_of_state_are_dropped():
    """The encoder omits null members, also in the host's state."""

    @around("backends.systemone.SystemOne._body")
    def _(original, backend, state, asked):
        state = _rebuilt(state, lambda members: [k for k in members if members[k] is not None])
        return original(backend, state, asked)


@breaks("state.order")
def transform_sorts_the_state():
    """After a body transform, the whole body is encoded with sorted keys."""

    @around("backends.systemone.SystemOne._transformed")
    async def _(original, backend, encoded):
        body = await original(backend, encoded)
        return jj.canonical_json(json.loads(body)) if backend.body_transform else body


@breaks("request.limits")
def rubric_limit_is_off_by_one():
    """Ten is taken for the highest level, so eleven levels are sent."""
    put("questions.MAX_LEVELS", questions.MAX_LEVELS + 1)


@breaks("decode.values")
def legend_comes_from_the_question():
    """The reply's own legend is ignored."""

    @around("decoding._legend")
    def _(original, _given, question):
        return original(None, question)


@breaks("decode.rounding")
def sum_has_a_fixed_tolerance():
    """Probabilities must sum to within 0.02 of 1, however many there are."""

    @around("rounding.explains_sum")
    def _(original, shares):
        return original(shares) and abs(sum(shares) - 1) <= 0.0201


@breaks("decode.rejects-invalid")
def chosen_option_need_not_lead():
    """A choice is not checked against its probabilities."""
    put("rounding.could_lead", lambda _chosen, _shares: True)


@breaks("retry.statuses")
def only_registered_server_errors_are_retried():
    """The retried range ends at the last registered status, 511."""

    @around("net.endpoint._retryable")
    def _(original, error):
        return original(error) and getattr(error, "status", 0) <= 511


@breaks("retry.after-ms")
def milliseconds_are_divided_as_integers():
    """A wait is held in whole seconds, so less than one becomes none."""

    @around("net.refusals.retry_after")
    def _(original, headers):
        seconds = original(headers)
        return seconds and float(int(seconds))


@breaks("retry.budget")
def on_error_overrides_the_budget():
    """The host's "retry" is obeyed even when the retries are spent."""

    @around("net.endpoint.Endpoint._retries")
    def _(original, endpoint, error, number):
        if endpoint.on_error:
            endpoint = replace(endpoint, retries=number + 1)
        return original(endpoint, error, number)


@breaks("retry.connection")
def body_cut_short_is_not_retried():
    """A protocol fault is taken to be permanent."""

    @around("net.endpoint._retryable")
    def _(original, error):
        return original(error) and "ProtocolError" not in str(error)


@breaks("secret.not-disclosed")
def only_the_key_is_masked():
    """Expanded header values are left out of the secrets."""

    @around("net.credentials.read_credentials")
    def _(original, variable, templates, also_sent):
        secrets = original(variable, {}, also_sent).secrets
        return replace(original(variable, templates, also_sent), secrets=secrets)


# Options


@breaks("options.key-env")
def key_is_kept_from_its_first_use():
    """Each client reads its credentials lazily, once."""
    cache = {}

    @around("net.endpoint.Endpoint._credentials")
    def _(original, endpoint):
        return cache.setdefault(id(endpoint), (endpoint, original(endpoint)))[1]


@breaks("options.headers")
def only_the_first_variable_expands():
    """A header's second `${VAR}` is sent as written."""

    @around("net.credentials._expanded")
    def _(original, header, template):
        head, brace, tail = template.partition("}")
        return original(header, head + brace) + tail


@breaks("options.body")
def request_params_merge_after_the_transform():
    """The transform runs first, and the parameters are merged into its result."""

    @around("backends.systemone.SystemOne._transformed")
    async def _(original, backend, encoded):
        params = backend.request_params
        if not (params and backend.body_transform):
            return await original(backend, encoded)
        bare = {k: v for k, v in json.loads(encoded).items() if k not in params}
        body = json.loads(await original(backend, canonical.request_json(bare)))
        return canonical.request_json({**body, **params})


@breaks("options.on-error")
def on_error_hears_only_http_errors():
    """The host is not asked about a connection's failure."""

    @around("net.endpoint.Endpoint._tier")
    def _(original, endpoint, info):
        return original(endpoint if info.status else replace(endpoint, on_error=None), info)


@breaks("options.metrics")
def metric_tokens_are_running_totals():
    """An event carries all the tokens that its classifier has spent."""
    totals = {}

    @around("classifier.Classifier._emit")
    def _(original, classifier, event):
        total = totals.setdefault(id(classifier), [classifier, 0])
        total[1] += event.input_tokens
        return original(classifier, replace(event, input_tokens=total[1]))


# Backends


@breaks("llm.keys-hidden")
def lone_question_keeps_its_key():
    """A single question is given no alias."""

    @around("backends.llm._aliases")
    def _(original, asked):
        return original(asked) if len(asked) > 1 else {key: key for key in asked}


@breaks("llm.schema")
def schema_admits_one_level_too_many():
    """The levels of a score run from 0 to their count, inclusive."""

    @around("backends.answer_schema._answer")
    def _(original, outcomes, listed):
        return original(
            [*outcomes, len(outcomes)]
            if outcomes[0] == 0 and type(outcomes[0]) is int
            else outcomes,
            listed,
        )


@breaks("chunk.budget")
def merged_output_tokens_are_the_last_parts():
    """Only input tokens are summed over the parts."""

    @around("decision.merged")
    def _(original, parts):
        whole = original(parts)
        return replace(
            whole, usage=replace(whole.usage, output_tokens=parts[-1].usage.output_tokens)
        )


@breaks("chunk.options")
def wide_answer_covers_only_finalists():
    """Options that went out in a heat have no probability."""
    put("backends.chunking._with_every_option", lambda winner, _choice: winner)


# Rules


@breaks("judge.on")
def empty_projection_sends_the_whole_state():
    """An empty result of `on` is taken for no result."""

    @around("judges.judge")
    def _(original, *, on=None, **options):
        return original(on=on and (lambda state: on(state) or state), **options)


@breaks("rule.edges")
def ties_keep_the_order_of_the_reply():
    """The ranking is a stable sort on probability alone."""

    @around("rules._ranked")
    def _(original, decision):
        shares, first = original(decision), next(iter(decision.answers.values()))
        names = getattr(first, "probabilities", decision.answers)
        return {name: shares[name] for name in sorted(names, key=lambda name: -shares[name])}


@breaks("rule.hysteresis")
def hysteresis_holds_only_the_ask_band():
    """The deny boundary gets no hysteresis."""

    @around("rules.Bands._band")
    def _(original, rule, key, value, held):
        return original(rule, key, value, min(held, 1))


@breaks("judge.tree")
def stage_reuses_its_first_items():
    """A judge keeps the questions that it built for its first items."""
    cache = {}

    @around("items.questions_for")
    def _(original, ask, items):
        return (
            cache.setdefault(id(ask), (ask, original(ask, items)))[1]
            if items
            else original(ask, items)
        )


@breaks("guardrail.verdict")
def empty_reason_allows():
    """A denial is tested for truth, so an empty reason is none."""

    @around("hooks._hear")
    async def _(original, *arguments):
        hearing = await original(*arguments)
        return replace(
            hearing, ruling=replace(hearing.ruling, denial=hearing.ruling.denial or None)
        )


# Seams


@breaks("seam.skill-hint")
def before_model_hooks_each_get_the_original():
    """Each hook is given the first messages, so only the last change survives."""

    @around("hooks.compose_before_llm")
    def _(original, *chain):
        async def composed(messages):
            result = messages
            for hook in chain:
                changed = await original(hook).acall(copy.deepcopy(messages))
                result = result if changed == messages else changed
            return result

        return jj.Seam(composed)


@breaks("seam.lint-team")
def lint_compares_only_neighbours():
    """Each agent is compared with the next one alone."""
    put("team.combinations", lambda names, _size: zip(names, list(names)[1:], strict=False))
