"""The reference's adapter, on a jevjudge with the patch that the first argument names."""

import runpy
import sys
from importlib import import_module
from pathlib import Path

from jevparity.files import DRIVERS

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.broken import rounds
from tests.broken.patching import ALLOWED, BROKEN, HIDDEN

name = sys.argv[1]
if "/" in name:
    rounds.load(name.partition("/")[0])
else:
    import_module("tests.broken.patches")
(BROKEN | HIDDEN | ALLOWED)[name].apply()
runpy.run_path(str(DRIVERS / "reference/adapter.py"), run_name="__main__")
