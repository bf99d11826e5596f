"""The words of a move: each thing that is chosen, and each blank in an action's notation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.model import Action, Variable
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import convert, sequences
from kibitz.lowering.log import Entry
from kibitz.lowering.values import (
    Bundle,
    Cell,
    Lane,
    Nothing,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Scalar,
    Truth,
    Value,
    Word,
    same,
)
from kibitz.schema import Mention
from kibitz.semantics.names import declared_names
from kibitz.state.layout import KNOWING

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

SOURCES = 1 << 14  # a piece's qualifier is its variant times this, plus its source from 1

_FORMS = {Cell: "cell", Player: "player", Word: "word", Place: "place", Piece: "piece"}
_FORMS |= {Truth: "truth", Nothing: "word", Number: "number"}


class Mentions:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.all: dict[Mention, int] = {}
        self._action: Action | None = None
        self._declared, self._depth = declared_names(cx.rules), 0
        self._filled: set[int] = set()

    @contextmanager
    def action(self, action: Action) -> Iterator[None]:
        before = self._action, self._depth, self._filled
        self._action, self._depth, self._filled = action, len(self.cx.calls), set()
        try:
            self.bound(None)
            found = len(self.cx.problems.found)
            yield
            for blank, part in enumerate(action.notation or ()):
                unfilled = isinstance(part, Expr) and blank not in self._filled
                if isinstance(part, Expr) and unfilled and found == len(self.cx.problems.found):
                    self.cx.value(part)
        finally:
            self._action, self._depth, self._filled = before

    @property
    def _notation(self) -> Sequence[str | Expr]:
        """The notation of the action whose own steps are being lowered."""
        own = self._action and len(self.cx.calls) == self._depth and self.cx.mode == "steps"
        return (self._action and own and self._action.notation) or ()

    def bound(self, name: Name | None) -> None:
        """Fill the blanks that were waiting for this name."""
        cx = self.cx
        for blank, part in enumerate(self._notation):
            if not isinstance(part, Expr) or (name is not None and name.name not in part.names):
                continue
            if all(each in cx.scope or each in self._declared for each in part.names):
                self._filled.add(blank)
                with ir.when(ir.flag(KNOWING)), cx.within(mode="query"):
                    with cx.secrecy.watching() as secrets:
                        value = convert.single(cx, cx.value(part), part)
                    hidden = any(not secret.revealed for secret in secrets)
                    self.fill(blank, value, part, hidden)

    def fill(self, blank: int, value: Value, part: Expr, hidden: bool) -> None:
        """Log the words that fill one blank."""
        if isinstance(value, Scalar):
            self.write(Mention("", _form(value, part), blank), value, hidden=hidden)
            return
        if isinstance(value, Bundle):
            for good, count in zip(self.cx.rules.goods, value.counts, strict=True):
                with ir.count(count.n):
                    self.fill(blank, self.cx.words.constant(good), part, hidden)
            return
        if isinstance(value, Pieces) and part.text in self.cx.scope:
            value = self.cx.scope[part.text]
        for visit in sequences.visits(self.cx, value, part):
            with visit.body() as item:
                self.fill(blank, item, part, hidden)

    def chosen(
        self,
        name: Name,
        value: Scalar,
        qualifier: Num = 0,
        labels: Sequence[str] = (),
        *,
        begins: str = "",
        says: str = "",
    ) -> None:
        mention = Mention(name.name, _form(value, name), None, bool(self._notation), tuple(labels))
        self.write(replace(mention, begins=begins, says=says), value, qualifier)

    def unseal(self, name: Name, value: Value, seat: int) -> None:
        """Tell everyone of a sealed choice, but for pieces that they cannot see."""
        if isinstance(value, Scalar):
            mention = Mention(name.name, _form(value, name))
            self.write(mention, value, seat, entry=Entry.UNSEALED)
            return
        if isinstance(value, Bundle):
            for good, count in zip(self.cx.rules.goods, value.counts, strict=True):
                with ir.count(count.n):
                    self.unseal(name, self.cx.words.constant(good), seat)
            return
        for visit in sequences.visits(self.cx, value, name):
            with visit.body() as item:
                self.unseal(name, item, seat)

    def position(self, name: Name, position: Number, place: Num) -> None:
        mention = Mention(name.name, "number", None, bool(self._notation), is_position=True)
        self.write(mention, position, place)

    def told(
        self,
        expr: Expr,
        value: Value,
        seers: Num,
        *,
        is_member: bool = False,
        is_position: bool = False,
    ) -> None:
        """Say an expression's value to some observers, if it can be put in a word."""
        if isinstance(value, Scalar) and type(value) in _FORMS:
            mention = Mention(expr.text, _form(value, expr), about=expr, is_member=is_member)
            number = self.all.setdefault(replace(mention, is_position=is_position), len(self.all))
            self.cx.log.write(
                Entry.TOLD, number, _logged(value), seers, self.cx.me.n if self.cx.me else -1
            )

    def secret_value(
        self, expr: Expr, variable: Variable, instance: Num, seers: Num, *, is_setting: bool = False
    ) -> None:
        """Say to some observers what one instance of a secret variable holds."""
        value = self.cx.variables.read(variable, instance)
        assert isinstance(value, Scalar)
        form = _form(value, expr)
        mention = Mention(expr.text, form, variable=variable.name, is_setting=is_setting)
        number = self.all.setdefault(mention, len(self.all))
        self.cx.log.write(Entry.TOLD, number, value.n, seers, instance)

    def option(self, name: str, labels: Sequence[str], option: Num) -> None:
        self.write(Mention(name, "label", labels=tuple(labels)), Scalar(option))

    def write(
        self,
        mention: Mention,
        value: Scalar,
        qualifier: Num = 0,
        hidden: bool = False,
        entry: Entry = Entry.WORD,
    ) -> None:
        cx = self.cx
        if isinstance(value, Lane) and entry is Entry.WORD:
            qualifier = value.board.place
        with ir.when(ir.flag(KNOWING)):
            seers = ir.var(
                1 << cx.me.n if (hidden or cx.is_private) and cx.me else cx.places.everyone
            )
            if isinstance(value, Piece):
                with ir.when(value.n >= 0):
                    seers.set(cx.knowledge.followers(value.n))
                mention = replace(mention, noun=cx.catalog.noun(value.bounds.possible))
            number = self.all.setdefault(mention, len(self.all))
            cx.log.write(entry, number, _logged(value), seers, qualifier)


def _logged(value: Scalar) -> Num:
    """A cell is logged by its number among those of all boards."""
    if isinstance(value, Cell) and value.board.shape.varies:
        return ir.select(value.n < 0, -1, value.board.logged(ir.maximum(value.n, 0)))
    if isinstance(value, Cell) and not same(first := value.board.at.start, 0):
        return ir.select(value.n < 0, -1, first + value.n)
    return value.n


def _form(value: Scalar, where: Expr) -> str:
    if isinstance(value, Lane):
        return value.which
    if isinstance(value, Number) and value.decimal:
        return "decimal"
    if type(value) not in _FORMS:
        raise where.error(f"{value.noun} cannot be written in a move")
    return _FORMS[type(value)]
