"""Reads the list in a YAML cassette an item at a time, as plain data. No tag ever runs code.

Loaded whole, YAML takes some thirty times its size in memory.
"""

from collections.abc import Collection, Iterator

import yaml
from yaml._yaml import CParser
from yaml.composer import Composer
from yaml.constructor import SafeConstructor
from yaml.resolver import Resolver

from jevparity.errors import KitError

# How far aliases may blow a file up: this many times its size, with some room for a small one.
_MAX_GROWTH, _SPARE_BYTES = 10, 1 << 20


class _Loader(Composer, CParser, SafeConstructor, Resolver):
    """libyaml's parser, under the composer that can stop after one node."""

    def __init__(self, content: bytes) -> None:
        CParser.__init__(self, content)
        Composer.__init__(self)
        SafeConstructor.__init__(self)
        Resolver.__init__(self)
        self._room = _MAX_GROWTH * len(content) + _SPARE_BYTES

    def next_value(self) -> object:
        node = self.compose_node(None, 0)
        if self.anchors:
            self._spend_room(node)
        return self.construct_document(node)

    def _spend_room(self, node: yaml.Node | None) -> None:
        pending = [node]
        while pending:
            node = pending.pop()
            self._room -= 10 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
            if self._room < 0:
                raise KitError(f"its aliases make it over {_MAX_GROWTH} times its size")
            if isinstance(node, yaml.SequenceNode):
                pending += node.value
            elif isinstance(node, yaml.MappingNode):
                pending += [side for pair in node.value for side in pair]


def _untagged(loader: _Loader, tag: str, node: yaml.Node) -> object:
    """Recorders tag values with their language's types. Text is still text, and the rest unused."""
    if not isinstance(node, yaml.ScalarNode):
        return None
    return loader.construct_yaml_binary(node) if tag == "!binary" else node.value  # Ruby's tag.


_Loader.add_multi_constructor("", _untagged)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def yaml_items(content: bytes, keys: Collection[str]) -> Iterator[object]:
    """The items of each document that is a list, or that has a list under one of these keys."""
    loader = _Loader(content)
    try:
        while not loader.check_event(yaml.StreamEndEvent):
            if loader.check_event(yaml.SequenceStartEvent):
                yield from _items(loader)
            elif loader.check_event(yaml.MappingStartEvent):
                yield from _items_under(loader, keys)
            else:
                loader.get_event()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise KitError(f"not valid YAML, at line {line}: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        raise KitError(f"not valid YAML, at byte {error.position}: {error.reason}") from None
    except RecursionError:
        raise KitError("not valid YAML: it nests too deeply") from None
    except (ValueError, KeyError):  # The message would quote the value, which may be a key.
        raise KitError("not valid YAML: a value is not of the type that its tag names") from None


def _items(loader: _Loader) -> Iterator[object]:
    loader.get_event()
    while not loader.check_event(yaml.SequenceEndEvent):
        yield loader.next_value()
    loader.get_event()


def _items_under(loader: _Loader, keys: Collection[str]) -> Iterator[object]:
    loader.get_event()
    while not loader.check_event(yaml.MappingEndEvent):
        if loader.next_value() in keys and loader.check_event(yaml.SequenceStartEvent):
            yield from _items(loader)
        else:
            loader.next_value()
    loader.get_event()
