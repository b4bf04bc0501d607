"""A new port's files, copied from the bundled sample in its language."""

from pathlib import Path

import tomlkit

from jevparity.errors import KitError
from jevparity.files import DRIVERS, PIPES, read_text, replacing

MARKER = "YOUR SDK"


def scaffold(driver: str, folder: Path) -> list[str]:
    """Write the files, overwriting none. Returns each place that is marked for the maintainer."""
    source = DRIVERS / driver
    files = {
        file.relative_to(source): file.read_bytes()
        for file in sorted(source.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }
    for pipe in PIPES.glob("*/pipe.*"):
        shared = f"../pipes/{pipe.parent.name}".encode()
        if any(shared in content for content in files.values()):
            files = {name: content.replace(shared, b".") for name, content in files.items()}
            files[Path(pipe.name)] = pipe.read_bytes()
    if taken := [name for name in files if (folder / name).exists()]:
        raise KitError(f"{folder / taken[0]} exists already; nothing was written")
    config = tomlkit.parse(read_text(source / "port.toml"))
    config["name"] = "".join(filter(str.isprintable, folder.resolve().name))[:80] or "port"
    for key in ("description", "sample"):
        config.pop(key, None)
    if driver == "reference":
        del config["env"]
    files[Path("port.toml")] = tomlkit.dumps(config).encode()
    for name, content in files.items():
        with replacing(folder / name) as stream:
            stream.write(content)
    return [
        f"{folder / name}:{number}"
        for name, content in files.items()
        for number, line in enumerate(content.splitlines(), 1)
        if MARKER.encode() in line
    ]
