"""Text from users and adapters stays text, in every format."""

import hashlib
import html
import re

# Controls, and the marks that reorder or break a line as it is shown.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
# A CI runner obeys `##[`, `##vso[` and the like anywhere in a line, and `::` at its start.
_RUNNER_COMMAND = re.compile(r"##[A-Za-z]*\[|^[^\S\n]*:(?=:)", re.MULTILINE)
_MARKUP = re.compile(r"[\\`*\[\]|~$#!]|(?<!\w)_|_(?!\w)|(?<=_)_|:(?=\S)|(?<=www)\.", re.ASCII)


def visible(text: str) -> str:
    """Safe for a terminal, a CI log and XML. Newlines and tabs stay."""
    shown = _INVISIBLE.sub(lambda found: _escaped(found[0]), text)
    return _RUNNER_COMMAND.sub(lambda found: found[0][:-1] + _escaped(found[0][-1]), shown)


def _escaped(character: str) -> str:
    return f"\\u{ord(character):04x}"


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n").replace("\t", "\\t")


def markdown(text: str) -> str:
    """Inline text that cannot become markup, a link or a mention."""
    escaped = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKUP.sub(r"\\\g<0>", escaped).replace("@", "@&#8203;")


def from_markdown(escaped: str) -> str:
    """The line that `markdown` was given."""
    shown = html.unescape(re.sub(r"\\(.)", r"\1", escaped).replace("@&#8203;", "@"))
    return re.sub(r"\\u(?!d[89a-f])([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), shown)


def slug(name: str) -> str:
    """For file names. A name that had to change gets a suffix, so that two never collide."""
    plain = re.sub(r"[^a-z0-9._-]+", "-", name.lower())
    return plain if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def summary(text: str) -> str:
    """Text for a line of HTML inside Markdown."""
    return html.escape(one_line(text), quote=False).replace("@", "@&#8203;")


def code(text: str) -> str:
    """An inline code span, for use outside tables."""
    ticks = _more_ticks(text, 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{one_line(text)}{padding}{ticks}"


def fenced(text: str, language: str = "text") -> str:
    ticks = _more_ticks(text, 3)
    return f"{ticks}{language}\n{visible(text).rstrip()}\n{ticks}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."


def _more_ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
