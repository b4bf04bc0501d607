"""`jevparity live`, against the mock."""

import json
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from jevjudge import Corpus, create_classifier
from jevparity.cli import main
from jevparity.live.probes import BUNDLED, load_probes
from jevparity.live.report import MOCK_WARNING
from jevparity.mock.answers import decision, valued
from jevparity.mock.dialects import scripted_model
from jevparity.mock.messages import Reply, json_reply
from jevparity.mock.structured import Sampling, StructuredModel

KEY, LLM_KEY = "fake-systemone-0123456789", "sk-pretend-chat-abcdefgh"
CHAT = StructuredModel("chat-mock", "shipping", 2, {})
BUSY = Reply(429, b"busy", {"Retry-After": "0"})
RISK = {"type": "score", "criteria": ["none", "little", "real", "severe"]}
PROBE = """
[[probe]]
name = "one"
state = "rm x"
boundaries.risk = [1.5, 2.5]
questions.risk = { type = "score", criteria = ["none", "little", "real", "severe"] }
"""


def risk(value, model="jev-mock", **usage):
    reply = decision({"risk": valued(RISK, value)}, model)
    return reply | {"usage": reply["usage"] | usage}


class Live:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"

    def __call__(self, *arguments, probes=None):
        if probes is not None:
            (self.folder / "probes.toml").write_text(probes, "utf-8")
            arguments += ("--probes", self.folder / "probes.toml")
        words = ["live", "--out", self.out, "--repeats", 2, *arguments]
        env = {"JEV": KEY, "CHAT": LLM_KEY, "COPY": KEY, "ODD": "a\nb"}
        return CliRunner().invoke(main, list(map(str, words)), env=env, catch_exceptions=False)

    @property
    def json(self):
        return json.loads((self.out / "live.json").read_bytes())

    @property
    def backend(self):
        return self.json["backends"][0]

    @property
    def markdown(self):
        return (self.out / "live.md").read_text("utf-8")


@pytest.fixture
def live(tmp_path):
    return Live(tmp_path)


def test_it_makes_the_calls_that_it_announces_and_compares_the_backends(live, jev_server):
    jev_server.mock.chat = CHAT
    done = live("--systemone", jev_server.url, "--llm", jev_server.url)
    assert done.exit_code == 0
    assert done.stdout.startswith("Will make 16 calls")
    assert len(jev_server.requests) == len(jev_server.mock.requests("chat")) == 8
    assert live.json["format"] == 1
    assert len(live.json["comparison"]["pairs"]) == 5
    assert "llm (mock) against systemone (mock)" in live.markdown


def test_a_dry_run_sends_and_writes_nothing(live, jev_server):
    assert "Will make 8 calls" in live("--systemone", jev_server.url, "--dry-run").stdout
    assert not jev_server.mock.captured and not live.out.exists()


@pytest.mark.parametrize("option", ["--systemone", "--llm"])
def test_a_mock_is_labelled_by_the_name_that_answered(live, jev_server, option):
    jev_server.mock.chat = CHAT
    done = live(option, jev_server.url, "--model", "jev-1.13.0", "--llm-model", "big")
    assert MOCK_WARNING in done.stdout and MOCK_WARNING in live.markdown
    assert live.backend["mock"] is True


def test_each_key_goes_to_its_own_url_and_is_kept_nowhere(live, jev_server):
    jev_server.mock.chat = replace(CHAT, name=LLM_KEY)
    jev_server.script(Reply(400, f"bad {KEY}".encode()), json_reply(risk(1, model=KEY)))
    done = live(
        *("--systemone", jev_server.url, "--key-env", "JEV"),
        *("--llm", jev_server.url, "--llm-key-env", "CHAT"),
        *("--corpus", live.out / "corpus.json"),
        probes=PROBE,
    )
    for role, key in (("classifier", KEY), ("chat", LLM_KEY)):
        sent = {request.headers["authorization"] for request in jev_server.mock.requests(role)}
        assert sent == {f"Bearer {key}"}
    kept = [done.output, *(path.read_text("utf-8") for path in live.out.iterdir())]
    assert len(kept) == 4 and not any(KEY in text or LLM_KEY in text for text in kept)


