"""What followed the positions that were drawn from replay, for a model to be unrolled along."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from kibitz.learn.fitting.replay import Replay, ReplaySample, counted_from


class Unrolled(NamedTuple):
    """Sampled positions and the steps after them. After an end, rewards and values are 0."""

    # By [step, position, ...], from the drawn position itself:
    features: Tensor
    policies: Tensor  # 0 where it is illegal, and all 0 after the end
    values: Tensor  # counted from the actor
    live: Tensor  # whether the game is still on
    # One step fewer, for the answer that leads to each of the others:
    answers: Tensor
    turns: Tensor  # who is asked next, counted from the mover; it counts only where that is live
    movers: Tensor  # counted from the drawn position's actor
    rewards: Tensor  # counted from the mover
    prefixes: Tensor  # the sum of those so far, counted from the drawn position's actor
    weights: Tensor  # [position]


def unrolled(replay: Replay, drawn: ReplaySample, steps: int) -> Unrolled:
    kept, count, device = replay.kept, len(drawn.rows), drawn.rows.device
    later = replay.games * torch.arange(steps + 1, device=device)[:, None]
    rows = (drawn.rows + later) % len(replay.targets)
    symmetries = replay.symmetry_of(count)
    examples = replay.examples(
        ReplaySample(rows.flatten(), drawn.weights), symmetries.repeat(steps + 1)
    )
    features, policies, values = (each.view(*rows.shape, -1) for each in examples[:3])
    players, ended, seats = values.shape[2], kept.ended[rows[:-1]], kept.seats[rows].long()
    live = torch.cat([torch.ones_like(ended[:1]), ended.cumsum(0) == 0])
    rewards = kept.returns[rows[:-1]] * (ended & live[:-1])[..., None]
    return Unrolled(
        features=features,
        policies=policies.clamp(min=0) * live[..., None],
        values=values * live[..., None],
        live=live,
        answers=replay.answer_orders.argsort(1)[symmetries, kept.answers[rows[:-1]]],
        turns=(seats[1:] - seats[:-1]) % players,
        movers=(seats[:-1] - seats[0]) % players,
        rewards=counted_from(rewards, seats[:-1]),
        prefixes=counted_from(rewards.cumsum(0), seats[0].expand(steps, -1)),
        weights=drawn.weights,
    )
