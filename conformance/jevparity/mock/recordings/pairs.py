"""Finds the response that is saved beside a request, by the names of the two files."""

import re
from pathlib import Path

_REQUEST_WORD = re.compile(r"(?<![A-Za-z])(request|req|REQUEST|REQ)(?![A-Za-z])|Request(?![a-z])")
_RESPONSE_WORDS = ("response", "resp", "res", "reply")


def response_beside(request_file: Path) -> Path | None:
    """For `a.request.json` or `a.json`, `a.response.json`; and likewise in other spellings."""
    stem = request_file.stem
    if found := list(_REQUEST_WORD.finditer(stem)):
        before, after = stem[: found[-1].start()], stem[found[-1].end() :]
        cases = (str.lower, str.title, str.upper)
        stems = [before + case(word) + after for word in _RESPONSE_WORDS for case in cases]
    else:
        stems = [stem + mark + word for word in _RESPONSE_WORDS for mark in "._-"]
    return next((file for file in map(request_file.with_stem, stems) if file.is_file()), None)
