"""What a server says stays text, in a terminal and in Markdown."""

import re


def plain(text: str) -> str:
    """One line, with no control characters."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def code(text: str) -> str:
    """An inline code span that the text cannot close."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text.strip() else ""
    return f"{ticks}{padding}{plain(text)}{padding}{ticks}"
