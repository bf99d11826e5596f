"""Clicks make exactly the legal moves, whatever order they come in."""

import itertools
import random

import pytest

import kibitz
from kibitz.server.scene import scene
from support import after, random_states, shelf, written


def ask(state, *picks):
    return scene(state.view(state.seat), picks)["ask"]


def clickable_moves(state, *, every_order=False):
    """Every move that some run of clicks makes. Of twin pieces, only one is tried."""
    view, found, seen, waiting = state.view(state.seat), set(), set(), [()]
    kinds = {p["id"]: str({**p, "id": 0}) for p in pieces(scene(view)) if p["kind"]}
    while waiting:
        picks = waiting.pop()
        asked = scene(view, picks)["ask"]
        assert (asked["picks"], asked["refusal"]) == (list(picks), None)
        assert asked["things"] or asked["buttons"], "a dead end"
        found |= {button["move"] for button in asked["buttons"] if "move" in button}
        buttons = [button["id"] for button in asked["buttons"] if "move" not in button]
        for pick in [*asked["things"], *buttons]:
            longer = (*picks, pick)
            names = [p.rpartition(":")[0] + kinds[p] if p in kinds else p for p in longer]
            runs = itertools.groupby(
                names, lambda name: name.startswith(("piece:", "good:", "pick:"))
            )
            unordered = tuple(tuple(sorted(run) if is_set else run) for is_set, run in runs)
            key = tuple(names) if every_order else unordered
            if key not in seen:
                seen.add(key)
                waiting.append(longer)
    return found


def pieces(drawn):
    areas = itertools.chain(*drawn["rows"], *(seat["areas"] for seat in drawn["seats"]))
    return [piece for area in areas for zone in area.get("zones", ()) for piece in zone["pieces"]]


def ids(state, container, *kinds):
    """A different piece for each kind named."""
    there = [p for p in pieces(scene(state.view(state.seat))) if f":{container}:" in p["id"]]
    return [there.pop([p["kind"] for p in there].index(kind))["id"] for kind in kinds]


def labels(asked):
    return [button["label"] for button in asked["buttons"]]


@pytest.mark.parametrize("name", kibitz.games())
def test_clicks_make_every_legal_move_and_no_other(name):
    states = [s for s in random_states(shelf(name), 3, 400) if not (s.over or s.mid_move)]
    small = [
        s for s in random.Random(0).sample(states, min(40, len(states))) if len(s.moves()) < 90
    ]
    assert small
    for state in small[:6]:
        clicked, listed = clickable_moves(state), set(state.moves())
        assert clicked >= listed
        # Where several orders of a move reach one position, `moves()` lists only one of them.
        if others := clicked - listed:
            reached = [state.play(move).to_json()["containers"] for move in listed]
            assert name == "backgammon"
            assert all(state.play(move).to_json()["containers"] in reached for move in others)


MARKET = """
components:
  card: {kinds: {ash: 2, birch: 1, cedar: 1}}
  coin: {kinds: {penny: 2, pound: 1}}
containers:
  market: {type: row, start: card}
  purse: {type: row, start: coin}
  taken: {type: row, per: player}
actions:
  take:
    - choose: one from market
    - move: one to taken
  trade:
    - choose: 2 or more goods from market
    - choose: goods.count paid from purse
    - move: goods, paid to taken
  pair:
    - choose: 1 to 2 first from purse
    - choose: second from purse where it not in first
    - move: second to taken
flow:
  - turns: [take, trade, pair]
"""


@pytest.fixture(scope="module")
def market():
    return written(MARKET).start(seed=1)


def test_sets_that_follow_one_another_make_every_move(market):
    assert clickable_moves(market, every_order=True) == set(market.moves())


def test_a_set_is_picked_in_any_order_and_then_confirmed(market):
    goods, paid = ids(market, "market", "cedar", "ash"), ids(market, "purse", "pound", "penny")
    asked = ask(market, *goods, *paid)
    assert asked["move"] is None
    assert [b["move"] for b in asked["buttons"]] == ["trade ash cedar, paid penny pound"]


def test_one_click_can_begin_two_actions(market):
    asked = ask(market, *ids(market, "market", "birch"))
    assert asked["prompt"] == "Confirm, or pick 1 or 2 more cards to trade"
    assert labels(asked) == ["Take Birch"]


