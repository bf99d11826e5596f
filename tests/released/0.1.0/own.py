from torch import nn


def tower(features, outputs):
    return nn.Linear(features, outputs)


def clock(view):
    return [view.move_count, *view.scores]
