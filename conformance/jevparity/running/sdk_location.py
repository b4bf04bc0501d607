"""Where an adapter loaded its SDK from: as it says, or else as its Python interpreter tells."""

import asyncio
import os
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from jevparity.errors import KitError
from jevparity.ports import git
from jevparity.ports.config import Port
from jevparity.ports.process import AdapterFault
from jevparity.running.sdk_files import digests
from jevparity.running.session import Session

# What PYTHONVERBOSE prints for a source file, with bytecode that is current and without.
_LOADED = re.compile(r"^# (?:.*\.pyc matches|code object from) (.+\.py)$", re.M)


async def sdk_location(session: Session) -> Path | None:
    hello, port = session.hello, session.port
    if hello is None:
        return None
    if hello.sdk.location:
        return as_path(hello.sdk.location, port.folder)
    is_python = "python" in " ".join([hello.runtime, *port.config.command]).lower()
    if not is_python or port.working_copy() is None:
        return None
    imported = await _imported_files(session)
    return await asyncio.to_thread(python_sdk_among, imported, hello.sdk.name, port)


def as_path(location: str, folder: Path) -> Path | None:
    """A path, or a URL such as JavaScript and Java give. None if it can be neither."""
    try:
        if location.startswith(("file:", "jar:file:")):
            location = unquote(urlsplit(location.removeprefix("jar:")).path).partition("!/")[0]
        return Path(os.path.realpath(folder / location))
    except ValueError:
        return None


def python_sdk_among(imported: list[Path], sdk_name: str, port: Port) -> Path | None:
    """The module that has the SDK's name; or a package of the working copy's; or the kit's own."""
    modules: dict[str, Path] = {}
    for file in imported:
        module = file.parent if file.name == "__init__.py" else file.with_suffix("")
        if not (module.parent / "__init__.py").exists():
            modules.setdefault(module.name, file.resolve())
    if named := modules.get(re.sub(r"\W", "_", sdk_name.lower())):
        return named
    copy = port.working_copy() or port.folder
    checkout = None if port.names_working_copy() else git.checkout_of(copy)
    top = checkout.top if checkout else copy
    names = git.tracked(top) if checkout else digests(top)
    packages = {Path(top, name).parent for name in names if Path(name).name == "__init__.py"}
    own = {path.name for path in packages if path.parent not in packages} - sys.stdlib_module_names
    candidates = [file for name, file in modules.items() if name in own]
    inside = [file for file in candidates if file.parent in packages]
    return next(iter(inside + candidates), modules.get("jevjudge"))


async def _imported_files(session: Session) -> list[Path]:
    """Start the adapter once more, and have Python name each file that it imports."""
    with tempfile.NamedTemporaryFile() as log:
        launcher = ["sh", "-c", 'export PYTHONVERBOSE=1; exec "$@" 2>"$0"', log.name]
        with suppress(AdapterFault, KitError):
            await session.start_once(launcher)
        return [session.port.folder / name for name in _LOADED.findall(os.fsdecode(log.read()))]
