"""Entry points that play: setting up, legal answers, answering, and random playouts."""

from __future__ import annotations

from kibitz import ir
from kibitz.compiler import backtracking, foresight
from kibitz.compiler.derive import LOOP_FUEL, QUIET, FlowFunctions
from kibitz.compiler.look_ahead import LOOK_AHEAD_BUDGET, MAX_ANSWERS_A_MOVE, fresh_budget
from kibitz.ir import Local, Num
from kibitz.lowering.log import Entry
from kibitz.lowering.questions import BUDGET, OFFERS
from kibitz.lowering.setup import Setup
from kibitz.state.chance import RandomStream, mix
from kibitz.state.layout import CORE, FRAME, KNOWING, LOG, TAIL, TRACING
from kibitz.state.sealing import ANSWERED, BEGUN, MAX_SEALED, OPEN

STUCK = "nobody can answer here, so the game is stuck"
KNOWS = frozenset({KNOWING})
TRACES = frozenset({KNOWING, TRACING})
SMALL_STACK = (
    "small_stack"  # the flag of a `playout` for a GPU, which keeps no copies to go back to
)


class PlayEntries:
    """Builds the entry points that play. Each returns a negative code for a rule that failed."""

    def __init__(self, derived: FlowFunctions) -> None:
        self.derived, self.cx, self.layout = derived, derived.cx, derived.cx.layout
        self._dead_end = derived.codes(
            f'{STUCK}; give it a way out, such as "if possible", "if_stuck" or a pass'
        )
        self._too_long, self._safe = derived.too_long, derived.by_question(derived.is_safe)
        self.setup, self.answer, self.legal = self._setup(), self._answer(), self._legal()
        self.draw = self._draw()

    def _setup(self) -> ir.Function:
        cx, state, seed = self.cx, ir.pointer(), ir.parameter()
        # A call from `playouts` would cost a game of a few moves a tenth of its time.
        with ir.function("setup", state, seed, inline=True) as function:
            ir.clear(state, self.layout.bytes)
            self.layout.point_at(state)
            LOG.set(ir.null())
            cx.chance.seed[0] = seed
            cx.shared(Setup).reset_pieces()
            for variable in cx.rules.variables.values():
                cx.variables.restart(variable)
            self.layout.moves[0] = -1  # the run up to the first question is not a move
        return function

    def _answer(self) -> ir.Function:
        """Build `answer`. Before the first question, any answer starts the flow."""
        cx, layout, state, answer = self.cx, self.layout, ir.pointer(), ir.parameter()
        with ir.function("answer", state, answer, LOG) as function:
            layout.point_at(state)
            if facts := cx.knowledge.facts:
                with ir.when(ir.flag(KNOWING)):
                    facts.refresh(cx.places.everyone)
            self._keep_sealed(answer)
            starting = layout.moves[0] < 0
            layout.unsettled[0] = ir.select(starting, 0, layout.unsettled[0] + 1)
            failure = ir.call(self.derived.advance, CORE, TAIL, FRAME, LOG, answer)
            ir.return_if(failure < 0, failure)
            run = layout.unsettled[0]
            ir.return_if(run > MAX_ANSWERS_A_MOVE, self._too_long[layout.question[0]])
            ir.return_if(run > 0)
            layout.moves.add(0, 1)
            with ir.when((layout.moves[0] >= cx.rules.move_cap) & (layout.asked[0] >= 0)):
                self._cut_off()
        return function

    def foresee(self) -> ir.Function:
        """Build `foresee`, which gives an answer as far as its seat can tell what happens."""
        advance = foresight.write_foresee(self.derived, LOOP_FUEL)
        state, answer = ir.pointer(), ir.parameter()
        with ir.function("foresee", state, answer) as function:
            self.layout.point_at(state)
            ir.return_(ir.call(advance, CORE, TAIL, FRAME, ir.null(), answer))
        return function

    def _cut_off(self) -> None:
        self.derived.frames.clear()
        self.layout.cut_off[0] = 1
        if self.cx.sealing:
            self.cx.sealing.end()

    def _keep_sealed(self, answer: Num) -> None:
        sealing, layout = self.cx.sealing, self.layout
        if sealing is None or sealing.opening is None:
            return
        with ir.when(ir.flag(KNOWING)), ir.when(sealing.stage[0] != OPEN):
            with ir.when(sealing.stage[0] == BEGUN):
                ir.copy(sealing.opening.address(), FRAME, sealing.opening.bytes)
                sealing.stage[0], sealing.moves[0] = ANSWERED, layout.moves[0]
            used = sealing.count[0]
            ir.return_if(used >= MAX_SEALED, self._too_long[layout.question[0]])
            sealing.seats[used], sealing.answers[used] = layout.asked[0], answer
            sealing.count[0] = used + 1
            self.cx.log.write(Entry.SEALED)

    def _offered(self, state: Local, into: ir.Array) -> Local:
        self.layout.point_at(state)
        fresh_budget()
        count = self.derived.list_offers(into)
        ir.return_if(count < 0, count)
        return count

    def _is_legal(self, answer: Num) -> Num:
        question, legal = self.layout.question[0], ir.var(1)
        with ir.when(self._safe[question] == 0):
            BUDGET[0] = LOOK_AHEAD_BUDGET
            result = self.derived.completable(answer)
            self.derived.fail_if_unknown(result)
            legal.set(result != 0)
        return legal

    def _legal(self) -> ir.Function:
        """Build `legal`, which writes the legal answers in order and returns how many."""
        state, out = ir.pointer(), ir.Array("legal", ir.pointer(), 0, ir.U16, 0)
        with ir.function("legal", state, out.base) as function:
            offers, kept = ir.scratch(OFFERS.name, ir.U16, self.derived.most_offers), ir.var(0)
            with ir.count(self._offered(state, offers)) as index:
                answer = offers[index]
                with ir.when(self._is_legal(answer)):
                    position = ir.var(kept)
                    with ir.loop() as making_room:
                        making_room.stop_if(position == 0)
                        making_room.stop_if(out[position - 1] < answer)
                        out[position] = out[position - 1]
                        position.add(-1)
                    out[position] = answer
                    kept.add(1)
            ir.return_(ir.select(kept > 0, kept, self._dead_end[self.layout.question[0]]))
        return function

    def _draw(self) -> ir.Function:
        """Build `draw`, for a legal answer at random. Only candidates that are drawn are tested."""
        state, entropy = ir.pointer(), ir.parameter()
        with ir.function("draw", state, entropy) as function:
            offers = ir.scratch(OFFERS.name, ir.U16, self.derived.most_offers)
            left, bits = ir.var(self._offered(state, offers)), ir.var(entropy)
            with ir.loop():
                ir.return_if(left == 0, self._dead_end[self.layout.question[0]])
                index = (bits >> 32) * left >> 32
                answer = offers[index]
                ir.return_if(self._is_legal(answer), answer)
                left.add(-1)
                offers[index] = offers[left]
                bits.set(mix(bits + 1))
        return function

    def candidates(self) -> ir.Function:
        """Every candidate, with nothing held back, to find out why a move is refused."""
        state, out = ir.pointer(), ir.Array("legal", ir.pointer(), 0, ir.U16, 0)
        with ir.function("candidates", state, out.base) as function:
            self.layout.point_at(state)
            fresh_budget()
            ir.return_(self.derived.list_offers(out, state))
        return function

    def answers_tried(self) -> ir.Function:
        """Build `answers_tried`, which is called like `legal` and counts its look-ahead's work."""
        state, offers = ir.pointer(), ir.Array("legal", ir.pointer(), 0, ir.U16, 0)
        with ir.function("answers_tried", state, offers.base) as function:
            count = self._offered(state, offers)
            total = ir.var(LOOK_AHEAD_BUDGET - BUDGET[0])
            with ir.count(count) as index, ir.when(self._safe[self.layout.question[0]] == 0):
                self._is_legal(offers[index])
                total.add(LOOK_AHEAD_BUDGET - BUDGET[0])
            ir.return_(total)
        return function

    def playout(self) -> ir.Function:
        """Random answers to the end of the game, keeping no knowledge. Returns how many."""
        state, seed, derived = ir.pointer(), ir.parameter(), self.derived
        goes_back = derived.by_question(derived.safety.is_costly)
        whole_move = None
        if backtracking.levels(derived) and any(goes_back.values):
            whole_move = backtracking.random_move(derived, self.answer)
        with ir.function("playout", state, seed) as function:
            self.layout.point_at(state)
            generator, answers = RandomStream(seed), ir.var(0)
            with ir.loop() as playing:
                ir.return_if(self.layout.asked[0] < 0, answers)
                if whole_move:
                    is_wanted = ir.flag(SMALL_STACK) == 0
                    with ir.when(is_wanted), ir.when(goes_back[self.layout.question[0]]):
                        given = ir.call(whole_move, state, generator.state, flags=QUIET)
                        ir.return_if(given < 0, given)
                        generator.skip(given)
                        answers.add(given)
                        ir.jump_if(given, playing.again)
                answer = ir.call(self.draw, state, generator.next(), flags=QUIET)
                ir.return_if(answer < 0, answer)
                failure = ir.call(self.answer, state, answer, 0, flags=QUIET)
                ir.return_if(failure < 0, failure)
                answers.add(1)
        return function

    def playouts(self, playout: ir.Function) -> ir.Function:
        """Whole games. `totals` is the latest seed, moves, answers, cut-offs, then wins by seat."""
        layout, games, first = self.layout, ir.parameter(), ir.parameter()
        totals, state = ir.Array("totals", ir.pointer(), 0, ir.I64, 0), ir.pointer()
        with ir.function("playouts", state, games, first, totals.base) as function:
            layout.point_at(state)
            with ir.count(games) as game:
                seed = mix(first) + game
                totals[0] = seed
                for callee, *given in (
                    (self.setup, seed),
                    (self.answer, 0, 0),
                    (playout, mix(~seed)),
                ):
                    result = ir.call(callee, state, *given)
                    ir.return_if(result < 0, result)
                for position, amount in enumerate((layout.moves[0], result, layout.cut_off[0]), 1):
                    totals.add(position, amount)
                for seat in range(self.cx.players):
                    totals.add(4 + seat, layout.returns[seat] > 0)
        return function
