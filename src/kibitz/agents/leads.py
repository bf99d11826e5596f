"""A seat's lead in score, which learners forecast as an aid to learning the result."""

from __future__ import annotations

import numpy as np

from kibitz.agents.files import Floats
from kibitz.runtime.game import Game


def lead_matrix(game: Game) -> Floats:
    """`scores @ matrix` gives each seat's lead: its side's mean score, less that of the rest."""
    side_of = np.array(game.side_of)
    own = side_of[:, None] == side_of
    matrix = own / own.sum(0) - ~own / np.maximum((~own).sum(0), 1)
    return np.asarray(matrix * (-1 if game.rules.scoring.wins == "lowest" else 1), np.float32)
