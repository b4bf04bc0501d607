"""Renders the scoreboard for so many SDKs, and keeps nothing: `scoreboard_pages.py COUNT`."""

import sys
from itertools import cycle
from pathlib import Path

from msgspec.structs import replace

sys.path.insert(0, str(Path(__file__).parents[1]))
from manual import scoreboard
from manual.scoring import Sdk

numbered = zip(range(int(sys.argv[1])), cycle(scoreboard.committed_sdks()))
scoreboard.files([Sdk(replace(sdk.verdict, driver=f"sdk-{n}"), sdk.audit) for n, sdk in numbered])
