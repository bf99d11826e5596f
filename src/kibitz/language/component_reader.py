"""Reading the `components` section, and its card tables, into kinds."""

from __future__ import annotations

import itertools
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from kibitz.errors import KibitzError, Problem, RulesError, Span, suggest, suggest_or_list
from kibitz.language import forms, repeats, shape_reader, tiles
from kibitz.language.abilities import AbilityReader, has_trigger
from kibitz.language.boards import Board
from kibitz.language.cell_text import NUMERAL, is_nothing
from kibitz.language.components import Catalog, Component, Kind
from kibitz.language.headings import as_headed, heading
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.numbers import MAX_RANGE, Numbers
from kibitz.language.repeats import KindCells, KindRow
from kibitz.language.shapes import SHAPE
from kibitz.language.steps import StepReader
from kibitz.language.tables import copies
from kibitz.language.tables.card_table import MAX_PROBLEMS, ParsedTable
from kibitz.language.tables.columns import ALWAYS_READ
from kibitz.language.tables.copies import MAX_PIECES
from kibitz.language.tables.layout import PLACEHOLDER, SheetLayout, find_layout
from kibitz.language.tables.options import KEYS as TABLE_KEYS
from kibitz.language.tables.options import TableOptions
from kibitz.language.usage import BUILT_IN, WordUsage, words_in
from kibitz.language.variables import read_variable
from kibitz.plurals import many

_KEYS = (
    *("kinds", "table", "each", "by", "name", "copies", "per"),
    *("properties", "effects", "state", "back", "text"),
    *("abilities", "active_in", "formulas", "order"),
    *shape_reader.KEYS,
    *tiles.KEYS,
)
_CODE_KEYS = ("effects", "abilities", "formulas")

Bases = list[tuple[Text, Mapping[str, Node]]]  # names and properties, before lists are spread


