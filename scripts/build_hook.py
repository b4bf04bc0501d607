"""Fails a wheel build whose checkout lost the links to the fixtures or the drivers."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class DataIsPresent(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for needed in ("fixtures/requirements.toml", "drivers/reference/port.toml"):
            if not Path(self.root, "conformance/jevparity", needed).is_file():
                raise FileNotFoundError(
                    f"conformance/jevparity/{needed} is missing: clone with core.symlinks=true"
                )
