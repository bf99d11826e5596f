"""Entry points that look: scores, samples, keys, features and the file's own expressions."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kibitz import ir
from kibitz.compiler.guesses import FaceTest, find_face_tests
from kibitz.compiler.playing import KNOWS, PlayEntries
from kibitz.compiler.relations import Measure, find_measures
from kibitz.compiler.shortfalls import Price, find_prices
from kibitz.ir import Local, Num
from kibitz.language.syntax import Expr
from kibitz.lowering import results
from kibitz.lowering.moving import Mover
from kibitz.lowering.values import THOUSAND
from kibitz.state.chance import RandomStream
from kibitz.state.layout import FRAME, LOG
from kibitz.state.redeal import redeal
from kibitz.state.sealing import ANSWERED, BEGUN, MAX_SEALED, OPEN, SealedChoices

RESULT = ir.Array("results", ir.pointer(), 0, ir.I64, 0)


class ObserveEntries:
    """Builds the entry points that look.

    An observer is a seat, or for the public the player count.
    """

    def __init__(self, playing: PlayEntries) -> None:
        self.playing, self.cx, self.layout = playing, playing.cx, playing.layout
        self.frames = playing.derived.frames
        self.secrets_in_score: dict[Expr, frozenset[str]] = {}

    @contextmanager
    def entry(self, name: str, *parameters: Local) -> Iterator[ir.Function]:
        state = ir.pointer()
        with ir.function(name, state, *parameters) as function:
            self.layout.point_at(state)
            LOG.set(ir.null())
            yield function

    @functools.cached_property
    def measures(self) -> list[Measure]:
        return find_measures(self.cx, self.entry)

    @functools.cached_property
    def face_tests(self) -> list[FaceTest]:
        return find_face_tests(self.cx, self.entry)

    @functools.cached_property
    def prices(self) -> list[Price]:
        return find_prices(self.cx, self.entry)

    def scores(self) -> ir.Function:
        """Build `scores`: in thousandths, as far as the observer can count; -1 counts all."""
        cx, observer, score = self.cx, ir.parameter(), self.cx.rules.scoring.score
        with self.entry("scores", observer, RESULT.base) as function, ir.count(cx.players) as seat:
            if score is None:
                RESULT[seat] = self.layout.returns[seat] * THOUSAND
            else:
                self._count(seat, score, seat, observer)
        return function

    def score_parts(self) -> ir.Function:
        """Build `score_parts`, which is like `scores` with a row of parts for each seat."""
        observer, parts = ir.parameter(), self.cx.rules.scoring.parts
        with self.entry("score_parts", observer, RESULT.base) as function:
            with ir.count(self.cx.players) as seat:
                for position, part in enumerate(parts.values()):
                    self._count(seat * len(parts) + position, part, seat, observer)
        return function

    def _count(self, position: Num, expr: Expr, seat: Num, observer: Num) -> None:
        noticed, first = self.cx.secrecy.noticed, len(self.cx.secrecy.noticed)
        with ir.when(observer >= 0 if self.cx.has_secrets else 0):
            RESULT[position] = results.thousandths(self.cx, expr, seat, observer)
        self.secrets_in_score[expr] = frozenset(each.container for each in noticed[first:])
        with ir.otherwise():
            RESULT[position] = results.thousandths(self.cx, expr, seat)

    def evaluate(self, expressions: Sequence[Expr]) -> ir.Function:
        """Build a function that gives one of the expressions in thousandths, for a seat as `me`."""
        which, seat = ir.parameter(), ir.parameter()
        with (
            self.entry("evaluate", which, seat, RESULT.base) as function,
            ir.switch(which) as cases,
        ):
            for number, expr in enumerate(expressions):
                with cases.case(number), self.cx.problems.caught(), self.cx.within(is_paused=True):
                    RESULT[0] = results.thousandths(self.cx, expr, seat)
        self.cx.problems.raise_any()
        return function

    def view_key(self) -> ir.Function:
        observer = ir.parameter()
        with self.entry("view_key", observer) as function:
            ir.return_(self.cx.state.hash_of_view(observer))
        return function

    def may_be(self) -> ir.Function:
        """Build `may_be`: the set of the first copies of the kinds that an unknown piece may be."""
        observer, piece, facts = ir.parameter(), ir.parameter(), self.cx.knowledge.facts
        with self.entry("may_be", observer, piece, RESULT.base) as function:
            if facts:
                facts.may_be(observer, piece).store(RESULT, 0, self.cx.store.words)
        return function

    def put(self) -> ir.Function:
        """Move a piece where all can see, to state a position."""
        cx, given = self.cx, [ir.parameter() for _ in range(3)]
        with self.entry("put", *given) as function:
            piece, place, cell = given
            if cx.knowledge.facts:
                cx.knowledge.facts.refresh(cx.places.everyone)
            cx.knowledge.show(piece, cx.places.everyone)
            cx.shared(Mover).carry(
                piece, cx.store.where[piece], place, cx.store.stated_cell(place, cell)
            )
            cx.arrivals.forget()
        return function

    def lose_track(self) -> ir.Function:
        place = ir.parameter()
        with self.entry("lose_track", place) as function:
            self.cx.knowledge.lose_track(place)
        return function

    def sample(self) -> ir.Function:
        """Build `sample`, which makes the state one that the observer cannot tell from it."""
        cx, observer, seed = self.cx, ir.parameter(), ir.parameter()
        with self.entry("sample", observer, seed) as function:
            state, generator = function.parameters[0], RandomStream(seed)
            for kind in cx.state.kinds:
                kind.forget(observer, generator.next)
            asked = self.layout.asked[0]
            own = self._unseal(cx.sealing, observer) if cx.sealing else None
            if cx.knowledge.needed:
                redeal(cx.state, observer, generator)
            if cx.sealing and own:
                with ir.when(own[1] >= 0):
                    self._seal_again(cx.sealing, state, observer, asked, own, generator)
        return function

    def _unseal(self, sealing: SealedChoices, observer: Num) -> tuple[ir.Array, Local]:
        """Go back to before anyone chose. Gives the observer's own answers; -1 if none were due."""
        assert sealing.opening is not None
        own, count = ir.scratch("own_answers", ir.U16, MAX_SEALED), ir.var(-1)
        with ir.when(sealing.stage[0] == ANSWERED):
            count.set(0)
            with ir.count(sealing.count[0]) as index, ir.when(sealing.seats[index] == observer):
                own[count] = sealing.answers[index]
                count.add(1)
            ir.copy(FRAME, sealing.opening.address(), sealing.opening.bytes)
            self.layout.moves[0], self.layout.unsettled[0] = sealing.moves[0], 0
            sealing.clear(BEGUN)
        sealing.opening.clear()
        return own, count

    def _seal_again(
        self,
        sealing: SealedChoices,
        state: Local,
        observer: Num,
        asked: Num,
        own: tuple[ir.Array, Local],
        generator: RandomStream,
    ) -> None:
        (answers, count), given = own, ir.var(0)
        with ir.loop() as choosing:
            seat, answer = self.layout.asked[0], ir.var(0)
            choosing.stop_if(sealing.stage[0] == OPEN)
            with ir.when(seat == observer):
                choosing.stop_if(given == count)
                answer.set(answers[given])
                given.add(1)
            with ir.otherwise():
                choosing.stop_if(seat == asked)
                answer.set(ir.call(self.playing.draw, state, generator.next(), flags=frozenset()))
                ir.return_if(answer < 0, answer)
            failure = ir.call(self.playing.answer, state, answer, 0, flags=KNOWS)
            ir.return_if(failure < 0, failure)