@dataclass
class ComponentReader:
    numbers: Numbers
    steps: StepReader
    folder: Path
    overrides: dict[str, str]  # those of the form card[Cutter].cost; used ones are removed
    unlimited: int  # the copies of a component that gives no number: enough to fill the board
    usage: WordUsage  # the words of effects are added to it
    abilities: AbilityReader
    boards: Collection[Board] = ()
    columns: set[str] = field(default_factory=lambda: {"copies"})  # before any override
    set_columns: dict[str, str] = field(default_factory=dict)  # that each override changed
    _written: list[tuple[str, KindCells]] = field(default_factory=list)
    _opened: dict[str, SheetLayout] = field(default_factory=dict)  # by component
    _blocks: dict[Text, Node] = field(default_factory=dict)

    def catalog(self, section: Node | None) -> Catalog:
        kinds: dict[str, Kind] = {}
        states: list[tuple[Component, Node | None]] = []
        pieces = 0
        declared = []
        # Every table is opened first, since an effect in one may read a column of another.
        for key, node in forms.entries(section, '"components"'):
            with self.steps.problems.caught():
                declared.append((key, self._open(key, node)))
        for key, fields in declared:
            with self.steps.problems.caught():
                component = self._component(key, fields)
                states.append((component, fields.values.get("state")))
                for kind in self._kinds(component, fields):
                    if kind.name in kinds:
                        raise _taken(kind, kinds[kind.name])
                    kinds[kind.name] = kind
                    pieces += max(1, kind.copies) * (self.numbers.players if component.owned else 1)
                    if pieces > MAX_PIECES:
                        raise RulesError(f"a game has {MAX_PIECES:,} pieces at most", kind.span)
        # A heading such as Size or Value may be among the rules' words only as a key.
        read = {*self.usage.properties, *self.usage.values}
        read.update(*((*component.effects, *component.formulas) for component, _ in states))
        for table in filter(None, (component.table for component, _ in states)):
            for column in sorted(table.bad_cells.keys() & self.usage.words & read):
                self.steps.problems.found += table.bad_cells[column][:MAX_PROBLEMS]
        self.steps.problems.raise_any()
        catalog = Catalog(list(kinds.values()), self.numbers.players, self.usage)
        if catalog.tables and not catalog.everything:
            nothing = f"every kind has 0 copies with {many(self.numbers.players, 'player')}"
            raise RulesError(f'{nothing}; change the game\'s "players"', states[0][0].span)
        for component, state in states:
            for key, node in forms.entries(state, '"state"'):
                with self.steps.problems.caught():
                    if key.value in component.state:
                        fix = 'it comes with "turns" and "flips"'
                        raise RulesError(f'"{key.value}" is already a state: {fix}', key.span)
                    if key.value in (*catalog.property_values, *BUILT_IN):
                        raise RulesError(f'"{key.value}" is already a property', key.span)
                    component.state[key.value] = read_variable(
                        key, node, self.numbers, catalog.property_values, of_piece=True
                    )
        return catalog

    def substance(self) -> list[object]:
        """Every kind's cells, but for those that cannot change how the game plays."""

        def counts(column: str, text: Text) -> bool:
            is_read = column in self.usage.words or column in ALWAYS_READ or not text.span.cell
            is_blank = text.value in ("", "0") and column != "copies" and bool(text.span.cell)
            return is_read and not is_blank and column != "text"

        return [
            [
                name,
                {key: text.value.lstrip("+") for key, text in cells.items() if counts(key, text)},
            ]
            for name, cells in self._written
        ]

    def _open(self, key: Text, node: Node) -> Fields:
        """Check a component's keys, and find its cards if it has a table."""
        what = f'the component "{key.value}"'
        values = forms.as_fields(node, what).values
        if "table" not in values:
            return forms.as_fields(node, what, _KEYS)
        options = TableOptions.read(values["table"])
        for name, text in values.items():
            if name in TABLE_KEYS and name not in _KEYS and isinstance(text, Text):
                advice = options.advice({name: text.value})
                raise RulesError(f'"{name}" belongs to the table; {advice}', text.span)
        fields = forms.as_fields(node, what, _KEYS)
        layout = find_layout(options, self.folder, key.value, self.usage)
        for word in _code_columns(values):
            column = layout.find(word.value)
            for cell in layout.values(column) if column else ():
                self.usage.scan_text(cell)
        # A column's heading may also be given as the component's own "name" or "copies".
        for name in ("name", "copies"):
            given = values.get(name)
            if isinstance(given, Text) and name not in options.values and layout.find(given.value):
                is_other = given.value in self.numbers.named or given.value.isdecimal()
                if not (is_other or PLACEHOLDER.search(given.value)):
                    options = replace(options, values={**options.values, name: given})
                    values = {other: each for other, each in values.items() if other != name}
        self._opened[key.value] = replace(layout, options=options)
        return replace(fields, values=values)

    def _component(self, key: Text, fields: Fields) -> Component:
        owned = "per" in fields.values
        if owned:
            forms.as_one_of(fields.values["per"], 'a component\'s "per"', ["player"])
        name = forms.as_name(key, "a component's name").name
        back, pattern = (forms.optional_text(fields, each) for each in ("back", "name"))
        component = Component(name, key.span, owned, back, pattern=pattern)
        shape_reader.read_turning(component, fields.values, self.boards)
        places = forms.as_words(fields.values.get("active_in", _NONE), '"active_in"')
        component.active_in = tuple(forms.as_name(word, "a container's name") for word in places)
        if places and "abilities" not in fields.values:
            fix = 'name the column that holds them, as in "abilities: Ability"'
            raise RulesError(f'"active_in" says where abilities work; {fix}', places[0].span)
        if "order" in fields.values:
            order = forms.as_one_of(fields.values["order"], '"order"', ("listed", "chosen"))
            component.is_order_chosen = order == "chosen"
        return component

    def _kinds(self, component: Component, fields: Fields) -> Iterator[Kind]:
        values = fields.values
        listed = _code_columns(values)
        bases, columns = self._bases(component, fields, {heading(word.value) for word in listed})
        effects = _effects(listed, fields, columns)
        self.usage.words.update(effects)
        component.abilities, component.formulas = (
            tuple(_effects(_code_columns(values, key), fields, columns)) for key in _CODE_KEYS[1:]
        )
        component.effects = tuple(name for name in effects if name not in component.formulas)
        merged: dict[str, Kind] = {}
        rows = list(self._rows(component, fields, bases, effects))
        if table := component.table:
            ids = {name for name, column in table.properties.items() if column in table.ids}
            rows = repeats.resolve(rows, ids - self.usage.properties, self.numbers)
        overridden = set[str]()
        for row in rows:
            cells = row.cells
            self.columns.update(cells, effects)
            overridden |= self._override(component, row, overridden)
            self._written.append((row.name.value, cells))
            self.usage.words.update(
                *(words_in(cells[key].value) for key in effects if key in cells)
            )
            kind = self._kind(component, row, effects)
            if row.is_generated and kind.name in merged:
                merged[kind.name].copies += kind.copies
            elif kind.name in merged:
                raise RulesError(f'"{kind.name}" is already a kind', kind.span)
            else:
                merged[kind.name] = kind
        for key in overridden:
            del self.overrides[key]
        if not merged:
            raise RulesError(f'the component "{component.name}" has no kinds', fields.span)
        known = {name for kind in merged.values() for name in kind.properties} | {"component"}
        if component.back:
            component.back = as_headed(component.back, known)
            self.usage.words.add(component.back)
        if component.back and component.back not in known:
            hint = suggest_or_list(component.back, known)
            raise RulesError(f'no property "{component.back}"{hint}', values["back"].span)
        if shape_reader.may_have_shapes(values, self.usage.words):
            kinds = list(merged.values())
            shape_reader.read_shapes(kinds, values, self.boards, self.steps.problems)
            self.usage.words.update(SHAPE for kind in kinds if kind.shape)
        if values.keys() & tiles.KEYS:
            on_hexes = any(b.type == "hex" and "segments" in b.layers for b in self.boards)
            tiles.read_faces([*merged.values()], values, 6 if on_hexes else 4, self.steps.problems)
            self.usage.words.update([*component.side_columns, component.segment_column])
        yield from merged.values()

    def _rows(
        self, component: Component, fields: Fields, bases: Bases, effects: list[str]
    ) -> Iterator[KindRow]:
        """Each kind's name and cells. A property with a list makes a kind for every entry."""
        values = fields.values
        shared = {key.value: v for key, v in forms.entries(values.get("properties"), "properties")}
        for key, listed in forms.entries(values.get("each"), '"each"'):
            shared[key.value] = Items(forms.as_words(listed, f'"{key.value}"'), listed.span)
        shared |= {key: values[key] for key in ("copies", "text", SHAPE) if key in values}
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
                name = self._name(component, fields, base, entries, cells)
                yield KindRow(Text(name, base.span), cells, base.value, is_generated=bool(lists))

    def _stand_in(self, steps: Node) -> Text:
        """A cell for an effect that is written as a list of steps."""
        text = Text(json.dumps(forms.plain(steps)), steps.span)
        self._blocks[text] = steps
        return text

    def _bases(
        self, component: Component, fields: Fields, effects: set[str]
    ) -> tuple[Bases, list[str]]:
        """Each kind's written name and cells, and the properties' names, empty columns included."""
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
            layout, has_copies = self._opened[component.name], "copies" in fields.values
            table = ParsedTable(
                layout, component.name, self.numbers, effects, has_copies=has_copies
            )
            component.table, options = table, table.options
            columns += table.columns
            for row in table.rows:
                cells = dict(row.values)
                for column in cells.keys() & BUILT_IN:
                    advice = options.advice({"columns": {f"printed_{column}": table.label(column)}})
                    clash = _clash(column, row.keys[column].span, f", or {advice}")
                    table.bad_cells.setdefault(column, []).append(clash)
                    cells[f"{column}_"] = cells.pop(column)  # so that players still see it
                bases.append((forms.as_text(cells.pop("name"), "a name"), cells))
        return bases, columns

    def _name(
        self,
        component: Component,
        fields: Fields,
        base: Text,
        entries: Iterable[str],
        cells: KindCells,
    ) -> str:
        if "name" not in fields.values:
            words = [word for word in (base.value, *entries) if word]
            if all(map(NUMERAL.fullmatch, words)):
                words.insert(0, component.name)
            return "_".join(words)
        pattern = forms.as_text(fields.values["name"], '"name"')
        if stray := re.search("[{}]", PLACEHOLDER.sub(lambda b: " " * len(b[0]), pattern.value)):
            raise RulesError(f'this "{stray[0]}" has no partner', pattern.at(stray.start()))

        def filled(blank: re.Match[str]) -> str:
            written, table = blank[1].strip(), component.table if base.span.cell else None
            if (name := as_headed(written, cells)) in cells:
                return cells[name].value
            if table and (column := table.layout.find(written)):
                return table.part_of_name(base.span.line, column)
            if written == "name" and base.value:
                return base.value
            message = f'no property "{written}"{suggest_or_list(written, cells)}'
            raise RulesError(message, pattern.at(blank.start(1)))

        return PLACEHOLDER.sub(filled, pattern.value)

    def _override(self, component: Component, row: KindRow, done: set[str]) -> set[str]:
        """Apply the settings for this kind or its family, and give their keys."""
        used, cells = set(), row.cells
        known = component.table.columns if component.table else cells
        for name in filter(None, (row.family, " ".join(row.name.value.split()))):
            prefix = f"{component.name}[{name}].".lower()
            for key in [key for key in self.overrides if key.lower().startswith(prefix)]:
                if key in done and name != row.family:
                    continue
                value, written = self.overrides[key].strip(), key[len(prefix) :].strip()
                column = self._column_set(component, heading(as_headed(written, known)))
                was_number = column in cells and NUMERAL.fullmatch(cells[column].value)
                if was_number and value and not NUMERAL.fullmatch(value):
                    raise KibitzError(f'{key} should be set to a number, not "{value}"')
                cells[column] = Text(value, Span("--set", 1, len(key) + 2, f"{key}={value}"))
                self.set_columns[key] = column
                used.add(key)
        return used

    @staticmethod
    def _column_set(component: Component, name: str) -> str:
        """The property that a setting means, which may name its column by the heading."""
        if not (table := component.table) or name in table.columns:
            return name
        column = table.layout.find(name)
        if column in table.copies.counts:
            return "copies"
        return next((key for key, at in table.properties.items() if at == column), name)

    def _kind(self, component: Component, row: KindRow, effects: list[str]) -> Kind:
        name, cells = row.name, {key: text for key, text in row.cells.items() if text.value}
        if not name.value.strip():
            raise RulesError("a kind needs a name", name.span)
        for key in cells.keys() & BUILT_IN:
            raise RulesError([_clash(key, cells[key].span)])
        for key in cells.keys() - {"copies"}:
            if suggest(key, ["copies"]) and key.startswith("cop") and not cells[key].span.cell:
                raise RulesError(
                    f'"{key}" looks like "copies"; did you mean that?', cells[key].span
                )
        # These are properties too, where a rule reads them from a table.
        own = {"name": replace(name, value=row.base), "copies": Text("1", name.span), **cells}
        read = {"name", "copies", "tags", "text"} & self.usage.properties & own.keys()
        tags = frozenset(re.split(r"\s*[,;]\s*", cells.pop("tags", _NONE).value)) - {""}
        text = cells.pop("text", _NONE).value
        count = copies.count(cells.pop("copies"), self.numbers) if "copies" in cells else 1
        own["copies"] = replace(own["copies"], value=str(count))
        cells |= {key: own[key] for key in sorted(read) if name.span.cell}
        title = " ".join(name.value.split())
        kind = Kind(title, name.span, component, count, cells, tags, {}, text, family=row.family)
        for key in [key for key in effects if key in cells]:
            with self.steps.problems.caught():
                self._read_code(kind, key)
        return kind

    def _read_code(self, kind: Kind, key: str) -> None:
        """Read a cell of steps or abilities, or a formula. Only a formula stays a property."""
        component, line = kind.component, kind.properties[key]
        node = self._blocks.get(line, line)
        if (
            line.span.cell
            and is_nothing(line.value)
            and key in (*component.abilities, *component.formulas)
        ):
            del kind.properties[key]
            return
        if key in component.formulas:
            if not NUMERAL.fullmatch(line.value):
                kind.formulas[key] = forms.as_expression(node, "a formula")
            return
        del kind.properties[key]
        if key not in component.abilities:
            if has_trigger(line):
                fix = f'list "{key}" under "abilities", with "active_in", and not under "effects"'
                raise RulesError(f"this waits for an event, so {fix}", line.span)
            kind.effects[key] = line, self.steps.steps(node)
            return
        at_once, abilities = self.abilities.read(node, component.active_in)
        kind.abilities += abilities
        if at_once:
            kind.effects[key] = line, at_once


def _code_columns(values: Mapping[str, Node], *keys: str) -> list[Text]:
    """The columns that these keys of a component list; or all that hold steps or formulas."""
    listed = (forms.as_words(values.get(key, _NONE), f'"{key}"') for key in keys or _CODE_KEYS)
    return [word for words in listed for word in words]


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
            raise RulesError(
                f'no {what} "{word.value}" that could hold steps or formulas{hint}', word.span
            )
    return effects


def _taken(kind: Kind, first: Kind) -> RulesError:
    message = f'"{kind.name}" is already a kind, at {first.span}'
    if (table := kind.component.table) and kind.span.cell:
        if kind.span == first.span:
            message += '; give each component\'s table a "sheet" or a "where" of its own'
        else:
            advice = table.options.advice(table.with_name_suffix(kind.component.name))
            message += f"; to tell them apart, {advice}"
    return RulesError(message, kind.span)


def _clash(key: str, span: Span, other_fix: str = "") -> Problem:
    fix = '; for how many there are, write "copies"' if key == "count" else other_fix
    return Problem(f'every piece already has its own "{key}"; rename this{fix}', span)


_NONE = Text("", Span("", 1, 1, ""))
