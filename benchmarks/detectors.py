"""The detectors at `analyze`'s defaults: planted flaws, false alarms, and a free Cutter.

python benchmarks/detectors.py [planted] [mended] [cutter] [--seeds 20] [--effort 1]
"""

import argparse
import collections
import sys
from pathlib import Path

import kibitz
from kibitz.lab import detectors
from kibitz.lab.pool import LabPool
from kibitz.lab.study.study import Study

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/lab"))
import flaws


def planted(pool, given):
    caught = 0
    for name, flaw in flaws.FLAWS.items():
        study = Study(pool, flaws.planted(flaw), effort=given.effort)
        verdict = detectors.examine(study, [flaw.detector])[flaw.detector]
        caught += flaws.is_caught(flaw, verdict)
        print(f"{name}: {verdict.status}. {verdict.summary}", flush=True)
    print(f"Caught {caught} of {len(flaws.FLAWS)}")
    return caught == len(flaws.FLAWS)


def mended(pool, given):
    """Every detector is run on both twins, so this also counts alarms over a whole analysis."""
    worst = 0
    for players in (2, 3):
        alarms = collections.Counter()
        for seed in range(given.seeds):
            study = Study(pool, flaws.mended(players), seed=seed, effort=given.effort)
            alarms.update(name for name, it in detectors.examine(study).items() if it.findings)
        found = ", ".join(f"{name} {count}" for name, count in alarms.items()) or "none"
        print(f"{players} players, {study.best.spec}, {given.seeds} seeds: false alarms: {found}")
        worst = max([worst, *alarms.values()])
    return worst <= 1


def cutter(pool, given):
    """The report's card table, which has three times the effort of an analysis."""
    for cost in (2, 0):
        game = kibitz.load("star_realms", numbers={"card[Cutter].cost": cost})
        table = Study(pool, game, effort=3 * given.effort).card_table
        names = [card.name for card in table.cards]
        rank, sample = names.index("Cutter"), table.sample
        effect = table.cards[rank].effect.at().percent(signed=True)
        rated = sorted((c for c in table.cards if c.effect), key=lambda c: -c.effect.at().low)
        print(f"By effect, first are {', '.join(card.name for card in rated[:6])}")
        print(f"By effect, Cutter is {1 + rated.index(table.cards[rank])} of {len(rated)}")
        print(f"At cost {cost}, Cutter is {rank + 1} of {len(names)}, effect {effect}", end="; ")
        print(f"{sample.strength.spec}, {sample.size:,} games; first are {', '.join(names[:3])}")
    return rank == 0


def main():
    parts = {part.__name__: part for part in (planted, mended, cutter)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default, all")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    if unknown := set(given.parts) - parts.keys():
        parser.error(f"there is no part called {unknown.pop()}")
    with LabPool(given.workers) as pool:
        passed = [parts[name](pool, given) for name in given.parts or parts]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
