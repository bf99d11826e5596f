from dataclasses import replace

import pytest

from kibitz.engine.rules_text import rules_text
from kibitz.engine.wording import Wording
from support import written


@pytest.fixture(scope="module")
def game():
    return written("""
        numbers:
          price: {value: 2}
        components:
          card:
            effects: [gift]
            kinds:
              Mint: {copies: 2, cost: 3, gift: earn(4); may(tidy)}
              Well: {cost: 1, gift: earn(1), text: Take a coin.}
        containers:
          deck: {type: draw_pile, start: card}
          hand: {type: hand, limit: 3}
          discard: {type: row}
        variables:
          coins: {per: player}
          vp: {per: player}
        definitions:
          rich: coins >= price * (price + 1)
        procedures:
          earn(n): coins += n
          tidy: [move: discard to deck, shuffle: deck]
        actions:
          draw:
            text: Draw a card; one is worth {price + 1}.
            steps: [deal: up to 1 from deck to hand]
          use:
            when: not rich
            steps:
              - choose: used from hand where it.cost > price
              - move: used to discard
              - run: used.gift
          rob:
            - choose: item from discard
            - vp += item.cost
            - as opponent: [choose: lost from hand, move: lost to discard]
        flow:
          - deal: 1 from deck to hand
          - turns: {actions: [draw, use, rob], limit: 2}
        scoring: {score: coins + sum(hand.cost)}
    """)


@pytest.mark.parametrize(
    "passage",
    [
        "Mint x2: cost 3. Gift: add 4 to your coins; you may tidy.",
        "Well: cost 1. Take a coin.",
        "hand: one for each player; seen only by its owner; holds 3 at most.",
        "draw: Draw a card; one is worth 3.",
        "use: Only if not (rich). Choose one from your hand where its cost is more than 2. "
        'Move the choice to the discard. Carry out the choice\'s "gift" effect.',
        "rob: Choose an item from the discard. Add the item's cost to your VP. "
        "Opponent does this: (choose one from their hand; move the choice to the discard).",
        "deck: face down; kept in order; starts with every card.",
        "Deal 1 from the deck to each player's hand.",
        "Your score is your coins + the total cost of your hand.",
        "Take turns, for 2 turns at most; in a turn, take an action (draw, use or rob).",
        "tidy: Move the discard to the deck. Shuffle the deck.",
        "rich: your coins is at least 2 times (2 + 1).",
    ],
)
def test_the_text_is_written_or_made_from_the_steps(game, passage):
    assert passage in " ".join(rules_text(game).split())


def test_a_part_with_no_wording_is_quoted(game):
    step = replace(game._rules.actions["use"].steps[1], part="juggle")
    assert Wording(game._rules).step(step) == "move: used to discard"
