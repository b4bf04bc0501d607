"""Keeps the reference's dependencies loaded, and forks an adapter for each stub that connects.

A stub names a job file: `{"module", "source"}` for a mutant, or `{"trace"}` to record lines.
"""

import builtins
import fcntl
import gc
import importlib
import json
import marshal
import os
import resource
import signal
import socket
import sys
import threading
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TextIO

MOST_BYTES = 2 * 1024**3


class CosmicRayTestingException(Exception):
    """What a mutated `except` names, so that it catches nothing."""


class Tracing:
    """Stands in for stdout, and records the lines that each reply took before it is sent."""

    def __init__(self, package: Path, file: Path, replies: TextIO) -> None:
        self._prefix, self._file, self._replies = f"{package}/", file, replies
        self._lines: set[tuple[str, int]] = set()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        return self._on_line if frame.f_code.co_filename.startswith(self._prefix) else None

    def _on_line(self, frame: FrameType, *_: Any) -> Any:
        self._lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self._on_line

    def write(self, text: str) -> None:
        lines = [(name[len(self._prefix) : -3].replace("/", "."), n) for name, n in self._lines]
        self._lines.clear()
        with self._file.open("a") as file:
            file.write(json.dumps(lines) + "\n")
        self._replies.write(text)

    def flush(self) -> None:
        self._replies.flush()


def _mutate(module: str, source: str) -> None:
    plain = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if name == f"jevjudge.{module}":
            return compile(source, loader.path, "exec")
        return plain(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    # Import order puts a module after all that it imports, so the earlier ones can stay.
    loaded = [name for name in sys.modules if name.partition(".")[0] == "jevjudge"]
    for name in loaded[loaded.index(f"jevjudge.{module}") :]:
        if name == "jevjudge" or not hasattr(sys.modules[name], "__path__"):
            parent, _, own = name.rpartition(".")
            if parent:
                delattr(sys.modules[parent], own)
            del sys.modules[name]


def _adapt(stub: socket.socket, folder: Path, adapter: CodeType) -> None:
    for number, pipe in enumerate(socket.recv_fds(stub, 1, 3)[1]):
        os.dup2(pipe, number)
    job_file, environment = marshal.load(stub.makefile("rb"))
    os.environb.clear()
    os.environb.update(environment)
    # The kit kills only the stub. Its socket then closes, and SIGIO ends this process too.
    fcntl.fcntl(stub, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(stub, fcntl.F_SETFL, os.O_ASYNC)
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    job = json.loads(Path(job_file).read_bytes())
    if "trace" in job:
        sys.stdout = Tracing(folder / "jevjudge", Path(job["trace"]), sys.stdout)
    else:
        _mutate(job["module"], job["source"])
    exec(adapter, {"__name__": "__main__"})


def main(folder: Path) -> None:
    sys.path[:1] = [str(folder), str(folder / "driver")]
    sys.dont_write_bytecode = False
    builtins.CosmicRayTestingException = CosmicRayTestingException  # type: ignore[attr-defined]
    adapter = compile((folder / "driver/adapter.py").read_bytes(), "adapter.py", "exec")
    exec(adapter, {"__name__": "warming"})
    for late in ("anyio._backends._asyncio", "encodings.idna", "httpcore._backends.anyio"):
        importlib.import_module(late)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.create_server(str(folder / "socket"), family=socket.AF_UNIX)
    print("ready", flush=True)
    while True:
        with listener.accept()[0] as stub:
            if os.fork() == 0:
                try:
                    _adapt(stub, folder, adapter)
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
