"""The features of where the flow is paused: who is asked what, and what the question has kept."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from kibitz import ir
from kibitz.ir import Bits
from kibitz.lowering import boards, sequences, values
from kibitz.lowering.context import Context
from kibitz.lowering.questions import RECENT_ACTIONS, QuestionSite
from kibitz.schema.geometry import Meaning
from kibitz.state.features import FeatureWriter

Recall = Callable[
    [QuestionSite], Mapping[str, values.Value]
]  # loads what a paused question has kept


def each_pending(cx: Context, writer: FeatureWriter) -> Iterator[QuestionSite]:
    """Each question in turn. What is written meanwhile runs if the writer's seat is asked it."""
    is_asked = cx.layout.asked[0] == writer.observer
    with ir.when(is_asked), ir.switch(cx.layout.question[0]) as pending:
        for question in cx.questions.asked:
            with pending.case(question.number):
                yield question


def write_turn(cx: Context, writer: FeatureWriter, recall: Recall) -> None:
    writer.player(Meaning.of("asked"), cx.layout.asked[0])
    titles = list(dict.fromkeys(question.name for question in cx.questions.asked))
    for question in each_pending(cx, writer):
        writer.one_hot(Meaning.of("question"), titles, titles.index(question.name))
        for name, value in recall(question).items():
            _write_value(cx, writer, Meaning.of(f"let {name}"), value)
    for age in range(RECENT_ACTIONS if cx.has_secrets else 0):
        entry, recent = cx.questions.recent[age], Meaning.of("recent").then(f"[{age}]")
        with ir.when(entry > 0):
            writer.player(recent.then(".seat"), entry % cx.players)
            writer.one_hot(recent, list(cx.rules.actions), entry // cx.players - 1)


def _write_value(cx: Context, writer: FeatureWriter, name: Meaning, value: values.Value) -> None:
    match value:
        case values.Number(n=n) | values.Truth(n=n):
            writer.number(name, n)
        case values.Player(n=n):
            writer.player(name, n)
        case values.Cell(n=n):
            writer.cell(name, value.board.shape, n)
            if value.board.shape.per_player:
                writer.player(name.then(".board"), value.board.seat)
        case values.Word(n=n, options=options):
            writer.word(name, n, {option: cx.words.texts[option] for option in options})
        case values.Cells(bits=bits):
            writer.cells(name, value.board, bits)
        case values.Piece(n=n, bounds=bounds):
            writer.counted(name, Bits.single(n, bounds.possible), bounds.possible)
            if (board := cx.store.board_at(bounds.origins)) and not board.shape.is_screened:
                with ir.when(n >= 0):
                    writer.cell(name, board.shape, boards.cell_on(cx, board, value))
        case values.Pieces(bits=bits, bounds=bounds):
            writer.counted(name, bits, bounds.possible)
        case values.Mutable(held=held):
            _write_value(cx, writer, name, held)
        case values.Bundle(counts=counts):
            for good, count in zip(cx.rules.goods, counts, strict=True):
                if count.high:
                    writer.number(name.labelled("[", good, "]"), count.n)
        case values.Players(bits=bits):
            with bits.each() as seat:
                writer.player(name, seat)
        case values.Dice(sides=sides):
            with sequences.faces(value).body() as face:
                assert isinstance(face, values.Number)
                writer.one_hot(name, [str(each + 1) for each in range(sides)], face.n - 1)
