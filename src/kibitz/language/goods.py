"""The `goods` section, and the columns of a card table that hold bundles of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from kibitz.errors import Problem, RulesError, suggest_or_list
from kibitz.language import cell_text, forms
from kibitz.language.components import Catalog
from kibitz.language.model import Axis, Holding
from kibitz.language.nodes import Fields, Node, Text, node_of
from kibitz.language.numbers import Numbers
from kibitz.language.seats import SEAT_LABELS

DEFAULT_MOST = 999  # of each good in a holding
MAX_GOODS = 32

_KEYS = ("of", "per", "start", "max", "letters", "supply", "wild", "seen_by", "copies", "text")
_TERM = re.compile(
    r"[\s,;+&]*(?:([0-9]{1,6})\s*(?:[x\xd7*]\s+)?)?([^\W\d]+)(?:\s*[x\xd7*:]\s*([0-9]{1,6})\b)?"
)


def read_holdings(
    section: Node | None, numbers: Numbers, problems: forms.Problems
) -> dict[str, Holding]:
    found: dict[str, Holding] = {}
    if section is not None and not forms.is_blank(section):
        held = section.values.values() if isinstance(section, Fields) else ()
        if not any(isinstance(each, Fields) for each in held):
            example = '"goods: {stock: {of: [wood, stone], per: player}}"'
            message = f"say where the goods are held, and which they are, as in {example}"
            raise RulesError(message, section.span)
    entries = forms.entries(section, '"goods"')
    for key, node in entries:
        with problems.caught():
            found[key.value] = _holding(key, node, numbers, found)
    for key, node in entries:
        if (holding := found.get(key.value)) and holding.supply and isinstance(node, Fields):
            shared = [name for name, each in found.items() if not each.is_per_player]
            if holding.supply not in shared or holding.supply == holding.name:
                message = (
                    f'no shared holding "{holding.supply}"{suggest_or_list(holding.supply, shared)}'
                )
                problems.found.append(Problem(message, node.values["supply"].span))
    if len({good for each in found.values() for good in each.goods}) > MAX_GOODS:
        problems.found.append(Problem(f"a game has {MAX_GOODS} goods at most", entries[-1][0].span))
    return found


def _holding(key: Text, node: Node, numbers: Numbers, earlier: Mapping[str, Holding]) -> Holding:
    name = forms.as_name(key, "a holding's name").name
    fields = forms.as_fields(node, f'the holding "{name}"', _KEYS, needs=("of",))
    values, axes = fields.values, list[Axis]()
    words = [forms.as_name(word, "a good").name for word in forms.as_words(values["of"], '"of"')]
    goods = (
        earlier[words[0]].goods
        if words[:1] and words[0] in earlier
        else tuple(dict.fromkeys(words))
    )
    if not goods:
        raise RulesError('"of" needs at least one good', values["of"].span)
    copies = _hidden_copies(fields, numbers)
    if "per" in values:
        forms.as_one_of(values["per"], 'a holding\'s "per"', ["player"])
    if "per" in values or copies:
        axes.append(Axis("player", SEAT_LABELS[: numbers.players]))
    letters = {}
    if "letters" in values:
        written = " ".join(word.value for word in forms.as_words(values["letters"], '"letters"'))
        if len(set(written.split())) != len(goods) or not written.replace(" ", "").isalpha():
            wanted = f"{len(goods)} different letters, one for each good, with spaces between"
            raise RulesError(f'"letters" should be {wanted}', values["letters"].span)
        letters = {
            each: Text(good, key.span) for each, good in zip(written.split(), goods, strict=True)
        }
    return Holding(
        name,
        key.span,
        (*axes, Axis("", goods)),
        high=numbers.whole(values["max"], '"max"', 1)
        if "max" in values
        else copies or DEFAULT_MOST,
        start=forms.as_expression(values["start"], '"start"') if "start" in values else None,
        letters=letters,
        is_capped="max" in values,
        supply=forms.optional_text(fields, "supply"),
        wild=forms.as_one_of(values["wild"], '"wild"', goods) if "wild" in values else "",
        copies=copies,
    )


def _hidden_copies(fields: Fields, numbers: Numbers) -> int:
    """How many of each good there are, if the holding is hidden; or else 0."""
    values, sights = fields.values, ["everyone", "owner"]
    sight = values.get("seen_by", Text("everyone", fields.span))
    if forms.as_one_of(sight, 'a holding\'s "seen_by"', sights) == "everyone":
        if "copies" in values:
            fix = 'to limit public goods, give them a "supply"'
            raise RulesError(f'"copies" goes with "seen_by: owner"; {fix}', values["copies"].span)
        return 0
    if "copies" not in values:
        fix = 'say how many of each good the game has, as in "copies: 19"'
        raise RulesError(f"hidden goods are held like cards, so {fix}", sight.span)
    return numbers.whole(values["copies"], '"copies"', 1, DEFAULT_MOST)


def with_hidden_goods(sections: Mapping[str, Node], holdings: Iterable[Holding]) -> dict[str, Node]:
    """The sections, with a component and a hand for the pieces of each hidden holding."""
    found, kinds = dict(sections), set[str]()
    for holding in (each for each in holdings if each.hand):
        if twice := kinds.intersection(holding.goods):
            raise RulesError(f"{min(twice)} is in another hidden holding already", holding.span)
        kinds.update(holding.goods)
        card = f"{holding.name}_card"
        goods = {good: {"copies": holding.copies} for good in holding.goods}
        for section, name, declared in (
            ("components", card, {"kinds": goods}),
            ("containers", holding.hand, {"type": "hand", "holds": card}),
        ):
            entries = {k.value: (k, node) for k, node in forms.entries(found.get(section), section)}
            if name in entries:
                message = f'the hidden holding "{holding.name}" needs this name; rename yours'
                raise RulesError(message, entries[name][0].span)
            entries[name] = Text(name, holding.span), node_of(declared, holding.span)
            keys, values = ({n: each[part] for n, each in entries.items()} for part in (0, 1))
            found[section] = Fields(values, holding.span, keys)  # type: ignore[arg-type]
    return found


def cost_columns(good: str) -> tuple[str, ...]:
    """The properties that may give this good's part of a `cost`."""
    return f"{good.lower()}_cost", f"cost_{good.lower()}", good, good.lower()


