"""The `components` section: the kinds of piece in the box, and a number for every piece."""

from __future__ import annotations

import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from kibitz.errors import KibitzError, Problem, RulesError, Span, suggest, suggest_or_list
from kibitz.language import forms, syntax
from kibitz.language.model import Steps, Variable
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.numbers import MAX_RANGE, Numbers
from kibitz.language.sheets import as_headed, heading
from kibitz.language.steps import StepReader
from kibitz.language.tables import ALWAYS_READ, MAX_PROBLEMS, Troubles, read_table
from kibitz.language.variables import read_variable

MAX_PIECES = 2048

_KEYS = (
    *("kinds", "table", "each", "by", "name", "copies", "per"),
    *("properties", "effects", "state", "back", "text"),
)
_BUILT_IN = ("kind", "component", "owner", "holder", "cell", "container", "count")
_NUMERAL = re.compile(r"[-+]?[0-9]{1,9}(\.[0-9]{1,3})?")

Cells = dict[str, Text]  # one kind, as written
Bases = list[tuple[Text, Mapping[str, Node]]]  # names and properties, before lists are spread


@dataclass(eq=False)
class Component:
    name: str
    span: Span
    owned: bool  # every player has a set
    back: str  # the property that a face-down piece shows
    state: dict[str, Variable] = field(default_factory=dict)


@dataclass(eq=False)
class Kind:
    name: str
    span: Span
    component: Component
    copies: int  # for each owner
    properties: dict[str, Text]
    tags: frozenset[str]
    effects: dict[str, tuple[Text, Steps]]
    text: str
    index: int = 0
    mask: int = 0  # its pieces


@dataclass(frozen=True)
class Group:
    """Pieces that nobody can tell apart. They are numbered one after another."""

    kind: Kind
    owner: int | None
    first: int

    @property
    def pieces(self) -> range:
        return range(self.first, self.first + self.kind.copies)

    @property
    def mask(self) -> int:
        return ((1 << self.kind.copies) - 1) << self.first


class Catalog:
    def __init__(self, kinds: list[Kind], players: int) -> None:
        self.kinds = kinds
        self.by_name = {kind.name: kind for kind in kinds}
        self.components = {kind.component.name: kind.component for kind in kinds}
        self.groups: list[Group] = []
        self.size = 0  # one more than the highest piece
        for component, members in itertools.groupby(kinds, lambda kind: kind.component):
            self._number(list(members), range(players) if component.owned else [None])
        self.everything = sum(kind.mask for kind in kinds)
        self.group_of: list[Group | None] = [None] * self.size
        for group in self.groups:
            self.group_of[group.first : group.pieces.stop] = [group] * group.kind.copies
        for index, kind in enumerate(kinds):
            kind.index = index

    def _number(self, kinds: list[Kind], owners: Iterable[int | None]) -> None:
        owners = list(owners)
        needed = sum(kind.copies for kind in kinds) * len(owners)
        # Start a new word rather than straddle two: sets of this component then take one.
        if needed <= 64 < self.size % 64 + needed:
            self.size += -self.size % 64
        for kind, owner in itertools.product(kinds, owners):
            if kind.copies:
                self.groups.append(Group(kind, owner, self.size))
                kind.mask |= self.groups[-1].mask
                self.size += kind.copies

    def kinds_in(self, mask: int) -> list[Kind]:
        return [kind for kind in self.kinds if kind.mask & mask]

    def noun(self, mask: int) -> str:
        """What to call one of these pieces without saying which."""
        components = {kind.component.name for kind in self.kinds_in(mask)}
        return components.pop().replace("_", " ") if len(components) == 1 else "piece"

    def group(self, piece: int) -> Group:
        found = self.group_of[piece]
        assert found is not None
        return found

    @cached_property
    def property_types(self) -> dict[str, str]:
        """Each property is a "number", a "truth" or a "word", in every kind that has it."""
        types = {}
        for name, values in self.property_values.items():
            if all(_NUMERAL.fullmatch(value) for value in values):
                types[name] = "number"
            else:
                is_truth = all(forms.truth_of(value) is not None for value in values)
                types[name] = "truth" if is_truth else "word"
        return {**types, "kind": "word", "component": "word"}

    @cached_property
    def property_values(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, dict[str, None]] = {}
        for kind in self.kinds:
            for name, value in self.properties(kind).items():
                found.setdefault(name, {})[value] = None
        return {name: tuple(values) for name, values in found.items()}

    @staticmethod
    def properties(kind: Kind) -> dict[str, str]:
        written = {name: text.value for name, text in kind.properties.items()}
        return {**written, "kind": kind.name, "component": kind.component.name}

    def refuse_stray_word(self, name: str, *, wanted_as_number: bool) -> None:
        """One cell such as "3 gold" makes a column of numbers into words. Name that cell."""
        if not any(map(_NUMERAL.fullmatch, self.property_values.get(name, ()))):
            return
        for text in (kind.properties[name] for kind in self.kinds if name in kind.properties):
            looks_numeric = text.span.cell and re.search(r"[0-9]", text.value)
            if not _NUMERAL.fullmatch(text.value) and (wanted_as_number or looks_numeric):
                message = f'"{text.value}" is not a number, as others under "{name}" are'
                raise RulesError(message, text.span)

    def number(self, kind: Kind, name: str) -> Fraction:
        return Fraction(kind.properties[name].value) if name in kind.properties else Fraction(0)

    @cached_property
    def classes(self) -> dict[str, int]:
        """The pieces that each component, kind or tag stands for."""
        found: dict[str, int] = {}
        for kind in self.kinds:
            for word in (kind.component.name, kind.name, *sorted(kind.tags)):
                found[word] = found.get(word, 0) | kind.mask
        return found

    def matching(self, word: str, span: Span) -> int:
        if word not in self.classes:
            hint = suggest_or_list(word, self.classes)
            raise RulesError(f'no component, kind or tag "{word}"{hint}', span)
        return self.classes[word]

    @cached_property
    def effect_names(self) -> set[str]:
        return {name for kind in self.kinds for name in kind.effects}


