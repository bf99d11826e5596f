import pytest
import torch

from kibitz.learn.playing.sparse import SparseSelfPlay
from support import shelf


def test_the_sparse_path_plays_and_learns_as_its_plain_twin_does(learner_for):
    game = shelf("crazy_eights")
    fast, plain = (learner_for(game, may_be_sparse=each) for each in (True, False))
    assert [isinstance(each.shares[0], SparseSelfPlay) for each in (fast, plain)] == [True, False]
    found = []
    for learner in (fast, plain):
        for parameter in learner.network.parameters():
            parameter.data.normal_(0, 0.1, generator=torch.Generator().manual_seed(0))
        share = learner.shares[0]
        for _ in range(2):  # the second carries decisions over
            share.play(learner.network, 0.9)
        loss, _ = learner.loss(next(share.minibatches(1)), 0.1)
        found.append((share.window, learner._adam.gradient(loss).numpy()))
    (ours, our_gradient), (theirs, their_gradient) = found
    assert (ours.chosen == theirs.chosen).all() and ours.chosen.any()
    assert ours.values == pytest.approx(theirs.values, abs=1e-4)
    assert our_gradient == pytest.approx(their_gradient, abs=2e-3)
    assert abs(their_gradient).max() > 1
