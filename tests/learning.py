"""For the tests of the learners."""

import torch

from kibitz.agents.encoders import make_encoder
from kibitz.learn.bodies import SIZES, Body
from kibitz.learn.learner import Method
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing.actors import SearchedStep

BODY = Body("mlp", SIZES["mlp"])


def step_of(features, policy, values, *, answer=0, seat=0, ended=False, returns=None):
    """Of a single game."""
    fields = features, policy, values, answer, seat, ended, returns or [0] * len(values)
    kinds = torch.int32, *[torch.float32] * 2, torch.int64, torch.int32, torch.bool, torch.float32
    return SearchedStep(
        *(torch.tensor([each], dtype=k) for each, k in zip(fields, kinds, strict=True))
    )


def lines_lost(seat, player):
    """Of all the ways to play against it."""
    states, lost = [seat.game.start(0)], 0
    while states:
        lost += sum(state.over and state.returns[player] < 0 for state in states)
        own = [state for state in states if state.seat == player]
        moves = seat.choose_many([state.view(player) for state in own])
        theirs = [state for state in states if state.seat == 1 - player]
        states = [state.answer(move.answers[0]) for state, move in zip(own, moves, strict=True)]
        states += [state.answer(answer) for state in theirs for answer in state.answers()]
    return lost


def method_for(game, body=BODY, encoder=None, **plan):
    """What a learner is made from, with the encoder "rules" unless another is given."""
    encoder = encoder or make_encoder("rules", game)
    return Method(TrainingPlan(**plan), "", "", encoder, body, None)
