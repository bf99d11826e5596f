"""Which bots a study uses, and what a game of each costs.

Costs are judged from the length of a few games and never from the clock, so that one seed gives
one study on any machine.
"""

from __future__ import annotations

import statistics
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.agents import shipped
from kibitz.agents.agent import ValueAgent
from kibitz.arena.cost_model import CostModel
from kibitz.errors import KibitzError
from kibitz.lab.pool import LoadedGame
from kibitz.lab.study import bots
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.seats.agent import AgentSeat
from kibitz.seats.base import mix

FEEBLE = "mcts:4"  # the search for a game too slow for any other
KINDS = ("random", "search", "strategy", "agent")

_BY_PREFIX = {"random": "random", "mcts": "search", "agent": "agent"}
_SIMULATIONS = (16, 64, 256, 1024)
_ENOUGH_GAMES, _TOO_FEW_GAMES = 400, 40  # of search, in its share of the time
_TRIAL = 8  # games that show whether a bot repeats itself

# Seconds on one core.
_A_GAME, _AN_ANSWER, _A_GUEST_MOVE = 1e-3, 1.5e-5, 2.5e-4  # to play at random, and to trace
_A_WEIGHT, _AN_EVALUATION = 5e-11, 1.5e-5
_AFTERSTATES = 3  # a value network weighs dozens for an answer, but only what each changes


@dataclass(frozen=True)
class Strength:
    kind: str
    spec: str
    seconds: float  # for a game with it in every seat
    answers: float  # in such a game
    opening: int = 0  # random moves that begin each game, if it would otherwise repeat itself

    @property
    def label(self) -> str:
        return self.spec + f" after {many(self.opening, 'random move')}" * bool(self.opening)


def kind_of(spec: str) -> str:
    return _BY_PREFIX.get(spec.partition(":")[0], "strategy")


def check(loaded: LoadedGame, named: Sequence[str]) -> dict[str, str]:
    """Sort the named bots by kind. A bad spec is refused here, before any work."""
    by_kind: dict[str, str] = {}
    for spec in map(str.strip, named):
        loaded.seats([spec])
        if by_kind.setdefault(kind_of(spec), spec) != spec:
            first = by_kind[kind_of(spec)]
            raise KibitzError(f'--bots takes one {kind_of(spec)}, not both "{first}" and "{spec}"')
    return by_kind


def has_shelf_agent(game: Game) -> bool:
    return game.players in shipped.by_players(game)


class BotChooser:
    """Chooses a study's bots, by playing a few games to judge what each costs."""

    def __init__(self, loaded: LoadedGame, seed: int) -> None:
        self._loaded, self._game, self._seed = loaded, loaded.game, mix(seed, 1)
        self._costs, self._random = CostModel(loaded.game), loaded.game.playouts(32)

    def choose(self, named: dict[str, str], seconds: float) -> list[Strength]:
        game, specs = self._game, {"random": "random"}
        if game.strategies:
            specs["strategy"] = f"policy:{game.strategies[0]}"
        if "agent" not in named and has_shelf_agent(game) and self._loads("agent:shelf"):
            specs["agent"] = "agent:shelf"
        if game.can_search and "search" not in named:
            # Where there is an agent, search is only a point of comparison.
            specs["search"] = self._search(seconds / (5 if "agent" in specs | named else 2))
        specs |= named
        return [self._tried(specs[kind]) for kind in KINDS if kind in specs]

    def _loads(self, spec: str) -> bool:
        try:
            self._loaded.seats([spec])
        except KibitzError as error:
            warnings.warn(f"going on without {spec}: {error}", stacklevel=2)
            return False
        return True

    def _search(self, seconds: float) -> str:
        """Choose the largest search that leaves time for enough games."""
        smallest = f"mcts:{_SIMULATIONS[0]}"
        if self._costs.seconds(smallest, smallest) * _TOO_FEW_GAMES > seconds:
            return FEEBLE
        # Bots that try to win may play far longer games than random ones do.
        longer = self._tried(smallest).seconds / self._costs.seconds(smallest, smallest)
        specs = [f"mcts:{simulations}" for simulations in _SIMULATIONS]
        costs = {spec: max(longer, 1) * self._costs.seconds(spec, spec) for spec in specs}
        return [smallest, *(spec for spec in specs if costs[spec] * _ENOUGH_GAMES <= seconds)][-1]

    def _tried(self, spec: str) -> Strength:
        game, kind = self._game, kind_of(spec)
        if kind == "random":
            return Strength(
                kind, spec, self._cost(spec, self._random.mean_moves), self._random.mean_answers
            )
        may_repeat = kind != "search" and not game.has_chance
        lineup, deals = [0] * game.players, range(_TRIAL if may_repeat else 3)
        tables = bots.play(self._loaded, [spec], [lineup], self._seed, deals, 0)
        # So few games may all be short, so a random one's length is counted in.
        moves = statistics.fmean([self._random.mean_moves, *(it.cursor.moves for it in tables)])
        ways = len({tuple(table.cursor.answers) for table in tables})
        opening = max(1, min(2 * game.players, round(self._random.mean_moves / 4)))
        repeats = may_repeat and ways <= _TRIAL // 2
        answers = statistics.fmean(len(table.cursor.answers) for table in tables)
        return Strength(kind, spec, self._cost(spec, moves), answers, opening * repeats)

    def _cost(self, spec: str, moves: float) -> float:
        length = max(moves, 1) / max(self._random.mean_moves, 1)
        answers = length * self._random.mean_answers
        each = _AN_ANSWER if self._game.is_native else _A_GUEST_MOVE
        traced = _A_GAME + answers * each
        if spec == "random":
            return traced
        (seat,) = self._loaded.seats([spec])
        if not isinstance(seat, AgentSeat):
            return traced + length * self._costs.seconds(spec, spec)
        network = _AN_EVALUATION + _A_WEIGHT * _multiplications(seat)
        if bots.is_bare_network(seat):
            return traced + answers * network
        return traced + answers * (each + network * (1 + _simulations(spec)))


def _multiplications(seat: AgentSeat) -> int:
    """Count a network's multiplications for a position. A filter is used at every cell."""
    weights = sum(each.size for each in seat.agent.weights.values())
    if isinstance(seat.agent, ValueAgent):
        return weights * _AFTERSTATES
    planes = seat.agent.encoder.planes
    cells = planes[1] * planes[2] if planes and seat.agent.description.network == "conv" else 1
    return weights * cells


def _simulations(spec: str) -> int:
    return int(spec.replace(" ", "").partition(",sims=")[2].partition(",")[0] or 0)
