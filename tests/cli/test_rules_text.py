import pytest

from kibitz.text.rules_text import rules_text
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


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("reset: coins", "Put each player's coins back as at the start."),
        ("swap: hand with opponent.hand", "in your hand for all that is in opponent's hand."),
        ("(others where it.coins > 0).coins -= 1", "Take 1 from the coins of those in the other"),
        ("coins += wealth / 3", "Add (your wealth divided by 3, rounded down) to your coins."),
        ("coins = floor(coins / rate)", "to (your coins divided by 1.5) rounded down."),
        ("coins += roll(3)", "Add a roll of one die with 3 sides to your coins."),
        ("if not me.next.hand: coins += 1", "nothing in the hand of the player after you,"),
        ("as opponent: [others.coins += 1]", "add 1 to everyone else's coins."),
        ("earn", "earn: Add 1 to your coins. Add 2 to your coins."),
        ("earn", "endow: Add 3 to each player's coins."),
    ],
)  # fmt: skip
def test_a_step_says_whose_things_it_means(step, words):
    game = written(f"""
        numbers: {{rate: 1.5}}
        components: {{card: {{copies: 2}}}}
        containers: {{hand: {{type: hand, start: card}}}}
        variables: {{coins: {{per: player}}}}
        definitions: {{wealth: coins + hand.count}}
        procedures: {{earn: [coins += 1, coins += 2], endow: [coins += 3, coins += 4]}}
        actions:
          go:
            - {step}
        flow: [endow, turns: {{actions: go, limit: 2}}]
    """)
    assert words in " ".join(rules_text(game).split())
