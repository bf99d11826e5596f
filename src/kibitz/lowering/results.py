"""Ending the game: scores, tie-breaks and each seat's return."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.model import Rules
from kibitz.language.syntax import Expr
from kibitz.lowering import hidden_sides, surprises
from kibitz.lowering.values import THOUSAND
from kibitz.schema.geometry import Meaning
from kibitz.state.features import FeatureWriter
from kibitz.state.kind import StateKind
from kibitz.state.layout import routine

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def win_value(rules: Rules) -> int:
    """The stored return of a win. Returns are whole numbers, from minus this to this."""
    ends = rules.scoring.range
    return (ends[1] - ends[0]) * THOUSAND if ends else 1


def thousandths(cx: Context, expr: Expr, seat: Num, observer: Num | None = None) -> Num:
    """An expression's value for a seat, from all that there is or from what an observer knows."""
    if observer is None or not cx.has_secrets:
        return _thousandths(cx, expr, seat, observer)
    # With secrets left out, a sound formula may fail, as by dividing by their sum.
    counted, failed = ir.var(0), ir.Block()
    with cx.within(on_failure=failed):
        counted.set(_thousandths(cx, expr, seat, observer))
    ir.land(failed)
    return ir.frozen(counted)


def _thousandths(cx: Context, expr: Expr, seat: Num, observer: Num | None) -> Num:
    with cx.querying(seat, observer):
        number = cx.number(expr)
    return number.n if number.decimal else number.n * THOUSAND


class Results(StateKind):
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.everyone = (1 << cx.players) - 1
        sides = cx.rules.sides.of_seats if cx.rules.sides else range(cx.players)
        self._mates = [
            ir.mask_of(n for n, each in enumerate(sides) if each == side) for side in sides
        ]
        self.names_winners = False  # whether some step can give a result without the scores

    def features(self, writer: FeatureWriter) -> None:
        """Write the scores as far as the seat can count them, its own number and its partners."""
        cx, scoring = self.cx, self.cx.rules.scoring
        if scoring.score is not None:
            first = writer.block(Meaning.of("score").labelled("[", s, "]") for s in writer.seats)
            with ir.count(cx.players) as seat:
                score = thousandths(cx, scoring.score, seat, writer.observer)
                whole = ir.select(score < 0, -(-score // THOUSAND), score // THOUSAND)
                writer.out[first + writer.relative(seat)] = whole
        seats = (Meaning.of("seat").then(f"=p{seat + 1}") for seat in range(cx.players))
        with ir.when(writer.observer >= 0):
            writer.out.add(writer.block(seats) + writer.observer, 1)
            if cx.rules.sides:
                with self.partners_of(writer.observer).each() as mate:
                    writer.player(Meaning.of("on my side"), mate)

    def with_partners(self, seats: Bits) -> Bits:
        """These seats, and all who are on a side with one of them."""
        found = seats
        sides = [Bits.of(mates) for mates in set(self._mates) if self.cx.rules.sides]
        for mates in hidden_sides.every_side(self.cx) if self.cx.rules.sides_held_in else sides:
            found |= mates.only_if((seats & mates).any())
        return found

    def partners_of(self, seat: Num) -> Bits:
        """The whole of its side."""
        if self.cx.rules.sides_held_in:
            return self.with_partners(Bits([1 << seat]))
        return ir.BitsTable(self._mates)[seat]

    def _measure(self, expr: Expr, seat: Num) -> Num:
        """A score or a tie-break, added up over the seat's side if it differs by player."""
        if not self.cx.rules.side_names:
            return thousandths(self.cx, expr, seat)
        if not self.cx.rules.differs_by_player(expr):
            return thousandths(self.cx, expr, self.partners_of(seat).lowest())
        total = ir.var(0)
        with self.partners_of(seat).each() as mate:
            total.add(thousandths(self.cx, expr, mate))
        return total

    def finish(self, winners: Bits | None) -> None:
        """End the game with these winners, or with a draw for None."""
        self.names_winners |= winners is not None
        winners = winners and self.with_partners(winners)
        self.cx.stop()
        self._award(-1 if winners is None else winners.word(0))
        self.cx.secrecy.leave(is_over=True)
        ir.leave("over")

    @routine
    def _award(self, winners: Num) -> None:
        cx, win = self.cx, win_value(self.cx.rules)
        drawn = winners < 0
        for seat in range(cx.players):
            cx.layout.returns[seat] = ir.select(drawn, 0, ir.select(winners >> seat & 1, win, -win))

    def finish_by_score(self) -> None:
        cx, scoring = self.cx, self.cx.rules.scoring
        if scoring.score is None:
            self.finish(self._unless_everyone(self.with_partners(cx.eliminations.remaining())))
            return
        cx.stop()
        before, read = ir.here(), len(cx.secrecy.noticed)
        ir.land(ir.Block())
        failure = self._score()
        if len(cx.secrecy.noticed) > read:
            before.exit.detail = surprises.Surprise()
        ir.return_if(failure < 0, failure)
        cx.secrecy.leave(is_over=True)
        ir.leave("over")

    @routine
    def _score(self) -> None:
        cx, scoring = self.cx, self.cx.rules.scoring
        assert scoring.score is not None
        sign = 1 if scoring.wins == "highest" else -1
        if scoring.range:
            low, high = (end * THOUSAND for end in scoring.range)
            with ir.count(cx.players) as seat:
                score = self._measure(scoring.score, seat)
                message = "this score is outside the declared range, {} to {}".format(
                    *scoring.range
                )
                cx.fail_if((score < low) | (score > high), message, scoring.score.span)
                cx.layout.returns[seat] = (2 * score - low - high) * sign
            return
        leaders = Bits.variable(self.everyone, self.with_partners(cx.eliminations.remaining()))
        for position, measure in enumerate((scoring.score, *scoring.tie_breaks)):
            best, level = ir.var(-(1 << 62)), Bits.variable(self.everyone)
            with leaders.each() as seat:
                value = self._measure(measure, seat) * (1 if position else sign)
                level.set(level.only_if(value <= best) | Bits([(value >= best) << seat]))
                best.set(ir.maximum(best, value))
            leaders.set(level)
        self._award(self._unless_everyone(leaders).word(0))

    def _unless_everyone(self, leaders: Bits) -> Bits:
        """The leaders as winners, or a draw if nothing tells the players apart."""
        return Bits([ir.select(leaders.word(0) == self.everyone, -1, leaders.word(0))])
