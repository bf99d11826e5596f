"""The searches that say what a move is worth. Each is given one seat's view, and nothing more."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.searchers import likely_deals
from kibitz.errors import RulesError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, View
from kibitz.search.determinised import DeterminisedSearch
from kibitz.search.forest import CONSIDERED
from kibitz.search.network_search import NetworkSearch
from kibitz.search.rollouts import RolloutSearch
from kibitz.search.stepping import as_states
from kibitz.seats.agent import AgentSeat, SearchingSeat
from kibitz.seats.base import MoveBuilder, Seat, mix
from kibitz.seats.mcts import SearchSeat
from kibitz.seats.strategy import MOST_MOVES, StrategySeat, worlds

Line = tuple[int, ...]  # the answers of a whole move
Returns = NDArray[np.float64]  # for the view's seat, by trial; NaN where a rule failed

MOST_CANDIDATES = 8

_BRIEF = 4  # a brief look at a move takes this many times less than a full one
_SECONDS = 0.08  # for a full look by random games; estimated, so as to be repeatable
_FEWEST_GAMES, _MOST_GAMES = 32, 40_000
_WORLDS, _SIMULATIONS = 128, 256  # for a full look by an agent
_STRATEGY_SECONDS, _SECONDS_A_CHOICE, _SECONDS_A_TRY = 0.3, 1e-4, 5e-6
_FEWEST_BY_STRATEGY, _MOST_BY_STRATEGY = 8, 64
_GAMES_TO_FIND_A_WIN = 64


def estimator_for(game: Game, agent: AgentSeat | None) -> Estimator:
    if agent:
        return ByAgentSearch(agent) if game.is_foreseeable else ByAgentInWorlds(agent)
    games = _games_by_strategy(game) if game.strategies and not game.is_foreseeable else 0
    return ByStrategy(game, games) if games else ByRandomGames(game)


def _games_by_strategy(game: Game) -> int:
    """How many games of the first strategy a full look has, or 0 if random games will serve.

    They mislead if they are unlike real ones: nobody wins them, or they last twice as long.
    """
    seat, state, seconds = StrategySeat(game, game.strategies[0], 0), game.start(0), 0.0
    try:
        while not state.over:
            tries = state.count_moves(MOST_MOVES) * worlds(game)
            seconds += _SECONDS_A_CHOICE + tries * _SECONDS_A_TRY
            state = state.after_all(seat.decide(state, 0).answers)
    except RulesError:
        return 0
    games = min(int(_STRATEGY_SECONDS / max(seconds, _SECONDS_A_CHOICE)), _MOST_BY_STRATEGY)
    at_random = game.playouts(_GAMES_TO_FIND_A_WIN)
    if game.has_own_results and not any(at_random.wins):
        return max(games, _FEWEST_BY_STRATEGY)
    is_unlike = at_random.mean_moves > 2 * state.move_count
    return games if is_unlike and games >= _FEWEST_BY_STRATEGY else 0


def _seeds(seed: int, count: int) -> NDArray[np.int64]:
    return np.random.default_rng(seed).integers(2**63, size=count)


class Estimator(ABC):
    """Values moves in trials. Trials with one seed and one index share their deal and dice."""

    name: str  # for the protocol
    proposer: Seat  # ranks the answers to a question
    finisher: Seat  # quickly finishes a move that has been begun

    @abstractmethod
    def worth(self, view: View, moves: Sequence[Line], seed: int, *, brief: bool) -> Returns:
        """What each move is worth, by [move, trial]."""

    @abstractmethod
    def prospects(self, view: View, line: Line, seed: int) -> Returns:
        """What the position after a move, or after none, is worth without looking for replies.

        The mean over all that a move can lead to is the move's own, so luck averages 0.
        """


class ByRandomGames(Estimator):
    """Tree search with random playouts, for a game without an agent."""

    name = "search"

    def __init__(self, game: Game) -> None:
        game.need_search()
        answers = game.playouts(4).mean_answers / 2
        games = _SECONDS / (1e-6 + answers * game.entry_points.seconds_an_answer)
        self._games = min(max(int(games), _FEWEST_GAMES), _MOST_GAMES)
        self._search = RolloutSearch(game, self._games)
        self.proposer = SearchSeat(game, self._games // 2, 0)
        self.finisher = SearchSeat(game, self._games // 16, 0)

    def worth(self, view: View, moves: Sequence[Line], seed: int, *, brief: bool) -> Returns:
        seeds = _seeds(seed, self._games // (_BRIEF if brief else 1))
        seat, search = view.observer_index, self._search
        results = np.array([search.results_after(view.block, seat, m, seeds) for m in moves])
        return results[:, len(seeds) // 3 :]  # at first, the tree has yet to find the replies

    def prospects(self, view: View, line: Line, seed: int) -> Returns:
        seat, seeds = view.observer_index, _seeds(seed, self._games // 2)
        return self._search.results_after(view.block, seat, line, seeds, is_searching=False)


class ByStrategy(Estimator):
    """The file's first strategy plays every seat to the end, where random games mislead."""

    name = "strategy"

    def __init__(self, game: Game, games: int) -> None:
        self._game, self._games = game, games
        self.proposer = self.finisher = StrategySeat(game, game.strategies[0], 0)

    def worth(self, view: View, moves: Sequence[Line], seed: int, *, brief: bool) -> Returns:
        seeds = _seeds(seed, self._games // (_BRIEF if brief else 1)).tolist()
        return np.array([[self._result(view, move, each) for each in seeds] for move in moves])

    def prospects(self, view: View, line: Line, seed: int) -> Returns:
        seeds = _seeds(seed, self._games // 2).tolist()
        return np.array([self._result(view, line, each) for each in seeds])

    def _result(self, view: View, line: Line, seed: int) -> float:
        points, block = self._game.entry_points, view.sample(seed).block
        try:
            while True:
                for answer in line:
                    block, code = points.changed("answer", block, answer, None)
                    points.checked(code)
                if (seat := points.seat(block)) is None:
                    return points.returns(block)[view.observer_index]
                self.finisher.reseed(mix(seed, points.move_count(block)))
                line = self.finisher.choose(self._game.view_of(block, seat)).answers
        except RulesError:
            if not self._game.samples_may_fail:
                raise
            return np.nan


class _ByAgent(Estimator):
    name = "agent"

    def __init__(self, seat: AgentSeat) -> None:
        self._seat, self._agent = seat, seat.agent
        self._encoding = seat.game, seat.agent.encoder.address, len(seat.agent.encoder.features)
        self.proposer = AgentSeat(seat.spec, seat.agent)
        self.finisher = AgentSeat(seat.spec, seat.agent, temperature=0)

    def prospects(self, view: View, line: Line, seed: int) -> Returns:
        ends: list[State] = []
        for each in _seeds(seed, _WORLDS // 2).tolist():
            try:
                ends.append(view.sample(each).after_all(line))
            except RulesError:
                if not view.game.samples_may_fail:
                    raise
        observer = view.observer_index
        found = [end.returns[observer] for end in ends if end.over]
        for asked in sorted({end.seat for end in ends if end.seat is not None}):
            blocks = [end.block for end in ends if end.seat == asked]
            found += self._seat.values_in(blocks, asked)[:, observer].clip(-1, 1).tolist()
        return np.array(found)


class ByAgentSearch(_ByAgent):
    """The agent's tree search from the position after each move, where all can be foreseen."""

    def __init__(self, seat: AgentSeat) -> None:
        super().__init__(seat)
        self.proposer = SearchingSeat(seat.spec, seat.agent, 0, 0, _SIMULATIONS // 2)
        self._searches = {
            brief: NetworkSearch(
                *self._encoding, roots=MOST_CANDIDATES, simulations=count, leaves=CONSIDERED
            )
            for brief, count in ((True, _SIMULATIONS // _BRIEF), (False, _SIMULATIONS))
        }

    def worth(self, view: View, moves: Sequence[Line], seed: int, *, brief: bool) -> Returns:
        ends = [view.sample(0).after_all(move) for move in moves]
        values = np.array([end.returns for end in ends])
        if going := [number for number, end in enumerate(ends) if not end.over]:
            roots = as_states([ends[number].block for number in going])
            seeds = np.full(len(going), seed, np.uint64)
            values[going] = self._searches[brief].run(roots, seeds, self._agent.outputs).values
        return values[:, [view.observer_index]]


class ByAgentInWorlds(_ByAgent):
    """The agent plays on in worlds that fit the view, up to the seat's next turn."""

    def __init__(self, seat: AgentSeat) -> None:
        super().__init__(seat)
        self._search = DeterminisedSearch(*self._encoding)

    def worth(self, view: View, moves: Sequence[Line], seed: int, *, brief: bool) -> Returns:
        seeds = _seeds(seed, _WORLDS // (_BRIEF if brief else 1)).astype(np.uint64)
        given = (
            view.block,
            view.observer_index,
            len(seeds),
            np.random.default_rng([seed % 2**64, 1]),
        )
        deals, found = likely_deals(self._seat.beliefs, *given), []
        for *start, last in moves:
            (builder := MoveBuilder(view, seed)).answer(*start)
            block = builder.move.block
            rows = np.array(view.game.entry_points.rows(block, [last]))
            root = as_states([block])[0]
            values = self._search.by_world(root, rows, seeds, self._agent.outputs, deals)
            found.append(values[:, 0])
        return np.array(found)
