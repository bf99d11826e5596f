import re
import shutil

import pytest

import kibitz
from kibitz.seats import strategy
from support import after, random_states, refusal, shelf, written

PURSE = """
variables:
  coins: {per: player, max: 100}
actions:
  earn:
    steps:
      - choose: n from 1 to 3
      - coins += n
  grab:
    steps: [coins += 50, lose(me)]
  finish:
    steps:
      - require: coins >= 6
      - coins = 0
      - win(me)
flow:
  - turns: {actions: [earn, grab, finish]}
strategies:
  greedy: coins
  idle: 0
  broken: 1 / (coins - 2)
"""

DICE = """
variables:
  coins: {per: player, max: 1000}
actions:
  throw:
    steps:
      - choose: bonus from 1 to 5
      - coins = roll(100) + bonus
flow:
  - turns: {actions: [throw], limit: 2}
strategies:
  greedy: coins
"""

SEALED = """
variables:
  bid: {per: player, max: 5}
flow:
  - repeat 2:
      - simultaneous:
          - choose: amount from 1 to 5
          - bid = amount
strategies:
  middling: -abs(bid - 4)
"""

WIDE = """
variables:
  total: {max: 200}
actions:
  dial:
    steps:
      - choose: a from 1 to 30
      - choose: b from 1 to 30
      - choose: c from 1 to 30
      - choose: d from 1 to 30
      - choose: e from 1 to 30
      - total = a + b + c + d + e
flow:
  - turns: {actions: [dial], limit: 2}
strategies:
  high: total
"""

FUNCTIONS = """
def last(view):
    return view.moves()[-1]

def by_answers(view, rng):
    return rng.choice(view.answers())

def cheats(view):
    return "9"

def silent(view):
    pass

def crashes(view):
    return 1 / 0

def whole(view):
    return list(max(view.answers_by_move().values(), key=len))

def too_many(view):
    return view.answers()

def unknown(view):
    return [99]
"""


def move(spec, state, seed=0):
    return kibitz.seat(spec, state.game, seed).choose(state.view(state.seat)).move


@pytest.fixture(scope="module")
def purse():
    return written(PURSE).start(0)


@pytest.fixture
def functions(tmp_path):
    (tmp_path / "policies.py").write_text(FUNCTIONS)
    return tmp_path / "policies.py"


def test_a_loss_counts_below_any_score_and_a_win_above(purse):
    assert move("policy:greedy", purse) == "earn 3"
    assert move("policy:greedy", after(purse, "earn 3", "earn 1", "earn 3", "earn 1")) == "finish"


def test_ties_are_broken_by_the_seed(purse):
    assert {move("policy:idle", purse, seed) for seed in range(30)} == {
        "earn 1",
        "earn 2",
        "earn 3",
    }


def test_a_strategy_that_fails_names_its_line(purse):
    with pytest.raises(kibitz.RulesError, match=r"(?s)divides by zero.*broken: 1 /"):
        move("policy:broken", purse)


def test_every_move_meets_the_same_luck():
    start = written(DICE).start(0)
    assert {move("policy:greedy", start, seed) for seed in range(20)} == {"throw 5"}


def test_a_sealed_choice_is_scored_once_it_has_had_its_effect():
    state = written(SEALED, players=3).start(0)
    for _ in range(3):
        assert move("policy:middling", state).endswith("4")
        state = state.answer(state.answers()[0])


def test_among_millions_of_moves_a_bounded_number_are_tried():
    state = written(WIDE).start(0)
    bot, tried = kibitz.seat("policy:high", state.game), []
    worth = bot._worth
    bot._worth = lambda *given: tried.append(1) or worth(*given)
    assert sum(map(int, re.findall(r"\d+", bot.choose(state.view(0)).move))) > 120
    assert len(tried) <= strategy.MOST_MOVES


def test_a_strategy_picks_what_scoring_each_move_by_its_text_would():
    game = shelf("connect_four")
    native = game.entry_points
    for state in list(random_states(game, seed=2))[:-1]:

        def worth(text, state=state):
            reached = state.play(text)
            value = native.evaluate(reached.block, 0, state.seat, native.fast_function("evaluate"))
            return reached.returns[state.seat], value

        assert worth(move("policy:builder", state)) == max(map(worth, state.moves()))


def test_first_gives_the_lowest_answer():
    state = after(shelf("connect_four").start(0), *"111111")
    assert move("policy:first", state) == "2"


def test_a_function_is_found_beside_the_rules_or_by_its_file(functions):
    shutil.copy(shelf("connect_four").source.path, functions.parent)
    assert move("policy:last", kibitz.load(functions.parent).start(0)) == "7"
    assert move(f"policy:{functions}:last", shelf("connect_four").start(0)) == "7"


def test_a_function_may_answer_a_question_at_a_time_with_seeded_chance(functions):
    state, spec = shelf("jaipur").start(1), f"policy:{functions}:by_answers"
    chosen = [move(spec, state, seed) for seed in range(20)]
    assert set(chosen) <= set(state.moves())
    assert any(text.startswith("exchange") for text in chosen)
    assert chosen == [move(spec, state, seed) for seed in range(20)]


def test_a_function_may_give_a_moves_answers_at_once(functions):
    state = shelf("jaipur").start(1)
    moves = state.answers_by_move()
    assert move(f"policy:{functions}:whole", state) == max(moves, key=lambda m: len(moves[m]))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("too_many", "whole before the last of the answers"),
        ("unknown", "answer 99 is not legal"),
        ("cheats", '"9" is not legal'),
        ("silent", "not None"),
        ("crashes", "failed at line 15: ZeroDivisionError"),
        ("lst", 'did you mean "last"'),
    ],
)
def test_a_functions_mistakes_are_told_plainly(functions, name, message):
    with pytest.raises(kibitz.KibitzError, match=message):
        move(f"policy:{functions}:{name}", shelf("connect_four").start(0))


def test_a_file_that_does_not_load_is_refused(functions):
    functions.write_text("def broken(:\n")
    with pytest.raises(kibitz.KibitzError, match=r"loading .* failed at line 1: SyntaxError"):
        kibitz.seat(f"policy:{functions}:broken", shelf("connect_four"))


PREFERRING = """
components: {card: {kinds: {ace: 3, Big Bee: 3}}}
containers: {market: {type: row, start: card}, bag: {type: row, per: player}}
actions: {take: [choose: c from market, move: c to bag], rest: {pass: true}}
flow: [turns: {actions: [take, rest], limit: 5}]
strategies:
  picky: {prefers: [PREFERENCE, take ace, rest]}
"""


def test_a_strategy_takes_its_first_preference_that_holds():
    game = written(PREFERRING.replace("PREFERENCE", "take Big Bee if bag.count == 1"))
    state, seat = game.start(0), kibitz.seat("policy:picky", game)
    while not state.over:
        state = state.play(seat.choose(state.view(state.seat)).move)
    assert state.history == ["take ace", "take ace", "take Big Bee", "take Big Bee", "take ace"]


@pytest.mark.parametrize(("preference", "meant"), [("tkae ace", "take"), ("take aec", "ace")])
def test_a_misspelt_preference_is_refused(preference, meant):
    assert f'did you mean "{meant}"' in str(refusal(PREFERRING.replace("PREFERENCE", preference)))
