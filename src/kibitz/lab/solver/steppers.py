"""The two ways that the proof steps through a game: in native code, or through `State`."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from kibitz.lab.playing import moves
from kibitz.lab.pool import LoadedGame
from kibitz.lab.solver import proof
from kibitz.lab.solver.proof import DEEPEST, OURS, OVER, THEIRS, ProofTables
from kibitz.lab.solver.puzzle import Line, Puzzle
from kibitz.runtime import likeness
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.base import mix


@dataclass(frozen=True)
class SolverNode:
    held: Any  # a block or a `State`
    given: Line = ()  # the answers since the node before
    path: int = 0  # a hash of all the answers that led here


class Stepper(Protocol):
    stint: int  # positions between looks at whether to stop

    def at(self, line: Line) -> SolverNode: ...

    def answers(self, node: SolverNode) -> list[int]: ...

    def after(self, node: SolverNode, answer: int) -> SolverNode: ...

    def open(self, tables: ProofTables, node: SolverNode) -> None:
        """Make this node the root of a pass."""

    def run(self, tables: ProofTables, until: int) -> bool:
        """Search until so many positions are counted, and say whether the pass is done."""


def is_native(game: Game, puzzle: Puzzle) -> bool:
    return not puzzle.stated and game.is_native


def stepper_for(loaded: LoadedGame, puzzle: Puzzle) -> Stepper:
    game = loaded.game
    return NativeStepper(game, puzzle) if is_native(game, puzzle) else StateStepper(loaded, puzzle)


class NativeStepper:
    stint = 1 << 16

    def __init__(self, game: Game, puzzle: Puzzle) -> None:
        native, rules = game.entry_points, np.zeros(1, proof.RULES)
        self._native, self._start = native, puzzle.start(game)
        self._line: Line = ()
        rules["answer"], rules["legal"] = map(native.address, ("quiet_answer", "quick_legal"))
        rules["scores"] = native.address("scores") if puzzle.by_score else 0
        rules["seat_at"], rules["result_at"] = native.seat_at, native.returns_at + 8 * puzzle.seat
        rules["unit"] = 1000 * puzzle.sign(game) if puzzle.by_score else native.win_value
        rules["seat"] = puzzle.seat
        rules["ours"] = sum(puzzle.is_ours(seat) << seat for seat in range(game.players))
        states = np.empty((DEEPEST + 1, native.state_bytes // 8), np.int64)
        scores = np.zeros(game.players, np.int64)
        self._game = proof.NativeGame(
            rules, states, states.view(np.uint8), likeness.of(game), scores
        )

    def at(self, line: Line) -> SolverNode:
        self._line = line
        return SolverNode(self._start.after_all(line).block)

    def answers(self, node: SolverNode) -> list[int]:
        if self._native.seat(node.held) is None:
            return []
        legal, code = self._native.listed(node.held)
        self._native.checked(code)
        return legal

    def after(self, node: SolverNode, answer: int) -> SolverNode:
        block, code = self._native.changed("quiet_answer", node.held, answer, None)
        self._native.checked(code)
        return SolverNode(block, (answer,))

    def open(self, tables: ProofTables, node: SolverNode) -> None:
        self._game.states[0] = np.frombuffer(node.held, np.int64)
        self._native.checked(proof.look(self._game, tables))

    def run(self, tables: ProofTables, until: int) -> bool:
        status = proof.run(self._game, tables, until)
        if status < 0:
            self._retrace(tables)
            raise self._native.error(status, "reached in the search")
        return status == proof.DONE

    def _retrace(self, tables: ProofTables) -> None:
        """Replay a failed line through `State`, whose error names the moves that reach it."""
        state = self._start.after_all(self._line)
        if state.block == self._game.states[0].tobytes():
            state.after_all(
                tables.frames["answer"][1 : tables.head[0]["top"] + 1].tolist()
            ).answers()


class StateStepper:
    """Steps through `State`. A stated seat's move, as `play` would have it, joins the last step."""

    stint = 256

    def __init__(self, loaded: LoadedGame, puzzle: Puzzle) -> None:
        self._puzzle, self._start = puzzle, puzzle.start(loaded.game)
        self._seats = loaded.seats(
            [puzzle.stated.get(n, "random") for n in range(loaded.game.players)]
        )
        self._path: list[SolverNode] = []

    def at(self, line: Line) -> SolverNode:
        return self.replied(self._start.after_all(line), (), 0)

    def answers(self, node: SolverNode) -> list[int]:
        return list(node.held.answers())

    def after(self, node: SolverNode, answer: int) -> SolverNode:
        return self.replied(node.held.answer(answer), (answer,), mix(node.path, answer))

    def replied(self, state: State, given: Line, path: int) -> SolverNode:
        while state.seat in self._puzzle.stated:
            move = next(moves(state, self._seats, self._puzzle.seed))
            state, given = move.after, given + move.answers
        return SolverNode(state, given, path)

    def open(self, tables: ProofTables, node: SolverNode) -> None:
        self._path = [node]
        self._describe(tables, 0)

    def run(self, tables: ProofTables, until: int) -> bool:
        head = tables.head[0]
        while head["nodes"] < until:
            if top := int(head["top"]):
                node = self.after(self._path[top - 1], int(tables.frames[top]["answer"]))
                self._path[top:] = [node]
                head["nodes"] += len(node.given) - 1
                self._describe(tables, top)
            if proof.advance(tables) == proof.DONE:
                return True
        return False

    def _describe(self, tables: ProofTables, level: int) -> None:
        node, frame = self._path[level], tables.frames[level]
        state = node.held
        if state.over:
            frame["asked"], frame["value"] = OVER, self._puzzle.value(state)
            return
        frame["asked"] = OURS if self._puzzle.is_ours(state.seat) else THEIRS
        key = check = node.path  # a stated seat may remember how a position was reached
        if not self._puzzle.stated:
            digest = hashlib.blake2b(state.key, digest_size=14).digest()
            key, check = int.from_bytes(digest[:7]), int.from_bytes(digest[7:])
        frame["key"], frame["check"] = mix(key), check | 1
        if frame["depth"] or not level:
            legal, first = state.answers(), frame["first"]
            tables.answers[first : first + len(legal)], frame["width"] = legal, len(legal)