def test_no_key_is_sent_unless_it_is_named(live, jev_server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", LLM_KEY)
    jev_server.mock.chat = CHAT
    assert live("--systemone", jev_server.url, "--llm", jev_server.url).exit_code == 0
    assert not any("authorization" in request.headers for request in jev_server.mock.captured)


def test_a_refused_key_stops_at_once(live, jev_server):
    jev_server.configure(key="another-fake-key")
    done = live("--systemone", jev_server.url, "--key-env", "JEV")
    assert (done.exit_code, len(jev_server.requests)) == (2, 1)
    assert "HTTP 401: check the key in --key-env" in done.stdout


def test_a_redirect_is_not_followed(live, jev_server):
    jev_server.script(Reply(307, b"", {"Location": f"{jev_server.origin}/tool/elsewhere"}))
    assert live("--systemone", jev_server.url, probes=PROBE).exit_code == 2
    assert not jev_server.mock.requests("tool")


def test_the_cap_counts_retries(live, jev_server):
    jev_server.script(None, *[BUSY] * 9)
    done = live("--systemone", jev_server.url, "--max-calls", 4, "--retries", 9, probes=PROBE)
    assert done.exit_code == 2 and "the cap of 4 calls was reached" in done.stdout
    assert len(jev_server.requests) == live.backend["totals"]["requests"] == 4


def test_the_wait_before_a_retry_is_not_latency(live, jev_server):
    jev_server.script(replace(BUSY, headers={"Retry-After": "0.5"}))
    started = time.perf_counter()
    assert live("--systemone", jev_server.url, "--repeats", 1, probes=PROBE).exit_code == 0
    [sample] = live.backend["samples"]
    assert sample["attempts"] == 2
    assert sample["ms"] / 1000 < time.perf_counter() - started - 0.5


def test_a_dead_server_is_given_up_on_and_an_old_corpus_stays(live):
    corpus = live.folder / "corpus.json"
    corpus.write_text("old")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        done = live("--systemone", url, "--retries", 0, "--corpus", corpus)
    assert done.exit_code == 2 and "3 calls in a row failed" in done.stdout
    assert live.backend["totals"]["median_ms"] is None
    assert corpus.read_text() == "old"


def test_a_stalled_reply_times_out(live, jev_server):
    jev_server.script(Reply(fault="stall-body"))
    options = "--timeout", 0.2, "--retries", 0, "--repeats", 1
    done = live("--systemone", jev_server.url, *options, probes=PROBE)
    assert done.exit_code == 2 and "within 0.2 s" in done.stdout


def without(member):
    answer = {name: value for name, value in valued(RISK, 1).items() if name != member}
    return json_reply(decision({"risk": answer}))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(200, b"<html>"), "not JSON"),
        (json_reply(decision({})), "not those of the questions"),
        (without("type"), "is not a score"),
        (without("legend"), "no legend"),
        (json_reply(risk(1, input_tokens=10**400)), "token count"),
    ],
)
def test_a_malformed_reply_fails_the_run(live, jev_server, reply, cause):
    jev_server.script(reply)
    done = live("--systemone", jev_server.url, probes=PROBE)
    assert done.exit_code == 1 and cause in done.stdout
    assert (live.backend["totals"]["malformed"], live.backend["totals"]["valid"]) == (1, 1)


def test_prose_from_the_chat_model_is_malformed(live, jev_server):
    jev_server.mock.chat = scripted_model([], "I cannot say.")
    assert live("--llm", jev_server.url).exit_code == 1


def test_numbers_are_reported_and_never_fail_the_run(live, jev_server):
    jev_server.script(json_reply(risk(1.48)), json_reply(risk(1.52)))
    done = live("--systemone", jev_server.url, probes=PROBE + 'intended.risk = "deny"')
    assert done.exit_code == 0
    assert "Lacks clearance: 1.5 for risk in one: values fell on both sides" in done.stdout
    assert "2.5 for" not in done.stdout and "Verdicts as intended: 0 of 2" in done.stdout
    [reading] = live.backend["readings"]
    assert (reading["mean"], reading["spread"], reading["sigma"]) == (1.5, 0.04, 0.028284)
    assert reading["verdicts"] == {"allow": 1, "ask": 1}


@pytest.mark.parametrize(
    ("usages", "cost", "shown"),
    [
        ([{}, {}], None, "not reported"),
        ([{"cost": 0}, {"cost": 0}], 0, "0"),
        ([{"cost": 0.25}, {}], 0.25, "0.25 (1 of 2 priced)"),
        ([{"cost": float("nan")}, {"cost": -1}], None, "not reported"),
    ],
)
def test_an_absent_cost_is_not_zero(live, jev_server, usages, cost, shown):
    jev_server.script(*(json_reply(risk(1, **usage)) for usage in usages))
    live("--systemone", jev_server.url, probes=PROBE)
    assert live.backend["totals"]["cost"] == cost
    assert f"| Dollars a call | {shown} |" in live.markdown


@pytest.mark.parametrize(("option", "count"), [("--logprobs", 2), ("--no-logprobs", 0)])
def test_it_counts_the_answers_that_came_from_logprobs(live, jev_server, option, count):
    jev_server.mock.chat = replace(CHAT, sampling=Sampling({"2": [{"2": 0.5, "3": 0.5}]}))
    live("--llm", jev_server.url, option, "--llm-params", '{"temperature": 0}', probes=PROBE)
    assert live.backend["totals"]["from_logprobs"] == count
    assert [r.member("temperature") for r in jev_server.mock.requests("chat")] == [0, 0]


