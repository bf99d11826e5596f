"""Gin Rummy's deadwood and knocks against OpenSpiel's."""

from pathlib import Path

import pyspiel

import kibitz
from support import kinds

RULES = Path(__file__).parents[2] / "examples/games/gin_rummy/gin_rummy.grim"
SUITS = ["spades", "clubs", "diamonds", "hearts"]
THEIRS = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)


def number(card):
    suit, rank = card.split("_")
    return SUITS.index(suit) * 13 + int(rank) - 1


def test_deadwood_and_knocks_agree(tmp_path):
    """Hands are dealt from short packs too, where melds overlap and knocks are common."""
    text, knocks = RULES.read_text(encoding="utf-8").partition("\ntable:")[0], 0
    text, path = text.replace("score: points", "score: deadwood(hand)"), tmp_path / "gin.grim"
    for ranks in ("1..13", "1..7", "7..13"):
        path.write_text(text.replace("1..13", ranks))
        game = kibitz.load(path)
        for seed in range(150):
            state = game.start(seed)
            hands = [list(map(number, kinds(state, f"hand[{seat}]"))) for seat in ("p1", "p2")]
            assert state.scores == [THEIRS.min_deadwood(hand) for hand in hands]
            taken = number(kinds(state, "pile")[0])
            allowed = {
                card
                for card in hands[0]
                if THEIRS.min_deadwood([*(c for c in hands[0] if c != card), taken]) <= 10
            }
            state = state.play("take")
            names = map(state.answer_name, state.answers())
            assert {number(n.partition(":")[2]) for n in names if n.startswith("knock")} == allowed
            knocks += len(allowed)
    assert knocks > 50
