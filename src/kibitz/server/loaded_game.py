"""An edition is a draft of a game, compiled for one player count and one set of numbers."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from kibitz.errors import KibitzError, RulesError
from kibitz.runtime import loading
from kibitz.runtime.game import Source
from kibitz.server import odds
from kibitz.server.bot_seats import BotSeats, hosts_own
from kibitz.server.heat_map import HeatMap
from kibitz.server.jobs import WorkerState
from kibitz.server.refusals import Json, Refusal, encode, where_and_why
from kibitz.server.scene import kit
from kibitz.server.win_chances import WinChances
from kibitz.text.rules_text import rules_text

_A_SHORT_LOAD = 2.0  # seconds


class LoadedGame:
    """A worker process has one. Making it compiles all that a move will call."""

    def __init__(self, copy: Source, original: Path, agents: Sequence[Path] = ()) -> None:
        game = self.game = odds.with_loadable_dice(loading.build(copy))
        self.rules, self.kit = rules_text(game), kit(game)  # with the copy's pictures
        # Agents are found beside the original, and records name it.
        self.copy, game.source = copy.path, replace(copy, path=original)
        self.original, self.agents, self.bot_seats = original, agents, BotSeats(game)
        self.kind = "grim" if game.has_rules else "python"
        if game.is_native:
            game.entry_points.function("answer")

    @cached_property
    def win_chances(self) -> WinChances:
        own = hosts_own(self.game, self.agents)
        return WinChances(self.game, own[0].personality.plays if own else "agent:shelf")

    @cached_property
    def heat(self) -> HeatMap | None:
        return HeatMap(self.game) if self.game.board else None

    def describe(self) -> Json:
        about = {"title": self.game.title, "kind": self.kind, "rules": self.rules}
        return {**about, "numbers": dict(self.game.numbers)}


@dataclass(frozen=True)
class GameInfo:
    """What the server itself needs to know of an edition."""

    game: Json  # as `describe` gives it
    kit: str  # in JSON already, since pictures make it large
    fingerprint: str
    seats: Sequence[str]
    whys: dict[str, str]  # of the numbers


def load(
    copy: Source, original: Path, agents: Sequence[Path], nicer: int, memory: WorkerState
) -> None:
    try:
        memory.loaded = _at_low_priority(lambda: LoadedGame(copy, original, agents), nicer)
    except KibitzError as error:
        raise unplayable("no longer load", error, copy.path, original) from None
    gc.freeze()  # a full collection would walk the whole compiled game, for a fifth of a second


def _at_low_priority(make: Callable[[], LoadedGame], nicer: int) -> LoadedGame:
    """Runs a long compile that much nicer, on a thread, since priority cannot be regained."""
    with ThreadPoolExecutor(1) as thread:
        number, made = thread.submit(threading.get_native_id).result(), thread.submit(make)
        if not wait([made], _A_SHORT_LOAD).done and sys.platform == "linux":
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, number, os.nice(0) + nicer)
        return made.result()


def about(memory: WorkerState) -> GameInfo:
    loaded, game = memory.loaded, memory.loaded.game
    numbers = game.rules.numbers if game.has_rules else {}
    whys = {name: each.why for name, each in numbers.items()}
    seats = game.seat_names
    return GameInfo(loaded.describe(), encode(loaded.kit), game.fingerprint, seats, whys)


def unplayable(how: str, error: KibitzError, *files: Path) -> Refusal:
    """Players learn where the mistake is, and only the host reads the file's lines."""
    place = where_and_why(error) if isinstance(error, RulesError) else None
    why = ": ".join(place) if place else "the host's terminal says why"
    reason = f"The rules that this table was made with {how}: {why}{'.' * (why[-1] != '?')}"
    return Refusal("rules", reason, for_host=without_folders(error, *files))


def without_folders(error: Exception, *files: Path) -> str:
    """Where the host keeps things is no business of a client's."""
    text = str(error)
    for file in files:
        text = text.replace(f"{file.parent}{os.sep}", "") if file.parent.name else text
    return text
