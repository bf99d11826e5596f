"""The action space that a file's `planes` declare: each whole move is one action."""

from __future__ import annotations

import numpy as np

from kibitz.envs import kernels
from kibitz.errors import RulesError
from kibitz.runtime.entry_points import LOG_WORDS
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.schema import WholeMoveTypes
from kibitz.search.stepping import game_calls

LINE = 1 + kernels.MOST_ANSWERS

_COMPLAINTS = {
    kernels.NO_ACTION: 'fits none of these move types; add one, or list its action under "also"',
    kernels.SHARED_ACTION: 'has the same action as another move; tell them apart by "with"',
    kernels.LONG_MOVE: f"takes more than {kernels.MOST_ANSWERS} answers, too many for one action",
}


def plain_walk(game: Game) -> kernels.Walk:
    """Make the tables for a game whose actions are just its answers."""
    native = game.entry_points
    return kernels.Walk(
        types=0,
        roles=np.zeros((0, 0), np.uint8),
        variants=np.zeros(len(game.answer_names), np.int32),
        type_of=np.zeros((0, 0, 0, 0), np.int32),
        also=np.full(len(game.answer_names), -1, np.int32),
        states=np.zeros((LINE, native.state_bytes), np.uint8),
        legal=np.zeros((LINE, native.most_legal), np.uint16),
        kept=np.zeros((LINE, kernels.WALK_FIELDS), np.int64),
        line=np.zeros(LINE, np.uint16),
        log=np.zeros(LOG_WORDS, np.int32),
    )


class WholeMoves:
    """Numbers each whole move as `cell * types + type`, and then the answers under `also`."""

    def __init__(self, game: Game, declared: WholeMoveTypes) -> None:
        board, types = game.rules.network_board, declared.moves.types
        assert board is not None
        self.game, self._span, cells = game, declared.moves.span, len(board.cells)
        labels = [f"{each.label} {v.option.value}" if v else each.label for each, v in types]
        self.names = (
            *(f"{cell} {label}" for cell in board.cells for label in labels),
            *(game.answer_names[answer] for answer in declared.also),
        )
        variants = 1 + max(declared.variant_of_answer.values(), default=0)
        type_of = np.full((game.players, variants, cells, cells), -1, np.int32)
        # Backwards, so that where two types reach the same cell the first one written has it.
        for number, (each, _) in reversed(list(enumerate(types))):
            for seat, origin in np.ndindex(game.players, cells):
                if (target := each.target(board, seat, origin)) >= 0:
                    type_of[seat, declared.variant_of_type[number], origin, target] = number
        self.walk = plain_walk(game)._replace(
            types=len(types),
            roles=np.array(declared.roles, np.uint8),
            type_of=type_of,
            first_cell=board.first,
            end_cell=board.first + cells * game.rules.containers[board.name].instances,
        )
        self.walk.variants[list(declared.variant_of_answer)] = list(
            declared.variant_of_answer.values()
        )
        self.walk.also[list(declared.also)] = range(cells * len(types), len(self.names))
        address = game.entry_points.address  # one game at a time does not repay `quick_legal`
        self._rules = game_calls(game, 0, lambda n: address(n.removeprefix("quick_")), deals=True)
        self._lines = np.zeros((len(self.names), LINE), np.uint16)

    def legal(self, state: State) -> dict[int, tuple[int, ...]]:
        """Each legal action, with the answers that make it."""
        block, mask = np.frombuffer(state.block, np.uint8), np.zeros(len(self.names), np.int8)
        code = kernels.list_moves(self._rules, self.walk, block.copy(), mask, self._lines)
        if code:
            raise state.failure(code) if code < 0 else self.complaint(code, state.block)
        actions = np.flatnonzero(mask)
        lines = zip(actions.tolist(), self._lines[actions].tolist(), strict=True)
        return {action: tuple(line[1 : 1 + line[0]]) for action, line in lines}

    def complaint(self, code: int, block: bytes) -> RulesError:
        """Make the error about the move at which the last walk from this block stopped."""
        move = self.game.state_of(block).begin_move()
        for answer in self.walk.line[1 : 1 + self.walk.line[0]].tolist():
            move = move.after(answer)
        return RulesError(f'the move "{move.text}" {_COMPLAINTS[code]}', self._span)
