"""`agent:PATH[,sims=N][,temperature=T]`: a trained network, sampled or searched with."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kibitz.agents import shipped
from kibitz.agents.agent import Agent, load_agent
from kibitz.agents.beliefs import Beliefs
from kibitz.agents.chances import ChanceEstimator
from kibitz.agents.files import DESCRIPTION, WEIGHTS, Floats
from kibitz.agents.finishing import Finishing, read_finishing
from kibitz.errors import KibitzError, RulesError, suggest_or_list
from kibitz.runtime.game import Game
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.positions import TooManyMoves, View
from kibitz.seats.base import (
    Considered,
    Decision,
    Evaluation,
    MoveBuilder,
    Seat,
    answer_by_answer,
)

_OPTIONS = ("sims", "temperature", "trust")
_MOST_SIMS, _LONGEST_NUMBER = 100_000, 20


class AgentSeat(Seat):
    def __init__(
        self,
        spec: str,
        agent: Agent,
        seed: int = 0,
        temperature: float = 1.0,
        finishing: Finishing | None = None,
    ) -> None:
        super().__init__(spec, agent.game, seed)
        self.agent, self.temperature, self.finishing = agent, temperature, finishing or Finishing()

    def __deepcopy__(self, memo: object) -> AgentSeat:
        copy = AgentSeat(self.spec, self.agent, 0, self.temperature, self.finishing)
        return copy.with_progress_of(self)

    @cached_property
    def beliefs(self) -> Beliefs | None:
        return self.finishing.beliefs(self.game)

    @cached_property
    def chances(self) -> ChanceEstimator:
        return ChanceEstimator(self.agent, self.beliefs, self.finishing.calibration)

    def choose_many(self, views: Sequence[View]) -> list[Decision]:
        return answer_by_answer(self, views, self._pick)

    def _pick(self, builders: Sequence[MoveBuilder], options: Sequence[list[int]]) -> list[int]:
        blocks = [builder.move.block for builder in builders]
        logits, _ = self.agent.evaluate(blocks, [builder.seat for builder in builders])
        picked = []
        for builder, legal, row in zip(builders, options, logits, strict=True):
            among = self.game.entry_points.rows(builder.move.block, legal)
            weights = _weights(row[among], self.temperature)
            running = weights.cumsum()
            builder.weigh(map(Considered, legal, (weights / running[-1]).tolist()))
            drawn = (builder.entropy() >> 11) / 2**52 * running[-1]
            picked.append(legal[running[:-1].searchsorted(drawn, "right")])
        return picked

    def evaluate(self, view: View) -> Evaluation:
        """What the network makes of any view, a spectator's included."""
        if not isinstance(view, View) or view.game.fingerprint != self.game.fingerprint:
            self._check(view)
        if view.seat is None:
            return Evaluation([(result + 1) / 2 for result in view.returns], {})
        if not (asked := view.seat == view.observer):
            view.sample()  # a view that cannot be sampled says why
        chances = self.chances.of_view(view.block, view.observer_index)
        return Evaluation(chances, self._policy(view) if asked else {})

    def values_in(self, worlds: Sequence[bytes], asked: int) -> Floats:
        """Expected returns by [world, seat], less the worlds that fail. If all do, a row of 0."""
        try:
            return self.agent.evaluate(worlds, [asked] * len(worlds))[1]
        except RulesError:
            if not self.game.samples_may_fail:
                raise
        kept = []
        for world in worlds:
            with contextlib.suppress(RulesError):
                kept.append(self.agent.evaluate([world], [asked])[1])
        return np.concatenate(kept or [np.zeros((1, self.game.players), np.float32)])

    def _policy(self, view: View) -> dict[str, float]:
        """Each move's probability, over all its orders. Empty if there are too many moves."""
        try:
            moves = view.answers_by_move()
        except TooManyMoves:
            return {}
        begun = {answers[:length] for answers in moves.values() for length in range(len(answers))}
        tried: dict[tuple[int, ...], PartialMove] = {}
        for line in sorted(begun):
            tried[line] = tried[line[:-1]].after(line[-1]) if line else view.begin_move()
        texts = {tried[line[:-1]].outcome(line[-1]): text for text, line in moves.items()}
        found, level = dict.fromkeys(moves, 0.0), [(view.begin_move(), 1.0)] * bool(moves)
        while level:
            following: dict[Hashable, tuple[PartialMove, float]] = {}
            for move, answer, reach in self._onward(view, level):
                if (key := move.outcome(answer)) in texts:
                    found[texts[key]] += reach
                else:
                    after, earlier = following.get(key) or (move.after(answer), 0.0)
                    following[key] = after, earlier + reach
            level = [each for each in following.values() if not each[0].finished]
        return found

    def _onward(
        self, view: View, level: list[tuple[PartialMove, float]]
    ) -> Iterator[tuple[PartialMove, int, float]]:
        """Each legal answer to these moves, with the probability of getting as far as that."""
        blocks = [move.block for move, _ in level]
        logits, _ = self.agent.evaluate(blocks, [view.observer_index] * len(blocks))
        for (move, reach), row in zip(level, logits, strict=True):
            legal = move.legal(lenient=True)
            weights = _weights(row[view.game.entry_points.rows(move.block, legal)], 1)
            for answer, share in zip(legal, weights / weights.sum(), strict=True):
                yield move, answer, reach * float(share)


