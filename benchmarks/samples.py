"""Microseconds to draw one sample, through random games: the median, and the slowest point.

    python benchmarks/samples.py [GAME[:PLAYERS] ...]

The games that keep facts are measured beside Jaipur, which does not.
"""

import random
import statistics
import sys
import time

import kibitz
from kibitz.runtime.entry_points import Buffer

GAMES, SAMPLES, RUNS = 4, 60, 3


def microseconds(view: kibitz.View) -> float:
    """Of the best of a few runs, with copying the state."""
    points = view.game.entry_points
    sample, buffer = points.fast_function("sample"), Buffer(points)
    runs = []
    for _ in range(RUNS):
        began = time.perf_counter()
        for seed in range(SAMPLES):
            buffer.block[:] = view.block
            sample(buffer.address, view.observer, seed)
        runs.append(time.perf_counter() - began)
    return min(runs) * 1e6 / SAMPLES


def through_games(game: kibitz.Game) -> list[float]:
    found, chooser = [], random.Random(0)
    for seed in range(GAMES):
        state = game.start(seed)
        # Random play ends a co-operative game within a few moves, so its strategy plays half.
        is_guided = len(game.sides) == 1 and game.strategies and seed % 2
        seat = kibitz.seat(f"policy:{game.strategies[0]}", game, seed) if is_guided else None
        while not state.over and state.move_count < 120:
            if not state.mid_move and not state.sealing:
                found.append(microseconds(state.view(state.seat)))
            if seat:
                state = state.play(seat.choose(state.view(state.seat)).move)
            else:
                state = state.answer(chooser.choice(state.answers()))
    return found


if __name__ == "__main__":
    for name in ("jaipur", *(sys.argv[1:] or ["hearts", "hanabi:2", "hanabi:5"])):
        game, _, players = name.partition(":")
        times = through_games(kibitz.load(game, players=int(players) if players else None))
        print(f"{name:<12} median {statistics.median(times):5.1f}   slowest {max(times):5.1f}")
