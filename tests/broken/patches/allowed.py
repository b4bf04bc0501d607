"""Other designs that the contract allows. Each must pass."""

import gzip
import json
import random
import re
import sys
from dataclasses import replace
from decimal import Decimal

from ..patching import allowed, around, put

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_STRING_OR_NUMBER = re.compile(rb'"(?:[^"\\]+|\\.)*+"|-?\d[\d.e+-]*')


def _state_written(respell):
    """`respell` gets the state's usual bytes."""

    @around("canonical._member_json")
    def member_json(original, key, value):
        usual = original(key, value)
        return respell(usual) if key == "state" else usual


def _fractions(spell):
    """Each fraction of the state, in another spelling of the same value."""

    def respell(token):
        if token[0].startswith(b'"') or token[0].lstrip(b"-").isdigit():
            return token[0]
        return spell(Decimal(token[0].decode())).encode()

    _state_written(lambda usual: _STRING_OR_NUMBER.sub(respell, usual))


def _sent_with(headers, encode=lambda body: body):
    @around("net.attempt.build_request")
    def build_request(original, url, body, usual_headers, *arguments):
        return original(url, encode(body), usual_headers | headers, *arguments)


def _told_waits(change):
    @around("net.endpoint._wait")
    def wait(original, error, number):
        usual = original(error, number)
        return usual if getattr(error, "retry_after", None) is None else change(usual)


def _schema(change):
    around("backends.answer_schema.schema_of")(lambda original, posed: change(original(posed)))


def _requiring(schema, properties):
    return schema | {"properties": properties, "required": list(properties)}


@allowed
def state_comes_first():
    around("canonical.request_json")(lambda original, body: original(dict(reversed(body.items()))))


@allowed
def spaces_between_members():
    @around("canonical.request_json")
    def request_json(original, body):
        members = [original({key: value})[1:-1] for key, value in body.items()]
        return b"{" + b" ,\n ".join(members) + b"}"


@allowed
def fractions_with_exponents():
    _fractions(lambda number: format(number, "E"))


@allowed
def fractions_in_full():
    _fractions(lambda number: format(number, "f").removesuffix(".0"))


@allowed
def escaped_state():
    _state_written(lambda usual: json.dumps(json.loads(usual), indent=1).encode())


@allowed
def extra_headers():
    json_type = "application/json; charset=UTF-8"
    _sent_with({"content-type": json_type, "x-sdk": "other", "accept-encoding": "gzip, deflate"})


@allowed
def chunked_bodies():
    @around("net.attempt.build_request")
    def build_request(original, *arguments):
        request = original(*arguments)
        del request.headers["content-length"]
        request.headers["transfer-encoding"] = "chunked"
        return request


@allowed
def gzip_bodies():
    _sent_with({"content-encoding": "gzip"}, gzip.compress)


@allowed
def zstd_bodies():
    _sent_with({"content-encoding": "zstd"}, zstd.compress)


@allowed
def no_keep_alive():
    _sent_with({"connection": "close"})


@allowed
def full_jitter():
    around("net.endpoint._backoff")(
        lambda original, number: original(number) * random.uniform(0, 2)
    )


@allowed
def jitter_after_retry_after():
    _told_waits(lambda seconds: seconds + random.random() / 50)


@allowed
def long_waits_are_capped():
    _told_waits(lambda seconds: min(seconds, 5))


@allowed
def no_retry_after_dates():
    put("net.refusals._seconds_until", lambda date: None)


@allowed
def llm_bounds_not_enums():
    @around("backends.answer_schema._number")
    def number(original, kind, ascending, listed):
        return original(kind, ascending, False)


@allowed
def llm_schema_with_references():
    def with_references(schema):
        references = {alias: {"$ref": f"#/$defs/{alias}"} for alias in schema["properties"]}
        return _requiring(schema, references) | {"$defs": schema["properties"]}

    _schema(with_references)


@allowed
def llm_answers_in_a_wrapper():
    _schema(lambda schema: _requiring(schema, {"answers": schema}))

    @around("backends.llm._said")
    def said(original, completion):
        wrapper = original(completion)
        return wrapper.get("answers") if isinstance(wrapper, dict) else None


@allowed
def llm_gives_its_reasons():
    def with_a_reason(entry):
        return _requiring(entry, entry["properties"] | {"reason": {"type": "string"}})

    _schema(
        lambda schema: _requiring(
            schema, {alias: with_a_reason(entry) for alias, entry in schema["properties"].items()}
        )
    )


@allowed
def smaller_chunks():
    put("backends.chunking._PLANNED_SHARE", 0.7)


@allowed
def finals_of_heat_winners():
    put("backends.chunking._leaders", lambda heat, places: [heat.choice])


@allowed
def metric_names_the_model_asked_for():
    @around("classifier.Classifier._emit")
    def emit(original, self, event):
        return original(self, replace(event, model=self.model))
