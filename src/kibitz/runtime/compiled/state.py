"""`State` and `View` for a rules file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, final

from kibitz.compiler.playing import STUCK
from kibitz.errors import IllegalMove, RulesError
from kibitz.runtime.compiled import disclosure, history, moves, retelling
from kibitz.runtime.compiled.history import History, Origin, Told
from kibitz.runtime.compiled.partial_move import CompiledMove
from kibitz.runtime.compiled.score_sheet import score_sheet
from kibitz.runtime.events import Events, Said, abilities_under_way
from kibitz.runtime.passages import Passage, Score
from kibitz.runtime.positions import Disclosure, Move, Position, State, View, checked_seed, route
from kibitz.schema import TOO_DEEP

if TYPE_CHECKING:
    from kibitz.runtime.compiled.game import CompiledGame


class _CompiledPosition(Position):
    __slots__ = ()

    game: CompiledGame
    under_way: Events  # those of the move that has been begun
    settled: bytes  # the block as it was before that move

    def _list_answers(self) -> list[int]:
        found, code = self.game.entry_points.listed(self.block)
        if code < 0:
            raise self.failure(code)
        return found

    def answer_name(self, answer: int) -> str:
        name, schema = self.game.answer_names[answer], self.game.schema
        meaning = schema.answers[answer]
        if not (meaning.board and schema.rules.boards[meaning.board].varies):
            return name
        # The answer is a slot, which people know by where it is now.
        events = self.begin_move().after(answer).events[len(self.under_way) :]
        cells = (e.value for e in events if type(e) is Said and e.mention.form == "cell")
        cell = next((each for each in cells if each >= 0), None)
        there = meaning.cell if cell is None else schema.locations[-1 - cell].cell_name
        return there.join(name.rsplit(meaning.cell, 1))

    def begin_move(self) -> CompiledMove:
        return CompiledMove(self.game, self.block, self.under_way)

    def answers_by_move(self) -> dict[str, tuple[int, ...]]:
        found: dict[str, tuple[int, ...]] = {}
        for line in moves.every(self.begin_move()) if self._legal() else ():
            found.setdefault(line.spelling.text, line.answers)
        return found

    def each_move(self) -> Iterator[Move]:
        return (Move(line.spelling.text, line.answers) for line in moves.lines(self.begin_move()))

    def count_moves(self, most: int) -> int:
        return moves.count(self.begin_move(), most)

    def example_moves(self, most: int) -> list[str]:
        return moves.examples(self.begin_move(), most)

    def read_move(self, text: str) -> Move:
        line = moves.find(self.begin_move(), text)
        if line is None:
            why = moves.why_not(self.begin_move(), text)
            raise IllegalMove(f'"{text}" is not legal. {why[0].upper()}{why[1:].rstrip(".")}.')
        return Move(line.spelling.text, line.answers)

    def read_move_quickly(self, text: str, most_tried: int) -> Move | None:
        line = moves.find_exactly(self.begin_move(), text, most_tried)
        return Move(text, line.answers) if line else None

    def _named(self, observer: int | None) -> dict[str, Any]:
        contents = self.game.contents(self.block, observer)
        return {"containers": contents.containers(), "variables": contents.variables()}


@final
class CompiledState(_CompiledPosition, State):
    __slots__ = ("given", "origin", "past", "settled", "under_way")

    def __init__(
        self,
        game: CompiledGame,
        block: bytes,
        past: History,
        origin: Origin,
        settled: bytes | None = None,
        under_way: Events = (),
        given: tuple[int, ...] = (),  # the answers so far of the move under way
    ) -> None:
        self.game, self.block, self._answers, self.given = game, block, None, given
        self.past, self.origin = past, origin
        self.settled, self.under_way = settled or block, under_way

    @staticmethod
    def opening(game: CompiledGame, block: bytes, origin: Origin) -> CompiledState:
        block, code, events = game.entry_points.answered(block, 0)
        state = CompiledState(game, block, History(None, None, events, answers=(0,)), origin)
        if code < 0:
            raise state.failure(code, events=events)
        return state

    def altered(self, block: bytes | bytearray) -> CompiledState:
        """A state with the same past, and another position."""
        settled = self.settled if self.mid_move else None
        return CompiledState(
            self.game, bytes(block), self.past, self.origin, settled, self.under_way, self.given
        )

    @property
    def key(self) -> bytes:
        return self.block

    @property
    def scores(self) -> list[float]:
        return self.game.entry_points.scores(self.block, -1)

    @property
    def score_parts(self) -> list[dict[str, float]]:
        return self.game.entry_points.score_parts(self.block, -1)

    @property
    def history(self) -> list[str]:
        return self.past.moves(self.game.notation)

    @property
    def last_move(self) -> str | None:
        return None if self.past.seat is None else self.game.notation.text(self.past.events)

    @property
    def last_events(self) -> Events:
        return self.past.events

    def passages(self, seat: int | None) -> list[Passage]:
        return retelling.passages(self, self._observer_index(seat))

    @property
    def score_sheet(self) -> list[Score]:
        return score_sheet(self.game, self.block, None)

    def to_json(self) -> dict[str, Any]:
        return self._named(None)

    def after(self, answer: int) -> CompiledState:
        game = self.game
        block, code, events = game.entry_points.answered(self.block, answer)
        events, given = self.under_way + events, (*self.given, answer)
        if code < 0:
            raise self.failure(code, game.notation.spell(events).text, events)
        if game.entry_points.mid_move(block):
            return CompiledState(game, block, self.past, self.origin, self.settled, events, given)
        past = History(self.past, self.seat, events, answers=given)
        return CompiledState(game, block, past, self.origin)

    def playout(self, seed: int) -> list[float]:
        points = self.game.entry_points
        block, code = points.changed("playout", self.block, seed)
        points.checked(code)
        return points.returns(block)

    def view(self, seat: int | None) -> CompiledView:
        game, observer = self.game, self._observer_index(seat)
        settled = game.entry_points.sampled(self.settled, observer)
        told = [self.past.as_told(game.notation, each) for each in (observer, game.players)]
        if observer == self.seat and self.mid_move:
            block = game.entry_points.sampled(self.block, observer)
            under_way = game.notation.anonymous(self.under_way)
            return CompiledView(game, block, observer, told, settled, under_way)
        return CompiledView(game, settled, observer, told, settled)

    def disclosed(self, answers: Sequence[int], after: CompiledState) -> Disclosure | None:
        return disclosure.of_move(self, answers, after)

    def failure(self, code: int, last: str = "", events: Events = ()) -> RulesError:
        played = [*self.history, *filter(None, [last or self._move_that_fails(code)])]
        reached = route(self.origin.seed, played, self.origin.position)
        first, *rest = self.game.entry_points.error(code, reached).problems
        if first.message == TOO_DEEP and (chain := abilities_under_way(events)):
            kinds = (self.game.rules.catalog.group(each.piece).kind.name for each in chain)
            first = replace(first, message=f"{TOO_DEEP}: {', '.join(kinds)}, ...")
        is_stuck = first.message.startswith(STUCK) and not last
        return RulesError([first, *(moves.refusals(self.begin_move()) if is_stuck else ()), *rest])

    def _move_that_fails(self, code: int) -> str:
        """The start of the move that look-ahead gave up on, if that is what went wrong."""
        if self.game.program.is_giving_up(code) and self.move_count >= 0:
            start = self.begin_move()
            for move in map(start.after, start.candidates()):
                if move.code >= 0 and self.game.entry_points.listed(move.block)[1] == code:
                    return move.so_far
        return ""


class CompiledView(_CompiledPosition, View):
    """A view of a compiled game, whose block is a sample with a fixed seed."""

    __slots__ = ("_told", "settled", "under_way")

    def __init__(
        self,
        game: CompiledGame,
        block: bytes,
        observer: int,
        told: Sequence[Told | None],
        settled: bytes,
        under_way: Events = (),
    ) -> None:
        self.game, self.block, self._answers, self.observer_index = game, block, None, observer
        self.settled, self.under_way = settled, under_way
        self._told = told  # to the observer, and to the public

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View) or self.game.fingerprint != other.game.fingerprint:
            return False
        mine, theirs = ((v.observer_index, v.block, v.events) for v in (self, other))
        return mine == theirs

    def __hash__(self) -> int:
        return hash(self.block)

    @property
    def scores(self) -> list[float]:
        return self.game.entry_points.scores(self.block, self.observer_index)

    @property
    def score_parts(self) -> list[dict[str, float]]:
        return self.game.entry_points.score_parts(self.block, self.observer_index)

    @property
    def score_sheet(self) -> list[Score]:
        return score_sheet(self.game, self.block, self.observer_index)

    @property
    def events(self) -> list[dict[str, Any]]:
        return history.events(self._told[0])

    def _table(self) -> dict[str, Any]:
        return self._named(self.observer_index)

    def sample(self, seed: int = 0) -> CompiledState:
        game, observer, seed = self.game, self.observer_index, checked_seed(seed)
        block = game.entry_points.sampled(self.block, observer, seed)
        settled = game.entry_points.sampled(self.settled, observer, seed)
        own, public = self._told
        told = {each: own if each == observer else public for each in range(game.players + 1)}
        past = History(None, None, (), told)
        return CompiledState(game, block, past, Origin(None), settled, self.under_way)
