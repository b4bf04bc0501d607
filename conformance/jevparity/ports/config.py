"""port.toml."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from jevparity import catalogue
from jevparity.errors import KitError, unknown
from jevparity.files import DRIVERS
from jevparity.ports import one_function
from jevparity.results import KnownFailure
from jevparity.schemas import read_checked_toml

_VERSION = re.compile(r"\d[\w.+-]*")


class Build(msgspec.Struct, frozen=True):
    commands: list[list[str]]
    inputs: list[str] | None = None


class SdkConfig(msgspec.Struct, frozen=True):
    path: str | None = None
    version: str | None = None
    release: str | None = None


class RuntimeConfig(msgspec.Struct, frozen=True):
    version: str | None = None
    packages: list[str] = []


class Config(msgspec.Struct, frozen=True):
    """fixtures/schemas/port.json describes each key."""

    name: str
    command: list[str]
    description: str = ""
    sample: bool = False
    timeout: float = 10
    processes: int = 24
    env: dict[str, str] = {}
    programs: list[str] = []
    python: RuntimeConfig | None = None
    node: RuntimeConfig | None = None
    build: Build | None = None
    sdk: SdkConfig = SdkConfig()
    requires: list[str] = []
    profiles: list[catalogue.ProfileName] = []
    suite: int | None = None
    reproductions: str | None = None
    known_failures: list[KnownFailure] = []


class Port(msgspec.Struct, frozen=True):
    """`spec` is how the user named it, `sdk` their `--sdk`, and `python` their `--python`."""

    config: Config
    folder: Path
    spec: str
    bundled: bool
    sdk: str | None = None
    python: str | None = None
    is_one_function: bool = False

    def working_copy(self) -> Path | None:
        """The SDK's folder or archive. None if a release is under test."""
        if self.config.sdk.release is None:
            return Path(os.path.realpath(self.folder / (self.config.sdk.path or ".")))
        if self.sdk is None or (_VERSION.fullmatch(self.sdk) and not Path(self.sdk).is_file()):
            return None
        return Path(os.path.realpath(self.sdk))

    def names_working_copy(self) -> bool:
        """False if the port's own folder stands in for it."""
        return self.sdk is not None or self.config.sdk.path is not None


def default_spec() -> str:
    """The port that is meant when none is named."""
    return "." if os.path.lexists("port.toml") else "reference"


def bundled_names() -> list[str]:
    names = (file.parent.name for file in DRIVERS.glob("*/port.toml"))
    return sorted(names, key=lambda name: (name != "reference", name))


def load_ports(
    specs: Iterable[str], sdk: str | None = None, python: str | None = None
) -> list[Port]:
    """Read each port named: a bundled name, a port.toml or its folder, or one function's file."""
    ports = [load_port(spec, sdk, python) for spec in dict.fromkeys(specs) or [default_spec()]]
    if python is not None and all(port.python is None for port in ports):
        raise KitError("--python is for a FILE.py; a port.toml asks for its Python under [python]")
    names = [port.config.name for port in ports]
    for name in {name for name in names if names.count(name) > 1}:
        raise KitError(f"two ports are named {name!r}; rename one, or change its `name`")
    takers = [port for port in ports if port.sdk]
    if sdk is not None and len(takers) != 1:
        raise KitError(
            f"--sdk needs exactly one port whose port.toml has `release` under [sdk], "
            f"such as toolnexus-python; this run has {len(takers)}"
        )
    return ports


def load_port(spec: str, sdk: str | None = None, python: str | None = None) -> Port:
    bundled = spec in bundled_names()
    path = DRIVERS / spec if bundled else Path(spec)
    if path.suffix in one_function.SUFFIXES and not path.is_dir():
        return _one_function_port(spec, python)
    if not path.exists():
        raise KitError(
            f"{unknown('port', spec, bundled_names())} (or give the path of a port.toml)"
        )
    file = path / "port.toml" if path.is_dir() else path
    config = msgspec.convert(read_checked_toml(file, "port"), Config)
    try:
        catalogue.expanded(config.requires)
        check_known(config.known_failures)
        if (config.suite or 0) > catalogue.SUITE_VERSION:
            raise KitError(f"it pins suite {config.suite}, which is newer than this kit's")
    except KitError as error:
        raise KitError(f"{file}: {error}") from None
    port = Port(config, file.parent.resolve(), spec, bundled, sdk if config.sdk.release else None)
    copy = port.working_copy()
    if copy is not None and not copy.exists():
        if port.sdk:
            raise KitError(f"--sdk {port.sdk}: neither a version nor a path that exists")
        raise KitError(f"{file}: sdk.path: {config.sdk.path!r} does not exist")
    return port


def _one_function_port(spec: str, python: str | None) -> Port:
    file = Path(os.path.realpath(spec))
    if not file.is_file():
        raise KitError(f"{spec}: there is no such file")
    config = msgspec.convert(one_function.settings(file, python), Config)
    python = python if file.suffix == ".py" else None
    return Port(config, file.parent, spec, bundled=False, python=python, is_one_function=True)


def check_known(entries: Iterable[KnownFailure]) -> None:
    for entry in entries:
        catalogue.requirement(entry.requirement)
