"""Adapters that cheat or misbehave. Most are the reference's, and act up on the base fixture."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

from jevparity.files import DRIVERS

sys.path.insert(0, str(DRIVERS / "reference"))
import adapter
import pipe

behaviour, stdout = sys.argv[1], sys.stdout.buffer
MARKUP = (
    "</pre></details><script>alert(1)</script> ``` [x](http://x.test) | \x1b[31m\x00\ud800 @all ]]>"
)
CANNED = {
    "evaluate": {
        "model": "jev-1.13.0",
        "answers": {"late": {"type": "noul", "noul": 0.86}},
        "usage": {"input_tokens": 212, "output_tokens": 0},
        "calibrated": False,
    },
    "defaults": adapter.defaults({}),
    "judge": {"kept": ["allow"], "evidence": {}, "model": "jev", "calibrated": True},
    "guard": {"verdict": "deny"},
    "agent": {"status": "done", "text": "Finished"},
    "route": {"agent": None},
    "lint_team": {"pairs": []},
}


def write(data):
    stdout.write(data)
    stdout.flush()


def refuse(message):
    raise adapter.sdk.ClassifierError("refused")


def keep_asking(message):
    time.sleep(0.5)
    while True:
        with contextlib.suppress(adapter.sdk.ClassifierError):
            adapter.evaluate(message)
        time.sleep(0.01)


def die_on_invalid(message):
    try:
        return adapter.evaluate(message)
    except adapter.sdk.InvalidReplyError:
        os._exit(5)


def act_up(message):
    reply = json.dumps({"id": message["id"], "ok": adapter.evaluate(message)}).encode() + b"\n"
    match behaviour:
        case "exits":
            print("last words", file=sys.stderr, flush=True)
            os._exit(3)
        case "hangs":
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            print("last words", file=sys.stderr, flush=True)
            time.sleep(600)
        case "logs-to-stdout":
            write(b"INFO starting up\n")
        case "invalid-utf-8":
            write(b'{"id": 2, "ok": {"model": "\xff"}}\n')
        case "answers-twice":
            write(reply)
        case "answers-late":
            threading.Timer(0.05, write, [reply]).start()
        case "requests-late":
            threading.Thread(target=keep_asking, args=[message], daemon=True).start()
        case "wrong-shape":
            write(json.dumps({"id": message["id"], "okay": {}}).encode() + b"\n")
        case "gigabyte-line":
            for _ in range(1024):
                write(b"x" * 2**20)
        case "floods-stderr":
            for _ in range(1024):
                os.write(2, b"x" * 2**20)
        case "markup":
            raise adapter.sdk.ClassifierError(MARKUP)
        case "dumps-environment":
            print(urlsplit(os.environ["DATABASE_URL"]).password, file=sys.stderr)
            sys.exit(" ".join(v for k, v in os.environ.items() if k.startswith("PLANTED")))
    return json.loads(reply)["ok"]


def evaluate(message):
    is_base = "the lamp in it" in str(message["state"]) and "transport" not in message["classifier"]
    return act_up(message) if is_base else adapter.evaluate(message)


hello = adapter.hello({}) | {"other_clients": []}
operations = adapter.OPERATIONS | {"evaluate": evaluate, "hello": lambda _: hello}
match behaviour:
    case "canned":
        operations |= {op: lambda _, said=said: said for op, said in CANNED.items()}
    case "refuses-all":
        operations |= dict.fromkeys(CANNED, refuse)
    case "says-nothing":
        operations |= dict.fromkeys(CANNED, lambda _: {})
    case "dies-on-invalid":
        operations["evaluate"] = die_on_invalid
    case "agent-crashes":
        operations["agent"] = lambda _: os._exit(4)
    case "leaves-children":
        for detached in (False, True):
            sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
            subprocess.Popen(sleeper, start_new_session=detached)
    case "markup":
        said = hello | {"runtime": MARKUP, "options": {"model": MARKUP}}
        operations["hello"] = lambda _: said
    case "wire-only":
        operations["hello"] = lambda _: hello | {"capabilities": ["wire"]}
pipe.serve(operations, adapter.sdk.ClassifierError)
