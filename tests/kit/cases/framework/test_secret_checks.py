"""A leak's evidence shows the text that holds the secret, once."""

import pytest

from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.secret_checks import check_not_disclosed
from jevparity.cases.framework.trace import SdkResult
from jevparity.protocol.replies import Callback, Error

SECRET = "canary0a1b2c3d4e5f6a7b"
PADDING = "x" * 5000


def detail_of(error=None, callbacks=(), log=""):
    with pytest.raises(Breach) as caught:
        check_not_disclosed(SdkResult(None, error, callbacks, log, 0, 0, None), SECRET)
    return caught.value.detail


def test_a_secret_in_a_cause_is_quoted():
    chain = f"Traceback\n  frames\nValueError: bad header {SECRET}\nCannot connect"
    detail = detail_of(Error("sdk", "Cannot connect", detail=chain))
    assert detail == f"ValueError: bad header {SECRET}"


def test_a_message_that_the_evidence_has_is_not_repeated():
    assert detail_of(Error("sdk", f"bad {SECRET}", detail=f"Error: bad {SECRET}")) == ""


@pytest.mark.parametrize(
    "place",
    [
        {"error": Error("sdk", PADDING + SECRET + PADDING)},
        {"callbacks": [Callback("metric", text=PADDING + SECRET + PADDING)]},
        {"log": f"first\n{PADDING}{SECRET}{PADDING}"},
    ],
)
def test_a_secret_deep_in_a_long_text_is_quoted_whole(place):
    detail = detail_of(**place)
    assert SECRET in detail
    assert len(detail) < 1000


def test_a_metrics_latency_does_not_change_the_evidence():
    first, second = (Callback("metric", text=f"ms={ms} {SECRET}") for ms in (1.5, 20.25))
    assert detail_of(callbacks=[first]) == detail_of(callbacks=[second])
