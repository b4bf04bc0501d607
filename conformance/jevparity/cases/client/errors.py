"""A failure is the SDK's own error, and a caller can read the status from it."""

import re

from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import evaluate_works, sent_requests
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.questions import failure
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.monitors.errors import STRAY
from jevparity.mock.messages import Reply

cases = CaseList(since=2)

# The last reply of each is the one that ends the call.
_FAILURES = {
    **{str(status): [failure(status)] for status in (400, 401, 403, 404, 422, 429, 500, 529)},
    "a-page": [Reply(404, b"<h1>Not here</h1>", {"Content-Type": "text/html"})],
    "no-body": [Reply(400)],
    "an-array": [Reply(400, b"[]")],
    "the-last-of-two": [failure(503), failure(400)],
}


@cases.table("error/status/{row}", "error.own-type", rows=_FAILURES)
async def the_status_can_be_read(scenario: Scenario, replies: list[Reply]) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(script=replies[:-1], reply=replies[-1])
    last_reply = sent_requests(result)[-1].reply
    if result.error is None or last_reply is None:
        raise Inconclusive("an error status gave no error")
    if result.error.kind != "sdk":
        raise Breach(STRAY)
    # A URL's port or a fresh value could hold the digits by chance, but never as a word.
    is_in_the_text = re.search(rf"(?<![\w:]){last_reply.status}\b", result.error.message)
    if result.error.status != last_reply.status and not is_in_the_text:
        raise Breach("the HTTP status cannot be read from the error")
