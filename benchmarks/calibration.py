"""Whether win chances come true: `python benchmarks/calibration.py [GAME...]`.

Each shipped agent plays fresh games against itself. Some positions are judged as `evaluate` and
the table judge them, and the chances are set against the results, in tenths. Every game of the
shelf has equal weight. The baseline is the same agent without its finishing file.
"""

import argparse
import sys
import time

import numpy as np

import kibitz
from kibitz.agents import shipped
from kibitz.agents.chances import ASKED, POOLED, SPECTATOR, WAITING, ChanceEstimator
from kibitz.agents.state_batch import StateBatch

TARGET = 0.05
OPINIONS = ASKED, WAITING, SPECTATOR, POOLED
POSITIONS = {ASKED: 16, WAITING: 1, SPECTATOR: 1, POOLED: 1}  # in a typical game
MOVES = 15_000  # in all of one agent's games


def judged(seat, games, generator):
    """Gives rows of (game, seat, chance, baseline's chance) by opinion, and results by game."""
    game, calibration, rows = seat.game, seat.finishing.calibration, {name: [] for name in OPINIONS}
    ours = ChanceEstimator(seat.agent, seat.beliefs, fast=True)
    plain, players = ChanceEstimator(seat.agent, fast=True), game.players

    def returns(estimator, name, blocks, asked):
        if name == POOLED:
            by_seat = [estimator.returns(blocks, [n] * len(blocks)) for n in range(players)]
            return np.mean(by_seat, axis=0)
        observers = {ASKED: asked, WAITING: (asked + step % (players - 1 or 1) + 1) % players}
        return estimator.returns(blocks, observers.get(name, 0 * asked + players).tolist())

    batch, step = StateBatch.dealt(game, generator.integers(2**63, size=games).tolist()), 0
    while len(going := batch.going()):
        lots = generator.random(len(going)) * calibration.typical_moves
        for name in OPINIONS if game.has_secrets else [ASKED]:
            if len(taken := going[(lots < POSITIONS[name]) & ~batch.mid_move[going]]):
                given = name, batch.blocks(taken), batch.seats[taken]
                found = returns(ours, *given)
                chances = calibration.chances(name, found, batch.move_counts[taken])
                baseline = (returns(plain, *given) if seat.beliefs else found).clip(-1, 1) / 2 + 0.5
                places = np.broadcast_arrays(taken[:, None], np.arange(players), chances, baseline)
                rows[name].append(np.stack(places, -1).reshape(-1, 4))
        batch.play(seat.agent, going, generator.random(len(going)))
        step += 1
    rows = {name: np.concatenate(each) for name, each in rows.items() if each}
    return rows, (batch.returns + 1) / 2


def tenths(games, chances, results):
    """By [game, tenth]: the share of all rows, and that weighed by chance and by result."""
    places, sums = (games, np.minimum(chances * 10, 9).astype(int)), []
    for each in (1, chances, results):
        sums.append(np.zeros((games.max() + 1, 10)))
        np.add.at(sums[-1], places, each / len(chances))
    return np.stack(sums, -1)


def gaps(sums):
    """Each tenth's mean chance and result, and the standard error of their gap, over games."""
    weight, chance, result = sums.sum(0).T
    with np.errstate(invalid="ignore"):
        gap = (result - chance) / weight
        scatter = sums[..., 2] - sums[..., 1] - gap * sums[..., 0]
        return chance / weight, result / weight, np.sqrt((scatter**2).sum(0)) / weight


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="default: the whole shelf")
    parser.add_argument("--effort", type=float, default=1, help="scales the games played")
    parser.add_argument("--seed", type=int, default=7)
    given = parser.parse_args()
    pooled = {name: ([], []) for name in OPINIONS}
    print("Brier score of the asked seat's chances, lower being better:")
    for name in given.games or [n for n in kibitz.games() if shipped.by_players(kibitz.load(n))]:
        began, seat = time.process_time(), kibitz.seat("agent:shelf", kibitz.load(name))
        if not (calibration := seat.finishing.calibration):
            print(f"  {name}: MISSED, as it has no calibration")
            return 1
        games = round(given.effort * np.clip(MOVES / calibration.typical_moves, 120, 600))
        rows, results = judged(seat, max(games, 2), np.random.default_rng([given.seed, 2]))
        for opinion, each in rows.items():
            numbers, seats = each[:, :2].astype(int).T
            for sums, chances in zip(pooled[opinion], each[:, 2:].T, strict=True):
                sums.append(tenths(numbers, chances, results[numbers, seats]))
            if opinion == ASKED:
                ours, plain = ((each[:, 2:] - results[numbers, seats, None]) ** 2).mean(0)
        spent = time.process_time() - began
        print(f"  {name:<14}{ours:.4f}, baseline {plain:.4f}; {games} games, {spent:.0f} CPU s")
    is_met = True
    for opinion, both in pooled.items():
        if not both[0]:
            continue
        (said, came, error), (plain, then, _) = (gaps(np.concatenate(each)) for each in both)
        print(f"{opinion}: said, came true, gap with its 95% margin; and the baseline's gap")
        for n in np.flatnonzero(~np.isnan(said)):
            gap = came[n] - said[n]
            is_met &= bool(abs(gap) <= TARGET)
            print(
                f"  {said[n]:6.1%} {came[n]:6.1%} {100 * gap:+5.1f} ± {196 * error[n]:4.1f};"
                f" {100 * (then[n] - plain[n]):+5.1f}{'  MISSED' * bool(abs(gap) > TARGET)}"
            )
    print("Every tenth is within 5 points." if is_met else "A tenth is over 5 points out.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
