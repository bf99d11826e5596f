"""Ways to plant each detector's flaw in `bazaar.grim`, which as written is their mended twin."""

import functools
from pathlib import Path
from typing import NamedTuple

import kibitz

BAZAAR = Path(__file__).with_name("bazaar.grim")


class Flaw(NamedTuple):
    detector: str
    numbers: dict[str, int]
    subject: str | None = None  # that the finding must name
    players: int = 2


FLAWS = {
    "a head start": Flaw("seat_advantage", {"head_start": 10}, "p1"),
    "interest for the leader": Flaw("runaway_leader", {"interest": 9}),
    "busking always pays best": Flaw("dominant_strategy", {"tips": 12}, "busk"),
    "rubies are worth a fortune": Flaw("overpowered_card", {"gem[ruby].bonus": 12}, "ruby"),
    "busking never pays": Flaw("dead_action_or_card", {"tips": -20}, "busk"),
    "onyx is a curse": Flaw("dead_action_or_card", {"gem[onyx].bonus": -20}, "onyx"),
    "busking is never allowed": Flaw("dead_action_or_card", {"busking_rounds": 0}, "busk"),
    "nobody can lead by enough": Flaw("stalling", {"win_by": 60}),
    "everyone reaches the top score": Flaw("too_many_ties", {"top_score": 15}),
    "showing a gem scores nothing": Flaw("decisions_dont_matter", {"show_points": 0}, "shown"),
    "a lottery at the end": Flaw("luck_swamps_skill", {"lottery": 50}),
    "a knockout in round one": Flaw("early_elimination", {"knockout_round": 1}, players=3),
    "a gift from the loser": Flaw("kingmaking", {"gift": 50}, players=3),
}


@functools.cache
def mended(players=2):
    return kibitz.load(BAZAAR, players=players)


def planted(flaw):
    return kibitz.load(BAZAAR, players=flaw.players, numbers=flaw.numbers)


def is_caught(flaw, verdict):
    return any(flaw.subject in (None, *finding.subjects) for finding in verdict.findings)
