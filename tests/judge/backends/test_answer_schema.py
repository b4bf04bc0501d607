"""Any questions give a schema within OpenAI's limits, which admits only their answers."""

import pytest

from jevjudge import Choice, Noul, Score
from jevjudge.backends.answer_schema import pose, schema_of


def choice(count, width=1):
    return Choice("Which?", dict.fromkeys(f"{at:0{width}}" for at in range(count)))


@pytest.mark.parametrize(
    "questions",
    [
        [Noul("So?")] * 47,
        [Noul("So?")] * 48,
        [Score("How?", ["level"] * 10)] * 101,
        [choice(980)],
        [choice(1001)],
        [choice(255)] * 5 + [Score("How?", ["lo", "hi"])],
        [choice(251, width=60)],
        [choice(200, width=200)] * 4,
        [Choice("Which?", {'a"b': None, "c\nd": None})],
    ],
)
def test_the_schema_is_within_the_limits_and_exact(questions):
    posed = pose({f"q{at}": question for at, question in enumerate(questions)})
    entries = schema_of(posed)["properties"]
    members = [member for entry in entries.values() for member in entry["properties"].values()]
    assert sum(len(member.get("enum", ())) for member in members) <= 1000
    names = [member["enum"] for member in members if member["type"] == "string"]
    assert not {'"', "\n"} & set("".join(map("".join, names)))
    assert sum(len("".join(enum)) for enum in names) < 120_000
    assert all(len(enum) <= 250 or len("".join(enum)) <= 15_000 for enum in names)
    for key, entry in entries.items():
        answer = entry["properties"]["answer"]
        if answer["type"] != "boolean":
            admitted = answer.get("enum") or range(answer["minimum"], answer["maximum"] + 1)
            assert list(admitted) == posed[key].outcomes
