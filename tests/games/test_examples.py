"""The games in examples/games pass the general checks at every player count."""

from pathlib import Path

import pytest

import kibitz
from kibitz.runtime.checks import checking

EXAMPLES = sorted((Path(__file__).parents[2] / "examples/games").glob("*/*.grim"))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_passes_its_checks(path):
    games = [kibitz.load(path, players=players) for players in kibitz.load(path).player_counts]
    report = checking.check(games, 0, checking.Effort(games=12, answers=3000, positions=20))
    assert [str(problem) for failure in report.failures for problem in failure.problems] == []
    assert report.warnings == []