@dataclass
class ComponentReader:
    numbers: Numbers
    steps: StepReader
    folder: Path
    overrides: dict[str, str]  # those of the form card[Cutter].cost; used ones are removed
    unlimited: int  # the copies of a component that gives no number: enough to fill the board
    mentioned: set[str]  # every word of the rules; those of effects are added
    columns: set[str] = field(default_factory=lambda: {"copies"})  # before any override
    _written: list[tuple[str, Cells]] = field(default_factory=list)
    _spare: Troubles = field(default_factory=dict)
    _blocks: dict[Text, Node] = field(default_factory=dict)

    def catalog(self, section: Node | None) -> Catalog:
        kinds: dict[str, Kind] = {}
        states: list[tuple[Component, Node | None]] = []
        pieces = 0
        for key, node in forms.entries(section, '"components"'):
            with self.steps.problems.caught():
                fields = forms.as_fields(node, f'the component "{key.value}"', _KEYS)
                component = self._component(key, fields)
                states.append((component, fields.values.get("state")))
                for kind in self._kinds(component, fields):
                    if kind.name in kinds:
                        first = kinds[kind.name].span
                        raise RulesError(f'"{kind.name}" is already a kind, at {first}', kind.span)
                    kinds[kind.name] = kind
                    pieces += max(1, kind.copies) * (self.numbers.players if component.owned else 1)
                    if pieces > MAX_PIECES:
                        raise RulesError(f"a game has {MAX_PIECES:,} pieces at most", kind.span)
        for column in self._spare.keys() & self.mentioned:
            self.steps.problems.found += self._spare[column][:MAX_PROBLEMS]
        self.steps.problems.raise_any()
        catalog = Catalog(list(kinds.values()), self.numbers.players)
        for component, state in states:
            for key, node in forms.entries(state, '"state"'):
                with self.steps.problems.caught():
                    if key.value in (*catalog.property_values, *_BUILT_IN):
                        raise RulesError(f'"{key.value}" is already a property', key.span)
                    component.state[key.value] = read_variable(
                        key, node, self.numbers, catalog.property_values, of_piece=True
                    )
        return catalog

    def substance(self) -> list[object]:
        """Every kind's cells, but for those that cannot change how the game plays."""

        def counts(column: str, text: Text) -> bool:
            is_read = column in self.mentioned or column in ALWAYS_READ or not text.span.cell
            is_blank = text.value in ("", "0") and column != "copies" and bool(text.span.cell)
            return is_read and not is_blank and column != "text"

        return [
            [
                name,
                {key: text.value.lstrip("+") for key, text in cells.items() if counts(key, text)},
            ]
            for name, cells in self._written
        ]

    def _component(self, key: Text, fields: Fields) -> Component:
        owned = "per" in fields.values
        if owned:
            forms.as_one_of(fields.values["per"], 'a component\'s "per"', ["player"])
        name = forms.as_name(key, "a component's name").name
        return Component(name, key.span, owned, forms.optional_text(fields, "back"))

    def _kinds(self, component: Component, fields: Fields) -> Iterator[Kind]:
        values = fields.values
        listed = forms.as_words(values.get("effects", _NONE), '"effects"')
        bases, columns = self._bases(fields, {heading(word.value) for word in listed})
        effects = _effects(listed, fields, columns)
        self.mentioned.update(effects)
        merged: dict[str, Kind] = {}
        for name, cells, generated in self._rows(component, fields, bases, effects):
            self.columns.update(cells, effects)
            self._override(component, name, cells)
            self._written.append((name.value, cells))
            self.mentioned.update(*(words_in(cells[key].value) for key in effects if key in cells))
            kind = self._kind(component, name, cells, effects)
            if generated and kind.name in merged:
                merged[kind.name].copies += kind.copies
            elif kind.name in merged:
                raise RulesError(f'"{kind.name}" is already a kind', kind.span)
            else:
                merged[kind.name] = kind
        if not merged:
            raise RulesError(f'the component "{component.name}" has no kinds', fields.span)
        known = {name for kind in merged.values() for name in kind.properties} | {"component"}
        if component.back:
            component.back = as_headed(component.back, known)
            self.mentioned.add(component.back)
        if component.back and component.back not in known:
            hint = suggest_or_list(component.back, known)
            raise RulesError(f'no property "{component.back}"{hint}', values["back"].span)
        yield from merged.values()

    def _rows(
        self, component: Component, fields: Fields, bases: Bases, effects: list[str]
    ) -> Iterator[tuple[Text, Cells, bool]]:
        """Each kind's name and cells. A property with a list makes a kind for every entry."""
        values = fields.values
        shared = {key.value: v for key, v in forms.entries(values.get("properties"), "properties")}
        for key, listed in forms.entries(values.get("each"), '"each"'):
            shared[key.value] = Items(forms.as_words(listed, f'"{key.value}"'), listed.span)
        shared |= {key: values[key] for key in ("copies", "text") if key in values}
        if not bases and "kinds" not in values and "table" not in values:
            bases = [(Text("", component.span), {})]
            if "each" not in values:
                shared.setdefault("copies", Text(str(self.unlimited), component.span))
        for base, own in bases:
            row = {**shared, **own}
            if "by" in values:
                row[forms.as_name(values["by"], '"by"').name] = base
            if isinstance(tags := row.get("tags"), Items):
                row["tags"] = Text(
                    ",".join(w.value for w in forms.as_words(tags, "tags")), tags.span
                )
            for name in effects:
                if name in row and not isinstance(row[name], Text):
                    row[name] = self._stand_in(row[name])
            lists = {
                name: self.numbers.labels(node, f'"{name}"')
                for name, node in row.items()
                if isinstance(node, Items)
            }
            if math.prod(map(len, lists.values())) > MAX_RANGE:
                raise RulesError(f"this makes more than {MAX_RANGE:,} kinds", base.span)
            for entries in itertools.product(*lists.values()):
                made = {
                    n: Text(entry, row[n].span) for n, entry in zip(lists, entries, strict=True)
                }
                cells = {n: forms.as_text(node, f'"{n}"') for n, node in (row | made).items()}
                name = self._name(component, fields, [base.value, *entries], cells)
                yield Text(name, base.span), cells, bool(lists)

    def _stand_in(self, steps: Node) -> Text:
        """A cell for an effect that is written as a list of steps."""
        text = Text(json.dumps(forms.plain(steps)), steps.span)
        self._blocks[text] = steps
        return text

    def _bases(self, fields: Fields, effects: set[str]) -> tuple[Bases, list[str]]:
        """With the names of their properties, among them a table's empty columns."""
        bases: Bases = []
        kinds = fields.values.get("kinds")
        if isinstance(kinds, Fields):
            for key, node in forms.entries(kinds, '"kinds"'):
                if isinstance(node, Text) and node.value:
                    node = Fields({"copies": node}, node.span)
                bases.append((key, forms.as_fields(node, f'the kind "{key.value}"').values))
        elif kinds is not None:
            bases += [(word, {}) for word in forms.as_words(kinds, '"kinds"')]
        columns = [name for _, own in bases for name in own]
        if "table" in fields.values:
            file = forms.as_text(fields.values["table"], '"table"')
            table = read_table(file, self.folder, self._spare, self.mentioned | effects)
            columns += table.columns
            for row in table.rows:
                cells = dict(row.values)
                for column in cells.keys() & _BUILT_IN:
                    self._spare.setdefault(column, []).append(_clash(column, row.keys[column].span))
                    del cells[column]
                bases.append((forms.as_text(cells.pop("name"), "a name"), cells))
        return bases, columns

    def _name(self, component: Component, fields: Fields, words: list[str], cells: Cells) -> str:
        if "name" not in fields.values:
            words = [word for word in words if word]
            if all(map(_NUMERAL.fullmatch, words)):
                words.insert(0, component.name)
            return "_".join(words)
        name, template = "", forms.as_text(fields.values["name"], '"name"')
        spelled = re.sub(r"(?<=\{)[^{}]*(?=\})", lambda b: as_headed(b[0], cells), template.value)
        for part in forms.as_template(replace(template, value=spelled), '"name"'):
            if isinstance(part, str):
                name += part
            elif isinstance(part, syntax.Name) and part.name in cells:
                name += cells[part.name].value
            else:
                raise part.error(f'no property "{part.text}"{suggest_or_list(part.text, cells)}')
        return name

    def _override(self, component: Component, name: Text, cells: Cells) -> None:
        prefix = f"{component.name}[{name.value}].".lower()
        for key in [key for key in self.overrides if key.lower().startswith(prefix)]:
            value = self.overrides.pop(key).strip()
            column = heading(key[len(prefix) :].strip())
            was_number = column in cells and _NUMERAL.fullmatch(cells[column].value)
            if was_number and value and not _NUMERAL.fullmatch(value):
                raise KibitzError(f'{key} should be set to a number, not "{value}"')
            cells[column] = Text(value, Span("--set", 1, len(key) + 2, f"{key}={value}"))

    def _kind(self, component: Component, name: Text, cells: Cells, effects: list[str]) -> Kind:
        cells = {key: text for key, text in cells.items() if text.value}
        if not name.value.strip():
            raise RulesError("a kind needs a name", name.span)
        for key in cells.keys() & _BUILT_IN:
            raise RulesError([_clash(key, cells[key].span)])
        for key in cells.keys() - {"copies"}:
            if suggest(key, ["copies"]) and key.startswith("cop"):
                raise RulesError(
                    f'"{key}" looks like "copies"; did you mean that?', cells[key].span
                )
        tags = frozenset(re.split(r"\s*[,;]\s*", cells.pop("tags", _NONE).value)) - {""}
        text = cells.pop("text", _NONE).value
        copies = self._copies(cells.pop("copies")) if "copies" in cells else 1
        written = {key: cells.pop(key) for key in effects if key in cells}
        steps = {
            key: (line, self.steps.steps(self._blocks.get(line, line)))
            for key, line in written.items()
        }
        return Kind(
            " ".join(name.value.split()), name.span, component, copies, cells, tags, steps, text
        )

    def _copies(self, text: Text) -> int:
        if each := re.fullmatch(r"([0-9]{1,4}) +per +player", text.value, re.IGNORECASE):
            return int(each[1]) * self.numbers.players
        return self.numbers.whole(text, '"copies"', 0, MAX_PIECES)


def _effects(listed: Iterable[Text], fields: Fields, columns: list[str]) -> list[str]:
    """The properties that `effects` lists, which it may spell as a table's header does."""
    shared = (forms.entries(fields.values.get(key), f'"{key}"') for key in ("properties", "each"))
    given = dict.fromkeys([*columns, *(key.value for entries in shared for key, _ in entries)])
    known = [name for name in given if name not in ("name", "copies", "tags", "text")]
    what = "column" if "table" in fields.values else "property"
    effects = []
    for word in listed:
        effects.append(as_headed(word.value, known))
        if effects[-1] not in known:
            hint = suggest_or_list(heading(word.value), known)
            raise RulesError(f'no {what} "{word.value}" that could hold steps{hint}', word.span)
    return effects


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _clash(key: str, span: Span) -> Problem:
    fix = '; for how many there are, write "copies"' if key == "count" else ""
    return Problem(f'every piece already has its own "{key}"; rename this{fix}', span)


_NONE = Text("", Span("", 1, 1, ""))
