"""A prompt says who asks, for what, how many and why; a button says what it would do."""

from pathlib import Path

import pytest

import kibitz
from kibitz.server.scene import scene
from server.test_scene_cards import press
from server.test_scene_moves import ask, ids, labels
from support import after, random_states, shelf, written


@pytest.fixture(scope="module")
def stall():
    return kibitz.load(Path(__file__).parents[1] / "browser/stall.grim").start(seed=0)


def amounts(asked, label):
    [button] = [each for each in asked["buttons"] if each["label"] == label]
    return {each["label"]: each["change"] for each in button.get("amounts", ())}


def test_a_choice_says_how_many_from_where_and_what_for(stall):
    broom, *purses = ids(stall, "hand[p1]", "Broom", "Purse", "Purse")
    asked = ask(stall, broom)
    assert asked["title"] == "Play Broom"
    assert asked["prompt"] == "Choose up to 2 cards from your hand to scrap"
    assert asked["hints"] == [{"label": "Broom", "text": "Scrap up to two cards in your hand."}]
    assert labels(asked) == ["Scrap nothing"]
    assert ask(stall, broom, purses[0])["prompt"] == "Confirm, or choose 1 more card to scrap"
    assert labels(ask(stall, broom, *purses)) == ["Play Broom, scrap 2 Purse"]


def test_a_victim_is_told_who_asks_and_with_what(stall):
    asked = ask(stall.play("play Thief"))
    assert asked["prompt"] == "Choose a card from your hand to discard"
    assert asked["cause"] == {"seat": "p1", "move": "play Thief", "number": 1}
    assert asked["hints"] == [{"label": "Thief", "text": "Your rival discards a card."}]


def test_everyone_who_may_doubt_a_claim_is_told_it():
    state = shelf("cheat").start(seed=1)
    claimant = f"p{state.seat + 1}"
    assert ask(state)["prompt"] == "Pick 1 to 4 cards to play"
    state = state.play(next(state.each_move()).text)
    for _ in range(2):
        asked = ask(state)
        assert (asked["cause"]["seat"], asked["prompt"]) == (claimant, "Challenge or accept?")
        assert asked["facts"] == [{"label": "Claimed as", "value": "A"}]
        state = state.play("accept")
    assert "cause" not in ask(state)


@pytest.mark.parametrize(
    ("steps", "prompt"),
    [
        ("choose: x from board, place: hut at x", "Choose a space to place a hut on"),
        ("choose: 2 x from stock, pay: x", "Choose 2 goods to give up"),
        ("choose: x from others, gain: 1 wood from x", "Choose a player to take from"),
        ("choose: x from pool, move: x to hand", "Choose a card from the pool to take"),
        ("choose: x from pool, bury(x)", "Choose a card from the pool to put on the deck"),
        ("choose: x from 1 to 3", "Choose a number"),
        ("choose: x from 1 to 3, pay: x from coins", "Choose how many coins to pay"),
        ("choose: x from 1 to 3, coins -= x", "Choose how many coins to give up"),
        (
            "choose: x from 1 to 3, deal: x from pool to hand",
            "Choose how many to take from the pool",
        ),
        ("choose: x from 1 to 3, wager = x", "Choose the wager"),
        ("choose: wanted from pool.rank", "Choose a rank"),
        ("choose: {id: x, from: pool, count: 2, text: Name the guilty}", "Name the guilty (2)"),
    ],
)
def test_what_a_choice_is_for_is_read_from_the_steps_that_use_it(steps, prompt):
    game = written(f"""
        goods: {{stock: {{of: [wood, clay], per: player, start: 2 wood 2 clay}}}}
        components: {{card: {{each: {{rank: 1..3}}}}, hut: {{per: player, copies: 2}}}}
        containers:
          board: {{type: grid, columns: 2, rows: 2}}
          pool: {{type: row, start: card}}
          deck: draw_pile
          hand: hand
        variables: {{coins: {{per: player, start: 5}}, wager: 0}}
        procedures: {{bury(c): [move: c to deck]}}
        flow: [turns: {{once: true, steps: [{steps}]}}]
    """)
    assert ask(game.start(seed=0))["prompt"] == prompt


