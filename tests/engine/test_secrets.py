"""What each observer knows, and what a sample may then be."""

from collections import Counter

import pytest

import kibitz
from support import after, kinds, shelf, variables, written

TABLE = """
components:
  card:
    kinds: [a, b, c, d, e, f]
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  pile: {type: pile}
actions:
  peek: [reveal: deck.top to me]
  stack: [choose: c from hand, move: c to deck]
  hide: [choose: c from hand, move: c to pile]
  show: [choose: c from hand, reveal: c]
  draw: [deal: 1 from deck to hand]
  mix: [shuffle: deck]
  steal: [deal: 1 from me.next.hand to hand]
  search: [choose: c from deck, move: c to hand, shuffle: deck]
  wait: {pass: true}
flow:
  - shuffle: deck
  - deal: 1 from deck to hand
  - turns: [peek, stack, hide, show, draw, mix, steal, search, wait]
"""


def table(seed=0):
    return written(TABLE, players=3).start(seed=seed)


def sampled(view, container, worlds=60):
    return {tuple(kinds(view.sample(seed), container)) for seed in range(worlds)}


def test_a_peek_is_known_to_one_seat_until_a_shuffle():
    state = table().play("peek")
    top = kinds(state, "deck")[0]
    assert kinds(state.view(0), "deck") == [top, None, None]
    assert kinds(state.view(1), "deck") == kinds(state.view(None), "deck") == [None] * 3
    assert sampled(after(state, "draw").view(0), "hand[p2]") <= {
        tuple(sorted((top, other))) for other in "abcdef"
    }
    shuffled = sampled(state.play("mix").view(0), "deck")
    assert all(top in deck for deck in shuffled)
    assert {deck.index(top) for deck in shuffled} == {0, 1, 2}


def test_a_hidden_play_is_told_without_its_face():
    state = table()
    (card,) = kinds(state, "hand[p1]")
    state = state.play(f"hide {card}")
    assert state.view(0).events[-1]["move"] == f"hide {card}"
    assert state.view(1).events[-1] == {
        "seat": "p1",
        "move": "hide 1 card",
        "happened": ["1 card from hand[p1] to pile"],
    }
    assert sampled(state.view(0), "pile") == {(card,)}
    assert len(sampled(state.view(1), "pile")) == 5


def test_a_known_card_may_be_either_of_two_after_an_unseen_play():
    state = table()
    (shown,) = kinds(state, "hand[p1]")
    state = after(state, f"show {shown}", "wait", "wait", "draw", "wait", "wait")
    plays = [state.play(move) for move in state.moves() if move.startswith("hide")]
    assert plays[0].view(1) == plays[1].view(1)
    worlds = [plays[0].view(1).sample(seed) for seed in range(40)]
    assert all(shown in kinds(w, "pile") + kinds(w, "hand[p1]") for w in worlds)
    assert {shown in kinds(world, "pile") for world in worlds} == {True, False}


def test_a_stolen_card_is_known_to_thief_and_victim_only():
    state = table()
    (card,) = kinds(state, "hand[p2]")
    state = state.play("steal")
    assert card in kinds(state.view(1), "hand[p1]")
    assert kinds(state.view(2), "hand[p1]") == [None, None]


def test_searching_a_deck_shows_it_only_once_the_action_is_chosen():
    state = table()
    assert "search" in state.moves()
    state = state.play("search")
    assert sorted(state.moves()) == sorted(f"c {kind}" for kind in kinds(state, "deck"))
    assert kinds(state.view(1), "deck") == [None] * 3


def test_unknown_cards_are_sampled_evenly():
    view = table().view(0)
    counts = Counter(kinds(view.sample(seed), "hand[p2]")[0] for seed in range(2000))
    assert len(counts) == 5
    assert all(340 < count < 460 for count in counts.values())


def test_a_view_holds_nothing_of_the_seed():
    game = shelf("kuhn_poker")
    views = {}
    for seed in range(30):
        state = game.start(seed=seed)
        views.setdefault(kinds(state, "hand[p1]")[0], set()).add(state.view(0).block)
    assert [len(blocks) for blocks in views.values()] == [1, 1, 1]


def test_a_sample_does_not_know_the_dice():
    game = written("variables: {x: 0}\nactions: {go: [x = roll(100)]}\nflow: [turns: go]")
    assert game.start(seed=1).view(0) == game.start(seed=2).view(0)
    view = game.start(seed=1).view(0)
    assert len({variables(view.sample(seed).play("go"))["x"] for seed in range(20)}) > 10


SEALED = """
variables:
  bid: {per: player}
flow:
  - repeat 2:
      - simultaneous:
          among: players where it != p2
          steps:
            - choose: n from 1 to 5
            - bid = n
scoring: {score: bid}
"""


def test_a_sealed_choice_is_hidden_until_all_are_made():
    start = written(SEALED, players=4).start(seed=0)
    low, high = after(start, "n 1", "n 2"), after(start, "n 5", "n 2")
    assert low.seat == 3
    for observer in (1, 2, 3, None):
        assert low.view(observer) == high.view(observer)
    assert low.view(3).events[1]["move"] == "a sealed choice"
    ends = [low.view(2).sample(seed).play("n 3").scores for seed in range(40)]
    assert {scores[0] for scores in ends} == {1, 2, 3, 4, 5}
    assert {tuple(scores[1:]) for scores in ends} == {(0, 2, 3)}
    assert high.play("n 3").scores == [5, 0, 2, 3]


