"""`Game` for a rules file."""

from __future__ import annotations

import ctypes
import functools
import itertools
from collections.abc import Sequence

from kibitz.compiler.program import Program
from kibitz.language.fixes import Fix, fixed_fingerprint
from kibitz.language.numbers import show_number
from kibitz.runtime.compiled import invariants, stated_positions
from kibitz.runtime.compiled.history import History, Origin
from kibitz.runtime.compiled.machine_code import MachineCode
from kibitz.runtime.compiled.notation import Notation
from kibitz.runtime.compiled.state import CompiledState, CompiledView
from kibitz.runtime.contents import Contents
from kibitz.runtime.game import Game, Playouts, Source
from kibitz.runtime.positions import State
from kibitz.schema import Schema
from kibitz.schema.storage import Block


class CompiledGame(Game):
    entry_points: MachineCode
    has_rules = is_native = has_own_results = True

    def __init__(self, source: Source, program: Program) -> None:
        schema, rules = program.schema, program.rules
        self.source, self.program, self.storage = source, program, program.storage
        self.entry_points, self.notation = MachineCode(program), Notation(schema)
        self.name, self.title, self.board = source.path.stem, rules.name, rules.board
        self.players, self.player_counts = rules.players, rules.player_counts
        self.seat_names, self.move_cap, self.digest = rules.seat_names, rules.move_cap, rules.digest
        self.numbers = {name: show_number(each.value) for name, each in rules.numbers.items()}
        self.fingerprint = fixed_fingerprint(rules.fingerprint, schema.fixes)
        self.fixes = tuple(fix.value for fix in Fix if fix in schema.fixes)
        self.answer_names = tuple(answer.name for answer in schema.answers)
        self.strategies = tuple(rules.strategies)
        self.piece_states = sorted(n for n, v in schema.piece_states.items() if not v.internal)
        self.has_secrets = bool(
            schema.hides_pieces
            or schema.has_sealed_choices
            or self.storage.knowers
            or self.storage.shown_cells
        )
        self.is_foreseeable = not (self.has_secrets or schema.chance)
        self.has_scores = bool(rules.scoring.score)
        self.merges_moves = any(action.most for action in rules.actions.values())
        self.has_stakes = rules.scoring.range is not None

    @functools.cached_property
    def narrated(self) -> CompiledGame:
        """The build that replays this game's moves, to tell their story."""
        return CompiledGame(self.source, self.program.narrated)

    def compile_story(self) -> None:
        self.narrated.entry_points.function("answer")

    @property
    def has_chance(self) -> bool:
        return bool(self.schema.chance)

    def fixes_since(self, fingerprint: str) -> tuple[str, ...]:
        for count in range(len(self.fixes)):
            for earlier in itertools.combinations(map(Fix, self.fixes), count):
                if fixed_fingerprint(self.rules.fingerprint, earlier) == fingerprint:
                    return tuple(fix for fix in self.fixes if Fix(fix) not in earlier)
        return ()

    def restart(self, seed: int, *, position: str | None = None) -> CompiledState:
        return CompiledState.opening(self, self.set_up(seed, position), Origin(seed, position))

    def set_up(self, seed: int, position: str | None = None) -> bytes:
        """A block whose flow has not begun."""
        block, code = self.entry_points.changed("setup", b"", seed)
        self.entry_points.checked(code)
        return block if position is None else stated_positions.with_position(self, block, position)

    def start(self, seed: int | None = None, *, position: str | None = None) -> State:
        opening = super().start(seed, position=position)
        if position is not None:
            invariants.refuse_impossible(self, opening.block, position)
        return opening

    def _playouts(self, games: int, seed: int) -> Playouts:
        totals = (ctypes.c_int64 * (4 + self.players))()
        _, code = self.entry_points.changed("playouts", b"", games, seed, totals)
        if code < 0:
            raise self.entry_points.error(code, f"in a random game from seed {totals[0] % 2**64}")
        return Playouts(games, totals[1] / games, totals[2] / games, totals[3], tuple(totals[4:]))

    def lasting_names(self, answers: Sequence[int]) -> list[str]:
        return [self.answer_names[answer] for answer in answers]

    def need_rules(self, wanted_for: str) -> Schema:
        return self.program.schema

    def contents(self, block: Block, observer: int | None = None) -> Contents:
        return Contents(self.schema, self.storage, block, observer, self.entry_points.may_be)

    def with_rolls(self, block: bytes, faces: Sequence[int]) -> bytes:
        """The block with its next dice fixed. Only a game with scenarios has room for that."""
        loaded = bytearray(block)
        self.storage.fixed_rolls.of(loaded)[: len(faces) + 1] = bytes([len(faces), *faces[::-1]])
        return bytes(loaded)

    def chance_used(self, before: bytes, after: bytes) -> list[str]:
        """The streams of chance that were drawn from between two blocks of one game."""
        counters = self.storage.chance_counters.items()
        return [name for name, each in counters if each.of(before) != each.of(after)]

    def state_of(self, block: bytes) -> CompiledState:
        return CompiledState(self, block, History(None, None, ()), Origin(None))

    def view_of(self, block: bytes, seat: int) -> CompiledView:
        erased = self.entry_points.sampled(block, seat)
        return CompiledView(self, erased, seat, (None, None), erased)


def as_compiled(game: Game, wanted_for: str = "this") -> CompiledGame:
    """The game as a `CompiledGame`, or a refusal that says it needs a rules file."""
    game.need_rules(wanted_for)
    assert isinstance(game, CompiledGame)
    return game
