"""A fix that changes how a file plays changes its fingerprint, and no other file's."""

from pathlib import Path

import pytest

from kibitz.language.fixes import Fix
from support import written

TABLE = """
components: {card: {each: {v: 1..3}, copies: 2}}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  row: {type: row}
variables: {total: 0}
actions:
  go: %s
flow:
  - deal: 1 from deck to hand
  - deal: up to 3 from deck to row
  - turns: {actions: [go], limit: 4%s}
"""
TWO = "[choose: a from %s, %s, move: a to deck, move: b to deck]"
LOOP = "[total += count(row where any(x.v > 0 for x in row %s))]"
PASS, QUIT = "{pass: true}", "[eliminate(me)]"
SCORED = "scoring: {score: total, range: [0, 9]%s}"

CASES = [
    (TABLE % (TWO % ("row", "choose: b from row"), ""), Fix.OWN_COPIES),
    (TABLE % (TWO % ("row", "choose: b from row where it != a"), ""), None),
    (TABLE % (TWO % ("row", "choose: b from row - a"), ""), None),
    (TABLE % (TWO % ("row", "choose: b from hand"), ""), None),
    (TABLE % ("[choose: a from row, move: a to deck, choose: b from row, total += a.v]", ""), None),
    (
        TABLE % ("[choose: a from hand, as me.next: [choose: b from hand], move: a to row]", ""),
        None,
    ),
    (TABLE % (QUIT, ", next: me.previous"), Fix.TURNS_BACKWARDS),
    (TABLE % (PASS, ", next: me.previous"), None),
    (TABLE % (QUIT, ", next: me.next.next"), None),
    (TABLE % (PASS, "") + SCORED % ", tie_breaks: me.seat", Fix.SOLO_RANGE),
    (TABLE % (PASS, "") + SCORED % "", None),
    (TABLE % (LOOP % "where it.v > 1", ""), Fix.IT_IN_A_LOOP),
    (TABLE % (LOOP % "where x.v > it.v", ""), None),
    (TABLE % (LOOP % "if it.v > 1", ""), None),
    (TABLE % ("[total += sum(x.v for x in row where it.v > 1)]", ""), None),
    (TABLE % ("[move: hand to box]", ""), Fix.UNSEEN_BOX),
    (TABLE % ("[reveal: hand, move: hand to box]", ""), None),
    (TABLE % ("[move: row to box]", ""), None),
    (
        TABLE % ("[repeat 300: [choose: n from 1 to 2], require: total > 0]", ""),
        Fix.DEEP_LOOK_AHEAD,
    ),
    (TABLE % ("[repeat 30: [choose: n from 1 to 2], require: total > 0]", ""), None),
]


@pytest.mark.parametrize(("text", "fix"), CASES, ids=range(len(CASES)))
def test_a_fingerprint_takes_in_just_the_fixes_that_bear_on_the_file(text, fix):
    game = written(text, players=3)
    unfixed = game.rules.fingerprint
    assert game.fixes == game.fixes_since(unfixed) == ((fix.value,) if fix else ())
    assert (game.fingerprint == unfixed) == (fix is None)


def test_a_fingerprint_with_a_fix_is_the_same_in_every_release():
    game = written(TABLE % (QUIT, ", next: me.previous"), players=3)
    assert game.fingerprint == "53fb629dbc17b63a"


def test_a_record_from_before_a_fix_opens_up_to_the_difference_and_says_why(run):
    """Release 0.1.0 wrote it, and gave both players the same gem."""
    done = run("replay", Path(__file__).with_name("before_a_fix"))
    assert done.out.startswith("DIVERGED") and 'move 2, p2 "pick gem"' in done.out
    assert Fix.OWN_COPIES.value in done.out
