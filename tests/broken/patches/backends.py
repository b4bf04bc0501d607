"""Faults of the static, custom and llm backends, and of chunking."""

from dataclasses import replace

from jevjudge import MissingRecordError, decode_decision
from jevjudge.canonical import verbatim_json
from jevjudge.questions import questions_to_wire

from ..patching import around, breaks, put


@breaks("static.replay")
def static_minds_key_order():
    put(
        "backends.static._key",
        lambda state, asked: verbatim_json([state, questions_to_wire(asked)]),
    )


@breaks("static.miss")
def a_miss_replays_another():
    @around("backends.static.Corpus.replay")
    async def replay(original, self, state, questions):
        try:
            return await original(self, state, questions)
        except MissingRecordError:
            return decode_decision(next(iter(self)).response, questions)


# All records then share one key: the wrong one is replayed, and no state is a miss.
@breaks("static.verdicts", "static.replay", "static.miss")
def static_ignores_state():
    around("backends.static._key")(lambda original, state, questions: original("", questions))


@breaks("custom.evaluate")
def custom_needs_its_style():
    @around("classifier.create_classifier")
    def create_classifier(original, **options):
        if options.get("style") != "custom":
            options.pop("evaluate", None)
        return original(**options)


@breaks("llm.schema")
def open_schema():
    @around("backends.answer_schema._closed")
    def closed(original, properties):
        return original(properties) | {"additionalProperties": True}


@breaks("llm.keys-hidden")
def keys_in_the_prompt():
    put("backends.llm._aliases", lambda questions: {key: key for key in questions})


@breaks("llm.calibrated")
def llm_claims_calibration():
    @around("backends.llm.Llm._ask")
    async def ask(original, *arguments):
        return replace(await original(*arguments), calibrated=True)


@breaks("llm.logprobs")
def logprobs_are_ignored():
    put("backends.logprobs.answer_distribution", lambda *_: None)


@breaks("chunk.budget")
def budget_is_taken_for_twice_its_size():
    put("backends.chunking._PLANNED_SHARE", 2)
    # Splitting again after a refusal would make up for it, as the contract allows.
    put("backends.chunking.Chunker._ask_or_split", lambda self, questions: self._ask(questions))


# Cutting is neither refusing nor chunking.
@breaks("chunk.options", "request.limits", "request.limits-named")
def last_heat_is_dropped():
    @around("backends.chunking.Chunker._heats")
    def heats(original, self, choice):
        return original(self, choice)[:-1]


@breaks("chunk.options")
def losers_are_left_out():
    put("backends.chunking._with_every_option", lambda winner, choice: winner)
