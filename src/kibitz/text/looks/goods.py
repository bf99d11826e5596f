"""How goods look, and bundles of them in words."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from kibitz.language import syntax
from kibitz.language.components import Kind
from kibitz.language.display import COLOURS, Look
from kibitz.language.model import Rules
from kibitz.text.looks.naming import Json, icon_named, material, present
from kibitz.text.looks.shapes import abbreviations
from kibitz.wording.english import capital, spaced

Bundle = Mapping[str, int]  # how many of each good

_PALETTE = ("blue", "red", "green", "purple", "orange", "teal", "pink", "brown", "yellow", "grey")


def good_looks(rules: Rules) -> Json:
    """Each good's label, colour and icon: from hints, from its name, or else a spare colour."""
    named = {good: _named_look(rules, good) for good in rules.goods}
    taken = {look.colour for look in named.values()}
    spare = itertools.cycle([each for each in _PALETTE if each not in taken] or _PALETTE)
    symbols = Counter(look.icon for look in named.values())
    initials = Counter(good[0].lower() for good in named)
    shared = abbreviations(good for good in named if initials[good[0].lower()] > 1)
    found = {}
    for good, look in named.items():
        letters = shared.get(good, good[0].upper())
        found[good] = {
            "label": capital(spaced(good)),
            "colour": look.colour or next(spare),
            **present(
                icon=look.icon,
                glyph=look.glyph or ("" if look.icon or good.lower() in COLOURS else letters),
                shares_icon=bool(look.icon) and symbols[look.icon] > 1,
            ),
        }
    return found


def _named_look(rules: Rules, good: str) -> Look:
    hint, words = rules.display.words.get(good, Look()), good.lower().split("_")
    colour, icon = material(good)
    colour = next((word for word in words if word in COLOURS), colour)
    icon = "" if hint.glyph else icon or icon_named(good)
    return Look(colour=hint.colour or colour, icon=hint.icon or icon, glyph=hint.glyph)


def amounts(bundle: Bundle) -> list[Json]:
    return [{"good": good, "count": count} for good, count in bundle.items() if count]


def in_words(bundle: Bundle) -> str:
    """Such as "2 wood, 1 stone", or "" for nothing."""
    return ", ".join(f"{count} {spaced(good)}" for good, count in bundle.items() if count)


def bundle_of(rules: Rules, kind: Kind, column: str) -> Bundle:
    """What a kind has in a column of bundles, or in one of single goods."""
    if column in rules.catalog.bundles:
        return dict(zip(rules.goods, rules.catalog.bundles[column][kind.index], strict=True))
    cell = kind.properties.get(column)
    return {good: int(bool(cell and cell.value == good)) for good in rules.goods}


def total(rules: Rules, kinds: Iterable[str], column: str) -> Bundle:
    bundles = [bundle_of(rules, rules.catalog.by_name[kind], column) for kind in kinds]
    return {good: sum(bundle[good] for bundle in bundles) for good in rules.goods}


def summed_columns(rules: Rules) -> dict[str, list[str]]:
    """For each open container, the columns of goods that a rule adds up: `sum(town.bonus)`."""
    catalog, found = rules.catalog, dict[str, list[str]]()
    for expr in expressions(rules) if rules.goods else ():
        match expr:
            case syntax.Call(name="sum", arguments=[syntax.Attribute(subject=where, name=column)]):
                container = rules.containers.get(getattr(where, "name", ""))
                values = set(catalog.property_values.get(column, ()))
                is_goods = column in catalog.bundles or (values and values <= set(rules.goods))
                if is_goods and container and container.seen_by == "everyone":
                    columns = found.setdefault(container.name, [])
                    columns += [column] * (column not in columns)
    return found


def expressions(rules: Rules) -> Iterator[syntax.Expr]:
    """Every expression in the rules, but for those of strategies."""
    definitions = [each for each in rules.definitions.values() if not each.aside]
    cards = [(kind.effects, kind.abilities, kind.formulas) for kind in rules.catalog.kinds]
    return syntax.within(
        [rules.flow, rules.actions, rules.procedures, rules.scoring, definitions, cards]
    )
