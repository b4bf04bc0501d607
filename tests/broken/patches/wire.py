"""Faults of any System One client."""

import json
import logging
from contextvars import ContextVar
from dataclasses import replace

import httpx

from jevjudge import InvalidReplyError, InvalidRequestError, TransportError
from jevjudge.net.attempt import Reply

from ..patching import around, breaks, put


def _state_sent_as(change):
    @around("backends.systemone.SystemOne._body")
    def body(original, self, state, questions):
        return original(self, change(state), questions)


def _retried_if(rule):
    """`rule` gets the error, and what the reference would say."""
    around("net.endpoint._retryable")(lambda original, error: rule(error, original(error)))


def _budget_is(change):
    @around("net.endpoint.Endpoint._retries")
    def retries(original, self, error, number):
        return original(replace(self, retries=change(self.retries)), error, number)


@breaks("request.shape")
def doubled_slash():
    @around("net.urls.joined")
    def joined(original, base_url, path):
        original(base_url, path)
        return httpx.URL(f"{base_url}/{path}")


@breaks("request.auth")
def no_bearer_scheme():
    @around("net.credentials.read_credentials")
    def read(original, *arguments):
        credentials = original(*arguments)
        if given := credentials.headers.get("authorization"):
            credentials.headers["authorization"] = given.replace("Bearer", "Token", 1)
        return credentials


# With no refusal, there is none that names the question.
@breaks("request.limits", "request.limits-named")
def eleven_levels():
    put("questions.MAX_LEVELS", 11)


@breaks("request.limits-named")
def nameless_refusal():
    @around("questions.check_request")
    def check(original, state, questions):
        try:
            return original(state, questions)
        except InvalidRequestError as error:
            fault = str(error).rpartition(": ")[2]
        raise InvalidRequestError(fault)


@breaks("request.invalid-input")
def nan_is_sent():
    put("canonical._IN_ORDER", json.JSONEncoder(separators=(",", ":"), ensure_ascii=False))


@breaks("state.values", name="0.0-for-0")
def integers_as_floats():
    _state_sent_as(lambda state: json.loads(json.dumps(state), parse_int=float))


@breaks("state.order")
def sorted_state():
    _state_sent_as(lambda state: json.loads(json.dumps(state, sort_keys=True)))


@breaks("decode.values")
def six_decimals():
    around("decoding.number_within")(lambda original, *arguments: round(original(*arguments), 6))


@breaks("decode.extra-fields")
def strict_members():
    @around("decoding.decode_decision")
    def decode(original, reply, questions):
        decision = original(reply, questions)
        if reply.keys() - {"model", "answers", "usage", "calibrated"}:
            raise InvalidReplyError("an unknown member")
        return decision


@breaks("decode.rounding")
def exact_sums():
    put("rounding.explains_sum", lambda shares: abs(sum(shares) - 1) <= 1e-9)


@breaks("decode.rejects-invalid")
def any_choice():
    put("rounding.could_lead", lambda chosen, shares: True)


@breaks("retry.statuses", name="501-is-final")
def status_501_is_final():
    _retried_if(lambda error, usual: usual and getattr(error, "status", None) != 501)


@breaks("retry.statuses", name="409-is-retried")
def status_409_is_retried():
    _retried_if(lambda error, usual: usual or error.status == 409)


@breaks("retry.statuses")
def retries_only_when_told_when():
    _retried_if(lambda error, usual: usual and getattr(error, "retry_after", 0) is not None)


@breaks("retry.after")
def retry_after_in_ms():
    @around("net.refusals.retry_after")
    def retry_after(original, headers):
        header = headers.get("retry-after", "")
        return original({"retry-after": header, "retry-after-ms": header, **headers})


@breaks("retry.after-odd")
def a_huge_delay_wraps_round_to_none():
    @around("net.refusals.retry_after")
    def retry_after(original, headers):
        seconds = original(headers)
        return 0 if seconds and seconds * 1000 >= 2**31 else seconds


@breaks("retry.budget")
def one_retry_more():
    _budget_is(lambda retries: retries + bool(retries))


@breaks("retry.zero")
def zero_retries_is_unset():
    _budget_is(lambda retries: retries or 2)


@breaks("retry.connection")
def reset_is_final():
    _retried_if(lambda error, usual: usual and type(error) is not TransportError)


@breaks("timeout.stall", "timeout.whole-request")
def timeout_is_ignored():
    @around("net.attempt.attempt")
    def attempt(original, url, body, credentials, timeout, transport):
        return original(url, body, credentials, 60, transport)


@breaks("timeout.whole-request")
def timeout_for_each_read():
    whole_timeout = ContextVar("whole_timeout")
    put("net.deadlines.remaining", whole_timeout.get)

    @around("net.attempt.attempt")
    def attempt(original, url, body, credentials, timeout, transport):
        whole_timeout.set(timeout)
        return original(url, body, credentials, timeout, transport)


@breaks("secret.not-disclosed")
def error_quotes_the_body():
    put("net.credentials.Credentials.mask", lambda self, text: text)


@breaks("secret.not-disclosed")
def log_quotes_reply_headers():
    @around("net.attempt.attempt")
    async def attempt(original, *arguments):
        reply = await original(*arguments)
        if isinstance(reply, Reply):
            logging.getLogger("jevjudge").debug("reply headers: %s", dict(reply.headers))
        return reply


@breaks("secret.redirect")
def follows_redirects():
    @around("net.attempt.attempt")
    async def attempt(original, url, *arguments):
        reply = await original(url, *arguments)
        if isinstance(reply, Reply) and reply.status in (307, 308):
            return await original(httpx.URL(reply.headers["location"]), *arguments)
        return reply
