"""Three functions from the one flow: `advance` plays, `offers` lists and `probe` looks ahead.

`probe` runs the real steps on a scratch copy of the core, made at the first write, and says
whether some legal move begins with an answer.
"""

from __future__ import annotations

from collections.abc import Callable

from kibitz import ir
from kibitz.compiler import look_ahead
from kibitz.compiler.flow import Flow
from kibitz.compiler.frames import Frames
from kibitz.compiler.look_ahead import DEPTH, LOOK_AHEAD_BUDGET, MAX_ANSWERS_A_MOVE, UNKNOWN
from kibitz.compiler.safety import Safety
from kibitz.ir import Local, Num
from kibitz.lowering.questions import (
    ANSWER,
    BUDGET,
    FUEL,
    OFFERED,
    OFFERS,
    SPARE_OFFERS,
    QuestionSite,
)
from kibitz.state.layout import CORE, FRAME, LOG, TAIL

LOOP_FUEL = 100_000  # rounds of `while`, `repeat` and `turns` between two questions

QUIET: frozenset[str] = frozenset()

CopyOf = Callable[[ir.Block], ir.Block]
Rewrite = Callable[[ir.Exit, CopyOf], bool]


class FlowFunctions:
    def __init__(self, flow: Flow, frames: Frames) -> None:
        self.flow, self.frames, self.cx = flow, frames, flow.cx
        self.safety = Safety(flow)
        self.resumes = {q: q.resume for q in frames.questions if not q.only_tried}
        most = max((question.most for question in frames.questions), default=0)
        self.most_offers = most + SPARE_OFFERS
        looking = (CORE, TAIL, FRAME, BUDGET.base, DEPTH)
        self.advance = ir.Function("advance", (CORE, TAIL, FRAME, LOG, ANSWER))
        self.offers = ir.Function("offers", (*looking, LOG, OFFERS.base))
        self.probe = ir.Function("probe", (*looking, ANSWER))
        self.any_legal = ir.Function("any_legal", looking, inline=False)
        self.too_long = self.codes(
            f"one move has gone on for more than {MAX_ANSWERS_A_MOVE} answers"
        )
        self._too_wide = self.codes(
            f"{LOOK_AHEAD_BUDGET:,} ways to go on from here were tried, and none was legal"
        )
        self.giving_up = {*self.too_long.values, *self._too_wide.values}
        self._is_complete = False

    def complete(self) -> None:
        """Write the functions' bodies, which are needed only to compile, not for cached code."""
        if self._is_complete:
            return
        self._is_complete = True
        for function, build in (
            (self.advance, self._advance),
            (self.offers, self._offers),
            (self.probe, self._probe),
            (self.any_legal, lambda: look_ahead.write_any_legal(self)),
        ):
            with ir.building(function.entry):
                build()

    def is_safe(self, question: QuestionSite) -> bool:
        return question.resume not in self.safety.unsafe

    def by_question(self, value: Callable[[QuestionSite], int]) -> ir.Table:
        found = {question.number: value(question) for question in self.frames.questions}
        return ir.Table(found.get(number, 0) for number in range(len(self.cx.questions.all) + 1))

    def codes(self, message: str) -> ir.Table:
        """A table of failure codes, one at each question's line."""
        return self.by_question(lambda question: self.cx.code(message, question.span))

    def fail_if_unknown(self, result: Num) -> None:
        """Fail with a rule error if look-ahead gave up, at the question where it did."""
        with ir.when((result == UNKNOWN) | (BUDGET[0] < 0)):
            at = BUDGET[1]
            ir.return_(ir.select(BUDGET[0] < 0, self._too_wide[at], self.too_long[at]))

    def list_offers(self, into: ir.Array, log: Num = 0) -> Local:
        return ir.call(
            self.offers, CORE, TAIL, FRAME, BUDGET.base, DEPTH, log, into.address(), flags=QUIET
        )

    def completable(self, answer: Num) -> Local:
        """Whether a legal move begins with this answer.

        Negative for a rule that fails on the way: the move counts, and playing it says why.
        """
        return ir.call(self.probe, CORE, TAIL, FRAME, BUDGET.base, DEPTH, answer, flags=QUIET)

    def copy_flow(
        self,
        starts: dict[QuestionSite, ir.Block],
        default: ir.Block,
        rewrite: Rewrite,
        keep: Callable[[ir.Block], bool] = lambda block: True,
        before: Callable[[ir.Exit], None] = lambda exit_: None,
    ) -> None:
        """Dispatch on the paused question into a copy of the flow with its marks rewritten."""
        copies: dict[ir.Block, ir.Block] = {}
        waiting: list[ir.Block] = []

        def copy_of(block: ir.Block) -> ir.Block:
            if block not in copies:
                copies[block] = ir.Block(exit=ir.Exit("return", (1,)))
                waiting.extend([block] * keep(block))
            return copies[block]

        cases = {question.number: ir.Block() for question in starts}
        ir.dispatch(self.cx.layout.question[0], cases, copy_of(default))
        for question, start in starts.items():
            ir.begin(cases[question.number])
            self.frames.restore(question)
            ir.jump(copy_of(start))
        while waiting:
            block = waiting.pop()
            exit_ = block.exit
            copies[block].instructions = list(block.instructions)
            ir.begin(copies[block])
            before(exit_)
            if exit_.kind == "try":
                able = self._ask_ahead(exit_, look_ahead.depth_of_new_search())
                self.fail_if_unknown(able)
                ir.branch(able, copy_of(exit_.targets[0]), copy_of(exit_.targets[1]))
            elif not rewrite(exit_, copy_of):
                targets = tuple(map(copy_of, exit_.targets))
                ir.leave(exit_.kind, *exit_.operands, targets=targets, detail=exit_.detail)

    def _ask_ahead(self, exit_: ir.Exit, depth: Num) -> Local:
        frame = ir.room(self.cx.layout.frame.bytes)
        self.frames.save(exit_.detail, exit_.operands[0], frame)
        return ir.call(self.any_legal, CORE, TAIL, frame, BUDGET.base, depth, flags=QUIET)

    def play_on(self, exit_: ir.Exit, copy_of: CopyOf, result: Num = 0) -> bool:
        """Rewrite a mark for a function that plays, and gives `result` at a question or the end."""
        match exit_.kind:
            case "stop" | "change" | "write":
                ir.jump(copy_of(exit_.targets[0]))
            case "refuse" | "idle":
                ir.return_(exit_.detail)
            case "pause":
                self.frames.save(exit_.detail, exit_.operands[0], FRAME)
                ir.return_(result)
            case "over":
                self.frames.clear()
                ir.return_(result)
            case _:
                return False
        return True

    def _advance(self) -> None:
        FUEL.set(LOOP_FUEL)
        look_ahead.fresh_budget()
        self.copy_flow(self.resumes, self.flow.entry, self.play_on)

    def _offers(self) -> None:
        def rewrite(exit_: ir.Exit, copy_of: CopyOf) -> bool:
            if exit_.kind == "offered":
                ir.return_(OFFERED)
            return exit_.kind == "offered"

        OFFERED.set(0)
        self.copy_flow({q: q.offer for q in self.frames.questions}, ir.Block(), rewrite)

    def _probe(self) -> None:
        size, safety = self.cx.layout.core.bytes, self.safety
        scratch, copied = ir.room(size), ir.var(DEPTH < 0)

        def rewrite(exit_: ir.Exit, copy_of: CopyOf) -> bool:
            match exit_.kind:
                case "change" | "write" if (
                    exit_.kind == "write" or exit_.targets[0] in safety.may_refuse
                ):
                    with ir.when(copied == 0):
                        ir.copy(scratch, CORE, size)
                        CORE.set(scratch)
                        copied.set(1)
                    ir.jump(copy_of(exit_.targets[0]))
                case "stop" | "over" | "change":
                    ir.return_(1)
                case "refuse" | "idle":
                    ir.return_(0)
                case "pause":
                    ir.return_(self._ask_ahead(exit_, DEPTH + 1))
                case _:
                    return False
            return True

        FUEL.set(LOOP_FUEL)
        LOG.set(ir.null())
        unsafe = {q: q.resume for q in self.frames.questions if not self.is_safe(q)}
        self.copy_flow(unsafe, ir.Block(), rewrite, safety.unsafe.__contains__)
