"""A draft of a game, compiled for one player count and one set of numbers."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kibitz import seats
from kibitz.errors import KibitzError, RulesError
from kibitz.runtime import loading
from kibitz.runtime.game import Source
from kibitz.seats.agent import AgentSeat
from kibitz.server import odds
from kibitz.server.bot_seats import BotSeats, own_agents
from kibitz.server.heat_map import HeatMap
from kibitz.server.refusals import Json, Refusal, encode, where_and_why
from kibitz.server.scene import kit
from kibitz.server.win_chances import WinChances
from kibitz.text.rules_text import rules_text

if TYPE_CHECKING:
    from kibitz.server.judging.judge import Judge


class HostedGame:
    """The game that a worker process runs. Making it compiles all that a move will call."""

    def __init__(self, copy: Source, original: Path, agents: Sequence[Path] = ()) -> None:
        game = self.game = odds.with_loadable_dice(loading.build(copy))
        self.rules, self.kit = rules_text(game), kit(game)  # with the copy's pictures
        # Agents are found beside the original, and records name it.
        self.copy, game.source = copy.path, replace(copy, path=original)
        self.original, self.agents, self.bot_seats = original, agents, BotSeats(game)
        self.kind = "grim" if game.has_rules else "python"
        if game.is_native:
            game.entry_points.function("answer")
            game.compile_story()
            if game.rules.scoring.parts:
                game.entry_points.function("score_parts")

    @cached_property
    def win_chances(self) -> WinChances:
        own = own_agents(self.game, self.agents)
        return WinChances(self.game, next(iter(own)).plays if own else "agent:shelf")

    @cached_property
    def judge(self) -> Judge | None:
        from kibitz.server.judging.judge import Judge  # other work does not wait for Numba

        return Judge(self.game, self.win_chances.seat) if self.game.can_search else None

    @cached_property
    def finisher(self) -> seats.Seat:
        """A quick player, to finish the moves that a bot only began."""
        if seat := self.win_chances.seat:
            return AgentSeat(seat.spec, seat.agent, temperature=0)
        return seats.seat("mcts:64", self.game)

    @cached_property
    def heat(self) -> HeatMap | None:
        return HeatMap(self.game) if self.game.board else None

    def describe(self) -> Json:
        about = {"title": self.game.title, "kind": self.kind, "rules": self.rules}
        return {**about, "numbers": dict(self.game.numbers)}


@dataclass(frozen=True)
class GameInfo:
    """What the server's own process needs to know of a loaded game."""

    game: Json  # as `describe` gives it
    kit: str  # in JSON already, since pictures make it large
    fingerprint: str
    seats: Sequence[str]
    text: str  # what the game is about, with these numbers in it
    whys: dict[str, str]  # of the numbers
    mistake: Refusal | None  # for a new table, if the rules load only as a stored copy


def info(loaded: HostedGame) -> GameInfo:
    game = loaded.game
    whys = {name: each.why for name, each in game.rules.numbers.items()} if game.has_rules else {}
    about, mistake = loaded.describe(), _mistake(loaded)
    kit, text = encode(loaded.kit), loaded.kit["text"]
    return GameInfo(about, kit, game.fingerprint, game.seat_names, text, whys, mistake)


def _mistake(loaded: HostedGame) -> Refusal | None:
    game = loaded.game
    try:
        if game.has_rules and game.rules.lenient:
            loading.build(replace(game.source, path=loaded.copy, stored=False))
    except KibitzError as error:
        lead = "The rules have a mistake with these players and numbers"
        return _refusal(lead, error, loaded.copy, loaded.original)
    return None


def unplayable(how: str, error: KibitzError, *files: Path) -> Refusal:
    """The refusal for stored rules that fail. Only the host is shown their lines."""
    return _refusal(f"The rules that this table was made with {how}", error, *files)


def _refusal(lead: str, error: KibitzError, *files: Path) -> Refusal:
    place = where_and_why(error) if isinstance(error, RulesError) else None
    why = ": ".join(place) if place else "the host's terminal says why"
    reason = f"{lead}: {why}{'.' * (why[-1] != '?')}"
    return Refusal("rules", reason, for_host=without_folders(error, *files))


def without_folders(error: Exception, *files: Path) -> str:
    """An error's text without these files' folders, which are private to the host."""
    text = str(error)
    for file in files:
        text = text.replace(f"{file.parent}{os.sep}", "") if file.parent.name else text
    return text
