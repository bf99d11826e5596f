"""Puts a finished run on the shelf as `agent:shelf`: `python -m kibitz.learn.shipping RUN`."""

from __future__ import annotations

import argparse
import shutil
import tempfile
from pathlib import Path

from kibitz import arena
from kibitz.agents.files import read_agent, read_description, save_agent, write_json
from kibitz.agents.shipped import ORIGIN
from kibitz.arena import ladder, rungs
from kibitz.arena.shipping import beside
from kibitz.errors import KibitzError
from kibitz.learn.finishing import finish_run
from kibitz.learn.folder import read_training
from kibitz.runtime.game import Game
from kibitz.runtime.loading import load
from kibitz.seats import seat

MOST_BYTES = 2_000_000


def ship(game: Game, run: Path, best_options: str, games: int) -> rungs.Rung:
    """Put a run's agent on the shelf, with its bare network, which is quick, rated as a rung."""
    (description, weights), ledger = read_agent(run), read_training(run)[1]
    if description.fingerprint != game.fingerprint or description.code:
        raise KibitzError(f"the agent in {run} has other rules than the shelf's, or its own code")
    origin = {
        "format": 1,
        "fingerprint": " ".join(description.at(n).fingerprint for n in description.counts),
        "commands": ledger.commands,
        "seconds": round(ledger.seconds),
        "decisions": ledger.decisions,
        "games": ledger.games,
        "best_options": best_options,
    }
    home = beside(game, "agent")
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch) / "agent"
        save_agent(made, description, weights, compact=True)
        write_json(made / ORIGIN, origin)
        for said in finish_run(made, game, ledger.seconds, ledger.seed):
            print(said)
        if (size := sum(path.stat().st_size for path in made.iterdir())) > MOST_BYTES - 1000:
            raise KibitzError(f"it would take {size:,} bytes; train it with a smaller --size")
        seat(f"agent:{made}{best_options}", game)  # refuses options that are not an agent's
        fitted = ladder.shipped(game) or [r for r in ladder.load(game) if not r.is_agent]
        found = arena.rate(game, f"agent:{made}", games=games, rungs=fitted)
        rung = rungs.rounded(ladder.SHELF_AGENT, found.rating, found.interval, ladder.digest(made))
        rungs.write(made / ladder.RECORD, game, [rung])
        shutil.copytree(made, home, dirs_exist_ok=True)
    return rung


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kibitz.learn.shipping", description=__doc__)
    parser.add_argument("run", type=Path, help="a folder that kibitz learn made")
    parser.add_argument("--best", default="", help="its strongest options, as in sims=400")
    parser.add_argument("--games", type=int, default=1000, help="to rate it")
    given = parser.parse_args()
    try:
        description = read_description(given.run)
        game = load(description.game, players=description.counts[0])
        rung = ship(game, given.run, f",{given.best}" * bool(given.best), given.games)
    except KibitzError as error:
        parser.error(str(error))
    print("{}: rated {:.0f} ({:.0f} to {:.0f})".format(game.name, rung.rating, *rung.interval))


if __name__ == "__main__":
    main()
