"""Builds a port into the user's cache, unless nothing that it is built from has changed."""

import asyncio
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from jevparity.errors import KitError
from jevparity.files import replacing
from jevparity.ports import git, toolchains
from jevparity.ports.children import Children
from jevparity.ports.config import Port
from jevparity.ports.environment import build_environment, cache_folder

BUILD_SECONDS = 900
_RECORD, _LOCK = ".built", ".lock"

Digests = dict[str, str]
"""The digest of each file's content, by the file's name."""


class _Record(msgspec.Struct, frozen=True):
    """What the last build was made from."""

    recipe: str | None
    """None if that build cannot be used again."""
    sdk: Digests
    outputs: set[str]
    """Files among the SDK's that a build made."""


def sdk_argument(port: Port) -> str:
    """The working copy or the release that is under test."""
    config = port.config.sdk
    release = (config.release or "").replace("{version}", port.sdk or config.version or "")
    return str(port.working_copy() or release)


def build_folder(port: Port) -> Path:
    identity = f"{port.folder} {sdk_argument(port)} {sys.base_prefix} {sys.version}"
    return cache_folder() / "builds" / hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]


def expand(port: Port, text: str) -> str:
    """Fill in the placeholders of a command's argument or an `env` value."""
    values = {"python": sys.executable, "build": build_folder(port), "sdk": sdk_argument(port)}
    return re.sub(r"\{(python|build|sdk)\}", lambda found: str(values[found[1]]), text)


def port_environment(port: Port) -> dict[str, str]:
    own = {name: expand(port, value) for name, value in port.config.env.items()}
    return {"PATH": toolchains.search_path()} | own


def outputs_in_sdk(port: Port) -> set[str]:
    """The files that builds have written among the SDK's own."""
    record = _last_build(port)
    return record.outputs if record else set()


async def build(port: Port, children: Children, read_sdk: Callable[[], Digests]) -> None:
    """Run the build's commands, unless `build.inputs` and the SDK are as they were last time."""
    toolchains.require(port.config.programs)
    if port.config.build is None:
        return
    folder = build_folder(port)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        async with _locked(folder / _LOCK):
            last, recipe = _last_build(port), _recipe(port)
            before = await asyncio.to_thread(read_sdk)
            if last and recipe is not None and (last.recipe, last.sdk) == (recipe, before):
                return
            outputs = last.outputs if last else set()
            # What was compiled from a file that is now deleted would stay, and be tested.
            if last and last.sdk.keys() - before.keys() - outputs:
                _empty(folder)
            _save(port, _Record(None, before, outputs))
            for command in port.config.build.commands:
                await _run(port, [expand(port, argument) for argument in command], children)
            after = await asyncio.to_thread(read_sdk)
            _save(port, _record_of(port, recipe, before, after, outputs))
    except OSError as error:
        raise KitError(f"the build could not run: {error}") from None


def _record_of(
    port: Port, recipe: str | None, before: Digests, after: Digests, earlier_outputs: set[str]
) -> _Record:
    """Outputs are recorded as the build left them, and sources as it found them.

    So a build that writes inside the SDK is cached, and an edit during a build is built next time.
    """
    rewritten = [name for name in before if after.get(name) != before[name]]
    outputs = earlier_outputs | (after.keys() - before.keys())
    if rewritten and (copy := port.working_copy()):
        outputs.update(git.ignored(copy, rewritten))
    sources = {name: digest for name, digest in before.items() if name not in outputs}
    made = {name: digest for name, digest in after.items() if name in outputs}
    return _Record(recipe, sources | made, set(made))


def _last_build(port: Port) -> _Record | None:
    try:
        text = (build_folder(port) / _RECORD).read_bytes()
        return msgspec.convert(json.loads(text), _Record)
    except (OSError, ValueError):
        return None


def _save(port: Port, record: _Record) -> None:
    # The standard library's JSON can hold a file name that is not UTF-8.
    with replacing(build_folder(port) / _RECORD) as stream:
        stream.write(json.dumps(msgspec.to_builtins(record)).encode())


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            # Go, for one, makes the folders of its module cache read-only.
            for inner, _, _ in os.walk(path):
                os.chmod(inner, 0o700)
            shutil.rmtree(path)
        elif path.name != _LOCK:
            path.unlink()


@asynccontextmanager
async def _locked(path: Path) -> AsyncIterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await asyncio.sleep(0.1)  # Polled, so that Ctrl-C need not wait for another run.
    try:
        yield
    finally:
        lock.release()


def _recipe(port: Port) -> str | None:
    """A digest of the commands, their programs and `build.inputs`. None if there are no inputs."""
    config = port.config
    if config.build is None or config.build.inputs is None:
        return None
    programs = [os.path.realpath(toolchains.find(name) or "") for name in config.programs]
    facts = config.build.commands, config.env, [(p, os.path.getmtime(p)) for p in programs]
    total = hashlib.sha256(repr(facts).encode())
    for pattern in config.build.inputs:
        # `dir/**` is meant to match files, which pathlib does only from Python 3.13.
        found = port.folder.glob(f"{pattern}/*" if pattern.endswith("**") else pattern)
        files = sorted(path for path in found if path.is_file())
        if not files:
            raise KitError(f"the build input {pattern!r} matches no file")
        for file in files:
            total.update(os.fsencode(file) + hashlib.sha256(file.read_bytes()).digest())
    return total.hexdigest()


async def _run(port: Port, command: list[str], children: Children) -> None:
    # A file, not a pipe, which a daemon that the build starts would hold open.
    with tempfile.TemporaryFile() as output:
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=port.folder,
                env=build_environment() | port_environment(port) | children.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise KitError(f"the build could not start {command[0]!r}: {error}") from None
        children.adopt(process.pid)
        try:
            ending = f"exited with status {await asyncio.wait_for(process.wait(), BUILD_SECONDS)}"
        except TimeoutError:
            ending = f"ran for more than {BUILD_SECONDS} s"
        finally:
            children.kill_group(process.pid)
        if await process.wait() != 0:
            output.seek(max(0, output.seek(0, os.SEEK_END) - 8192))
            said = output.read().decode(errors="replace")
            raise KitError(f"the build step `{' '.join(command)}` {ending}\n{said}")
