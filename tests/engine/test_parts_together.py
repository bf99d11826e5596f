"""Where parts of the language meet: abilities, offers, results, goods and sets of pieces."""

import json

import pytest

import kibitz
from support import after, check_failures, kinds, variables, written

TABLE = """
goods: {stock: {of: [wood, coin], per: player}}
numbers: {limit: 3}
components:
  card: {abilities: ability, active_in: town, kinds: KINDS}
containers:
  market: {type: row, start: card}
  town: {type: row, per: player}
  pile: stack
  hand: hand
variables: {trail: {max: 999999}}
definitions:
  price(c): 5
procedures:
  mark(n): [trail = 10 * trail + n]
  hit(victim): [mark(victim.seat)]
  pick: [choose: c from market where boat, return c]
actions:
  build: [choose: c from market, move: c to town]
  rest: {pass: true}
  go: STEPS
flow:
  - turns: {times: 3, limit: 6, actions: [build, rest, go]}
  - trail = limit
"""


def game(steps, players=2, **abilities):
    cards = {name: {"ability": text} for name, text in abilities.items()}
    cards |= {"boat": {"copies": 4, "cost": 2}, "barn": {"ability": "nothing", "crop": "wood"}}
    text = TABLE.replace("KINDS", json.dumps(cards)).replace("STEPS", json.dumps(steps))
    return written(text, players)


def played(moves, steps, **options):
    return after(game(steps, **options).start(0), *moves.split("; "))


def trail(state):
    return variables(state)["trail"]


def test_a_card_that_answers_for_itself_does_so_for_its_holder():
    steps = [{"choose": "c from opponent.town"}, "mark(9)"]
    state = played("build x; rest; rest; go x", steps, x="after go(this) by others: mark(me.seat)")
    assert trail(state) == 91


def test_a_card_that_has_left_answers_for_whoever_had_it():
    steps = [{"move": "town to opponent.town"}]
    assert trail(played("build x; go", steps, x="after this leaves town: mark(me.seat)")) == 1


def test_a_card_does_not_answer_an_event_about_a_set_that_it_is_in():
    steps = [{"choose": "1 to 2 some from town"}, "mark(9)"]
    moves = "build x; build boat; rest; rest; rest; rest; go x boat; go boat"
    assert trail(played(moves, steps, x="after go(some): mark(1)")) == 991


def test_the_first_time_is_judged_for_each_holder():
    ability = "after hit(me) first time each turn: mark(7)"
    steps = ["hit(me)", "hit(opponent)", "hit(opponent)"]
    assert trail(played("build x; rest; rest; go", steps, x=ability)) == 2171


def test_each_sort_of_event_has_its_own_first_time():
    ability = "after c leaves town first time each turn: mark(1)"
    cards = {"x": ability, "y": ability.replace("leaves", "enters")}
    steps = [{"move": "town where boat to pile"}]
    assert trail(played("build x; build boat; go", steps, **cards)) == 1


def test_noting_a_first_time_does_not_make_an_idle_action_legal():
    assert (
        "go" not in game(["nothing"], x="after go first time each turn: mark(1)").start(0).moves()
    )


def test_an_instead_ability_that_has_had_its_first_time_gives_way():
    ability = "instead of hit first time each turn: mark(7); instead of hit: mark(8)"
    assert trail(played("build x; go; go", ["hit(me)"], x=ability)) == 78


@pytest.mark.parametrize(("sort", "marks"), [("after", 97), ("instead of", 7)])
def test_an_ability_of_an_action_can_end_the_turn(sort, marks):
    cards = {"x": f"{sort} go: mark(7); end_turn", "y": "after rest: nothing"}
    state = played("build x; go", ["mark(9)"], **cards)
    assert (state.seat, trail(state)) == (1, marks)


def test_instead_replaces_the_options_of_an_action_too():
    assert trail(played("build x; go", ["may(mark(9))"], x="instead of go: mark(7)")) == 7


def test_the_cards_of_a_player_who_is_out_stop_answering():
    steps = ["hit(me)", "eliminate(p1)", "hit(me)"]
    ability = "after hit by anyone: mark(7)"
    assert trail(played("build x; rest; rest; go", steps, players=3, x=ability)) == 272


def test_a_card_that_was_watched_into_a_hand_is_no_secret():
    steps = [{"choose": "c from market"}, {"move": "c to hand"}]
    loaded = game(steps, x="after c leaves market: mark(c.cost)")
    assert trail(after(loaded.start(0), "build x", "go boat")) == 2
    assert check_failures(loaded) == []


def test_pieces_that_a_procedure_chooses_and_returns_are_different_copies():
    steps = ["let one = pick()", "let other = pick()", {"move": "one, other to town"}]
    assert kinds(played("go boat boat", steps), "town[p1]") == ["boat", "boat"]


def test_a_choice_in_a_branch_leaves_nothing_unset():
    branch = {"if trail > 0": [{"choose": "other from market"}]}
    steps = [{"choose": "c from market"}, branch, {"move": "c to town"}]
    game(steps).program.verified()


@pytest.mark.parametrize("source", ["market", "goods"])
def test_sets_that_are_chosen_twice_are_written_apart(source):
    steps = [{"repeat 2": [{"choose": f"1 to 2 some from {source}"}]}, "mark(1)"]
    state, word = game(steps).start(0), "boat" if source == "market" else "wood"
    assert len(set(state.moves())) == len(state.moves())
    assert {f"go {word}, {word} {word}", f"go {word} {word}, {word}"} <= set(state.moves())
    assert state.play(f"go {word} {word}").last_move == f"go {word}, {word}"


