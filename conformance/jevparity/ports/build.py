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
from jevparity.ports import git, packages, runtimes, toolchains
from jevparity.ports.children import Children
from jevparity.ports.config import Build, Port
from jevparity.ports.environment import build_environment, cache_folder

BUILD_SECONDS = 900
_OLDEST_NODE = ">=20"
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
    folder = build_folder(port)
    python = packages.python_in(folder) if port.config.python else sys.executable
    values = {"python": python, "build": folder, "sdk": sdk_argument(port)}
    return re.sub(r"\{(python|build|sdk)\}", lambda found: str(values[found[1]]), text)


def port_environment(port: Port) -> dict[str, str]:
    own = {name: expand(port, value) for name, value in port.config.env.items()}
    folders = [toolchains.search_path()]
    if port.config.node:
        folders.insert(0, str(packages.node_in(build_folder(port)).parent))
    return {"PATH": os.pathsep.join(folders)} | own


def outputs_in_sdk(port: Port) -> set[str]:
    """The files that builds have written among the SDK's own."""
    record = _last_build(port)
    return record.outputs if record else set()


async def build(port: Port, children: Children, read_sdk: Callable[[], Digests]) -> None:
    """Run the build's commands, unless `build.inputs` and the SDK are as they were last time."""
    config = port.config
    toolchains.require(config.programs)
    if not (config.build or config.python or config.node):
        return
    folder = build_folder(port)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        async with _locked(folder / _LOCK):
            last, recipe = _last_build(port), _recipe(port)
            before = await asyncio.to_thread(read_sdk)
            is_same = last and recipe is not None and (last.recipe, last.sdk) == (recipe, before)
            if is_same and _has_runtimes(port):
                return
            outputs = last.outputs if last else set()
            # What was compiled from a file that is now deleted would stay, and be tested.
            if last and last.sdk.keys() - before.keys() - outputs:
                _empty(folder)
            _save(port, _Record(None, before, outputs))
            await _install_packages(port, children)
            for command in config.build.commands if config.build else []:
                await _run(port, [expand(port, argument) for argument in command], children)
            after = await asyncio.to_thread(read_sdk)
            _save(port, _record_of(port, recipe, before, after, outputs))
    except OSError as error:
        raise KitError(f"the build could not run: {error}") from None


def _has_runtimes(port: Port) -> bool:
    """A build only links to its Python or Node, which may since have been uninstalled."""
    folder = build_folder(port)
    has_python = port.config.python is None or packages.python_in(folder).exists()
    return has_python and (port.config.node is None or packages.node_in(folder).exists())


async def _install_packages(port: Port, children: Children) -> None:
    folder, commands = build_folder(port), []
    if python := port.config.python:
        interpreter = Path(sys.executable)
        if python.version:
            interpreter = await _runtime(port, runtimes.PYTHON, python.version, children)
        names = [expand(port, name) for name in python.packages]
        from_source = port.working_copy() is not None
        commands += packages.python_commands(interpreter, folder, names, from_source=from_source)
    if node := port.config.node:
        program = await _runtime(port, runtimes.NODE, node.version or _OLDEST_NODE, children)
        packages.link_node(program, folder)
        commands += packages.node_commands(folder, [expand(port, name) for name in node.packages])
    for command in commands:
        await _run(port, command, children)


async def _runtime(port: Port, runtime: runtimes.Runtime, wanted: str, children: Children) -> Path:
    """The program of that version, installed first if this machine has none."""
    prefix = runtimes.conda_prefix(runtime, wanted)
    prefix.parent.mkdir(exist_ok=True)
    async with _locked(prefix.with_name(prefix.name + _LOCK)):
        if found := await asyncio.to_thread(runtimes.find, runtime, wanted):
            return found
        await _run(port, runtimes.install_command(runtime, wanted), children)
        return prefix / "bin" / runtime.program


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
    """A digest of all that the build is made with. None if its commands name no inputs."""
    config = port.config
    steps = config.build or Build(commands=[], inputs=[])
    if steps.inputs is None:
        return None
    programs = [os.path.realpath(toolchains.find(name) or "") for name in config.programs]
    dated = [(program, os.path.getmtime(program)) for program in programs]
    facts = steps.commands, config.python, config.node, config.env, dated
    total = hashlib.sha256(repr(facts).encode())
    for pattern in steps.inputs:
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
