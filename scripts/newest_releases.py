"""For the workflow that reruns each real SDK's driver on that SDK's newest release.

python scripts/newest_releases.py          the drivers, as JSON for a job matrix
python scripts/newest_releases.py DRIVER   the newest version of that driver's SDK
"""

import json
import re
import subprocess
import sys

from jevparity.ports.audit import real_sdks
from jevparity.ports.config import SdkConfig, load_port


def lookup(sdk: SdkConfig) -> tuple[list[str], str]:
    """The package manager's command, and a pattern for the version in its output."""
    release = sdk.release or ""
    if found := re.fullmatch(r"(.+)@=\{version\}", release):
        return ["cargo", "info", "--color", "never", found[1]], r"^version: (\S+)"
    if found := re.fullmatch(r"(.+)@\{version\}", release):
        return ["npm", "view", found[1], "version"], r"^(\d\S*)"
    if found := re.fullmatch(r"([^\[]+)(\[.*\])?==\{version\}", release):
        # The driver may ask for a newer Python than this one.
        pip = [sys.executable, "-m", "pip", "index", "versions", "--ignore-requires-python"]
        is_pre_release = re.search(r"\d(a|b|rc|\.dev)\d", sdk.version or "")
        return [*pip, *(["--pre"] if is_pre_release else []), found[1]], r"^\S+ \((\S+)\)"
    raise SystemExit(f"no package manager names a release as {release!r}")


def newest(driver: str) -> str:
    command, pattern = lookup(load_port(driver).config.sdk)
    said = subprocess.check_output(command, text=True)
    if (found := re.search(pattern, said, re.MULTILINE)) is None:
        raise SystemExit(f"`{' '.join(command)}` named no version:\n{said}")
    return found[1]


if __name__ == "__main__":
    print(newest(sys.argv[1]) if sys.argv[1:] else json.dumps(real_sdks()))
