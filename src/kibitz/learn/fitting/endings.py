"""The last few decisions of random games, from which a model first learns how games end.

Self-play shows one end in some twenty searched decisions, and until a model knows an end when it
sees one, its search is no better than its policy. Random games cost next to nothing.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from kibitz.agents.encoders import Encoder
from kibitz.learn.fitting.replay import Replay, ReplaySample
from kibitz.learn.fitting.symmetries import Symmetry
from kibitz.learn.fitting.unrolling import Unrolled, unrolled
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing.actors import SearchedStep
from kibitz.learn.playing.batch import GameBatch
from kibitz.search.learned_model import RootReader

LENGTH = 3  # of each line, in answers
_STEPS = 48  # that are played at a time
_OTHERS = 0.5  # lines from anywhere in a game, for each that holds an end
_WIN, _HINT = 2.0, 0.2  # the policy's pull towards an answer that won, and towards legal ones


class EndgameSampler:
    def __init__(
        self,
        encoder: Encoder,
        hardware: Hardware,
        symmetries: Sequence[Symmetry],
        *,
        games: int,
        opening: int,
        seed: int,
    ) -> None:
        self._device, self._opening = hardware.device, opening
        self._batch = GameBatch(encoder, games=games, seed=seed)
        self._batch.scatter()
        self._reader = RootReader(encoder.game, encoder.address, len(encoder.features))
        self._replay = Replay(_STEPS, games, symmetries)
        self._generator = np.random.default_rng(seed)
        self._unused = np.zeros(0, np.int64)  # rows at which a line begins
        self._counted = 0  # steps

    def lines(self, count: int) -> Unrolled:
        if len(self._unused) < count:
            self._play(count)
        rows, self._unused = torch.from_numpy(self._unused[:count]), self._unused[count:]
        drawn = ReplaySample(rows.to(self._device), torch.ones(count, device=self._device))
        return unrolled(self._replay, drawn, LENGTH)

    def take_totals(self) -> tuple[int, int, int]:
        """Decisions, games and games cut off, since the last call."""
        steps, self._counted = self._replay.written - self._counted, self._replay.written
        games, cut_off = self._batch.take_totals().tolist()
        return steps * self._replay.games, games, cut_off

    def _play(self, least: int) -> None:
        replay, generator = self._replay, self._generator
        for _ in range(_STEPS):
            replay.keep(self._step())
        first, last = LENGTH * replay.games, (_STEPS - LENGTH) * replay.games
        ends = first + np.flatnonzero(replay.kept.ended[first:last].cpu().numpy())
        before_ends = ends - replay.games * generator.integers(LENGTH, size=len(ends))
        others = generator.integers(last, size=max(int(_OTHERS * len(ends)), least - len(ends)))
        self._unused = generator.permutation(np.concatenate([before_ends, others]))

    def _step(self) -> SearchedStep:
        roots = self._reader.read(self._batch.games.states.view(np.int64))
        answers = (self._generator.random(roots.legal.shape) + roots.legal).argmax(1)
        policies = np.where(roots.legal, _HINT / roots.legal.sum(1, keepdims=True), -1)
        seats, ended, returns = self._batch.give(answers, self._opening)
        won = np.flatnonzero(ended & (returns[np.arange(len(seats)), seats] > 0))
        policies[won, answers[won]] += _WIN
        values = returns * ended[:, None]
        arrays = roots.features, policies.astype(np.float32), values, answers, seats, ended, returns
        return SearchedStep(*(torch.from_numpy(each).to(self._device) for each in arrays))
