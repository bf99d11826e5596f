"""Fixes to the engine that changed how some rules files play, and so changed their fingerprints.

A file's fingerprint takes in the fixes that bear on it, so that a ladder, an agent or a record
from before a fix is seen to be of other rules. The members' names are hashed: never rename one.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from enum import Enum


class Fix(Enum):
    """A fix that changed how some files play. Its value tells a player what is different."""

    OWN_COPIES = "two choices of one kind no longer get the same piece"
    TURNS_BACKWARDS = "turns that go backwards now keep going backwards past a player who is out"
    SOLO_RANGE = 'with "tie_breaks", "range" now applies only to one player'
    DEEP_LOOK_AHEAD = "a long move is now offered only if it can be finished"
    UNSEEN_BOX = "pieces that go to the box unseen now stay secret"
    BLIND_OWNERS = "a draw from a bag of several players' pieces is now blind"
    PARTED_COPIES = "copies that have moved apart are now separate options"
    DEAL_ALL = '"deal: all" no longer deals from a refill'
    LOOP_ITEMS = 'a "for" loop now goes through its values as they were at the start'
    BOARD_STATE = "the state of pieces on the board now counts for repetition"
    NO_FITTING_SET = 'a choice of several "if possible" now gives none where no set fits'
    CHOSEN_WORD = 'a chosen word after "where" now picks out its pieces'
    STATE_CARRIERS = "a state is now set only on the pieces that have it"
    REVEALED_ON_EVERY_BRANCH = (
        "a piece that only some branches reveal now stays secret on the others"
    )
    BARE_VALUE = 'a property\'s value after "where" now picks out the pieces that have it'
    SEEN_BY_OTHERS = 'a rival\'s pieces that are "seen_by: others" now count as seen'
    PUT_BACK = "an action that only puts pieces back where they lay in a pile is no longer legal"
    LISTS_OF_CELLS = 'a list of cells on one side of an "if" no longer stands for their pieces'
    RANK_ACROSS_GAPS = '"rank" now counts from the edge of the board, and not from a gap in it'
    IT_IN_A_LOOP = 'in "for x in things where ...", "it" is now each of those things'
    CELLS_AS_MEANT = "a card table's N, None, lists and spellings are now read as a person would"


def fixed_fingerprint(fingerprint: str, fixes: Collection[Fix]) -> str:
    """The fingerprint of a file's text, with the fixes that bear on it taken in."""
    if not fixes:
        return fingerprint
    text = " ".join([fingerprint, *sorted(fix.name for fix in fixes)])
    return hashlib.sha256(text.encode()).hexdigest()[: len(fingerprint)]
