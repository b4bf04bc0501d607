"""The reference's adapter, on a jevjudge with the patches that its argument names: `a+b`."""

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
for each in name.split("+"):
    (BROKEN | HIDDEN | ALLOWED)[each].apply()
runpy.run_path(str(DRIVERS / "reference/adapter.py"), run_name="__main__")
