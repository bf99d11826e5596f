"""Rating a run's snapshots on the ladder, and freezing the best of them as higher rungs."""

from __future__ import annotations

import dataclasses
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kibitz import arena
from kibitz.agents.files import write_json
from kibitz.arena.cost_model import CostModel
from kibitz.arena.rating import first_rung
from kibitz.arena.rungs import FARTHEST
from kibitz.learn.folder import CHECKPOINTS, RunLedger, Snapshot
from kibitz.learn.metrics import MetricsLog
from kibitz.runtime.game import Game
from kibitz.seats.base import mix

RATINGS = "ratings.json"

_SHARE, _LEAST_SECONDS, _MOST_SECONDS = 0.2, 3.0, 300.0  # of the training time
_LAST_SHARE = 0.4  # of that, for the finished agent
_FIRST_ROUND, _MOST_GAMES = 8, 2000
_RUNG_GAP = 100  # above the top rung
_WIDEST_RUNG = 200  # its interval; a rung never moves, so a rough rating is not frozen


@dataclass(frozen=True)
class RatedSnapshot:
    """A snapshot's place on the ladder."""

    checkpoint: str
    seconds: float
    decisions: int
    rating: float
    interval: tuple[float, float]
    is_lower_bound: bool
    is_upper_bound: bool
    games: int
    frozen: bool  # it is now a rung

    @staticmethod
    def of(snapshot: Snapshot, found: arena.Rating, frozen: bool) -> RatedSnapshot:
        place = found.rating, found.interval, found.is_lower_bound, found.is_upper_bound
        return RatedSnapshot(
            snapshot.name, snapshot.seconds, snapshot.decisions, *place, found.games, frozen
        )


@dataclass(frozen=True)
class RunRatings:
    points: list[RatedSnapshot]  # in order of time; the last is the finished agent
    rungs: dict[str, float]  # the ladder's ratings by name, without frozen agents


def rate_run(
    game: Game,
    folder: Path,
    ledger: RunLedger,
    *,
    workers: int | None = None,
    progress: Callable[[str], None] = lambda news: None,
) -> RunRatings:
    """Rate a run's snapshots, earliest first, so that each can meet those frozen before it."""
    rungs = arena.ladder.load(game, workers=workers, progress=progress)
    points = _earlier_points(folder, ledger)
    since = max((point.seconds for point in points), default=0.0)
    rated = max((point.decisions for point in points), default=-1)
    due = [each for each in ledger.snapshots or [ledger.now()] if each.decisions > rated]
    budget = min(max(_SHARE * (ledger.seconds - since), _LEAST_SECONDS), _MOST_SECONDS)
    deadline = time.monotonic() + budget * (1 - _LAST_SHARE)
    # However little time it is given, a rating plays one round.
    costs = CostModel(game)
    least = _FIRST_ROUND * costs.seconds("agent", first_rung(rungs, costs, None).spec)
    for index, snapshot in enumerate(due):
        earlier = len(due) - 1 - index
        seconds = (deadline - time.monotonic()) / earlier if earlier else budget * _LAST_SHARE
        if not earlier or (seconds > least and (folder / CHECKPOINTS / snapshot.name).is_dir()):
            agent = folder / CHECKPOINTS / snapshot.name if earlier else folder
            progress(f"Rating the agent as it was after {snapshot.seconds:.3g} s")
            seed = mix(ledger.seed, snapshot.decisions)
            near = points[-1].rating if points else None
            spec = f"agent:{agent.absolute()}"
            found = arena.rate(
                game,
                spec,
                games=_MOST_GAMES,
                seconds=seconds,
                near=near,
                seed=seed,
                workers=workers,
            )
            if frozen := deserves_a_rung(found):
                arena.ladder.add_rung(game, agent, found)
            points.append(RatedSnapshot.of(snapshot, found, frozen))
            write_json(folder / RATINGS, {"points": [dataclasses.asdict(each) for each in points]})
            _log(folder, ledger, points[-1])
    return RunRatings(points, {r.name: r.rating for r in rungs if r.name == r.spec})


def _log(folder: Path, ledger: RunLedger, point: RatedSnapshot) -> None:
    low, high = point.interval
    figures = {"rating": point.rating, "rating_low": low, "rating_high": high}
    with MetricsLog(folder, ledger.decisions) as log:
        log.record(point.decisions, {"seconds": point.seconds, **figures})


def deserves_a_rung(found: arena.Rating) -> bool:
    low, high = found.interval
    is_measured = not found.is_lower_bound and high - low <= _WIDEST_RUNG
    return is_measured and found.rating >= found.ladder[-1].rating + _RUNG_GAP


def _earlier_points(folder: Path, ledger: RunLedger) -> list[RatedSnapshot]:
    """Read the ratings of earlier sittings. If the file is damaged they are rated again."""
    names = {each.name for each in ledger.snapshots}
    try:
        points = [
            RatedSnapshot(**each) for each in json.loads((folder / RATINGS).read_bytes())["points"]
        ]
        sound = all(
            p.checkpoint in names
            and -FARTHEST < p.interval[0] <= p.rating <= p.interval[1] < FARTHEST
            and all(0 <= each < 2**63 for each in (p.seconds, p.decisions, p.games))
            and {type(each) for each in (p.is_lower_bound, p.is_upper_bound, p.frozen)} == {bool}
            for p in points
        )
    except (OSError, ValueError, TypeError, LookupError, RecursionError):
        return []
    return points if sound else []
