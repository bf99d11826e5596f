"""What follows a dot."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.errors import RulesError, suggest_or_list
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.components import Catalog
from kibitz.language.headings import in_expression
from kibitz.language.syntax import Attribute
from kibitz.lowering import convert, families, sequences
from kibitz.lowering.places import BOX
from kibitz.lowering.values import (
    THOUSAND,
    Cell,
    Cells,
    Column,
    Effect,
    Family,
    Group,
    Lane,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Scalar,
    Stream,
    Truth,
    Value,
    Word,
    same,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

Reader = Callable[["Context", Any, Attribute], Value]

# Parts add to these.
ATTRIBUTES: dict[type[Value], dict[str, Reader]] = {
    t: {} for t in (Piece, Player, Cell, Place, Lane)
}


def attribute(owner: type[Value], *names: str) -> Callable[[Reader], Reader]:
    def register(reader: Reader) -> Reader:
        ATTRIBUTES[owner].update(dict.fromkeys(names, reader))
        return reader

    return register


def read(cx: Context, subject: Value, expr: Attribute) -> Value:
    if isinstance(subject, Column):
        subject = subject if expr.name == "count" else convert.single(cx, subject, expr)
    if reader := ATTRIBUTES.get(type(subject), {}).get(expr.name):
        return reader(cx, subject, expr)
    if expr.name == "count":
        return count(cx, subject, expr)
    match subject:
        case Piece():
            return of_piece(cx, subject, expr)
        case Player():
            return _of_player(cx, subject, expr)
        case Players():
            return _of_each(cx, subject, expr)
        case Word() if all(option < len(cx.catalog.kinds) for option in subject.options):
            return _of_kind(cx, subject, expr)
        case Cell() if _is_of_pieces(cx, expr.name):
            return of_piece(cx, convert.piece_at(cx, subject), expr)
        case Pieces() | Place() | Cells() | Lane() | Family() | Word():
            if expr.name == "pieces":
                return convert.pieces(cx, subject, expr.subject)
            if _is_of_pieces(cx, expr.name):
                return Column(convert.pieces(cx, subject, expr.subject), expr)
    known = [*ATTRIBUTES.get(type(subject), ())]
    if isinstance(subject, Group | Place | Cell | Word):
        known += ["count", "pieces", *_piece_attributes(cx)]
    raise _unknown(subject, expr, known)


def _unknown(subject: Value, expr: Attribute, known: list[str]) -> RulesError:
    hint = suggest_or_list(expr.name, [in_expression(name, known) for name in known])
    return expr.error(f'"{expr.subject.text}" is {subject.noun}, with no "{expr.name}"{hint}')


def count(cx: Context, subject: Value, where: Any) -> Number:
    if isinstance(subject, Place):
        # How many there are is public, whoever is counting.
        with cx.within(observer=None):
            subject = convert.contents(cx, subject)
    if isinstance(subject, Family):
        subject = convert.pieces(cx, subject, where)
    if isinstance(subject, Word | Piece | Lane):
        subject = sequences.as_group(cx, subject, where) or subject
    if isinstance(subject, Group):
        n, most = subject.bits.count(), sequences.possible(cx, subject).bit_count()
        least = int(subject.least) if isinstance(subject, Pieces) else 0
        return Number.of(n) if isinstance(n, int) else Number(n, min(least, most), most)
    total, most = ir.var(0), 0
    for visit in sequences.visits(cx, subject, where):
        with visit.body() as item:
            total.add(item.n if isinstance(item, Truth) else 1)
        most += visit.most
    return Number(total, 0, most)


def _piece_attributes(cx: Context) -> list[str]:
    catalog = cx.catalog
    states = [name for component in catalog.components.values() for name in component.state]
    return [*catalog.property_types, *states, *sorted(catalog.effect_names), *ATTRIBUTES[Piece]]


def _is_of_pieces(cx: Context, name: str) -> bool:
    return name in cx.shared(_piece_attributes) or name in cx.catalog.classes


def kind_of(cx: Context, piece: Piece) -> Word:
    options = cx.shared(_kinds_in, piece.stock.possible)
    return Word(_look_up(cx.store.kind, piece, -1), options, piece, optional=piece.optional)


def _kinds_in(cx: Context, possible: int) -> tuple[int, ...]:
    return tuple(kind.index for kind in cx.catalog.kinds_in(possible))


def _look_up(table: ir.Table, piece: Piece, otherwise: int) -> Num:
    if not piece.optional:
        return table[piece.n]
    return ir.select(piece.n >= 0, table[ir.maximum(piece.n, 0)], otherwise)


def of_piece(cx: Context, piece: Piece, expr: Attribute) -> Value:
    name, catalog = expr.name, cx.catalog
    if reader := ATTRIBUTES[Piece].get(name):
        return reader(cx, piece, expr)
    if not _is_of_pieces(cx, name):
        raise _unknown(piece, expr, cx.shared(_piece_attributes))
    if not cx.shared(_shown_on_back, name, piece.stock.possible):
        cx.secrecy.notice(piece.stock, expr)
    if cx.variables.states_named(name):
        return cx.variables.read_state(name, piece)
    if name == "kind":
        return kind_of(cx, piece)
    if name in catalog.property_types:
        model = cx.shared(_property, name, piece.stock.possible)
        return _with(
            model, _look_up(cx.shared(_property_of_pieces, name), piece, _blank(model)), piece
        )
    return _of_kind(cx, kind_of(cx, piece), expr)


def _shown_on_back(cx: Context, name: str, possible: int) -> bool:
    return all(kind.component.back == name for kind in cx.catalog.kinds_in(possible))


def _of_kind(cx: Context, kind: Word, expr: Attribute) -> Value:
    name, catalog = expr.name, cx.catalog
    if name in catalog.effect_names:
        return Effect(name, kind)
    if name in catalog.property_types:
        possible = sum(catalog.kinds[option].mask for option in kind.options)
        model = cx.shared(_property, name, possible)
        return _with(
            model, ir.Table([_blank(model), *cx.shared(_property_of_kinds, name)])[kind.n + 1], kind
        )
    if name in catalog.classes:
        tagged = [bool(each.mask & catalog.classes[name]) for each in catalog.kinds]
        return Truth(ir.Table([0, *tagged])[kind.n + 1])
    raise _unknown(kind, expr, [*catalog.property_types, *sorted(catalog.effect_names)])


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


def _is_decimal(catalog: Catalog, name: str) -> bool:
    return any(catalog.number(kind, name).denominator != 1 for kind in catalog.kinds)


def _property_of_kinds(cx: Context, name: str) -> list[int]:
    catalog, type_ = cx.catalog, cx.catalog.property_types[name]
    if type_ == "number":
        unit = THOUSAND if _is_decimal(catalog, name) else 1
        return [int(catalog.number(kind, name) * unit) for kind in catalog.kinds]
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
            decimal = _is_decimal(cx.catalog, name)
            return Number(0, min(values, default=0), max(values, default=0), decimal)
        case "truth":
            return Truth(0)
    options = tuple(value for value in dict.fromkeys(values) if value >= 0)
    return Word(0, options, column=name, optional=-1 in values or not values)


def _of_player(cx: Context, player: Player, expr: Attribute) -> Value:
    rules, name = cx.rules, expr.name
    declared = rules.containers.get(name) or rules.variables.get(name)
    if declared and any(axis.is_player for axis in declared.axes):
        player = convert.player(cx, player, expr.subject)
        return families.settle(cx, families.of_player(declared, player))
    if name in rules.definitions and not rules.definitions[name].parameters:
        with cx.within(me=convert.player(cx, player, expr.subject), scope={}):
            return cx.value(rules.definitions[name].name)
    owned = [g for g in cx.catalog.groups if g.owner is not None]
    if name == "pieces" or any(g.mask & cx.catalog.classes.get(name, 0) for g in owned):
        return _owned(cx, player, cx.catalog.classes.get(name, -1), expr)
    if declared:
        raise expr.error(f'"{name}" is shared by everyone; for one each, give it "per: player"')
    every = (*rules.containers.values(), *rules.variables.values())
    known = [each.name for each in every if any(axis.is_player for axis in each.axes)]
    raise _unknown(player, expr, [*known, *ATTRIBUTES[Player], *rules.definitions])


def _of_each(cx: Context, players: Players, expr: Attribute) -> Value:
    """`others.coins` is `p.coins for p in others`."""
    at = expr.source, expr.start, expr.end
    each = syntax.Name(*at, f"each of {expr.subject.text}")
    clause = syntax.Clause(*at, each, expr.subject, None)
    generator = syntax.Generator(*at, replace(expr, subject=each), (clause,))
    return Stream(generator, players, dict(cx.scope), cx.me)


def owned_by(cx: Context) -> list[int]:
    """The pieces of nobody, then of each seat."""
    groups = cx.catalog.groups
    return [sum(g.mask for g in groups if g.owner == seat) for seat in (None, *range(cx.players))]


def _owned(cx: Context, player: Player, wanted: int, expr: Attribute) -> Value:
    """A player's one piece of a kind, or else those that are in play."""
    masks = [0, *(mask & wanted for mask in cx.shared(owned_by)[1:])]
    stock = cx.secrecy.anywhere(sum(masks))
    if all(mask.bit_count() == 1 for mask in masks[1:]) and expr.name != "pieces":
        piece = ir.Table(mask.bit_length() - 1 for mask in masks)[player.n + 1]
        return Piece(piece, stock, optional=player.optional)
    boxed = convert.contents(cx, Place(BOX, (BOX,)))
    if not (cx.me and same(cx.me.n, player.n)):
        cx.secrecy.notice(boxed.stock.tested_for(stock.possible), expr)
    bits: Bits = ir.BitsTable(masks)[player.n + 1] - boxed.bits.within(stock.possible)
    return Pieces(convert.as_observed(cx, bits, stock), stock)
