"""A position with all its secrets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kibitz.engine.contents import Contents
from kibitz.engine.history import History, Origin
from kibitz.engine.native import Entries
from kibitz.engine.view import Position, View
from kibitz.errors import IllegalMove, KibitzError, RulesError

if TYPE_CHECKING:
    from kibitz.engine.game import Game


class State(Position):
    """Immutable. Seats are given a `view` of it, never the state itself."""

    __slots__ = ("_history", "_origin", "_settled")

    def __init__(
        self,
        game: Game,
        block: bytes,
        history: History,
        origin: Origin,
        settled: bytes | None = None,
        entries: Entries = (),
    ) -> None:
        super().__init__(game, block, entries)
        self._history, self._origin = history, origin
        self._settled = settled or block  # as it was before the move that is under way

    @staticmethod
    def _begin(game: Game, block: bytes, origin: Origin) -> State:
        block, code, entries = game._native.answered(block, 0)
        state = State(game, block, History(None, None, entries), origin)
        if code < 0:
            raise state._failure(code)
        return state

    def __repr__(self) -> str:
        turn = "over" if self.seat is None else f"p{self.seat + 1} to play"
        return f"<State of {self.game.name} after {self.move_count} moves, {turn}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and (self.game.fingerprint, self._block) == (
            other.game.fingerprint,
            other._block,
        )

    def __hash__(self) -> int:
        return hash(self._block)

    @property
    def scores(self) -> list[float]:
        """By seat, secrets included."""
        return self.game._native.scores(self._block, -1)

    @property
    def history(self) -> list[str]:
        """The full text of each move so far."""
        return self._history.moves(self.game._notation)

    @property
    def last_move(self) -> str | None:
        latest = self._history
        return None if latest.seat is None else self.game._notation.text(latest.entries)

    def answer(self, answer: int) -> State:
        """The state after one answer to the pending question."""
        return self._after(self._checked(answer))

    def _after(self, answer: int) -> State:
        game = self.game
        block, code, entries = game._native.answered(self._block, answer)
        entries = self._entries + entries
        if code < 0:
            raise self._failure(code, game._notation.spell(entries).text)
        if game._native.number(block, "unsettled"):
            return State(game, block, self._history, self._origin, self._settled, entries)
        return State(game, block, History(self._history, self.seat, entries), self._origin)

    def play(self, move: str) -> State:
        """The state after a whole move."""
        if not isinstance(move, str):
            raise IllegalMove(f"a move is text, not {move!r}; for a number, use `answer`")
        if not self._legal():
            raise IllegalMove(f'"{move}" is not legal: the game is over')
        state = self
        for answer in self._read(move)[1]:
            state = state._after(answer)
        if state.mid_move:
            state._legal()  # only a rule that fails leaves a whole move unfinished
        return state

    def view(self, seat: int | None) -> View:
        """What one seat may know; None is a spectator."""
        game = self.game
        if seat is not None and (isinstance(seat, bool) or seat not in range(game.players)):
            raise KibitzError(f"there is no seat {seat!r}; the seats are 0 to {game.players - 1}")
        return self._view(None if seat is None else int(seat))

    def _view(self, seat: int | None) -> View:
        game = self.game
        observer, asked = game.players if seat is None else seat, seat == self.seat

        def erased(block: bytes) -> bytes:
            block, code = game._native.changed("sample", block, observer, 0)
            game._native.checked(code)
            return block

        settled = erased(self._settled)
        told = [self._history.as_told(game._notation, each) for each in (observer, game.players)]
        if asked and self.mid_move:
            return View(
                game,
                erased(self._block),
                observer,
                told,
                settled,
                game._notation.anonymous(self._entries),
            )
        return View(game, settled, observer, told, settled)

    def to_json(self) -> dict[str, Any]:
        """Every container and variable by name, secrets included."""
        contents = Contents(self.game, self._block, None)
        return {"containers": contents.containers(), "variables": contents.variables()}

    def _failure(self, code: int, last: str = "") -> RulesError:
        last = last or self._move_that_fails(code)
        origin, played = self._origin, [*self.history, *filter(None, [last])]
        start = "a sampled position" if origin.seed is None else f"seed {origin.seed}"
        start += f' and position "{origin.position}"' if origin.position else ""
        route = f"the moves {'; '.join(played)}" if played else "no moves"
        return self.game._native.error(code, f"reached from {start} by {route}")

    def _move_that_fails(self, code: int) -> str:
        """The start of the move that look-ahead gave up on, if that is what went wrong."""
        native = self.game._native
        if native.is_giving_up(code) and self.move_count >= 0:
            for answer in native.listed(self._block, "candidates")[0]:
                block, failure, entries = native.answered(self._block, answer)
                if failure >= 0 and native.listed(block)[1] == code:
                    return self.game._notation.spell(self._entries + entries, partial=True).text
        return ""