def _weights(logits: Floats, temperature: float) -> NDArray[np.float64]:
    if temperature == 0:
        return np.asarray(np.arange(len(logits)) == logits.argmax(), np.float64)
    below_best = (logits - logits.max()).astype(np.float64)
    return np.asarray(np.exp(below_best.clip(-700 * temperature) / temperature))


class SearchingSeat(AgentSeat):
    """An agent that searches for its moves. `evaluate` still gives the bare network's view."""

    def __init__(
        self,
        spec: str,
        agent: Agent,
        seed: int,
        temperature: float,
        sims: int,
        finishing: Finishing | None = None,
    ) -> None:
        from kibitz.agents import searchers  # a bare network does not wait for Numba

        super().__init__(spec, agent, seed, temperature, finishing)
        self._sims = sims
        self._searcher = searchers.make_searcher(agent, sims, temperature, self.beliefs)

    def __deepcopy__(self, memo: object) -> SearchingSeat:
        return SearchingSeat(
            self.spec, self.agent, 0, self.temperature, self._sims, self.finishing
        ).with_progress_of(self)

    def _pick(self, builders: Sequence[MoveBuilder], options: Sequence[list[int]]) -> list[int]:
        blocks = [builder.move.block for builder in builders]
        rows = list(map(self.game.entry_points.rows, blocks, options))
        thoughts = self._searcher.choose(blocks, rows, [builder.entropy() for builder in builders])
        picked = []
        for builder, legal, among, thought in zip(builders, options, rows, thoughts, strict=True):
            answers = dict(zip(among, legal, strict=True))
            total = sum(visits for _, visits, _ in thought.tried)
            builder.weigh(Considered(answers[r], n / total, v, n) for r, n, v in thought.tried)
            picked.append(answers[thought.row])
        return picked


def make(argument: str, game: Game, seed: int) -> AgentSeat:
    game.entry_points.for_learning()  # a game that no agent could play says so first
    path, options = path_and_options(argument)
    sims = options.get("sims", "0")
    if not sims.isdecimal():
        raise KibitzError(f'an agent\'s sims should be a whole number, not "{sims}"')
    if len(sims) > _LONGEST_NUMBER or int(sims) > _MOST_SIMS:
        raise KibitzError(f"an agent's sims should be {_MOST_SIMS:,} at most")
    temperature = _temperature(options.get("temperature", "1"))
    folder = _on_the_shelf(game) if path == "shelf" else Path(path).expanduser()
    if folder.name in (DESCRIPTION, WEIGHTS):
        folder = folder.parent
    if options.get("trust", "yes") != "yes":
        raise KibitzError(f'an agent\'s trust can only be "yes", not "{options["trust"]}"')
    spec, agent = f"agent:{argument}", load_agent(folder, game, trust="trust" in options)
    finishing = read_finishing(folder, game)
    if int(sims):
        return SearchingSeat(spec, agent, seed, temperature, int(sims), finishing)
    return AgentSeat(spec, agent, seed, temperature, finishing)


def path_and_options(argument: str) -> tuple[str, dict[str, str]]:
    """Splits `PATH,name=value,...`. It works from the end, because a path may hold commas."""
    path, options = argument, {}
    while (found := re.fullmatch(r"(.*),\s*(\w+)\s*=([^,/]*)", path)) and not Path(path).exists():
        path, name, value = found.groups()
        if name not in _OPTIONS:
            raise KibitzError(f'an agent has no option "{name}"{suggest_or_list(name, _OPTIONS)}')
        if name in options:
            raise KibitzError(f'the seat "agent:{argument}" gives {name} twice')
        options[name] = value.strip()
    if not path:
        raise KibitzError(f'the seat "agent:{argument}" should be written agent:PATH')
    return path, options


def _temperature(text: str) -> float:
    try:
        temperature = float(text)
    except ValueError:
        temperature = math.nan
    if not 0 <= temperature < math.inf:
        raise KibitzError(f'an agent\'s temperature should be a number, 0 or more, not "{text}"')
    return temperature


def _on_the_shelf(game: Game) -> Path:
    if folder := shipped.nearest(game):
        return folder
    raise KibitzError(
        f"{game.name} ships with no agent at all, so agent:shelf is unavailable; "
        "train one with `kibitz learn`, and seat it as agent:FOLDER"
    )
