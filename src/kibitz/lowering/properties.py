"""What can be read of one piece or one kind: its properties, state, effects and tags."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Num
from kibitz.language.syntax import Attribute
from kibitz.lowering import face_down
from kibitz.lowering.values import (
    Bundle,
    Cell,
    Cells,
    Effect,
    Lane,
    Number,
    Piece,
    Place,
    Player,
    Scalar,
    Truth,
    Value,
    Word,
)
from kibitz.semantics.meanings import LATER_ATTRIBUTES

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


Reader = Callable[["Context", Any, Attribute], Value]

# Parts add to these.
ATTRIBUTES: dict[type[Value], dict[str, Reader]] = {
    t: {} for t in (Piece, Player, Cell, Cells, Place, Lane)
}


def _piece_attributes(cx: Context) -> list[str]:
    catalog = cx.catalog
    states = [state.name for state in catalog.every_state()]
    return [
        *catalog.property_types,
        *catalog.bundles,
        *states,
        *sorted(catalog.effect_names),
        *(name for name in ATTRIBUTES[Piece] if (Piece.sort, name) not in LATER_ATTRIBUTES),
    ]


def is_of_pieces(cx: Context, name: str) -> bool:
    return name in cx.shared(_piece_attributes) or name in cx.catalog.classes


def kind_of(cx: Context, piece: Piece) -> Word:
    options = cx.shared(_kinds_in, piece.bounds.possible)
    return Word(piece.entry_in(cx.store.kind, -1), options, piece, optional=piece.optional)


def _kinds_in(cx: Context, possible: int) -> tuple[int, ...]:
    return tuple(kind.index for kind in cx.catalog.kinds_in(possible))


def of_piece(cx: Context, piece: Piece, expr: Attribute) -> Value:
    name, catalog = expr.name, cx.catalog
    if (reader := ATTRIBUTES[Piece].get(name)) and not _gives_way(cx, name):
        return reader(cx, piece, expr)
    if name in cx.piece_states:
        cx.secrecy.notice(face_down.from_behind(cx, piece.bounds), expr)
    elif name in catalog.formula_names:
        cx.secrecy.notice(piece.bounds, expr)
    elif not cx.shared(_shown_on_back, name, piece.bounds.possible):
        piece = face_down.look_at(cx, piece, expr)
    if name in cx.piece_states:
        return cx.variables.read_state(name, piece)
    if name in catalog.formula_names:
        return cx.formula(piece, expr)
    if name in catalog.bundles:
        return of_kind(cx, kind_of(cx, piece), expr)
    if name == "kind":
        return kind_of(cx, piece)
    if name in catalog.property_types:
        model = cx.shared(_property, name, piece.bounds.possible)
        return _with(model, piece.entry_in(property_table(cx, name), _blank(model)), piece)
    return of_kind(cx, kind_of(cx, piece), expr)


def _gives_way(cx: Context, name: str) -> bool:
    """Whether a built-in name came later than a file that has its own."""
    catalog = cx.catalog
    own = (catalog.property_types, catalog.bundles, catalog.classes, catalog.effect_names)
    is_own = name in cx.piece_states or any(name in each for each in own)
    return is_own and (Piece.sort, name) in LATER_ATTRIBUTES


def _shown_on_back(cx: Context, name: str, possible: int) -> bool:
    return all(kind.component.back == name for kind in cx.catalog.kinds_in(possible))


def of_kind(cx: Context, kind: Word, expr: Attribute) -> Value:
    name, catalog = expr.name, cx.catalog
    if name in catalog.effect_names:
        return Effect(name, kind)
    if name in catalog.bundles:
        counts = []
        for by_kind in zip(*catalog.bundles[name], strict=True):
            most = max((by_kind[option] for option in kind.options), default=0)
            counts.append(Number(ir.Table([0, *by_kind])[kind.n + 1] if most else 0, 0, most))
        return Bundle(tuple(counts))
    if name in catalog.formula_names:
        raise expr.error(f'"{name}" is a formula, so it has to be read from a piece')
    if name in catalog.property_types:
        possible = sum(catalog.kinds[option].mask for option in kind.options)
        model = cx.shared(_property, name, possible)
        return _with(
            model, ir.Table([_blank(model), *cx.shared(_property_of_kinds, name)])[kind.n + 1], kind
        )
    if name in catalog.classes:
        tagged = [bool(each.mask & catalog.classes[name]) for each in catalog.kinds]
        return Truth(ir.Table([0, *tagged])[kind.n + 1])
    raise no_such(kind, expr)


def _blank(model: Scalar) -> int:
    return -1 if isinstance(model, Word) else 0


def _with(model: Scalar, n: Num, subject: Piece | Word) -> Value:
    if isinstance(model, Word):
        return replace(model, n=n, optional=model.optional or subject.optional)
    if isinstance(model, Number):
        low, high = (n, n) if isinstance(n, int) else (model.low, model.high)
        if subject.optional:
            low, high = min(low, 0), max(high, 0)
        return Number(n, low, high, model.decimal)
    return Truth(n)


def _property_of_kinds(cx: Context, name: str) -> list[int]:
    catalog, type_ = cx.catalog, cx.catalog.property_types[name]
    if type_ == "number":
        return catalog.scaled_numbers(name)
    texts = [catalog.properties(kind).get(name) for kind in catalog.kinds]
    if type_ == "truth":
        false = catalog.false_words(name)
        return [bool(text and text not in false) for text in texts]
    return [-1 if text is None else cx.words.number(text) for text in texts]


def _property_of_pieces(cx: Context, name: str) -> ir.Table:
    values = cx.shared(_property_of_kinds, name)
    return ir.Table(values[kind] for kind in cx.store.kind.values)


def property_table(cx: Context, name: str) -> ir.Table:
    """A property's number for each piece."""
    return cx.shared(_property_of_pieces, name)


def _property(cx: Context, name: str, possible: int) -> Scalar:
    """The type and bounds of a property among some pieces."""
    cx.catalog.refuse_stray_word(name, wanted_as_number=False)
    every = cx.shared(_property_of_kinds, name)
    values = [every[kind] for kind in cx.shared(_kinds_in, possible)]
    match cx.catalog.property_types[name]:
        case "number":
            decimal = cx.catalog.has_decimals(name)
            return Number(0, min(values, default=0), max(values, default=0), decimal)
        case "truth":
            return Truth(0)
    options = tuple(value for value in dict.fromkeys(values) if value >= 0)
    return Word(0, options, column=name, optional=-1 in values or not values)


def no_such(subject: Value, expr: Attribute) -> RulesError:
    return expr.error(f'"{expr.subject.text}" is {subject.noun}, with no "{expr.name}"')
