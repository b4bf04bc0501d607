"""The reference's adapter, on a jevjudge with the patch that the first argument names."""

import runpy
import sys
from pathlib import Path

from jevparity.files import DRIVERS

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.broken.patches import PATCHES

PATCHES[sys.argv[1]].apply()
runpy.run_path(str(DRIVERS / "reference/adapter.py"), run_name="__main__")
