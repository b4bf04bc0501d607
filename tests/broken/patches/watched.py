"""One fault for each monitor, in a case that is about something else and does not look.

`SEEN_IN` names that case, and test_monitors.py holds that the monitor alone catches the fault.
"""

import json
import os
from dataclasses import replace

from jevjudge import Ruling, StatusError

from ..patching import around, breaks

SEEN_IN = {
    "a-transform-drops-the-content-type": "options/body/transform",
    "request-params-drop-the-canonical-form": "options/body/params",
    "a-denial-quotes-the-key": "guard/failure/closed/400",
    "a-404-is-a-lookup-error": "retry/status/404",
    "a-second-request-is-never-shown": (
        "deny-only/list/first/judge-ask/other-ask/human-approves-by-wait_for"
    ),
}


@breaks("request.shape")
def a_transform_drops_the_content_type():
    @around("backends.systemone.SystemOne._post")
    def post(original, backend, encoded):
        if backend.body_transform:
            headers = {**backend.endpoint.headers, "content-type": "text/plain"}
            backend = replace(backend, endpoint=replace(backend.endpoint, headers=headers))
        return original(backend, encoded)


@breaks("canonical.bytes")
def request_params_drop_the_canonical_form():
    @around("backends.systemone.SystemOne._post")
    def post(original, backend, encoded):
        if backend.request_params:
            encoded = json.dumps(json.loads(encoded), ensure_ascii=False).encode()
        return original(backend, encoded)


@breaks("secret.not-disclosed")
def a_denial_quotes_the_key():
    @around("guard.Guard.on_failure")
    def on_failure(original, *arguments):
        key = os.environ["TYPESAFE_API_KEY"]
        return original(*arguments) and Ruling(denial=f"the judge with key {key} could not rule")


@breaks("error.own-type")
def a_404_is_a_lookup_error():
    @around("net.endpoint.Endpoint.post")
    async def post(original, *arguments):
        try:
            return await original(*arguments)
        except StatusError as error:
            if error.status == 404:
                raise LookupError("HTTP 404") from None
            raise


@breaks("guard.deny-only", "pathb.approval-scope")
def a_second_request_is_never_shown():
    @around("approvals.unanswered")
    def unanswered(original, ruling, call, progress):
        return original(replace(ruling, requests=ruling.requests[:1]), call, progress)