@pytest.mark.parametrize(
    "step",
    [
        {"move": "pile.top to pile"},
        {"move": "pile to pile"},
        {"move": "pile where boat to pile"},
        {"move": {"pieces": "pile.bottom", "to": "pile", "bottom": True}},
    ],
)
def test_putting_a_piece_back_where_it_lay_changes_nothing(step):
    text = TABLE.replace("pile: stack", "pile: {type: stack, start: [1 * boat, 1 * barn]}")
    cards = json.dumps({"boat": 2, "barn": {"ability": "nothing"}})
    state = written(text.replace("KINDS", cards).replace("STEPS", json.dumps([step]))).start(0)
    assert "go" not in state.moves()


@pytest.mark.parametrize(
    ("steps", "moves", "marks"),
    [
        (["mark(1 + sum((market where boat).crop).wood)"], "go", 1),
        (
            [{"choose": "good from 1 wood - wood, if possible"}, "mark(1 + (good == none))"],
            "go none",
            2,
        ),
        ([{"choose": "2 some from goods"}, "mark((some / 2).wood)"], "go wood wood", 1),
    ],
)
def test_bundles_that_are_chosen_or_always_empty(steps, moves, marks):
    assert trail(played(moves, steps)) == marks


@pytest.mark.parametrize("most", ["0 - n", "0 - n of 0", "3 - n of 9"])
def test_the_most_may_be_below_nothing(most):
    state = game([{"choose": "n from 2 to 5"}, "mark(n)", {"most": most}]).start(0)
    assert [move for move in state.moves() if move.startswith("go")] == ["go 2"]


def test_an_offer_within_an_offer_has_its_own_asker():
    loaded = written(
        """
        variables: {trail: 0}
        actions:
          claim: [offer: block to others]
          block: [offer: doubt to others, trail = 10 * trail + asker.seat]
          doubt: [trail = asker.seat]
        flow: [turns: {actions: claim, limit: 1}]
        """,
        3,
    )
    assert trail(after(loaded.start(0), "claim", "block", "doubt")) == 21


def test_a_card_changes_its_own_price_wherever_it_lies():
    steps = [{"choose": "c from market"}, "mark(price(c))"]
    moves = "build boat; go x; go boat"
    assert trail(played(moves, steps, x="price(this) -= 2 * town.count")) == 35


@pytest.mark.parametrize(("by", "limit"), [("", 3), ("by others", 3), ("by anyone", 4)])
def test_where_nobody_acts_only_changes_for_anyone_hold(by, limit):
    state = played("build x" + "; rest" * 17, ["mark(1)"], x=f"limit += 1 {by}")
    assert (state.over, trail(state)) == (True, limit)


@pytest.mark.parametrize(
    ("score", "returns"),
    [
        ("3 if me == p1 else 2", [1, -1, 1]),
        ("2 if me == p3 else 3 * (me == p2)", [-1, 1, -1]),
        ("me.tricks", [0, 0, 0]),
    ],
)
def test_partners_always_share_a_result(score, returns):
    rest = "sides: 2\nvariables: {tricks: {per: side, start: 1}}\nflow: [nothing]\n"
    assert written(f"{rest}scoring: {{score: {score}}}", 3).start(0).returns == returns


def test_a_name_in_a_list_of_options_can_still_name_an_event_s_value():
    ability = "after build(one): choose which from [one, this]; mark(which.cost)"
    assert trail(played("build x; build boat, which boat", ["mark(9)"], x=ability)) == 2


def test_two_goods_are_compared_by_how_many_there_are():
    assert (
        trail(played("go", ["mark(1 + (wood == coin))", "wood += 1", "mark(wood == coin)"])) == 20
    )


def test_a_procedure_cannot_run_among_sealed_choices():
    with pytest.raises(kibitz.RulesError, match="until all the sealed choices are made"):
        game([{"simultaneous": ["let c = pick()", {"choose": "n from 1 to 2"}]}])


SECRETS = """
components:
  card:
    abilities: ability
    active_in: hand
    kinds: {x: {copies: 3, ability: ABILITY}, boat: {copies: 5, cost: 2}}
containers: {market: {type: row, start: 2 * boat}, deck: {type: draw_pile, start: card}, hand: hand}
variables: {trail: 0}
actions: {go: STEPS}
flow: [shuffle: deck, turns: {actions: go, limit: 4}]
"""


def secretive(steps, ability="nothing"):
    return written(
        SECRETS.replace("ABILITY", json.dumps(ability)).replace("STEPS", json.dumps(steps))
    )


@pytest.mark.parametrize("ability", ["trail += 1", "after this enters hand: trail += 1"])
def test_a_hidden_card_that_acts_by_itself_is_shown(ability):
    loaded = secretive([{"deal": "1 from deck to hand"}], ability)
    states = [loaded.start(seed).play("go") for seed in range(8)]
    seen = {(trail(state), *kinds(state.view(1), "hand[p1]")) for state in states}
    assert seen == {(0, None), (1, "x")}
    assert check_failures(loaded) == []


def test_a_var_is_secret_only_if_it_may_be_given_hidden_pieces():
    def steps(source):
        return ["var found = none", {f"for c in {source}": ["found = c"]}, "trail += found.cost"]

    assert trail(secretive(steps("market")).start(0).play("go")) == 2
    with pytest.raises(kibitz.RulesError, match="hidden pieces"):
        secretive(steps("deck"))


def test_a_sum_can_be_paid_from_a_variable_in_a_game_with_goods():
    assert (
        trail(played("go", ["mark(9)", {"pay": "sum(market.cost) from trail"}], x="nothing")) == 1
    )
