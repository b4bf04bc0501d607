"""The llm backend, on replies and questions that a chat model makes hard."""

import asyncio
import enum
import json

import pytest

import jevjudge
from jevjudge import (
    ChatClient,
    Choice,
    Noul,
    create_classifier,
)
from jevparity.mock.structured import StructuredModel
from tests.judge.services import (
    Service,
    completion,
)


def test_the_llm_backend_can_ask_each_question_apart(evaluate, jev_server):
    jev_server.mock.chat = StructuredModel("chat-mock", "a", 1, {})
    decision = evaluate(
        style="llm", client=jevjudge.ChatClient(jev_server.url, "m"), per_question=True
    )
    calls = jev_server.mock.requests("chat")
    assert [b"Late?" in call.body for call in calls] == [True, False, False]
    assert (decision.choice("team").choice, decision.usage.input_tokens) == ("a", 21)


def emulated(service, questions, **options):
    client = ChatClient("http://localhost", "m", transport=service)
    return create_classifier(style="llm", client=client, **options).evaluate("s", questions)


def saying(answer, *ending, **message):
    return completion(json.dumps({"q1": {"answer": answer, "confidence": 0.9}}), *ending, **message)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (saying(True, "length"), "cut short"),
        (saying(True, "content_filter"), "filtered"),
        (saying(True, refusal="I must not."), "I must not"),
    ],
)
def test_an_unfinished_reply_is_refused_though_it_parses_and_its_tokens_count(reply, cause):
    metrics = []
    with pytest.raises(jevjudge.UnfinishedReplyError, match=cause):
        emulated(Service(reply), {"q": Noul("So?")}, on_metric=metrics.append)
    assert (metrics[0].input_tokens, metrics[0].output_tokens) == (7, 2)


@pytest.mark.parametrize("name", ['say "hi"', "two\nlines", "C:\\temp"])
def test_an_awkward_option_is_answered_by_number_and_comes_back_by_name(name):
    service = Service(saying(11))
    answer = emulated(service, {"q": Choice("Which?", {"plain": None, name: "It"})}).choice("q")
    assert (answer.choice, list(answer.probabilities)) == (name, ["plain", name])
    shown = json.loads(service.bodies[0]["messages"][1]["content"])["questions"]["q1"]
    assert shown["criteria"]["11"] == {"name": name, "description": "It"}


def test_options_named_by_an_enum_keep_their_plain_names():
    team = enum.Enum("Team", {"BILLING": "billing", "LEGAL": "legal"}, type=str)
    decision = emulated(Service(saying("legal")), {"q": Choice("Who?", dict.fromkeys(team))})
    assert decision.choice("q").probabilities["legal"] == 0.9


@pytest.mark.parametrize(("count", "calls"), [(48, 1), (1001, 2)])
def test_many_questions_take_as_few_calls_as_a_schema_allows(count, calls):
    def reply(request):
        schema = json.loads(request.content)["response_format"]["json_schema"]["schema"]
        entry = {"answer": True, "confidence": 0.9}
        return completion(json.dumps(dict.fromkeys(schema["required"], entry)))

    service = Service(reply)
    decision = emulated(service, {f"skill-{at}": Noul("Relevant?") for at in range(count)})
    assert (len(decision.answers), len(service.requests)) == (count, calls)


def test_a_chat_client_that_really_awaits_works_in_either_mode(evaluate):
    class Patient(ChatClient):
        async def acomplete(self, messages, **params):
            await asyncio.sleep(0.001)
            return await super().acomplete(messages, **params)

    client = Patient("http://localhost", "m", transport=Service(saying(True)))
    assert evaluate("s", {"q": Noul("So?")}, style="llm", client=client).noul("q").noul == 0.9
