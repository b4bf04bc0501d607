"""The reference's adapter, on a jevjudge whose source is patched as it is imported."""

import runpy
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

from jevparity.files import DRIVERS

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.broken.patches import PATCHES

patch = PATCHES[sys.argv[1]]
pending = list(getattr(patch, "edits", ()))
for module in [name for name in sys.modules if pending and name.startswith("jevjudge")]:
    del sys.modules[module]
unpatched = SourceFileLoader.get_code


def get_code(loader, name):
    edits = [edit for edit in pending if name == f"jevjudge.{edit.module}"]
    if not edits:
        return unpatched(loader, name)
    source = loader.get_source(name)
    for edit in edits:
        assert source.count(edit.old) == 1, f"{edit.module} has not exactly one {edit.old!r}"
        source = source.replace(edit.old, edit.new)
        pending.remove(edit)
    return compile(source, loader.path, "exec")


SourceFileLoader.get_code = get_code
import jevjudge  # noqa: E402, F401

assert not pending, f"never imported: {pending}"
if hasattr(patch, "apply"):
    patch.apply()
sys.path.insert(0, str(DRIVERS / "reference"))
runpy.run_path(str(DRIVERS / "reference/adapter.py"), run_name="__main__")
