"""The worked example in docs/architecture.md is the code, and not a copy that has drifted."""

import re

from tests.support import ROOT


def test_each_piece_stands_in_the_file_that_the_page_names():
    page = (
        (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Adding a requirement")[2]
    )
    pieces = re.findall(r"is in `([\w/.]+)`[^`]*?```\w+\n(.*?)```", page, re.DOTALL)
    assert len(pieces) == 3
    for file, piece in pieces:
        assert piece in (ROOT / file).read_text("utf-8")
