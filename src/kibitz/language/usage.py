"""The words that a game's rules use, found before its card tables are read.

They say which columns matter: a cell that no rule reads may hold anything.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from kibitz.language.cell_text import fold
from kibitz.language.headings import heading
from kibitz.language.nodes import Fields, Items, Node

_QUOTED = r"""(?:\\?"([^"]*?)\\?"|'([^']*)'|“([^”]*)”|\u2018([^\u2019]*)\u2019)"""
_QUOTED_PROPERTY = re.compile(rf"""(?<=[\w)\]])\.(?!"[,\]]){_QUOTED}""")
_PROPERTY = re.compile(r"(?:(?<=[\w)\]])\.|\bevery\(\s*)(\w+)")
_KEYS_OF_PROPERTIES = (
    "per",
    "back",
    "type",
    "share_property",
    "differ_in_property",
    "same",
    "different",
    "run_of",
)

BUILT_IN = ("kind", "component", "owner", "holder", "cell", "container", "count")  # of any piece


@dataclass
class WordUsage:
    words: set[str] = field(default_factory=set)  # every word of the rules proper
    properties: set[str] = field(default_factory=set)  # those that stand where a property does
    values: set[str] = field(default_factory=set)  # words and quoted phrases, folded
    # The files can no longer be edited, so nothing is inferred that could get them refused.
    lenient: bool = False

    def scan(self, node: Node, key: str = "") -> None:
        """Note the properties and values in a part of the rules file."""
        if isinstance(node, Fields):
            for name, value in node.values.items():
                self.scan_text(name, are_values=" " in name or "match" in node.values)
                self.properties.update([name] if key == "when" else [])  # as in {colour: red}
                self.scan(value, name)
        elif isinstance(node, Items):
            for item in node.items:
                self.scan(item, key)
        elif key not in _KEYS_OF_PROPERTIES:
            self.scan_text(node.value)
        elif node.value != "number":  # a variable's type
            self.properties.update(heading(word.strip()) for word in node.value.split(","))

    def scan_text(self, text: str, *, are_values: bool = True) -> None:
        self.properties.update(_PROPERTY.findall(text), _quoted_properties(text))
        if are_values:
            quoted = map("".join, re.findall(_QUOTED, text))
            self.values.update(map(fold, (*re.findall(r"(?<![.\w])[^\W\d]\w*", text), *quoted)))


def words_in(text: str) -> set[str]:
    """The words of some rules, or of their JSON. `card."Cost (gold)"` has `cost_(gold)`."""
    return {*re.findall(r"\w+", text), *_quoted_properties(text)}


def _quoted_properties(text: str) -> list[str]:
    return [heading("".join(found).strip()) for found in _QUOTED_PROPERTY.findall(text)]
