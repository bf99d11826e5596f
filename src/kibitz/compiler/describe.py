"""A lowered game as the frozen record that the runtime is given."""

from __future__ import annotations

from collections.abc import Mapping

from kibitz.compiler.move_types import MoveTypes
from kibitz.compiler.planes import plane_shape
from kibitz.language.syntax import Expr
from kibitz.lowering.context import Context
from kibitz.schema import Question, Schema
from kibitz.state.knowledge import back_of


def schema_of(cx: Context, secrets_in_score: Mapping[Expr, frozenset[str]]) -> Schema:
    rules, places = cx.rules, cx.places
    moves = rules.planes and rules.planes.moves
    move_types = MoveTypes(cx, moves) if moves else None
    cx.problems.raise_any()
    return Schema(
        rules=rules,
        spots=tuple(places.spots),
        backs={kind.name: back_of(kind) for kind in rules.catalog.kinds},
        piece_states=dict(cx.piece_states.declared),
        questions=tuple(
            Question(q.name, q.prompt, q.span, q.number, q.takes_ask_again)
            for q in cx.questions.all
        ),
        answers=tuple(cx.questions.answers),
        mentions=tuple(cx.mentions.all),
        words=tuple(cx.words.texts),
        rounds=tuple(cx.round_names),
        steps=tuple(cx.traced),
        chance=tuple(cx.chance.counters),
        hides_pieces=cx.knowledge.needed,
        keeps_facts=cx.knowledge.facts is not None,
        may_lose_facts=frozenset(cx.deductions.may_be_lost),
        reads_knowledge=any("may_be" in each.parts for each in cx.checked.findings.facts.values()),
        has_sealed_choices=cx.sealing is not None,
        announces_secrets=cx.secrecy.announces,
        peeking_actions=frozenset(cx.secrecy.peeking),
        secrets_in_score=secrets_in_score,
        boxed_unseen=places.boxed_unseen,
        plane_shape=plane_shape(rules.network_board) if rules.network_board else None,
        whole_move_types=move_types.described() if move_types else None,
        fixes=frozenset(cx.fixes),
    )