def test_a_late_pick_joins_the_set_that_it_belongs_to(market):
    ash, birch, cedar = ids(market, "market", "ash", "birch", "cedar")
    [pound] = ids(market, "purse", "pound")
    assert ask(market, ash, birch, pound, cedar)["picks"] == [ash, birch, cedar, pound]


def test_clicking_a_pick_again_puts_it_back_with_what_rested_on_it(market):
    ash, birch = ids(market, "market", "ash", "birch")
    [pound] = ids(market, "purse", "pound")
    asked = ask(market, ash, birch, pound, ash)
    assert (asked["picks"], asked["refusal"]) == ([birch], None)


def test_a_set_is_ended_by_a_button_where_a_click_could_mean_two_things(market):
    assert labels(ask(market, *ids(market, "purse", "pound"))) == ["Done"]


def test_nonsense_is_refused_and_changes_nothing(market):
    asked = ask(market, "piece:market:99", "", "button:-1")
    assert asked == {**ask(market), "refusal": "That cannot be chosen now."}


def chess(position):
    return shelf("chess").start(seed=0, position=position)


def test_cells_that_the_notation_names_are_clicked():
    assert ask(chess("4k3/8/8/8/8/8/8/R3K2R w KQ - 0 1"), "cell:e1", "cell:g1")["move"] == "e1g1"
    passing = chess("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1")
    assert ask(passing, "cell:e5")["move"] is None
    assert ask(passing, "cell:e5", "cell:d6")["move"] == "e5d6"


def test_a_word_is_chosen_by_a_button_with_its_pieces_look():
    state = chess("7k/P7/8/8/8/8/8/K7 w - - 0 1")
    asked = ask(state, "cell:a7", "cell:a8")
    rook = next(button for button in asked["buttons"] if button["icon"] == "rook")
    assert ask(state, "cell:a7", "cell:a8", rook["id"])["move"] == "a7a8r"


def test_picking_up_another_piece_puts_the_first_down():
    assert ask(shelf("chess").start(seed=0), "cell:e2", "cell:g1")["picks"] == ["cell:g1"]


def test_a_refusal_gives_the_rule():
    pinned = chess("4r2k/8/8/8/8/8/4N3/4K3 w - - 0 1")
    assert ask(pinned, "cell:e2")["refusal"] == "Your king would be in check."
    corner = after(shelf("go").start(seed=0), "A2", "pass", "B1")
    assert ask(corner, "cell:A1")["refusal"] == "That stone would have no liberty."


def test_any_cell_of_a_column_chooses_it():
    assert ask(shelf("connect_four").start(seed=0), "cell:c5")["move"] == "3"


def test_an_action_without_a_choice_belongs_to_what_it_handles():
    assert ask(shelf("crazy_eights").start(seed=0), "zone:stock")["move"] == "draw"
    assert ask(shelf("quarry").start(seed=0), "zone:pit")["move"] == "dig"
    state = shelf("jaipur").start(seed=1)
    asked = ask(state, *ids(state, "market", "camel"))
    assert len(asked["picked"]) >= 3
    assert (asked["move"], asked["buttons"][0]["move"]) == (None, "camels")


def test_a_roll_waits_to_be_confirmed():
    states = (s for s in random_states(shelf("skirmish"), 1) if not s.mid_move)
    state, move = next((s, m) for s in states for m in s.moves() if "x" in m)
    asked = ask(state, *(f"cell:{cell}" for cell in move.split("x")))
    assert asked["move"] is None
    assert [(button["move"], button["rolls"]) for button in asked["buttons"]] == [(move, True)]


def test_players_and_containers_are_clicked_and_pieces_out_of_sight_get_buttons():
    game = written(
        """
        components: {card: {kinds: {ash: 1, birch: 1}}}
        containers: {store: {type: row, start: card}, left: {type: row}, right: {type: row}}
        variables: {friend: {type: player}}
        actions:
          give:
            - choose: chosen from others
            - choose: side from [left, right]
            - choose: 1 to 2 cards from store
            - move: cards to side
            - friend = chosen
        flow: [{turns: [give]}]
        table: {names: {store: {show: nothing}}}
        """,
        players=3,
    )
    state = game.start(seed=0)
    assert set(ask(state)["things"]) == {"seat:p2", "seat:p3"}
    assert labels(ask(state, "seat:p3", "zone:left")) == ["Ash", "Birch"]
    assert clickable_moves(state) == set(state.moves())