def test_a_rivals_purchases_stay_in_that_rivals_deck():
    state = shelf("star_realms").start(seed=3)
    me = state.seat
    for _ in range(6):
        while move := next((m for m in state.moves() if m.startswith(("play", "buy"))), None):
            state = state.play(move)
        state = state.play("end_turn")

    def owned(world):
        places = (f"{name}[p{me + 1}]" for name in ("deck", "hand", "discard", "in_play"))
        return Counter(kind for place in places for kind in kinds(world, place))

    assert len(owned(state)) > 2
    assert all(owned(state.view(1 - me).sample(seed)) == owned(state) for seed in range(10))


CARDS = """
components:
  card:
    each: {rank: 1..4, suit: [red, blue]}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand, limit: 3}
  bag: {type: pile}
  table: {type: row}
  reds: {type: row, holds: [1_red, 2_red, 3_red, 4_red]}
variables: {x: 0}
"""
SET_UP = "shuffle(deck), 'deal(2, deck, hand)', 'deal(2, deck, bag)'"


def with_action(*steps, turns="turns: [go, wait]"):
    body = "".join(f"    - {step}\n" for step in steps)
    return written(
        f"{CARDS}actions:\n  wait: {{pass: true}}\n  go:\n{body}flow: [{SET_UP}, {turns}]"
    )


@pytest.mark.parametrize(
    "steps",
    [
        ["reveal: hand", "choose: c from opponent.hand", "move: c to table"],
        ["if x > 0: reveal(bag)", "choose: c from bag", "move: c to table"],
        ["deal: 1 from deck to reds"],
    ],
)
def test_what_is_legal_says_nothing_of_hidden_cards(steps):
    view = with_action(*steps).start(seed=1).view(0)
    assert {tuple(view.sample(seed).moves()) for seed in range(12)} == {("go", "wait")}


def test_looking_into_an_empty_container_is_not_offered():
    state = with_action("choose: c from bag", "move: c to table").start(seed=1)
    for _ in range(4):
        state = state.play(state.moves()[0])
    assert state.moves() == ["wait"]


def test_drawing_blind_into_a_full_hand_is_not_offered():
    assert after(with_action("deal: 1 from bag to hand").start(seed=1), "go", "wait").moves() == [
        "wait"
    ]


def test_a_seat_with_no_move_is_still_asked_where_its_hand_decides_that():
    game = written(f"""{CARDS}
actions:
  go: [choose: c from hand where it.suit == red, move: c to table]
flow: [{SET_UP}, turns: {{actions: go, limit: 4, if_stuck: x += 1}}]
""")
    starts = [game.start(seed=seed) for seed in range(20)]
    assert {start.seat for start in starts} == {0}
    for start in starts:
        has_red = any("red" in kind for kind in kinds(start, "hand[p1]"))
        assert ("stuck" in start.moves()) != has_red
        assert start.view(1).sample(3).moves()
    stuck = next(start for start in starts if start.moves() == ["stuck"])
    assert variables(stuck.play("stuck"))["x"] == 1


def test_a_sealed_number_is_announced_once_all_have_chosen():
    state = after(written(SEALED, players=3).start(seed=0), "n 1", "n 4")
    assert state.view(None).events[-1]["happened"] == ["p1 chose n 1", "p3 chose n 4"]


def test_the_source_of_a_pick_does_not_tell_what_a_hand_holds():
    game = written("""
        components:
          card: {kinds: {a: 2, b: 2}}
        containers:
          table: {type: row, start: 1 * a}
          deck: {type: draw_pile, start: card}
          hand: {type: hand}
        actions:
          burn: [choose: "c from hand, table", move: c to box]
        flow: [shuffle(deck), "deal(1, deck, hand)", turns: burn]
    """)
    burnt = [s.play(m) for s in map(game.start, range(12)) for m in s.moves()[-1:]]
    assert {state.last_move for state in burnt} == {"burn a", "burn a@table"}
    assert {state.view(1).events[-1]["move"] for state in burnt} == {"burn a"}


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (
            [
                "let hoard = hand where it.suit == red",
                "as opponent: may(x += 1)",
                "move: hoard to table",
            ],
            "kept past a move",
        ),
        (
            [
                "choose: c from hand",
                "let r = c.rank",
                "as opponent: may(x += 1)",
                "move: c to table",
                "x = r",
            ],
            "kept past a move",
        ),
        (["require: count(opponent.hand - [1_blue, 2_blue]) == 2", "x += 1"], "too late"),
        (["require: count_distinct(opponent.hand.suit) == 1", "x += 1"], "too late"),
        (["require: first(1_red) in opponent.hand", "x += 1"], "too late"),
    ],
)
def test_a_rule_that_would_leak_is_refused(steps, cause):
    with pytest.raises(kibitz.RulesError, match=cause):
        with_action(*steps)


def test_a_known_piece_that_is_shuffled_away_keeps_its_kind_but_not_its_place():
    game = written("""
        components:
          card: {kinds: {bomb: 1, dud: 5}}
        containers:
          table: {type: row, start: bomb}
          deck: {type: draw_pile, start: dud}
          hand: {type: hand}
        variables: {cursed: {type: piece}}
        actions:
          draw: [deal: 1 from deck to hand, if cursed in hand: lose(me)]
          fetch: [move: planted to table]
        flow:
          - let planted = first(table)
          - cursed = planted
          - move(table, deck); shuffle(deck)
          - turns: [draw, fetch]
    """)
    views = {game.start(seed=seed).view(0) for seed in range(8)}
    (view,) = views
    lengths = set()
    for state in map(view.sample, range(60)):
        assert state.view(0) == view
        assert kinds(state.play("fetch"), "table") == ["bomb"]
        while not state.over:
            state = state.play("draw")
        assert "bomb" in kinds(state, "hand[p1]") + kinds(state, "hand[p2]")
        lengths.add(state.move_count)
    assert lengths == {1, 2, 3, 4, 5, 6}
