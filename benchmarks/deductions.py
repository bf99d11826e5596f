"""What facts about hidden pieces are worth to a search.

    python benchmarks/deductions.py [DEALS]

Hearts: two seats search with facts, and two without. Each deal is a game of its own, and is played
twice, with the seats exchanged. Hanabi: the mean score of a table of each kind of seat.
"""

import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import kibitz
from kibitz.compiler import cache
from kibitz.state.facts.store import FactStore

SEARCH, DEALS, SEED = "mcts:256", 300, 20_000
HANABI = {"random": 200, "mcts:64": 50, "policy:careful": 50}  # games, at each player count


def with_margin(values: list[float]) -> str:
    """The mean, and half of its 95% interval."""
    margin = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.mean(values):.2f} ± {margin:.2f}"


def one_deal_of_hearts() -> kibitz.Game:
    """Its result is the points, since a deal's fewest points are no win in the whole game."""
    rules = kibitz.load("hearts").source.path
    with tempfile.TemporaryDirectory() as folder:
        for path in rules.parent.glob("*.csv"):
            Path(folder, path.name).write_bytes(path.read_bytes())
        text = rules.read_text(encoding="utf-8")
        scoring = "  score: points\n  wins: lowest\n"
        assert scoring in text
        text = text.replace(scoring, "  score: -points\n  range: [-26, 0]\n")
        Path(folder, rules.name).write_text(text, encoding="utf-8")
        return kibitz.load(Path(folder, rules.name), numbers={"goal": 1})


def play(games: list[kibitz.Game], seed: int, turned: int, seconds: Counter[int]) -> float:
    """The points that a seat without facts takes, less those of a seat with them."""
    states = [game.start(seed) for game in games]
    sides = [(seat + turned) % 2 for seat in range(4)]
    seats = [kibitz.seat(SEARCH, games[side], 4 * seed + n) for n, side in enumerate(sides)]
    while not states[0].over:
        seat, began = states[0].seat, time.process_time()
        move = seats[seat].choose(states[sides[seat]].view(seat)).move
        seconds[sides[seat]] += time.process_time() - began
        states = [state.play(move) for state in states]
    assert states[0].scores == states[1].scores
    return sum(s * (-1) ** side for s, side in zip(states[0].scores, sides, strict=True)) / 2


def hearts(deals: int) -> None:
    # The cache goes by the rules alone, so it would mix the two games' code up.
    with mock.patch.multiple(cache, read=lambda key: None, write=lambda key, content: None):
        knowing = one_deal_of_hearts()
        with mock.patch.object(FactStore, "fits", new=False):
            games = [knowing, one_deal_of_hearts()]
        assert [game.schema.keeps_facts for game in games] == [True, False]
        play(games, 0, 0, Counter())  # compiles
        seconds = Counter[int]()
        saved = [
            statistics.mean(play(games, SEED + deal, turned, seconds) for turned in (0, 1))
            for deal in range(deals)
        ]
    print(f"hearts, {SEARCH}, {deals} deals: facts save {with_margin(saved)} points a deal")
    print(f"  and take {seconds[0] / seconds[1]:.2f} times as long", flush=True)


def hanabi(players: int) -> None:
    game = kibitz.load("hanabi", players=players)
    for spec, count in HANABI.items():
        scores = []
        for seed in range(SEED, SEED + count):
            seat, state = kibitz.seat(spec, game, seed), game.start(seed)
            while not state.over:
                state = state.play(seat.choose(state.view(state.seat)).move)
            scores.append(state.scores[0])
        print(f"hanabi, {players} players, {spec}: {with_margin(scores)}", flush=True)


if __name__ == "__main__":
    hearts(int(sys.argv[1]) if sys.argv[1:] else DEALS)
    for players in (2, 5):
        hanabi(players)
