import pytest

from jevparity.mock.core import TOOL_OUTPUT, Mock, role_of
from jevparity.mock.messages import Reply, Request


def posted(path):
    return Request("POST", path, {}, b'{"command": "ls"}')


@pytest.mark.parametrize("query", ["", "?beta=true", "?from=/tool/x&to=/messages"])
@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("/case/v1/chat/completions", "chat"),
        ("/case/v1/messages", "chat"),
        ("/case/v1/responses", "chat"),
        ("/case/tool/shell", "tool"),
        ("/case/tool/messages", "tool"),
        ("/case/host/responses", "host"),
        ("/case/v1/systemone", "classifier"),
        ("/case/wrong", "classifier"),
    ],
)
def test_the_path_alone_says_who_was_called(path, query, role):
    assert role_of(posted(path + query)) == role


def test_a_tool_can_be_given_a_handler():
    assert Mock().handle(posted("/tool/shell")).body == TOOL_OUTPUT.encode()
    mock = Mock(tool=lambda _: Reply(500))
    assert mock.handle(posted("/tool/shell?try=1")).status == 500
    assert mock.tool_runs() == [("shell", {"command": "ls"})]


def test_a_scripted_hold_with_no_body_is_a_normal_reply_held():
    mock = Mock(lambda _: Reply(200, b"normal"), script=[Reply(held=bool)])
    assert mock.handle(posted("/v1/systemone")) == Reply(200, b"normal", held=bool)
