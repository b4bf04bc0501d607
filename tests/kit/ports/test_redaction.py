import json

import pytest

from jevparity.ports.redaction import Redactor


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        ("postgres://app:hunter22@db/app", "hunter22"),
        ("redis://:hunter22@cache:6379/0", "hunter22"),
        ("postgres://app:p%40ss%2Fword@db/app", "p@ss/word"),
        ("postgres://app:p@ss/word@db/app", "p@ss/word"),
        ("postgres://app:p@ss/word@db/app", "p%40ss%2Fword"),
        ("amqp://a:first-one@x,amqp://b:second-one@y", "second-one"),
        ("postgres://app:p%C3%A4ssword@db", json.dumps("pässword")[1:-1]),
        ("postgres://app:x7z@db/app", "x7z"),
        ("https://0123456789abcdef@errors.example/1", "0123456789abcdef"),
        ("jdbc:mysql://db/app?user=app&password=hunter22&ssl=true", "hunter22"),
        ("jdbc:oracle:thin:app/hunter22@db:1521:app", "hunter22"),
        ("app:hunter22@tcp(db:3306)/app", "hunter22"),
        ("Server=db;User Id=app;Password=two words;", "two words"),
        ("Driver=x;PWD={semi;colon};", "semi;colon"),
        ("host=db password='two words' user=app", "two words"),
        ("AccountName=a;AccountKey=aGVsbG8=;", "aGVsbG8="),
        ('{"db": {"password": "hunter22"}}', "hunter22"),
    ],
)
@pytest.mark.parametrize("keep_words", [False, True])
def test_a_password_inside_a_value_is_hidden_on_its_own(monkeypatch, value, printed, keep_words):
    monkeypatch.setenv("DATABASE_URL", value)
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # It holds this test's parameters.
    redact = Redactor({}, keep_words=keep_words)
    assert redact(f"login with {printed} failed") == "login with <password in $DATABASE_URL> failed"


def test_a_short_password_leaves_longer_words_alone(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://app:a@db/app")
    assert Redactor({})("bad state") == "bad state"


def test_a_handshake_keeps_words_and_versions_but_no_secret(monkeypatch):
    values = {"STAGE": "evaluate", "VERSION": "10.20.30", "DB_PASS": "sesame", "AT": "db.example"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    said = " ".join(values.values())
    assert Redactor({})(said) == "$STAGE $VERSION $DB_PASS $AT"
    assert Redactor({}, keep_words=True)(said) == "evaluate 10.20.30 $DB_PASS $AT"
