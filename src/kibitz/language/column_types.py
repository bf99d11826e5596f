"""Inferring the type of each column from how the rules use it."""

from __future__ import annotations

from kibitz.language import cell_text, forms
from kibitz.language.cell_text import NUMERAL, fold
from kibitz.language.column_uses import Use, Uses, find_uses
from kibitz.language.components import Catalog
from kibitz.language.fixes import Fix
from kibitz.language.model import Rules


def settle_types(rules: Rules) -> None:
    """Make truths of `Y` and `N`, and 0 of an `N/A` among numbers, where the rules use them so.

    If any column plays otherwise than its bare text would, the fingerprint takes that in.
    """
    catalog = rules.catalog
    words = [name for name in catalog.property_values if catalog.property_types[name] == "word"]
    if not (catalog.tables or any(map(catalog.has_marks, words))):
        return
    uses = find_uses(rules, in_play=False)
    for name in words:
        if (use := uses.by_property.get(name)) and name not in ("kind", "component"):
            _infer_type(catalog, name, use, uses)
    for table in catalog.tables.values():
        for name in table.properties.keys() & uses.by_property.keys():
            catalog.add_empty_column(name)
    in_play = find_uses(rules, in_play=True).by_property.items()
    if "tags" in catalog.words.respelt or any(_changes_play(catalog, *each) for each in in_play):
        rules.fixes.add(Fix.CELLS_AS_MEANT)


def _infer_type(catalog: Catalog, name: str, use: Use, uses: Uses) -> None:
    values = catalog.property_values[name]
    named = {fold(word) for word in uses.words if word != "none"}
    texts = [text for text in values if not NUMERAL.fullmatch(text)]
    is_named = not uses.words.isdisjoint(set(texts) - {"none", "true", "false"})
    if use.as_value and not (is_named or use.with_none):
        # An X among numbers is an unknown amount, and no tick.
        is_amount = "x" in map(fold, texts) and (use.as_number or len(texts) < len(values))
        if len(texts) < len(values) and all(map(cell_text.is_nothing, texts)):
            catalog.keep_numbers(name)
        elif catalog.has_marks(name) and not (use.as_word or is_amount):
            catalog.property_types[name] = "truth"
    is_only_for_words = not (use.with_numbers or use.with_others or use.with_properties)
    if is_only_for_words and use.with_words and use.with_words <= set(texts):
        catalog.as_typed.add(name)
    entries = catalog.words.columns.get(name, values)
    if use.as_word or any(fold(text) in named or text in catalog.classes for text in entries):
        catalog.categories.add(name)


def _changes_play(catalog: Catalog, name: str, use: Use) -> bool:
    """Whether a property plays otherwise than the bare text of its cells would."""
    if name in ("kind", "component") or name not in catalog.property_values:
        return False
    cells = [kind.properties[name] for kind in catalog.kinds if name in kind.properties]
    typed = {cell.span.text if cell.span.cell else cell.value for cell in cells}
    if catalog.property_types[name] == "number":
        return name in catalog.emptied and use.as_value
    if None not in map(forms.truth_of, typed):
        return False
    is_truth, words = catalog.property_types[name] == "truth", catalog.words
    if use.as_value and (is_truth or name in catalog.categories) and catalog.false_words(name):
        return True
    if use.with_none and catalog.words_for_nothing(name):
        return True
    if is_truth:
        return False
    respelt = {fold(c.value) for c in cells if c.span.cell and c.span.text != c.value}
    is_open = use.as_value or use.with_others or use.with_properties
    if name in words.respelt and (is_open or not respelt.isdisjoint(map(fold, use.with_words))):
        return True
    if words.lists.get(name) and (use.as_value or use.with_others):
        return True
    others = [
        value for each in use.with_properties for value in catalog.property_values.get(each, ())
    ]
    # A word of several values, written out in the rules, means just what it says.
    compared = {*others, *(word for word in use.with_words if len(words.parts(word)) == 1)}
    matches = words.matches({*catalog.property_values[name], *compared})
    if any(matches.get(value, set()) & compared for value in catalog.property_values[name]):
        return True
    # One that is no word of the game may be a name that stands for any.
    unknown = use.with_words - {*catalog.property_values[name], *words.columns.get(name, ())}
    return bool(words.lists.get(name) and unknown)