def find_bundles(catalog: Catalog, goods: Sequence[str], holdings: Sequence[Holding]) -> None:
    """Note which properties are bundles, and what each kind has."""
    letters = {letter: good.value for each in holdings for letter, good in each.letters.items()}
    for name, values in catalog.property_values.items():
        if catalog.property_types[name] != "word" or name in (
            "kind",
            "component",
            *catalog.formula_names,
        ):
            continue
        read = {value: read_bundle(value, goods, letters) for value in values}
        filled = [value for value, bundle in read.items() if bundle]
        # A column of single goods stays one of words: a word can stand for a bundle of one.
        if 2 * len(filled) < sum(bundle != Counter() for bundle in read.values()) or set(
            filled
        ) <= set(goods):
            continue
        cells = [kind.properties.get(name) for kind in catalog.kinds]
        bundles = [(cell and read[cell.value]) or Counter() for cell in cells]
        catalog.bundles[name] = [tuple(bundle[good] for good in goods) for bundle in bundles]
        known = ", ".join([*goods, *letters])
        catalog.bad_bundles[name] = [
            Problem(
                f'"{cell.value}" is not a bundle such as "{filled[0]}"; the goods are {known}',
                cell.span,
            )
            for cell in cells
            if cell and read[cell.value] is None
        ]
    columns = [next((c for c in cost_columns(g) if c in catalog.property_types), "") for g in goods]
    if any(columns) and "cost" not in catalog.property_types:
        _gather_cost(catalog, columns)


def _gather_cost(catalog: Catalog, columns: Sequence[str]) -> None:
    catalog.bundles["cost"], catalog.bad_bundles["cost"] = [], []
    for kind in catalog.kinds:
        cells = [kind.properties.get(column) for column in columns]
        counts = (int(cell.value) if cell and cell.value.isdecimal() else 0 for cell in cells)
        catalog.bundles["cost"].append(tuple(counts))
        for cell in cells:
            if cell and not (cell.value.isdecimal() or cell_text.is_nothing(cell.value)):
                message = f'"{cell.value}" is part of a cost, so it should be a whole number from 0'
                catalog.bad_bundles["cost"].append(Problem(message, cell.span))


def read_bundle(text: str, goods: Sequence[str], letters: Mapping[str, str]) -> Counter[str] | None:
    """A bundle as a cell has it, or None if the text is no bundle."""
    found, position, text = Counter[str](), 0, text.strip().rstrip(".")
    if cell_text.is_nothing(text) or text.lower() in ("0", "free"):
        return found
    by_name = {spelling: good for good in goods for spelling in (good.lower(), f"{good.lower()}s")}
    while position < len(text):
        if not (term := _TERM.match(text, position)) or (term[1] and term[3]):
            return None
        position, word, count = term.end(), term[2], int(term[1] or term[3] or 1)
        if good := letters.get(word) or by_name.get(word.lower()):
            found[good] += count
        elif term[1] and len(word) == 1 and word.upper() in letters:
            found[letters[word.upper()]] += count
        elif all(letter in letters for letter in word):
            found.update([letters[word[0]]] * count + [letters[letter] for letter in word[1:]])
        elif word.lower() != "and":
            return None
    return found
