import zlib

import pytest

from jevparity.mock.dialects import Message, ToolCall
from jevparity.mock.dialects.stored_ids import id_holding, messages_in

MESSAGES = [
    Message("assistant", "é \ud800", (ToolCall("call_a", "shell", '{"cut'),)),
    Message("tool", "ran", call_id="call_a"),
]
STORED_ID = id_holding(MESSAGES, "resp", "0")


def test_an_id_gives_its_messages_back():
    assert messages_in(STORED_ID) == MESSAGES


@pytest.mark.parametrize(
    "foreign", ["", "resp_é", "resp_abcd", STORED_ID[:64], "resp_" + zlib.compress(b"[1]").hex()]
)
def test_an_id_from_elsewhere_holds_nothing(foreign):
    assert messages_in(foreign) == []
