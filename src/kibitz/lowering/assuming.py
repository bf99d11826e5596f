"""Lowering an expression for an assumed case, so that it reads no hidden face.

Wherever it would read one, it reads an atom of `state.facts.outcomes` instead.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NoReturn

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.model import Action, Step, steps_within
from kibitz.language.syntax import Expr, Name, name_at
from kibitz.lowering import convert, expressions, face_down, moving
from kibitz.lowering.values import Bounds, Number, Piece, Pieces, Place, Truth, Value, Word
from kibitz.state.facts.outcomes import MAX_VALUES

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_NOWHERE = frozenset[int]()  # the origins of a piece that only stands for its kind
_ABOUT_ONE_COPY = ("container", "holder", "cell")


class CannotAssume(Exception):
    """The expression reads hidden pieces in a way that no atoms express."""


def is_hidden(value: Value) -> bool:
    return isinstance(value, Piece | Pieces) and not all(s.revealed for s in value.bounds.secrets)


class Assumption:
    """`work` is where the cases are kept; None if only finding out what would be read."""

    def __init__(self, cx: Context, work: ir.Local | None, public: Collection[Value] = ()) -> None:
        self.cx, self.work, self.public, self.lost = cx, work, public, ir.Block()
        self.facts = cx.knowledge.facts if work is not None else None
        self.has_atoms = self.reads_unshown = False
        self.named: dict[Value, None] = {}  # the hidden pieces that it met by name
        self._given: dict[Expr, Value] = {}
        self._values: dict[Expr, Value] = {}

    def value(self, expr: Expr) -> Value:
        found = self._given.get(expr) or self._sum(expr) or self._plain(expr)
        self._values[expr] = found
        return found

    def truth(self, expr: Expr) -> Num:
        if isinstance(expr, syntax.Where) and (source := self.source(expr)):
            return self._over(source, 2, lambda: convert.truth(self.cx, self.value(expr), expr)).n
        cx, value = self.cx, self.value(expr)
        is_about_it = isinstance(value, Word) and is_hidden(cx.scope.get("it", value))
        with cx.naming({"it": self.value(name_at("it", expr.span))} if is_about_it else {}):
            return convert.truth(cx, value, expr)

    def _plain(self, expr: Expr) -> Value:
        cx = self.cx
        if (
            isinstance(expr, syntax.Call)
            and expr.name == "can"
            and "can" not in cx.rules.definitions
        ):
            return Truth(ir.either(self._can(cx.rules.actions[e.text]) for e in expr.arguments))
        if isinstance(expr, syntax.Attribute | syntax.Call) and (source := self._only_piece(expr)):
            self._given[source[0]] = self._one_in(source[1])
            try:
                return convert.single(cx, expressions.lower(cx, expr), expr)
            finally:
                del self._given[source[0]]
        found = expressions.lower(cx, expr)
        self._refuse_copies(expr)
        if isinstance(found, Piece | Pieces) and face_down.can_be_pointed_at(cx, found.bounds):
            return found  # where it stands is public, so it is assumed only if its face is read
        if isinstance(found, Piece | Pieces) and is_hidden(found):
            if isinstance(expr, Name) and expr.name in cx.scope:
                named = cx.scope[expr.name]
                self.named[named] = None
                if named in self.public:
                    return moving.as_public(found)
            if isinstance(found, Piece) and (isinstance(expr, Name) or found.by_position):
                return self._piece(found)
        return found

    def face_of(self, piece: Piece) -> Piece:
        """What to read the face of a face-down piece from."""
        if type(self) is not Assumption or not is_hidden(piece):
            return piece
        if not piece.by_position:
            raise CannotAssume
        return self._piece(piece)

    def give_up(self) -> NoReturn:
        raise CannotAssume

    def _refuse_copies(self, expr: Expr) -> None:
        """A piece that stands for its kind cannot answer for one copy."""
        parts = [self._values.get(each) for each in expr.children()]
        if any(isinstance(p, Piece | Pieces) and p.bounds.origins is _NOWHERE for p in parts):
            name = getattr(expr, "name", "") if isinstance(expr, syntax.Attribute) else ""
            are_pieces = all(isinstance(part, Piece | Pieces | Place) for part in parts)
            if name in _ABOUT_ONE_COPY or name in self.cx.piece_states:
                raise CannotAssume
            if isinstance(expr, syntax.Binary) and expr.op not in ("and", "or") and are_pieces:
                raise CannotAssume

    def source(self, expr: Expr, *, of_pieces: bool = False) -> tuple[Expr, Place] | None:
        """The hidden container that a collection is made from, piece by piece."""
        cx = self.cx
        root = expr
        while isinstance(root, syntax.Index):
            root = root.subject
        name = root.name if isinstance(root, Name | syntax.Attribute) else ""
        if expr in self._given or (name in cx.rules.boards and not of_pieces):
            return None
        if name in cx.rules.containers or (root is expr and isinstance(cx.scope.get(name), Place)):
            place = cx.value(expr) if expr not in cx.checked.findings.positions else None
            is_secret = isinstance(place, Place) and is_hidden(convert.contents(cx, place))
            return (expr, place) if is_secret and isinstance(place, Place) else None
        match expr:
            case (
                syntax.Where(collection=inner)
                | syntax.Generator(clauses=[syntax.Clause(collection=inner)])
            ):
                return self.source(inner)
            case syntax.Attribute(name=name) if (
                name == "pieces" or name in cx.catalog.property_types
            ):
                return self.source(expr.subject, of_pieces=True)
        return None

    def _sum(self, expr: Expr) -> Value | None:
        """The expression's value, if it adds something up over a hidden container."""
        cx = self.cx
        match expr:
            case syntax.Call(name="any" | "all" | "count" | "sum" as how, arguments=[inner]):
                pass
            case syntax.Attribute(name="count" as how, subject=inner):
                pass
            case syntax.Binary(op="in" | "not in" as how, right=inner):
                pass
            case _:
                return None
        source = None if how in cx.rules.definitions else self.source(inner)
        if source is None or (how == "count" and source[0] is inner):  # its size is public
            return None
        is_negated = how in ("all", "not in")

        def weight() -> Num:
            found = expressions.lower(cx, expr)
            self._refuse_copies(expr)
            if not isinstance(found, Number | Truth) or getattr(found, "decimal", False):
                raise CannotAssume
            return found.n == 0 if is_negated else found.n

        if how in ("count", "sum"):
            return self._over(source, None, weight)
        return Truth(self._over(source, 2, weight).n ^ is_negated)

    def _over(
        self, source: tuple[Expr, Place], values: Num | None, weight: Callable[[], Num]
    ) -> Number:
        place = source[1]
        weights, heaviest = self.weights(source, weight)
        if values is None:
            size = self.cx.store.held(ir.maximum(place.n, 0)).count()
            values = size * heaviest + 1
        self._lose_if(place.n < 0 if place.optional else 0)
        return Number(
            self._read(convert.contents(self.cx, place), place.n, -1, values, weights),
            0,
            MAX_VALUES - 1,
        )

    def weights(
        self, source: tuple[Expr, Place], weight: Callable[[], Num]
    ) -> tuple[ir.Array, Num]:
        """What a container would give if it held just one piece, for each kind; and the most."""
        possible = self.cx.places.held_by(source[1].ids)
        kinds, heaviest = self.facts.store.kinds if self.facts else 1, ir.var(0)
        weights = ir.scratch("weights", ir.U8, kinds)
        with ir.count(kinds) as kind:
            piece, weights[kind] = (
                self.facts.store.first_piece[kind] if self.facts else ir.var(0),
                0,
            )
            with ir.when(Bits.of(possible).has(piece)):
                self._given[source[0]] = Pieces(
                    Bits.single(piece, possible), Bounds(possible, _NOWHERE)
                )
                try:
                    found = weight()
                finally:
                    del self._given[source[0]]
                self._lose_if((found < 0) | (found >= MAX_VALUES))
                weights[kind] = found
                heaviest.set(ir.maximum(heaviest, found))
        return weights, heaviest

    def how_many(self, place: Place, pieces: int) -> Number:
        """How many of these pieces a hidden place is assumed to hold."""
        groups = self.facts.store.groups if self.facts else []
        weights = ir.scratch("weights", ir.U8, len(groups))
        with ir.count(len(groups)) as kind:
            weights[kind] = ir.Table(bool(group.mask & pieces) for group in groups)[kind]
        held, most = convert.contents(self.cx, place), pieces.bit_count()
        values = ir.minimum(held.bits.count(), most) + 1
        return Number(self._read(held, place.n, -1, values, weights), 0, most)

    def _only_piece(self, expr: syntax.Attribute | syntax.Call) -> tuple[Expr, Place] | None:
        """The container, where `slot.rank` or `first(slot)` reads what may be its only piece."""
        if isinstance(expr, syntax.Call):
            inner = expr.arguments[0] if expr.name == "first" and expr.arguments else None
        else:
            inner = expr.subject if expr.name in self.cx.catalog.property_types else None
        source = inner and self.source(inner)
        return source if source and source[0] is inner else None

    def _one_in(self, place: Place) -> Pieces:
        held = convert.contents(self.cx, place)
        self._lose_if(held.bits.count() > 1)
        one = self._piece(Piece(held.bits.lowest(), held.bounds, by_position=True, optional=True))
        return Pieces(Bits.single(one.n, one.bounds.possible), one.bounds)

    def _piece(self, piece: Piece) -> Piece:
        """A piece of the kind that this one is assumed to be."""
        cx, bounds, claims = self.cx, piece.bounds, piece.bounds.claims
        # Everyone must know where it lies, and that the rules mean that one.
        is_chosen = bool(claims) and all(
            len(each.sources) == 1 and each.sources[0] for each in claims
        )
        if bounds.named or not (piece.by_position or is_chosen or bounds.together):
            raise CannotAssume
        groups = self.facts.store.groups if self.facts else []
        firsts = [group.first for group in groups if group.mask & bounds.possible] or [0]
        indexes = ir.Table(firsts.index(g.first) if g.first in firsts else 0 for g in groups)
        stand_in, weights = ir.var(-1), ir.scratch("weights", ir.U8, len(groups))
        with ir.count(len(groups)) as kind:
            weights[kind] = indexes[kind]
        with ir.when(piece.n >= 0):
            place = cx.store.where[piece.n]
            if not (piece.by_position or is_chosen):  # it was picked by its face
                cx.knowledge.lose_track(place)
            stand_in.set(ir.Table(firsts)[self._read(piece, place, piece.n, len(firsts), weights)])
        return Piece(stand_in, Bounds(bounds.possible, _NOWHERE), optional=piece.optional)

    def _read(
        self, of: Piece | Pieces, place: Num, piece: Num, values: Num, weights: ir.Array
    ) -> Num:
        self.has_atoms = True
        self.reads_unshown |= not of.bounds.shown
        if self.facts is None or self.work is None:
            return ir.var(0)
        return self.facts.outcomes.read(self.work, place, piece, values, weights.base)

    def _lose_if(self, condition: Num) -> None:
        ir.jump_if(condition, self.lost)

    def _can(self, action: Action) -> Num:
        """For an action that is legal just when its one choice has an option."""
        cx, (first, *rest) = self.cx, action.steps or (Step("nothing", {}, action.span),)
        summary = cx.summaries.of(f"action {action.name}")
        filled = (each for name, each in cx.rules.containers.items() if name in summary.fills)
        later = (step for step in steps_within(tuple(rest)) if step.part == "choose")
        if (
            first.part != "choose"
            or first["amount"] or first["if_possible"] or first.get("optional") or "when" in first
            or summary.parts & {"require", "pay", "deal", "place", "most", "do", "run", "trigger"}
            or any(each.limit is not None or each.holds for each in filled)
            or any(step["where"] or step["amount"] or not _is_never_empty(step) for step in later)
        ):  # fmt: skip
            raise CannotAssume
        offered = ir.var(cx.truth(action.when) if action.when else 1)
        with ir.when(offered):
            offered.set(ir.either(cx.truth(each) for each in options_of(first)))
        return offered


def _is_never_empty(choice: Step) -> bool:
    source = choice["from"][0]
    return isinstance(source, syntax.Listed) or getattr(source, "name", "") == "every"


def options_of(choice: Step) -> list[Expr]:
    """For each source of a choice, those of its things that pass the conditions."""
    found = list(choice["from"])
    for condition in filter(None, (choice.get("what"), choice["where"])):
        at = condition.source, condition.start, condition.end
        found = [syntax.Where(*at, each, condition) for each in found]
    return found
