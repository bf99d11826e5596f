"""How `kibitz check` grows with a card game: 500 kinds against 50, each from a cold cache."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

RULES = """\
grim: 1
game: {name: Many cards, players: 2}
components:
  card: {table: cards.csv, effects: on_play}
containers:
  deck: {type: draw_pile, start: card}
  market: {type: row, size: 5}
  hand: {type: hand}
  played: {type: row, per: player}
variables:
  coins: {per: player, start: 3}
  points: {per: player}
actions:
  buy:
    - choose: bought from market
    - pay: bought.cost from coins
    - move: bought to hand
    - fill: market from deck
  play:
    - choose: chosen from hand where it.cost <= coins + 3
    - move: chosen to played
    - run: chosen.on_play
  work: [coins += 2]
procedures:
  draw(n):
    - deal: up to n from deck to hand
flow:
  - shuffle: deck
  - fill: market from deck
  - turns: {actions: [buy, play, work], limit: 60}
scoring:
  score: points + sum(played.cost)
"""


def write(folder: Path, kinds: int) -> Path:
    """Every card's effect is different."""
    rows = (
        f"Card {n},{n % 7},points += {n}; coins += {n % 4}; draw({n % 2})" for n in range(kinds)
    )
    (folder / "game.grim").write_text(RULES)
    (folder / "cards.csv").write_text("\n".join(["name,cost,on_play", *rows]))
    return folder


def check(kinds: int) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), kinds)
        command = [sys.executable, "-m", "kibitz", "check", folder]
        child = subprocess.Popen(
            command, env={**os.environ, "KIBITZ_CACHE": folder}, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"the check of {kinds} kinds failed")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    small, large = check(50), check(500)
    print(f" 50 kinds: {small[0]:5.1f} s {small[1]:5.0f} MB")
    print(f"500 kinds: {large[0]:5.1f} s {large[1]:5.0f} MB")
    print(f"    ratio: {large[0] / small[0]:5.1f}   {large[1] / small[1]:5.1f}")
