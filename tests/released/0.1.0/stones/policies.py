# SPDX-License-Identifier: LicenseRef-All-Rights-Reserved
"""Ways to play, to try against the rules: `kibitz match policy:stubborn random`.

A function is given a seat's view and a seeded generator, and returns a move.
"""


def stubborn(view, rng):
    """Makes its last sort of move again whenever it can. If this wins, one action is too good."""
    me, moves = f"p{view.seat + 1}", view.moves()
    mine = [event["move"].split()[0] for event in view.events if event["seat"] == me]
    again = [move for move in moves if move.split()[:1] == mine[-1:]]
    return rng.choice(again or moves)
