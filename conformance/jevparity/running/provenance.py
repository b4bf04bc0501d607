"""Which code a run tests. A commit is recorded only for code that the commit vouches for."""

import sys
from pathlib import Path

from msgspec.structs import replace

from jevparity.files import DRIVERS
from jevparity.ports import git
from jevparity.ports.build import Digests, build_folder, outputs_in_sdk, sdk_argument
from jevparity.ports.config import Port
from jevparity.results import Source
from jevparity.running.sdk_files import combined, digests, file_digest, without_by_products

OUTSIDE = "code from outside the working copy"
_NOTES = (".md", ".txt", ".xml", ".html")
_MANIFESTS = {"CMakeLists.txt", "pom.xml", "requirements.txt"}
_ENTRY_POINTS = ("__init__", "index", "lib", "mod")
_INSTALL_FOLDERS = {"site-packages", "dist-packages", "node_modules"}


def build_inputs(port: Port) -> Digests:
    """What a build depends on, whatever `build.inputs` lists."""
    copy = port.working_copy()
    if copy is None:
        named = port.config.sdk.path
        return digests(port.folder / named) if named else {}
    files = digests(copy)
    if not port.bundled and not port.names_working_copy() and (checkout := _checkout(port)):
        # With no `sdk.path`, the SDK may be anywhere in the repository.
        changes = _changes(port, checkout)
        inside = [name for name in changes if (checkout.top / name).is_relative_to(copy)]
        elsewhere = {name: changes[name] for name in changes.keys() - inside}
        files["<the rest of the repository>"] = checkout.commit + combined(elsewhere)
    return files


def declared_source(port: Port) -> Source:
    """The code that the port says it tests, as it stands before the build."""
    copy = port.working_copy()
    if copy is None:
        return Source(f"release {sdk_argument(port)}")
    if port.bundled and port.sdk is None:
        return Source("bundled with the kit")
    if copy.is_file():
        return Source(f"the file {copy.name}")
    if (checkout := _checkout(port)) is None:
        return Source("working copy")
    changes = _changes(port, checkout)
    content = combined(changes | {"<commit>": checkout.commit})
    return Source("working copy", checkout.commit, dirty=bool(changes), content=content)


def actual_source(port: Port, declared: Source, location: Path | None) -> Source:
    """The declared source, put right by the place that the adapter really loaded its SDK from."""
    copy = port.working_copy()
    source = replace(declared, content=declared.content or combined(_own_files(port)))
    if location is None:
        return source
    source = replace(source, loaded_from=_shown(port, location))
    if copy is None or copy.is_file():
        is_declared = location.is_relative_to(build_folder(port).resolve())
    else:
        is_declared = _is_made_from(port, copy, location)
    if is_declared:
        return source
    content = combined(digests(_package_of(location)) | {"<declared>": source.content or ""})
    origin = OUTSIDE if declared.origin == "working copy" else declared.origin
    return Source(origin, content=content, loaded_from=source.loaded_from)


def _checkout(port: Port) -> git.Checkout | None:
    """None too for a folder that only happens to lie inside a repository."""
    copy = port.working_copy()
    if copy is None:
        return None
    if not git.tracked(copy) and (port.names_working_copy() or git.ignored(copy, ["."])):
        return None
    return git.checkout_of(copy)


def _scope(port: Port, copy: Path) -> Path:
    """The folder that the SDK must lie in: the one named, or else the port's whole repository."""
    checkout = None if port.names_working_copy() or port.bundled else _checkout(port)
    return checkout.top if checkout else copy


def _changes(port: Port, checkout: git.Checkout) -> Digests:
    """Uncommitted changes anywhere in the repository, and the SDK's untracked sources."""
    copy = port.working_copy() or port.folder
    scope = copy if port.names_working_copy() else checkout.top
    outputs = {copy / name for name in outputs_in_sdk(port)}
    tops = {checkout.top, copy, port.folder}
    untracked = [
        path
        for path in checkout.untracked
        if path.is_relative_to(scope) and path not in outputs and not _is_note(path, tops)
    ]
    paths = [*checkout.changed, *without_by_products(untracked, checkout.top)]
    return {str(path.relative_to(checkout.top)): combined(digests(path)) for path in paths}


