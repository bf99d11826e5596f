"""The `variables` section, a component's `state`, and what things are kept `per`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms
from kibitz.language.headings import as_headed, heading
from kibitz.language.model import Axis, Variable
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.numbers import LARGEST, Numbers

DEFAULT_BOUND = 1_000_000
MAX_INSTANCES = 1024

_TYPES = ("number", "truth", "player", "cell", "cells", "piece")
_SIGHTS = ("everyone", "owner", "others", "nobody")
_KEYS = ("start", "type", "one_of", "min", "max", "resets", "text", "on")

PropertyValues = Mapping[str, tuple[str, ...]]


def read_axes(node: Node | None, numbers: Numbers, properties: PropertyValues) -> tuple[Axis, ...]:
    """Read `per`: `player`, a property, a board, a range or a list of words; or a list of those."""
    if node is None:
        return ()
    named = {**properties, "player": each_player(numbers).labels}
    items = forms.as_words(node, '"per"') if isinstance(node, Text) else forms.as_items(node)
    items = tuple(
        replace(i, value=as_headed(i.value, named)) if isinstance(i, Text) else i for i in items
    )
    if len(items) > 1 and all(isinstance(i, Text) and i.value not in named for i in items):
        items = (node,)
    axes, instances = [], 1
    for item in items:
        if isinstance(item, Text) and item.value in named:
            axes.append(Axis(item.value, named[item.value]))
        elif isinstance(item, Items) or any(m in forms.as_text(item, '"per"').value for m in ".,"):
            axes.append(Axis("", tuple(dict.fromkeys(numbers.labels(item, '"per"')))))
        else:
            word = forms.as_text(item, '"per"').value
            hint = suggest_or_list(word, named)
            raise RulesError(f'nothing can be kept per "{word}"{hint}', item.span)
        instances *= len(axes[-1].labels)
    if instances > MAX_INSTANCES:
        raise RulesError(f"that makes {instances:,}; the most is {MAX_INSTANCES:,}", node.span)
    return tuple(axes)


def read_sight(values: Mapping[str, Node], default: str) -> str:
    if "seen_by" not in values:
        return default
    return forms.as_one_of(values["seen_by"], '"seen_by"', _SIGHTS)


def seen_from(axes: tuple[Axis, ...], seen_by: str, numbers: Numbers) -> tuple[Axis, ...]:
    """The axes, with one for the owner where `seen_by` implies it."""
    if seen_by in ("owner", "others") and not any(axis.is_player for axis in axes):
        return (each_player(numbers), *axes)
    return axes


def each_player(numbers: Numbers) -> Axis:
    return Axis("player", tuple(f"p{n + 1}" for n in range(numbers.players)))


def columns_kept_per(declarations: Iterable[Node]) -> set[str]:
    """The columns that `per` may be naming as a table's header spells them."""
    pers = [each.values.get("per") for each in declarations if isinstance(each, Fields)]
    items = [
        item for per in pers for item in (forms.as_items(per) if isinstance(per, Items) else [per])
    ]
    texts = [item for item in items if isinstance(item, Text)]
    return {heading(word.value) for text in texts for word in forms.as_words(text, '"per"')}


def read_variable(
    key: Text, node: Node, numbers: Numbers, properties: PropertyValues, *, of_piece: bool = False
) -> Variable:
    name = forms.as_name(key, "a variable's name").name
    if isinstance(node, Text) and node.value:
        node = Fields({"start": node}, node.span)
    keys = _KEYS if of_piece else (*_KEYS, "per", "letters", "seen_by")
    values = forms.as_fields(node, f'the variable "{name}"', keys).values
    start = forms.as_expression(values["start"], '"start"') if "start" in values else None
    type_ = "truth" if start and start.text.lower() in ("true", "false") else "number"
    words: tuple[str, ...] = ()
    if "one_of" in values:
        type_, words = "word", tuple(dict.fromkeys(numbers.labels(values["one_of"], '"one_of"')))
    elif "type" in values:
        types = [t for t in _TYPES if not (of_piece and t in ("piece", "cells"))]
        type_ = forms.as_one_of(values["type"], '"type"', [*types, *properties])
        if type_ not in types:
            type_, words = "word", properties[type_]
    low, high = _bounds(values, numbers, type_)
    events = ("turn", "round", "moved") if of_piece else ("turn", "round")
    resets = forms.as_words(values["resets"], '"resets"') if "resets" in values else ()
    letters = forms.entries(values.get("letters"), '"letters"')
    seen_by = read_sight(values, "everyone")
    if seen_by != "everyone" and type_ in ("piece", "cells"):
        fix = "a hidden container" if type_ == "piece" else 'one of type "cell" for each'
        raise RulesError(f"a secret variable cannot hold {type_}; use {fix}", key.span)
    if seen_by != "everyone" and type_ == "number" and "max" not in values:
        raise RulesError(
            'a secret number needs a "max", so that bots know what it can be', key.span
        )
    return Variable(
        name,
        key.span,
        seen_from(read_axes(values.get("per"), numbers, properties), seen_by, numbers),
        type_,
        low,
        high,
        words,
        start,
        frozenset(forms.as_one_of(word, '"resets"', events) for word in resets),
        {letter.value: forms.as_text(cell, "a letter's cell") for letter, cell in letters},
        seen_by=seen_by,
        on=_board_named(values, type_),
    )


def _board_named(values: Mapping[str, Node], type_: str) -> str:
    if "on" in values and type_ not in ("cell", "cells"):
        raise RulesError('only a "cell" or "cells" is "on" a board', values["on"].span)
    return forms.as_text(values["on"], '"on"').value if "on" in values else ""


def _bounds(values: Mapping[str, Node], numbers: Numbers, type_: str) -> tuple[int, int]:
    given = {
        key: numbers.whole(values[key], f'"{key}"', -LARGEST)
        for key in ("min", "max")
        if key in values
    }
    if given and type_ != "number":
        raise RulesError('only a number has a "min" or a "max"', values[next(iter(given))].span)
    low = given.get("min", 0 if "max" in given else -DEFAULT_BOUND)
    high = given.get("max", max(low, DEFAULT_BOUND))
    if low > high:
        raise RulesError(f"the max, {high}, is below the min, {low}", values["max"].span)
    return low, high
