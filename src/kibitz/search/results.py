"""What a forest's searches have found, once they are over."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.search.forest import Forest, conclude
from kibitz.search.kernels import entry_point

ILLEGAL = -1.0  # in a policy


@dataclass(frozen=True)
class SearchResults:
    answers: NDArray[np.int64]  # [root]
    policies: NDArray[np.float32]  # [root, answer]: improved by the search, or ILLEGAL
    values: NDArray[np.float32]  # [root, seat]
    features: NDArray[np.int32]  # [root, feature]


@entry_point
def _conclude(
    forest: Forest,
    answers: NDArray[np.int64],
    policies: NDArray[np.float32],
    values: NDArray[np.float32],
) -> None:
    for index in range(len(answers)):
        answers[index] = conclude(forest, index, policies[index], values[index])


def search_results(forest: Forest, features: NDArray[np.int32], answers: int) -> SearchResults:
    """Read the results from a forest, given its roots' features and the number of answers."""
    count, players = len(features), forest.totals.shape[2]
    found = SearchResults(
        answers=np.zeros(count, np.int64),
        policies=np.full((count, answers), ILLEGAL, np.float32),
        values=np.zeros((count, players), np.float32),
        features=features,
    )
    _conclude(forest, found.answers, found.policies, found.values)
    return found


def tried(forest: Forest, root: int) -> list[tuple[int, int, float]]:
    """Each answer that was tried at a root, its visits, and its mean value."""
    node = forest.nodes[root]
    edges = forest.edges[node["first_edge"] :][: node["width"]]
    rows = edges[["answer", "visits", "total"]].tolist()
    return [(answer, visits, total / visits) for answer, visits, total in rows if visits]
