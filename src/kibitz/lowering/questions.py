"""Asking a seat: the game's one answer space, and the points where the flow pauses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from kibitz import ir
from kibitz.errors import RulesError, Span
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.model import Step
from kibitz.lowering import registry
from kibitz.lowering.boards import ON_A_BOARD
from kibitz.lowering.values import Piece, Pieces, Value, same
from kibitz.schema.geometry import Meaning
from kibitz.state.layout import KNOWING

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

MAX_ANSWERS = 20_000
RECENT_ACTIONS = 4

ANSWER, OFFERED, FUEL = (ir.Local(mutable=True) for _ in range(3))
CHANGED = ir.Local(mutable=True)  # whether the action under way has done anything yet
OFFERS = ir.Array("offers", ir.pointer(), 0, ir.U16, MAX_ANSWERS)

# For look-ahead: the answers that may still be tried, the question at which the search last gave
# up, and the highest value that a `most` step has refused.
BUDGET = ir.Array("budget", ir.pointer(), 0, ir.I64, 3)
HIGHEST_REFUSED = 2

ASK_AGAIN = MAX_ANSWERS  # an answer that has a `most` worked out afresh, for an edited position
SPARE_OFFERS = 4  # room past the last offer, which listing may write on

# For each set of four bits, its members as 16-bit numbers in one word.
_QUARTETS = ir.Table(
    sum(member << 16 * place for place, member in enumerate(ir.members_of(bits)))
    for bits in range(16)
)
_EACH_OF_FOUR = 0x0001_0001_0001_0001
_FEW_QUARTETS = 4


@dataclass(frozen=True)
class Offer:
    """Lists a question's options, which are the answers from `first` on."""

    first: int
    fast: bool

    def __call__(self, option: Num, present: Num) -> None:
        OFFERS[OFFERED] = self.first + option
        OFFERED.add(present)

    def members(self, options: Bits, size: int) -> None:
        """Offer each member of a set, four at a time unless it is sparse.

        That avoids a loop, whose last round is mispredicted.
        """
        starts = [start for start in range(0, size, 4) if options.possible >> start & 15]
        in_fours: Num = self.fast
        if self.fast and len(starts) > _FEW_QUARTETS:
            in_fours = 2 * options.count() > len(starts)
        with ir.when(in_fours):
            for start in starts:
                bits = options.word(start >> 6) >> (start & 63) & 15
                four = ir.Array(OFFERS.name, OFFERS.address(OFFERED), 0, ir.I64, 1)
                four[0] = _QUARTETS[bits] + (self.first + start) * _EACH_OF_FOUR
                OFFERED.add(ir.popcount(bits))
        with ir.otherwise(), options.each() as option:
            self(option, 1)


class Choice(Protocol):
    """A step's question. It is built afresh for each use, so none of it is kept past a pause."""

    name: str
    prompt: str
    labels: list[str]
    never_empty: bool
    needs_preparing: bool  # and so cannot be merged with the choice of action

    def prepare(self, skip: ir.Block) -> None:
        """Write what comes before asking, which may settle the choice and jump to `skip`."""

    def offer(self, offer: Offer) -> None: ...

    def take(self, option: Num, skipped: ir.Block | None) -> None:
        """Act on the answer. `skipped` is where `prepare` may have jumped."""


def _seats_in(chosen: Value | None) -> list[Num | None]:
    """The seats that a value carries: whose board it is on, or who sees it."""
    if isinstance(chosen, Piece | Pieces):
        return [seat for each in chosen.bounds.secrets for seat in (each.seer, each.blind)]
    return [chosen.board.seat] if isinstance(chosen, ON_A_BOARD) else []


def rejoin(skipped: ir.Block | None, settle: Callable[[], None]) -> None:
    """Join the path on which a choice was never put with the one on which it was."""
    if skipped is not None:
        after = ir.Block()
        with ir.building(skipped):
            settle()
            ir.jump(after)
        ir.land(after)


@dataclass(eq=False)
class QuestionSite:
    name: str
    span: Span
    prompt: str = ""
    never_empty: bool = False
    only_tried: bool = False  # never put to a seat
    takes_ask_again: bool = False
    most: int = 0  # answers that it can offer
    names: dict[str, Value] = field(default_factory=dict)
    offer: ir.Block = field(default_factory=ir.Block)
    resume: ir.Block = field(default_factory=ir.Block)
    after_stops: int = 0  # where it stands among the stops, in the order that they were lowered
    number: int = 0  # from 1; 0 is the start of the flow
    repeats: int = 1  # times that counted loops within its action put it, at the least

    def __str__(self) -> str:
        return self.name


