"""What holds for every bot."""

import collections
import itertools
import subprocess
import sys

import pytest

import kibitz
from support import after, random_states, shelf

BOTS = [
    ("connect_four", "random"),
    ("connect_four", "mcts:20"),
    ("connect_four", "policy:builder"),
    ("jaipur", "random"),
    ("jaipur", "mcts:8"),
    ("jaipur", "policy:trader"),
    ("for_sale", "mcts:8"),
]


def positions(game, seed=3, most=60):
    return [state for state in random_states(game, seed, most) if not state.over]


def views(game):
    return [state.view(state.seat) for state in positions(game)]


@pytest.mark.parametrize(("name", "spec"), [*BOTS, ("jaipur", "policy:first")])
def test_the_answers_lead_to_the_end_of_the_move_that_is_named(name, spec):
    bot = kibitz.seat(spec, shelf(name))
    assert bot.spec == spec
    for state in positions(shelf(name)):
        decision, reached = bot.choose(state.view(state.seat)), state
        for answer in decision.answers:
            reached = reached.answer(answer)
        assert (reached.move_count, reached.mid_move) == (state.move_count + 1, False)
        assert reached == state.play(decision.move)


@pytest.mark.parametrize(("name", "spec"), BOTS)
def test_the_seed_decides_the_moves_whatever_the_batching(name, spec):
    game = shelf(name)
    shown = views(game)
    together = kibitz.seat(spec, game, seed=5).choose_many(shown)
    bot = kibitz.seat(spec, game, seed=5)
    assert [bot.choose(shown[0]), *bot.choose_many(shown[1:4]), *map(bot.choose, shown[4:])] == (
        together
    )
    bot.reseed(5)
    assert bot.choose_many(shown) == together
    if not spec.startswith("policy"):
        assert kibitz.seat(spec, game, seed=6).choose_many(shown) != together


@pytest.mark.parametrize(("name", "spec"), BOTS[3:])
def test_a_bot_moves_alike_in_states_that_differ_only_in_secrets(name, spec):
    game, differed = shelf(name), 0
    for state in positions(game, most=120)[::5]:
        twin = state.view(state.seat).sample(seed=9)
        differed += twin.to_json() != state.to_json()
        one, other = (kibitz.seat(spec, game, 1).choose(s.view(s.seat)) for s in (state, twin))
        assert one == other
    assert differed > 5


def test_random_is_uniform_over_answers():
    game = shelf("connect_four")
    chosen = kibitz.seat("random", game).choose_many([game.start(0).view(0)] * 2100)
    counts = collections.Counter(decision.move for decision in chosen)
    assert len(counts) == 7 and all(240 < count < 360 for count in counts.values())


def test_search_takes_a_win_and_blocks_one():
    game = shelf("connect_four")
    threat = after(game.start(0), "1", "2", "1", "2", "1")
    bot = kibitz.seat("mcts:500", game)
    assert bot.choose(threat.view(1)).move == "1"
    assert bot.choose(threat.play("2").view(0)).move == "1"


def test_search_cannot_lose_tic_tac_toe():
    game = shelf("tic_tac_toe")
    for seed, searcher in itertools.product(range(10), range(2)):
        state = game.start(seed)
        bots = [kibitz.seat("mcts:3000" if s == searcher else "random", game, seed) for s in (0, 1)]
        while not state.over:
            state = state.play(bots[state.seat].choose(state.view(state.seat)).move)
        assert state.returns[searcher] >= 0


def test_a_forced_move_costs_no_search():
    game = shelf("tic_tac_toe")
    state = after(game.start(0), "b2", "a1", "a3", "c1", "b1", "b3", "a2", "c2")
    bot = kibitz.seat("mcts:100", game)
    bot._search = None
    assert bot.choose(state.view(0)).move == "c3"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("randon", 'did you mean "random"'),
        ("", "The seats are random, mcts:N"),
        (7, "named by text"),
        ("random:3", "should be written random"),
        ("mcts", "should be written mcts:N"),
        *((f"mcts:{n}", "whole number of simulations") for n in (0, -1, "x", 1.5, "²", 10**30)),
        ("policy:bilder", 'did you mean "builder"'),
        ("policy:nowhere.py:f", "no Python file"),
        ("policy:mine.py", "should name a function"),
    ],
)
def test_a_bad_spec_is_refused_in_plain_words(spec, message):
    with pytest.raises(kibitz.KibitzError, match=message):
        kibitz.seat(spec, shelf("connect_four"))


@pytest.mark.parametrize("spec", ["random", "mcts:2", "policy:builder"])
def test_only_the_asked_seats_view_of_this_game_will_do(spec):
    bot, start = kibitz.seat(spec, shelf("connect_four")), shelf("connect_four").start(0)
    for shown, message in [
        (start, "not a State"),
        (start.view(1), "p1 is to play"),
        (start.view(None), "p1 is to play"),
        (after(start, *"1212121").view(1), "the game is over"),
        (shelf("tic_tac_toe").start(0).view(0), "other rules"),
    ]:
        with pytest.raises(kibitz.KibitzError, match=message):
            bot.choose(shown)


def test_seats_that_do_not_search_import_neither_numba_nor_torch():
    script = """if True:
        import sys, kibitz, kibitz.arena
        game = kibitz.load("tic_tac_toe")
        kibitz.arena.match(game, ["random", "policy:central"], games=2)
        print(sorted({"numba", "torch"} & set(sys.modules)))
    """
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout == "[]\n"