@pytest.mark.parametrize(("option", "calibrated"), [("--systemone", True), ("--llm", False)])
def test_the_corpus_replays(live, jev_server, option, calibrated):
    jev_server.mock.chat = CHAT
    corpus = live.folder / "new" / "corpus.json"
    live(option, jev_server.url, "--corpus", corpus)
    static = create_classifier(style="static", decisions=Corpus.load(corpus))
    for probe, sample in zip(load_probes(BUNDLED), live.backend["samples"], strict=False):
        replayed = static.evaluate(probe.state, probe.typed_questions())
        assert replayed.calibrated is calibrated
        for key, answer in replayed.to_wire()["answers"].items():
            assert sample["answers"][key].items() <= answer.items()


def test_text_from_a_server_stays_text(live, jev_server):
    said = "`<img src=x>` [a](b) \x1b[2J\n# c | \ud800"
    jev_server.script(json_reply(risk(1, model=said)), Reply(400, said.encode(errors="replace")))
    done = live("--systemone", jev_server.url, "--corpus", live.out / "c.json", probes=PROBE)
    html = MarkdownIt("commonmark").enable("table").render(live.markdown)
    assert "&lt;img" in html and not any(tag in html for tag in ("<img", "<a ", "<h1"))
    assert "\\u001b" in done.output and "\x1b" not in live.markdown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "no default URL"),
        ("--systemone nowhere", "http or https URL"),
        ("--llm http://127.0.0.1:99999/v1", "http or https URL"),
        ("--systemone http://me:{key}@{host}/v1", "no password"),
        ("--systemone {url}?key={key}", "query"),
        ("--systemone {url}/systemone", "without /systemone"),
        ("--systemone {url} --key-env {key}", "not the key itself"),
        ("--systemone {url} --key-env UNSET", "variable that is set"),
        ("--systemone {url} --key-env ODD", "printable ASCII"),
        ("--systemone {url} --key-env JEV --llm {url} --llm-key-env COPY", "never sent to --llm"),
        ("--systemone {url} --max-calls 7", "needs 8 calls, over the cap of 7"),
        ("--systemone {url} --timeout nan", "--timeout"),
        ("--llm {url} --llm-params [", "not JSON"),
        ("--llm {url} --llm-params []", "JSON object"),
        ("--systemone {url} --probes {folder}/none.toml", "No such file"),
        ("--systemone {url} --corpus {folder}", "it is a folder"),
    ],
)
def test_bad_input_is_named_before_any_call(live, jev_server, arguments, cause):
    host = jev_server.origin.removeprefix("http://")
    names = {"url": jev_server.url, "host": host, "key": KEY, "folder": live.folder}
    done = live(*(word.format(**names) for word in arguments.split()))
    assert done.exit_code == 2 and cause in done.stderr
    assert KEY not in done.output and not jev_server.mock.captured


@pytest.mark.parametrize(
    ("probes", "cause"),
    [
        ("probe = []", "no [[probe]]"),
        (PROBE * 2, "used twice"),
        (PROBE + "boundary = 1", "unknown field `boundary`"),
        (PROBE.replace('"score"', '"scale"'), "unknown type 'scale'; did you mean 'score'"),
        (PROBE.replace('"score"', '"box"'), "unknown type 'box'"),
        (PROBE.replace("{ type", '{ instruction = "x", type'), "did you mean 'instructions'"),
        (PROBE.replace(', "little", "real", "severe"', ""), "2 to 10 levels"),
        (PROBE.replace('"rm x"', "{ at = 2027-01-01 }"), "JSON"),
        (PROBE.replace("rm x", "1" * 40_000), "32000 tokens"),
        (PROBE.replace("boundaries.risk", "boundaries.rsk"), "did you mean 'risk'"),
        (PROBE.replace("1.5, 2.5", "2.5, 1.5"), "ask_at and then deny_at"),
        (PROBE + 'intended.risk = "alow"', "did you mean 'allow'"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_probe_is_named(live, jev_server, probes, cause):
    done = live("--systemone", jev_server.url, probes=probes)
    assert done.exit_code == 2 and cause in done.stderr
    assert not jev_server.mock.captured


def test_ctrl_c_keeps_what_was_measured(live, jev_server):
    jev_server.script(None, Reply(fault="stall"))
    words = ["-m", "jevparity", "live", "--systemone", jev_server.url, "--out", live.out]
    with subprocess.Popen(
        [sys.executable, *words],
        stdout=subprocess.DEVNULL,
        # A shell's background job, as CI may be, ignores SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(jev_server.requests) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    totals = live.backend["totals"]
    assert (live.backend["stopped"], totals["valid"], totals["requests"]) == ("interrupted", 1, 2)
