"""The keys of `table:`, and the lines that errors suggest adding to it."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kibitz.errors import Problem, RulesError, Span
from kibitz.language import forms
from kibitz.language.nodes import Fields, Items, Node, Text

KEYS = (
    *("file", "sheet", "encoding", "headings", "name", "copies", "players"),
    *("where", "columns", "replace"),
)

Setting = str | list["Setting"] | dict[str, "Setting"]
Settings = dict[str, Setting]
Answer = tuple[str, Settings]  # a condition in words, and what to write if it holds


class AmbiguousTable(RulesError):
    """The error for a table that can be read in more than one way. Each answer settles it."""

    def __init__(self, problems: Iterable[Problem], *answers: Settings) -> None:
        super().__init__(problems)
        self.answers = answers


@dataclass(frozen=True)
class TableOptions:
    node: Node
    values: Mapping[str, Node]

    @staticmethod
    def read(node: Node) -> TableOptions:
        if not isinstance(node, Fields):
            return TableOptions(node, {"file": forms.as_text(node, '"table"')})
        return TableOptions(node, forms.as_fields(node, '"table"', KEYS, needs=("file",)).values)

    @property
    def file(self) -> Text:
        return forms.as_text(self.values["file"], '"file"')

    def text(self, key: str) -> Text | None:
        return forms.as_text(self.values[key], f'"{key}"') if key in self.values else None

    def entries(self, key: str) -> list[tuple[Text, Node]]:
        return forms.entries(self.values.get(key), f'"{key}"')

    def encoding(self) -> str | None:
        if (given := self.text("encoding")) is None:
            return None
        try:
            "a".encode(given.value)
        except (LookupError, ValueError):
            known = "utf-8, cp1252 (Western), cp1250 (Central European), cp1251 or shift_jis"
            raise RulesError(f'no encoding "{given.value}"; try {known}', given.span) from None
        name = codecs.lookup(given.value).name
        return "cp932" if name == "shift_jis" else name  # Excel's has a few more characters

    def advice(self, answer: Settings) -> str:
        """What to type to add these settings, such as `add this under "table": ...`."""
        if isinstance(self.node, Fields) and answer.keys().isdisjoint(self.values):
            return f'add this under "table":  {as_yaml(answer)[1:-1]}'
        settings = {key: _setting(node) for key, node in self.values.items()}
        return f"write  table: {as_yaml(merged(settings, answer))}"

    def ask(self, doubt: str, span: Span, *answers: Answer) -> AmbiguousTable:
        """An error that states a doubt, with a line for each answer."""
        lines = (f"\n  {condition}, {self.advice(answer)}" for condition, answer in answers)
        return AmbiguousTable(
            [Problem(doubt + "".join(lines), span)], *(each for _, each in answers)
        )


def merged(settings: Settings, more: Settings) -> Settings:
    found = dict(settings)
    for key, value in more.items():
        old = found.get(key)
        if isinstance(old, dict) and isinstance(value, dict) and key != "copies":
            value = merged(old, value)
        elif key == "where" and old:
            value = f"({old}) and {value}" if " or " in old else f"{old} and {value}"
        found[key] = value
    return found


def as_yaml(setting: Setting) -> str:
    """A setting as one line of YAML."""
    if isinstance(setting, dict):
        return f"{{{', '.join(f'{as_yaml(k)}: {as_yaml(v)}' for k, v in setting.items())}}}"
    if isinstance(setting, list):
        return f"[{', '.join(map(as_yaml, setting))}]"
    if re.fullmatch(r"-?\w[\w./+-]*(?: [\w.+-]*\w[\w.+-]*)*", setting):
        return setting
    if '"' in setting and "'" not in setting and setting.isprintable():
        return f"'{setting}'"
    return json.dumps(setting, ensure_ascii=False)


def _setting(node: Node) -> Setting:
    if isinstance(node, Fields):
        return {key: _setting(value) for key, value in node.values.items()}
    return list(map(_setting, node.items)) if isinstance(node, Items) else node.value
