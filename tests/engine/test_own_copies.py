"""Two choices of one kind get different pieces."""

import itertools
from collections import Counter

import pytest

import kibitz
from support import after, check_failures, kinds, variables, written

MARKET = """
components:
  gem:
    kinds: {ruby: 3, opal: 1}
    state: {cut: false}
containers:
  market: {type: row, start: gem}
  bag: {type: row, per: player}
  pot: {type: row}
variables:
  kept: {type: piece}
  bid: {per: player}
procedures:
  second:
    - choose: b from market
    - move: b to pot
"""


def sealed(then, choice="pick", players=3, among="players"):
    flow = f"""
flow:
  - simultaneous:
      among: {among}
      steps:
        - choose: {choice} from market
        - {then}
"""
    return written(MARKET + flow, players=players).start(0)


def action(*steps):
    listed = "".join(f"    - {step}\n" for step in steps)
    return written(f"{MARKET}actions:\n  go:\n{listed}flow: [turns: go]").start(0)


def bags(state):
    return [kinds(state, f"bag[p{seat + 1}]") for seat in range(state.game.players)]


def test_each_sealed_choice_gets_its_own_copy():
    state = after(sealed("move: pick to bag"), *["pick ruby"] * 3)
    assert bags(state) == [["ruby"]] * 3


def test_a_seat_that_does_not_choose_claims_nothing():
    opening = sealed("move: pick to bag", players=4, among="players - p2")
    assert bags(after(opening, *["pick ruby"] * 3)) == [["ruby"], [], ["ruby"], ["ruby"]]


@pytest.mark.parametrize("then", ["move: pick to bag", "for g in pick: move(g, bag)"])
def test_sealed_sets_get_their_own_copies(then):
    state = after(sealed(then, "1 to 2 pick", players=2), "pick ruby ruby", "pick ruby opal")
    assert bags(state) == [["ruby", "ruby"], ["ruby", "opal"]]


def test_a_sealed_choice_tells_the_next_seat_nothing():
    opening = sealed("move: pick to bag")
    one, other = (opening.play(f"pick {gem}") for gem in ("ruby", "opal"))
    assert one.view(1) == other.view(1) and one.moves() == other.moves()
    assert one.play("pick ruby").view(1) == other.play("pick ruby").view(1)


@pytest.mark.parametrize("then", ["move: pick to bag", "if pick is opal: move(pick, bag)"])
def test_too_few_copies_is_an_error_at_the_line_that_would_take_one(then):
    with pytest.raises(kibitz.RulesError, match="say who gets it") as caught:
        after(sealed(then), "pick opal", "pick ruby", "pick opal")
    assert then in caught.value.problems[0].span.text


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        ("if pick in market: move(pick, bag)", [["opal"], ["ruby"], []]),
        ("if pick.holder != p2: move(pick, bag)", [[], ["ruby"], ["opal"]]),
    ],
)
def test_the_file_can_say_who_gets_it(then, expected):
    assert bags(after(sealed(then), "pick opal", "pick ruby", "pick opal")) == expected


@pytest.mark.parametrize(
    "steps",
    [
        ["choose: b from market", "move: a to bag", "move: b to pot"],
        ["choose: b from market", "move: b to pot", "move: a to bag"],
        ["second", "move: a to bag"],
        ["let c = a", "second", "move: c to bag"],
        ["kept = a", "second", "move: kept to bag"],
        ["if bid > 0: move(a, pot)", "second", "move: a to bag"],
    ],
    ids=str,
)
def test_two_choices_in_one_action_get_their_own_copies(steps):
    state = action("choose: a from market", *steps).play("go ruby, b ruby")
    assert (bags(state)[0], kinds(state, "pot")) == (["ruby"], ["ruby"])


def test_a_choice_by_another_seat_leaves_the_first_its_copy():
    state = action("choose: a from market", "as opponent: [second]", "move: a to bag")
    state = after(state, "go ruby", "b ruby")
    assert (bags(state)[0], kinds(state, "pot")) == (["ruby"], ["ruby"])


def test_each_copy_gets_its_own_state():
    steps = "choose: a from market", "choose: b from market", "a.cut = true", "b.cut = true"
    state = action(*steps, "bid = count(market where it.cut)").play("go ruby, b ruby")
    assert variables(state)["bid[p1]"] == 2


def test_one_piece_moved_by_two_choices_in_an_action_is_an_error():
    state = action("choose: a from market", "choose: b from market", "move: a, b to bag")
    with pytest.raises(kibitz.RulesError, match='chosen as "b"'):
        state.play("go opal, b opal")


def test_a_choice_among_what_was_chosen_is_one_of_those():
    steps = "choose: 2 a from market", "choose: b from a", "move: b to pot", "move: a - b to bag"
    state = action(*steps).play("go ruby ruby, b ruby")
    assert (bags(state)[0], kinds(state, "pot")) == (["ruby"], ["ruby"])


def test_every_run_of_choices_takes_what_it_names_or_stops():
    opening = sealed("move: pick to bag", players=4)
    for picks in itertools.product(["ruby", "opal"], repeat=4):
        moves = [f"pick {gem}" for gem in picks]
        if Counter(picks) == Counter(ruby=3, opal=1):
            assert bags(after(opening, *moves)) == [[gem] for gem in picks]
        else:
            with pytest.raises(kibitz.RulesError, match="already taken"):
                after(opening, *moves)


def test_a_choice_in_a_branch_keeps_no_trace_of_a_piece_that_is_hidden_later():
    loaded = written("""
        components: {card: {kinds: {ace: 3, bee: 3, cat: 3}}}
        containers: {bag: {type: pile, start: card}, hand: hand, lost: row}
        actions:
          show:
            - choose: proof from hand where ace, if possible
            - if not proof: [choose: spare from hand, move: spare to lost, end]
            - reveal: proof
            - move: proof to bag
            - deal: 1 from bag to hand
        flow: [deal: 3 from bag to hand, turns: {actions: show, limit: 6}]
    """)
    assert check_failures(loaded) == []
