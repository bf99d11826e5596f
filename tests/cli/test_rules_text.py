import re
import textwrap

import pytest

import kibitz
from kibitz.studio.design import Design
from kibitz.studio.rulebook.book import Rulebook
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


@pytest.fixture(scope="module")
def card_game(tmp_path_factory):
    text = """
        numbers: {wage: 2, extra: 0}
        sides: {north: [p1, p3], south: [p2, p4]}
        goods:
          stock: {of: [wood, gold], per: player, letters: W G, max: 9, wild: gold, supply: bank}
          bank: {of: stock, start: "5 * [wood, gold]"}
        components:
          card:
            abilities: ability
            active_in: town
            formulas: vp
            kinds:
              Cutter: {cost: 2W 1G, suit: Ship, vp: 1, ability: gain(2 wood)}
              Guild: {vp: 2 * count(town where Ship)}
              Customs: {ability: "after build(c) by others if c is Ship: gain(1 gold)"}
              Cooper: {ability: "after c enters town once a turn: gain(1 wood)"}
              Clerk: {ability: "after work first time each turn: gain(1 wood)"}
              Mint: {ability: "at start of round: gain(1 gold)"}
              Moat: {ability: "instead of taxed while in hand: nothing"}
              Ropewalk: {ability: price(c) -= 1 wood if c is Ship}
              Union: {ability: wage += 1 by anyone}
        containers:
          market: {type: row, ordered: true, start: card}
          hand: hand
          town: {type: row, per: player}
          melds: {type: groups, most: 3}
        patterns: {pair: {same: suit, size: 2}}
        definitions: {price(c): c.cost}
        procedures: {taxed: [stock = none]}
        actions:
          build: [choose: c from market, pay: price(c), move: c to town]
          take: ["move(market[1], hand)"]
          work: [gain: wage wood, taxed]
          lay: [choose: cards from hand as pair, move: cards to melds]
          swap_goods: [trade: stock with partners]
        flow:
          - if extra > 0: [each_player: gain(1 gold)]
          - round:
              times: 2
              steps: [turns: {actions: [build, take, work, lay, swap_goods], once: true}]
        scoring: {score: {cards: sum(town.vp), savings: gold}, tie_breaks: -town.count}
        strategies: {builder: {prefers: [build Cutter if wood > 2, work]}}
    """
    path = tmp_path_factory.mktemp("rules") / "town.grim"
    header = "grim: 1\ngame: {name: Town, players: 4}"
    path.write_text(header + textwrap.dedent(text), encoding="utf-8")
    return kibitz.load(path)


@pytest.mark.parametrize(
    "passage",
    [
        "p1 and p3 are the side north.",
        "stock: wood and gold; one for each player; holds 9 of each at most, and any more is not "
        "taken; gains come from the bank while it has any, and payments go back there; gold pays",
        "bank: wood and gold; shared by all; starts with 5 each of wood and gold.",
        "cost 2 wood + 1 gold, suit Ship, VP 1. At once: gain 2 wood.",
        "2 times the number of Ship cards in your town",
        'Whenever another player takes the action "build" with a Ship card: gain 1 gold.',
        "Whenever a piece enters your town, once a turn: gain 1 wood.",
        'Whenever you take the action "work", the first time each turn: gain 1 wood.',
        "At the start of each round: gain 1 gold.",
        'While this is in your hand, whenever you would go through "taxed": you may show this; '
        "if you do, instead, nothing happens.",
        'For you, "price" for a Ship card is 1 wood less.',
        'For everyone, "wage" is 1 more.',
        "your wage (usually 2)",
        "Move piece number 1 in the market to your hand.",
        "holds separate groups, 3 at most.",
        "2 pieces, all of one suit.",
        "some of your stock with your partners",
        "the sum of these parts: cards (the total VP of your town) and savings (your gold).",
        "A side's score is the total of its players'.",
        "Ties go to the lowest of: the size of your town.",
        "build Cutter if your wood is more than 2; work.",
    ],
)
def test_cards_and_goods_are_put_into_words(card_game, passage):
    assert passage in " ".join(rules_text(card_game, strategies=True).split())
    if "VP 1" not in passage:  # the rulebook has a table of the cards
        book = Rulebook(Design.of([card_game]), None).markdown()
        assert passage.lower() in re.sub(r"[\\*]", "", book).lower()


def test_the_text_has_no_code_or_notes_of_kibitzs_own(card_game):
    text = rules_text(card_game)
    assert not re.findall(r"count\(|2W|had work|used this|offered|trader|Strategies", text)
    assert "Each player does this" not in text  # a number has switched it off
