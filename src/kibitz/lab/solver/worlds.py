"""The two ways that the proof steps through a game: in native code, or through `State`."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from kibitz.lab.playing import moves
from kibitz.lab.pool import Bench
from kibitz.lab.solver import proof
from kibitz.lab.solver.proof import DEEPEST, OURS, OVER, THEIRS, Desk
from kibitz.lab.solver.puzzle import Line, Puzzle, after
from kibitz.runtime import likeness
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.base import mix


@dataclass(frozen=True)
class Node:
    held: Any  # a block or a `State`
    given: Line = ()  # the answers since the node before
    path: int = 0  # a hash of all the answers that led here


class World(Protocol):
    stint: int  # positions between looks at whether to stop

    def at(self, line: Line) -> Node: ...

    def answers(self, node: Node) -> list[int]: ...

    def after(self, node: Node, answer: int) -> Node: ...

    def open(self, desk: Desk, node: Node) -> None:
        """Makes it the root of a pass."""

    def run(self, desk: Desk, until: int) -> bool:
        """Whether the pass is done."""


def is_native(game: Game, puzzle: Puzzle) -> bool:
    return not puzzle.stated and game.is_native


def world_of(bench: Bench, puzzle: Puzzle) -> World:
    return Compiled(bench.game, puzzle) if is_native(bench.game, puzzle) else Stepped(bench, puzzle)


class Compiled:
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
        same = likeness.of(game)
        rules["board_at"], rules["cells"], rules["cell_bytes"] = same.board
        states = np.empty((DEEPEST + 1, native.state_bytes // 8), np.int64)
        scores = np.zeros(game.players, np.int64)
        octets = states.view(np.uint8)
        self._machine = proof.Machine(rules, states, octets, same.counted, same.pieces, scores)

    def at(self, line: Line) -> Node:
        self._line = line
        return Node(after(self._start, line).block)

    def answers(self, node: Node) -> list[int]:
        if self._native.seat(node.held) is None:
            return []
        legal, code = self._native.listed(node.held)
        self._native.checked(code)
        return legal

    def after(self, node: Node, answer: int) -> Node:
        block, code = self._native.changed("quiet_answer", node.held, answer, None)
        self._native.checked(code)
        return Node(block, (answer,))

    def open(self, desk: Desk, node: Node) -> None:
        self._machine.states[0] = np.frombuffer(node.held, np.int64)
        self._native.checked(proof.look(self._machine, desk))

    def run(self, desk: Desk, until: int) -> bool:
        status = proof.run(self._machine, desk, until)
        if status < 0:
            self._retrace(desk)
            raise self._native.error(status, "reached in the search")
        return status == proof.DONE

    def _retrace(self, desk: Desk) -> None:
        """Through `State`, a failure names the moves that reach it."""
        state = after(self._start, self._line)
        if state.block == self._machine.states[0].tobytes():
            after(state, desk.frames["answer"][1 : desk.head[0]["top"] + 1].tolist()).answers()


class Stepped:
    """A stated seat's move is part of the step that leads to it, and is as `play` would have it."""

    stint = 256

    def __init__(self, bench: Bench, puzzle: Puzzle) -> None:
        self._puzzle, self._start = puzzle, puzzle.start(bench.game)
        self._seats = bench.seats(
            [puzzle.stated.get(n, "random") for n in range(bench.game.players)]
        )
        self._path: list[Node] = []

    def at(self, line: Line) -> Node:
        return self.replied(after(self._start, line), (), 0)

    def answers(self, node: Node) -> list[int]:
        return list(node.held.answers())

    def after(self, node: Node, answer: int) -> Node:
        return self.replied(node.held.answer(answer), (answer,), mix(node.path, answer))

    def replied(self, state: State, given: Line, path: int) -> Node:
        while state.seat in self._puzzle.stated:
            move = next(moves(state, self._seats, self._puzzle.seed))
            state, given = move.after, given + move.answers
        return Node(state, given, path)

    def open(self, desk: Desk, node: Node) -> None:
        self._path = [node]
        self._describe(desk, 0)

    def run(self, desk: Desk, until: int) -> bool:
        head = desk.head[0]
        while head["nodes"] < until:
            if top := int(head["top"]):
                node = self.after(self._path[top - 1], int(desk.frames[top]["answer"]))
                self._path[top:] = [node]
                head["nodes"] += len(node.given) - 1
                self._describe(desk, top)
            if proof.advance(desk) == proof.DONE:
                return True
        return False

    def _describe(self, desk: Desk, level: int) -> None:
        node, frame = self._path[level], desk.frames[level]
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
            desk.answers[first : first + len(legal)], frame["width"] = legal, len(legal)
