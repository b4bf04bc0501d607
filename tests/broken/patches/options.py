"""Faults in the options of D3."""

import functools
from contextvars import ContextVar
from dataclasses import replace

from jevjudge import create_classifier

from ..patching import around, breaks, put


@breaks("options.parity")
def another_default():
    put("classifier.create_classifier", functools.partial(create_classifier, timeout=30))


@breaks("options.key-env")
def key_is_read_once():
    first = {}

    @around("net.credentials._key")
    def key(original, variable):
        first[variable] = first.get(variable) or original(variable)
        return first[variable]


@breaks("options.headers")
def headers_expand_once():
    first = {}

    @around("net.credentials._expanded")
    def expanded(original, header, template):
        return first.setdefault(template, original(header, template))


@breaks("options.transport")
def retries_skip_the_transport():
    is_a_retry = ContextVar("is_a_retry")

    @around("net.endpoint.Endpoint.post")
    def post(original, self, body):
        is_a_retry.set(False)
        return original(self, body)

    @around("net.attempt.attempt")
    def attempt(original, url, body, credentials, timeout, transport):
        carrier = None if is_a_retry.get() else transport
        is_a_retry.set(True)
        return original(url, body, credentials, timeout, carrier)


@breaks("options.body")
def params_after_the_transform():
    @around("backends.systemone.SystemOne._transformed")
    def transformed(original, self, encoded):
        def then_params(body):
            return self.body_transform(body) | self.request_params

        return original(replace(self, body_transform=self.body_transform and then_params), encoded)


@breaks("options.on-error")
def on_error_can_only_veto():
    @around("net.endpoint.Endpoint._tier")
    async def tier(original, self, info):
        said = await original(self, info)
        return said if info.retryable else "fail"


@breaks("options.metrics")
def no_metric_on_failure():
    @around("classifier.Classifier._emit")
    async def emit(original, self, event):
        if event.error is None:
            await original(self, event)


@breaks("options.metrics")
def latency_in_seconds():
    @around("classifier.Classifier._emit")
    def emit(original, self, event):
        return original(self, replace(event, ms=event.ms / 1000))
