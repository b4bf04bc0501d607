import openai
import pytest

from jevparity.mock.dialects import Message, ToolCall, Turn, scripted_model
from jevparity.mock.dialects.openai_chat import read_messages
from tests.kit.mock.dialects.vendors import OpenAIChat


def final_completion(origin):
    vendor = OpenAIChat(origin, "streamed")
    with vendor.client.chat.completions.stream(model="m", messages=vendor.history) as stream:
        return stream.get_final_completion()


def test_the_stream_helper_keeps_apart_two_calls_with_one_id(serve):
    calls = (ToolCall("same", "shell", '{"n": "é"}'), ToolCall("same", "shell", '{"n": "ü"}'))
    completion = final_completion(serve(scripted_model([Turn(calls=calls)])))
    heard = completion.choices[0].message.tool_calls
    assert [call.function.arguments for call in heard] == [call.arguments for call in calls]
    assert completion.usage.total_tokens == 10


@pytest.mark.parametrize(
    ("ending", "error"),
    [("cut", openai.LengthFinishReasonError), ("filtered", openai.ContentFilterFinishReasonError)],
)
def test_the_parsing_helper_raises_for_an_early_ending(serve, ending, error):
    vendor = OpenAIChat(serve(scripted_model([Turn("So", ending=ending)])), "whole")
    with pytest.raises(error):
        vendor.client.chat.completions.parse(model="m", messages=vendor.history)


def test_a_developer_is_the_system_and_an_unknown_role_is_not_heard():
    sent = [
        {"role": "developer", "content": "Be brief."},
        {"role": "narrator", "content": "Meanwhile"},
        {"role": "assistant", "content": None, "refusal": "No."},
    ]
    assert read_messages({"messages": sent}) == [
        Message("system", "Be brief."),
        Message("assistant", "No."),
    ]
