"""Builds a port into the user's cache, and says where its SDK came from."""

import asyncio
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

from jevparity.errors import KitError
from jevparity.ports import toolchains
from jevparity.ports.children import Children
from jevparity.ports.config import Port
from jevparity.ports.environment import cache_folder
from jevparity.results import Source

BUILD_SECONDS = 900
_VERSION = re.compile(r"\d[\w.+-]*")
_NOT_SOURCE = {"build", "target", "venv"}


def working_copy(port: Port) -> Path | None:
    """The path that `--sdk` names, unless it names a release."""
    if port.sdk is None or (_VERSION.fullmatch(port.sdk) and not Path(port.sdk).is_file()):
        return None
    if not Path(port.sdk).exists():
        raise KitError(f"--sdk {port.sdk}: neither a version nor a path that exists")
    return Path(port.sdk).resolve()


def _sdk_argument(port: Port) -> str:
    config = port.config.sdk
    release = (config.release or "").replace("{version}", port.sdk or config.version or "")
    return str(working_copy(port) or release)


def build_folder(port: Port) -> Path:
    identity = f"{port.folder} {_sdk_argument(port)} {sys.base_prefix} {sys.version}"
    return cache_folder() / "builds" / hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]


def expand(port: Port, text: str) -> str:
    """Fill in the placeholders of a command's argument or an `env` value."""
    values = {"python": sys.executable, "build": build_folder(port), "sdk": _sdk_argument(port)}
    return re.sub(r"\{(python|build|sdk)\}", lambda found: str(values[found[1]]), text)


def port_environment(port: Port) -> dict[str, str]:
    own = {name: expand(port, value) for name, value in port.config.env.items()}
    return {"PATH": toolchains.search_path()} | own


def source_of(port: Port) -> Source:
    copy = working_copy(port)
    if copy is None and port.config.sdk.release:
        return Source(f"release {_sdk_argument(port)}")
    if copy is None and port.bundled:
        return Source("bundled with the kit")
    if copy is not None and copy.is_file():
        return Source(f"the file {copy.name}")
    folder = copy or port.folder / port.config.sdk.path
    commit = _git(folder, "rev-parse", "HEAD")
    changes = _git(folder, "status", "--porcelain", "--untracked-files=no") if commit else None
    return Source("working copy", commit, dirty=bool(changes))


def _git(folder: Path, *arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, capture_output=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()


async def build(port: Port, children: Children) -> None:
    """Run the build's commands, unless its listed inputs are as they were for the last build."""
    toolchains.require(port.config.programs)
    if port.config.build is None:
        return
    folder = build_folder(port)
    stamp = folder / ".built"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        async with _locked(folder / ".lock"):
            content = _content_digest(port) if port.config.build.inputs else None
            if content is not None and stamp.exists() and stamp.read_text() == content:
                return
            stamp.unlink(missing_ok=True)
            for command in port.config.build.commands:
                await _run(port, [expand(port, argument) for argument in command], children)
            stamp.write_text(content or "")
    except OSError as error:
        raise KitError(f"the build could not run: {error}") from None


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


def _content_digest(port: Port) -> str:
    config = port.config
    assert config.build is not None
    programs = [os.path.realpath(toolchains.find(name) or "") for name in config.programs]
    facts = config.build.commands, config.env, [(p, os.path.getmtime(p)) for p in programs]
    total = hashlib.sha256(repr(facts).encode())
    files = list(_source_files(working_copy(port)))
    for pattern in config.build.inputs or ():
        # `dir/**` is meant to match files, which pathlib does only from Python 3.13.
        found = port.folder.glob(f"{pattern}/*" if pattern.endswith("**") else pattern)
        matched = [path for path in found if path.is_file()]
        if not matched:
            raise KitError(f"the build input {pattern!r} matches no file")
        files += matched
    for file in sorted(files):
        total.update(os.fsencode(file) + hashlib.sha256(file.read_bytes()).digest())
    return total.hexdigest()


def _source_files(root: Path | None) -> Iterator[Path]:
    if root is None or root.is_file():
        yield from filter(None, [root])
        return
    for folder, children, names in os.walk(root):
        top = Path(folder) == root
        children[:] = [
            name
            for name in children
            if not name.startswith(".")
            and not name.endswith((".egg-info", "__pycache__", "node_modules"))
            and not (top and name in _NOT_SOURCE)
        ]
        yield from filter(Path.is_file, (Path(folder, name) for name in names))


async def _run(port: Port, command: list[str], children: Children) -> None:
    # A file, not a pipe, which a daemon that the build starts would hold open.
    with tempfile.TemporaryFile() as output:
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=port.folder,
                env=os.environ | port_environment(port) | children.environment,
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
