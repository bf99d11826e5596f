"""The same games in two fresh processes, where sets of strings come out in different orders."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from kibitz.errors import KibitzError, RulesError
from kibitz.runtime.python.chance import Rng
from kibitz.runtime.python.module_api import ModuleApi
from kibitz.runtime.python.snapshots import StateSnapshot

if TYPE_CHECKING:
    from kibitz.runtime.python.game import PythonGame

_GAMES, _MOVES = 4, 100


def compare(game: PythonGame, seed: int) -> None:
    from kibitz.runtime.python.validation import differs  # the fresh processes need no runtime

    source = game.source
    request = json.dumps([str(source.path), game.players, dict(source.overrides), seed])
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda order: _run(request, order), ("1", "2")))
    for (function, first), (_, second) in zip(*runs, strict=False):
        if first != second:
            raise game.api.fault(function, differs(first, second))


def _run(request: str, order: str) -> list[list[str]]:
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        env={**os.environ, "PYTHONHASHSEED": order, "PYTHONPATH": os.pathsep.join(sys.path)},
        input=request.encode(),
        capture_output=True,
    )
    if done.returncode:
        raise RulesError(f"in a fresh process: {done.stderr.decode(errors='replace').strip()}")
    results: list[list[str]] = json.loads(done.stdout)
    return results


def _results(api: ModuleApi, seed: int) -> Iterator[tuple[str, str]]:
    snapshot, player = StateSnapshot.opening(api, seed), Rng(~seed)
    while True:
        yield "apply" if snapshot.moves else "initial_state", api.serialize(snapshot.state)
        yield "scores", str(api.scores(snapshot.state))
        yield "to_move", str(snapshot.seat)
        if snapshot.seat is None or snapshot.moves == _MOVES:
            return
        yield "legal_actions", "; ".join(snapshot.texts)
        yield "observation", api.as_json("observation", snapshot.observed(snapshot.seat))
        snapshot = snapshot.after(player.below(len(snapshot.actions)))


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a game may print
    path, players, overrides, seed = json.load(sys.stdin)
    try:
        api = ModuleApi(Path(path), players, overrides)
        results = [each for game in range(_GAMES) for each in _results(api, seed + game)]
        if api.has("all_actions"):
            results.append(("all_actions", "; ".join(api.all_moves)))
    except KibitzError as error:
        sys.exit(str(error))
    with replies:
        json.dump(results, replies)


if __name__ == "__main__":
    main()
