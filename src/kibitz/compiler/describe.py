"""A lowered game as the frozen records that the runtime is given."""

from __future__ import annotations

from kibitz import ir
from kibitz.lowering.context import Context
from kibitz.lowering.knowledge import back_of
from kibitz.lowering.move_types import MoveTypes
from kibitz.lowering.planes import plane_shape
from kibitz.lowering.results import Results, win_value
from kibitz.schema import Question, Schema
from kibitz.schema.storage import Field, Header, Storage


def schema_of(cx: Context) -> Schema:
    rules, places = cx.rules, cx.places
    moves = rules.planes and rules.planes.moves
    move_types = MoveTypes(cx, moves) if moves else None
    cx.problems.raise_any()
    return Schema(
        rules=rules,
        spots=tuple(places.spots),
        board=places.spots[places.board] if rules.board else None,
        backs={kind.name: back_of(kind) for kind in rules.catalog.kinds},
        piece_states=dict(cx.variables.states),
        questions=tuple(Question(q.name, q.prompt, q.span, q.number) for q in cx.questions.all),
        answers=tuple(cx.questions.answers),
        mentions=tuple(cx.mentions.all),
        words=tuple(cx.words.texts),
        steps=tuple(cx.traced),
        chance=tuple(cx.chance.counters),
        hides_pieces=cx.knowledge.needed,
        has_sealed_choices=cx.sealing is not None,
        announces_secrets=cx.secrecy.announces,
        peeking_actions=frozenset(cx.secrecy.peeking),
        boxed_unseen=places.boxed_unseen,
        plane_shape=plane_shape(rules.board) if rules.board else None,
        whole_move_types=move_types.described() if move_types else None,
        fixes=frozenset(cx.fixes),
    )


def storage_of(cx: Context) -> Storage:
    layout, store, chance = cx.layout, cx.store, cx.chance

    def field(array: ir.Array) -> Field:
        start = layout.origin(array.base) + array.offset
        return Field(start, start + array.bytes, array.element.code)

    header = layout.asked, layout.moves, layout.unsettled, layout.cut_off, layout.returns
    asked, moves, unsettled, cut_off, returns = (field(array).start for array in header)
    return Storage(
        header=Header(layout.bytes, asked, moves, unsettled, cut_off, returns, win_value(cx.rules)),
        core=slice(0, layout.core.bytes),
        frame=slice(layout.core.bytes, layout.core.bytes + layout.frame.bytes),
        question=field(layout.question),
        opener=field(layout.opener),
        members=field(store.members),
        length=field(store.length),
        order=field(store.order),
        order_starts=store.list_start.values,
        where=field(store.where),
        cell_of=field(store.cell_of),
        at=field(store.at),
        occupied=field(store.occupied),
        variables={variable: field(array) for variable, array in cx.variables.arrays.items()},
        eliminated=field(cx.shared(Results).out),
        followed=field(cx.knowledge.followed),
        guesses=field(cx.knowledge.guesses),
        seed=field(chance.seed),
        fixed_rolls=field(chance.fixed),
        chance_counters={name: field(array) for name, array in chance.counters.items()},
        sealing=field(cx.sealing.stage) if cx.sealing else None,
    )
