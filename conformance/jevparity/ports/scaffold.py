"""A new port's files, copied from the bundled ones of its language."""

import os
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from jevparity.errors import KitError
from jevparity.files import DRIVERS, PIPES, replacing
from jevparity.ports import languages

MARKER = "YOUR SDK"
_PORT_FILE = Path("port.toml")


def scaffold(driver: str, folder: Path, profiles: Sequence[str] = ()) -> list[str]:
    """Write a whole port with its sample SDK. Returns each place marked for the maintainer."""
    return _write(_with_own_pipe(_port_files(DRIVERS / driver)), folder, profiles)


def scaffold_client(source: Path, folder: Path) -> list[str]:
    """As `scaffold`, but only a client's adapter and its pipe, from a language's folder."""
    files = _port_files(source / languages.FOLDER / "client")
    for name in map(Path, languages.every_language()[source].client_files):
        is_shared = name.parts[0] == ".."
        files[Path(name.name) if is_shared else name] = (source / name).read_bytes()
    return _write(files, folder, ["client"])


def _write(files: dict[Path, bytes], folder: Path, profiles: Sequence[str]) -> list[str]:
    """Overwrites nothing."""
    config = _own_config(files[_PORT_FILE].decode(), folder, profiles)
    files = files | {_PORT_FILE: config.encode()}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise KitError(f"{folder / taken[0]} exists already; nothing was written")
    for name, content in files.items():
        with replacing(folder / name) as stream:
            stream.write(content)
    return [
        f"{folder / name}:{number}"
        for name, content in files.items()
        for number, line in enumerate(content.splitlines(), 1)
        if MARKER.encode() in line
    ]


def _port_files(source: Path) -> dict[Path, bytes]:
    names = sorted(file.relative_to(source) for file in source.rglob("*") if file.is_file())
    return {
        name: (source / name).read_bytes()
        for name in names
        if name.parts[0] != languages.FOLDER and "__pycache__" not in name.parts
    }


def _with_own_pipe(files: dict[Path, bytes]) -> dict[Path, bytes]:
    """If the files name a shared pipe library, put it beside them and name it there."""
    for pipe in PIPES.glob("*/pipe.*"):
        shared = f"../{PIPES.name}/{pipe.parent.name}".encode()
        if any(shared in content for content in files.values()):
            repointed = {name: content.replace(shared, b".") for name, content in files.items()}
            return repointed | {Path(pipe.name): pipe.read_bytes()}
    return files


def _own_config(text: str, folder: Path, profiles: Sequence[str]) -> str:
    config = tomlkit.parse(text)
    config["name"] = "".join(filter(str.isprintable, folder.resolve().name))[:80] or "port"
    for key in ("description", "sample"):
        config.pop(key, None)
    if profiles:
        config["profiles"] = list(profiles)
    # It leads into the kit, and would hide the maintainer's own.
    if list(config.get("env", {})) == ["PYTHONPATH"]:
        del config["env"]
    return tomlkit.dumps(config).rstrip() + "\n"