def test_buttons_have_their_amounts(stall):
    assert amounts(ask(stall), "Tip") == {"coins": -2}
    raised = shelf("leduc_poker").start(seed=1).play("raise")
    assert amounts(ask(raised), "Check or call") == {"stake": 2}
    assert amounts(ask(raised), "Raise") == {"stake": 4}


def test_no_amount_rests_on_a_made_up_deal_or_on_the_next_turn():
    state = written("""
        components: {card: {each: {rank: 1..5}}}
        containers: {deck: {type: draw_pile, start: card}, table: row}
        variables: {gold: {per: player, start: 5}, ore: {per: player}}
        actions:
          dig: [deal: 1 from deck to table, gold += sum(table.rank)]
          mine: [ore += 2]
        flow:
          - shuffle: deck
          - turns: {limit: 4, steps: [each_player: [ore += 1], act: [dig, mine]]}
    """).start(seed=0)
    assert amounts(ask(state), "Dig") == amounts(ask(state), "Mine") == {}


def test_ending_a_turn_asks_first_only_if_something_is_left(stall):
    def ending(state):
        asked = ask(state, *press(state, "Done"))
        return asked["move"] or asked["prompt"]

    assert ending(stall) == "You can still play Broom, Thief or Purse. Go on anyway?"
    state = after(stall, "play Broom, junk Thief Purse", "play Purse", "play Purse")
    assert ending(state) == "You have 43 left in \u201cCoins\u201d. Go on anyway?"
    assert ending(state.play("save 43")) == "done"


@pytest.mark.parametrize(
    ("when", "forced"), [("gold > 0", "wait"), ("any(c.rank > 3 for c in hand)", None)]
)
def test_a_lone_pass_plays_itself_only_if_all_can_tell_that_it_is_forced(when, forced):
    state = written(f"""
        components: {{card: {{each: {{rank: 1..3}}}}}}
        containers: {{deck: {{type: draw_pile, start: card}}, hand: hand}}
        variables: {{gold: 0}}
        actions:
          boast: {{when: "{when}", steps: [gold += 1]}}
          wait: {{pass: true}}
        flow: [shuffle: deck, deal: 1 from deck to hand, turns: [boast, wait]]
    """).start(seed=0)
    assert (state.moves(), ask(state).get("forced")) == (["wait"], forced)


@pytest.mark.parametrize("name", ["catan", "dominion", "jaipur", "star_realms"])
def test_no_prompt_of_a_long_game_is_a_bare_name(name):
    states = (s for s in random_states(shelf(name), 2, 400) if not (s.over or s.mid_move))
    for state in {state.begin_move().question: state for state in states}.values():
        prompt, question = ask(state)["prompt"], state.begin_move().question
        assert not any(text in prompt for text in ("_", "Choose from", f"Choose {question.name}"))


def test_an_indexed_variable_has_the_maximum_of_each_entry():
    drawn = scene(
        kibitz.load(Path(__file__).parents[1] / "from_the_docs/cant_stop.grim")
        .start(seed=0)
        .view(0)
    )
    [camp] = drawn["seats"][0]["values"]
    assert [entry["most"] for entry in camp["entries"]] == [3, 5, 7, 9, 11, 13, 11, 9, 7, 5, 3]
    game = written("""
        variables: {heat: {per: [north, south], max: 4}, gold: {per: [north, south]}}
        flow: ["heat[north] += gold[south]"]
    """)
    values = scene(game.start(seed=0).view(0))["values"]
    assert [[e.get("most") for e in value["entries"]] for value in values] == [[4, 4], [None] * 2]