class CellLabel(str):
    """A cell's name as an option. It knows its board, since "3" or "a1" may mean other things."""

    board: str

    @staticmethod
    def each_of(board: Board) -> list[str]:
        labels = [CellLabel(name) for name in board.cells]
        for label in labels:
            label.board = board.name
        return list(labels)


class Questions:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.all: list[QuestionSite] = []
        self.answers: list[Meaning] = []
        self._options: dict[str, Meaning] = {}  # by label
        self._ranges: dict[tuple[str, tuple[str, ...]], int] = {}
        self._uses: dict[str, int] = {}
        # Latest first: (action + 1) * players + seat.
        self.recent = cx.layout.tail.array("recent_actions", ir.I32, RECENT_ACTIONS)

    @property
    def asked(self) -> list[QuestionSite]:
        """The questions that can be put to a seat."""
        return [question for question in self.all if not question.only_tried]

    def label(self, option: Meaning) -> str:
        """Record what an option is about, where it is more than one word, and give its label."""
        self._options[option.name] = option
        return option.name

    def _option(self, label: str) -> Meaning:
        if isinstance(label, CellLabel):
            return Meaning.of("").on_cell("", str(label), label.board)
        kind = label if label in self.cx.catalog.by_name else ""
        return self._options.get(label) or Meaning.of_word(label, self.cx.rules.board, kind)

    def range(self, name: str, labels: Sequence[str], span: Span) -> int:
        """The first of the answers with these labels."""
        key = name, tuple(labels)
        if key not in self._ranges:
            self._ranges[key] = len(self.answers)
            use = self._uses[name] = self._uses.get(name, 0) + 1
            title = name if use == 1 else f"{name}#{use}"
            self.answers += [self._option(label).as_answer(name, title) for label in labels]
            if len(self.answers) > MAX_ANSWERS:
                raise RulesError(f"the game has more than {MAX_ANSWERS:,} different answers", span)
        return self._ranges[key]

    def new(self, name: str, span: Span) -> QuestionSite:
        self.all.append(
            QuestionSite(name, span, names=dict(self.cx.scope), number=len(self.all) + 1)
        )
        return self.all[-1]

    def offering(self, question: QuestionSite, first: int, count: int) -> Offer:
        question.most += count
        return Offer(first, self.cx.fast)

    def write_offers(self, question: QuestionSite, write: Callable[[], None]) -> None:
        with ir.building(question.offer), self.cx.within(mode="offer"):
            write()
            ir.leave("offered")

    def pause(self, question: QuestionSite, where: Step) -> Num:
        """Ask the acting seat, and carry on with its answer."""
        cx = self.cx
        me = cx.acting(where)
        with ir.when(cx.layout.asked[0] != me.n):
            cx.stop(precaution=bool(cx.actor and same(cx.actor.n, me.n)))
        question.after_stops, question.repeats = cx.stops, cx.repeats
        cx.pauses.append(cx.stops)
        ir.leave("pause", me.n, targets=(question.offer, question.resume), detail=question)
        ir.begin(question.resume)
        cx.secrecy.hide()
        return ir.frozen(ANSWER)

    def attempt(self, question: QuestionSite, seat: Num, yes: ir.Block, no: ir.Block) -> None:
        """Jump to `yes` or `no`, by whether the question would have any legal answer."""
        ir.leave("try", seat, targets=(yes, no, question.offer, question.resume), detail=question)

    def choose(self, step: Step) -> None:
        cx, build = self.cx, registry.CHOICES[step.part]
        cx.acting(step)
        choice, skipped = build(cx, step), ir.Block()
        choice.prepare(skipped)
        question = self.new(choice.name, step.span)
        question.prompt, question.never_empty = choice.prompt, choice.never_empty
        first = self.range(choice.name, choice.labels, step.span)
        offer = self.offering(question, first, len(choice.labels))
        self.write_offers(question, lambda: build(cx, step).offer(offer))
        answer = self.pause(question, step)
        rejoining, before = ir.Block(), ir.Local().serial
        build(cx, step).take(answer - first, rejoining)
        with ir.building(skipped):
            # Where the choice is not put, nothing has worked out whose its source was.
            for seat in _seats_in(cx.scope.get(step["id"].name) if "id" in step else None):
                if isinstance(seat, ir.Local) and seat.serial > before:
                    ir.assign(seat, 0)
            ir.jump(rejoining)
        if step.part == "choose":
            cx.deductions.chosen(step)

    def remember_action(self, action: int, seat: Num) -> None:
        with ir.when(ir.flag(KNOWING)):
            for age in reversed(range(1, RECENT_ACTIONS)):
                self.recent[age] = self.recent[age - 1]
            self.recent[0] = (action + 1) * self.cx.players + seat