def _own_files(port: Port) -> Digests:
    copy = port.working_copy()
    if copy is None:
        return {"<release>": sdk_argument(port)}
    outputs, tops = outputs_in_sdk(port), {copy, port.folder}
    return {
        name: digest
        for name, digest in digests(copy).items()
        if name not in outputs and not _is_note(copy / name, tops)
    }


def _is_note(path: Path, tops: set[Path]) -> bool:
    """People and CI jobs leave notes and test results at the top of a project."""
    return path.suffix in _NOTES and path.parent in tops and path.name not in _MANIFESTS


def _is_made_from(port: Port, copy: Path, location: Path) -> bool:
    scope, build = _scope(port, copy), build_folder(port).resolve()
    if not location.exists():
        return False
    if location.is_relative_to(build):
        # A build can also fetch a release, which shows if it is a Python package.
        return not _is_python_install(location) or _is_copy_of(scope, location)
    if _is_python_install(location) and not _is_tracked(location):
        return _was_installed_from(scope, location) and _is_copy_of(scope, location)
    if not location.is_relative_to(scope):
        return _is_linked_within_repository(port, copy, location)
    if any(_holds_other_code(path) for path in location.parents if scope in path.parents):
        return False
    # Python needs no build, so a module that git ignores is a copy, and may be an old one.
    if location.suffix == ".py" and _checkout(port) and git.ignored(scope, [str(location)]):
        return _is_copy_of(scope, location)
    return True


def _holds_other_code(folder: Path) -> bool:
    """Installed dependencies, another repository, or a copy of the kit with its own jevjudge."""
    is_kit = folder == DRIVERS.parent.resolve()
    return is_kit or folder.name in _INSTALL_FOLDERS or (folder / ".git").is_dir()


def _is_linked_within_repository(port: Port, copy: Path, location: Path) -> bool:
    """A link in the working copy leads to it, and so far as there is a commit, that covers it."""
    checkout = _checkout(port)
    if checkout and not location.is_relative_to(checkout.top):
        return False
    namesakes = (copy / name for name in digests(copy) if Path(name).name == location.name)
    return any(path.resolve() == location for path in namesakes)


def _is_tracked(location: Path) -> bool:
    return location.name in git.tracked(location.parent)


def _package_of(location: Path) -> Path:
    """A package's entry point stands for its whole folder."""
    return location.parent if location.is_file() and location.stem in _ENTRY_POINTS else location


def _install_folder(location: Path) -> Path:
    named = (folder for folder in location.parents if folder.name in _INSTALL_FOLDERS)
    return next(named, _package_of(location).parent)


def _is_python_install(location: Path) -> bool:
    folder = _install_folder(location)
    return folder.name.endswith("-packages") or any(folder.glob("*.dist-info"))


def _was_installed_from(scope: Path, location: Path) -> bool:
    """Installers record the folder or wheel that they were given (PEP 610)."""
    records = _install_folder(location).glob("*.dist-info/direct_url.json")
    return any(scope.as_uri() in record.read_text("utf-8", "replace") for record in records)


def _is_copy_of(scope: Path, location: Path) -> bool:
    """Whether the installed modules are the working copy's, byte for byte."""
    package = _package_of(location)
    modules = list(package.rglob("*.py")) if package.is_dir() else [package]
    sources = {scope / name for name in git.tracked(scope) or digests(scope)}
    # The package may lie at any depth. A module that only the install has was generated for it.
    paths = sources | {file.parent for file in sources}
    namesakes = [path for path in paths if path.name == package.name]
    pairs = [
        (module, original)
        for namesake in namesakes
        for module in modules
        if (original := namesake / module.relative_to(package)) in sources
    ]
    return bool(pairs) and all(file_digest(one) == file_digest(other) for one, other in pairs)


def _shown(port: Port, location: Path) -> str:
    """The location, without a word of this machine's paths."""
    copy = port.working_copy()
    scope = _scope(port, copy) if copy else None
    places = {"<build>": build_folder(port), "<sdk>": scope, "<port>": port.folder}
    places |= {"<environment>": Path(sys.prefix), "<kit>": DRIVERS.parent}
    for name, place in places.items():
        if place is not None and location.is_relative_to(place.resolve()):
            shown = name / location.relative_to(place.resolve())
            break
    else:
        shown = "<elsewhere>" / location.relative_to(_package_of(location).parent)
    return str(shown).encode(errors="backslashreplace").decode()
