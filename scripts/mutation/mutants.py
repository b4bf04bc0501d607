"""Every mutant that cosmic-ray's operators make of jevjudge, as text. No file is changed."""

import ast
import copy
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast

# The contract says nothing of gateway presets, or of judges and corpora kept in files.
LEFT_OUT = {"gateways", "judge_files", "documents"}
Position = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Mutant:
    """`place`, `line` and `becomes` name it in a way that edits elsewhere do not change."""

    module: str
    place: str
    line: str
    becomes: str
    source: str
    reached_by: range | None
    """The lines of its statement, or None if that runs on import."""

    @property
    def key(self) -> str:
        return f"{self.place}\n{self.line}\n{self.becomes}"


def sources(package: Path) -> dict[str, str]:
    """The text of each module but the packages', by its name within jevjudge."""
    return {
        ".".join(file.relative_to(package).with_suffix("").parts): file.read_text("utf-8")
        for file in sorted(package.rglob("*.py"))
        if file.stem != "__init__"
    }


def mutants_of(module: str, source: str) -> Iterator[Mutant]:
    tree, lines = ast.parse(source), source.splitlines()
    types = list(_type_spans(tree))
    seen = {source}
    repeats: Counter[tuple[str, str, str]] = Counter()
    for position, mutated in _mutations(source):
        if mutated in seen or any(start <= position < end for start, end in types):
            continue
        seen.add(mutated)
        row, becomes = position[0] - 1, "(removed)"
        if mutated.count("\n") == source.count("\n"):
            row = os.path.commonprefix([source, mutated]).count("\n")  # noqa: RUF071
            becomes = mutated.splitlines()[row].strip()
        names, reached_by = _whereabouts(tree, position[0])
        name = f"{module}:{'.'.join(names)}".rstrip(":"), lines[row].strip(), becomes
        repeats[name] += 1
        suffix = f" ({repeats[name]})" if repeats[name] > 1 else ""
        yield Mutant(module, name[0], name[1], becomes + suffix, mutated, reached_by)


@cache
def _operators() -> list[Any]:
    """All that need no configuring, as in a default run of cosmic-ray."""
    kinds = map(plugins.get_operator, sorted(plugins.operator_names()))
    return [kind() for kind in kinds if not kind.arguments()]


def _mutations(source: str) -> Iterator[tuple[Position, str]]:
    offsets = [0]
    for line in source.split("\n"):
        offsets.append(offsets[-1] + len(line) + 1)
    for node in ast_nodes(get_ast(source)):
        for operator in _operators():
            for index, (position, _) in enumerate(operator.mutation_positions(node)):
                # Only the node is copied: cosmic-ray's own way parses the file for each mutant.
                changed = operator.mutate(
                    copy.deepcopy(node, {id(node.parent): node.parent}), index
                )
                end = offsets[node.end_pos[0] - 1] + node.end_pos[1]
                start = end - len(node.get_code())
                text = "" if changed is None else changed.get_code()
                yield position, source[:start] + text + source[end:]


def _type_spans(tree: ast.Module) -> Iterator[tuple[Position, Position]]:
    """Annotations and aliases. `str + None` dies on import, which says nothing of the suite."""
    for node in ast.walk(tree):
        found = [getattr(node, "annotation", None), getattr(node, "returns", None)]
        if isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias":
            found.append(node.value)
        if isinstance(node, ast.ClassDef):
            found += node.bases
        for part in filter(None, found):
            yield (part.lineno, part.col_offset), (part.end_lineno, part.end_col_offset)


def _whereabouts(tree: ast.Module, row: int) -> tuple[list[str], range | None]:
    names: list[str] = []
    node: ast.AST = tree
    rows, in_function = None, False
    while inner := next((child for child in _statements(node) if row in _rows(child)), None):
        in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.append(inner.name)
        node, rows = inner, _rows(inner)
    return names, rows if in_function else None


def _statements(node: ast.AST) -> list[Any]:
    return [n for n in ast.iter_child_nodes(node) if isinstance(n, ast.stmt | ast.ExceptHandler)]


def _rows(node: Any) -> range:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    return range(first, node.end_lineno + 1)
