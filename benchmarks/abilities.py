"""What abilities cost: a move with 500 triggered cards in the box, against 50.

Ten are in play in both, and each card's ability is different. Two more games show what an
event costs when no card waits for it: in one the cells are blank, and in the other the cards
wait for something that never happens.
"""

import statistics
import tempfile
import time
from pathlib import Path

import kibitz

RUNS, GAMES = 7, 1000
RULES = """\
grim: 1
game: {name: Many abilities, players: 2}
components:
  card: {table: cards.csv, abilities: ability, active_in: town}
containers:
  deck: {type: draw_pile, start: card}
  town: {type: row, per: player}
variables:
  coins: {per: player}
  points: {per: player}
actions:
  work: [choose: n from 1 to 3, coins += n]
  boast: [points += 1]
flow:
  - shuffle: deck
  - deal: 5 from deck to town
  - turns: {actions: [work, boast], limit: 1000}
scoring: {score: points + coins}
"""


def load(folder: Path, kinds: int, event: str) -> kibitz.Game:
    cells = (f"{event} by anyone if coins % 7 != {n % 7}: points = {n}" for n in range(kinds))
    rows = (f"Card {n},{cell if event else ''}" for n, cell in enumerate(cells))
    (folder / "game.grim").write_text(RULES)
    (folder / "cards.csv").write_text("\n".join(["name,ability", *rows]))
    game = kibitz.load(folder)
    game.playouts(1)
    return game


def nanoseconds(game: kibitz.Game) -> float:
    began = time.process_time()
    moves = game.playouts(GAMES).mean_moves * GAMES
    return (time.process_time() - began) * 1e9 / moves


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        games = {
            "50 cards with no ability": load(Path(scratch), 50, ""),
            "50 cards that wait for something else": load(Path(scratch), 50, "after c enters deck"),
            "50 cards": load(Path(scratch), 50, "after work"),
            "500 cards": load(Path(scratch), 500, "after work"),
        }
    runs = [{name: nanoseconds(game) for name, game in games.items()} for _ in range(RUNS)]
    for name in games:
        print(f"{name:<40}{statistics.median(run[name] for run in runs):6.1f} ns a move")
