"""Listing and reading whole moves, above all where there are too many to list."""

import itertools
from random import Random

import pytest

import kibitz
from kibitz.runtime.compiled import moves
from long_lists import ACTIONS, discarding
from support import kinds, random_states, shelf


def long_move(state, rng):
    """The state after a move of a dozen answers or more, and the move's spelling."""
    after, move = state, state.begin_move()
    while after is state or after.mid_move:
        options = after.answers()
        is_done = after.game.answer_names[options[-1]].endswith(":done") and rng.random() < 0.08
        answer = options[-1] if is_done else rng.choice(options[: 1 + rng.randrange(2)])
        after, move = after.answer(answer), move.after(answer)
    return after, move.spelling()


def shuffled(spelling, rng):
    return "".join(" ".join(rng.sample(run, len(run))) for run in spelling.runs).upper()


def test_past_the_limit_moves_are_refused_and_answers_are_not():
    state = discarding().start(seed=1)
    for position in (state, state.view(0)):
        with pytest.raises(kibitz.KibitzError, match=r"more than 50,000 legal moves.*answers\(\)"):
            position.moves()
        assert len(position.answers()) == 31


@pytest.mark.parametrize(("limit", "is_listed"), [(1024, True), (1023, False)])
def test_the_limit_is_exact(monkeypatch, limit, is_listed):
    monkeypatch.setattr(moves, "MAX_MOVES", limit)
    state = discarding(size=10).start(seed=1)
    if is_listed:
        assert len(set(state.moves())) == 2**10  # every set but the empty one, and "wait"
    else:
        with pytest.raises(moves.TooManyMoves):
            state.moves()


@pytest.mark.parametrize("shape", ACTIONS)
def test_a_long_move_is_read_among_billions(shape):
    rng = Random(3)
    state = discarding(shape).start(seed=1)
    after, spelling = long_move(state, rng)
    assert len(spelling.certain) > 12
    assert state.play(spelling.text) == after
    typed = spelling.text.upper() if shape == "an order" else shuffled(spelling, rng)
    assert state.play(typed) == after


def test_a_refused_move_is_explained_among_billions():
    state = discarding("a rule").start(seed=1)
    mine, theirs = kinds(state, "hand[p1]"), kinds(state, "hand[p2]")
    with pytest.raises(kibitz.IllegalMove, match=r"is not legal\. Too many\.$"):
        state.play(f"drop {' '.join(reversed(mine))}")
    with pytest.raises(kibitz.IllegalMove) as caught:
        state.play(f"drop {' '.join(mine[:20])} {theirs[0]}")
    assert f'nearest legal moves are "drop {" ".join(mine[:20])}"' in str(caught.value)


def test_a_text_that_cannot_narrow_the_search_is_refused(monkeypatch):
    monkeypatch.setitem(
        ACTIONS, "a count", ACTIONS["a set in a notation"].replace("{cs}", "{cs.count}")
    )
    monkeypatch.setattr(moves, "_MOST_TRIED", 1000)
    with pytest.raises(kibitz.IllegalMove, match="one answer at a time"):
        discarding("a count").start(seed=1).play("throw 2 away")


def test_examples_are_legal_and_begin_in_every_way():
    state = discarding().start(seed=1)
    examples = state.view(0).example_moves(40)
    assert {state.read_move(move).answers[0] for move in examples} == set(state.answers())


@pytest.mark.parametrize("name", ["jaipur", "cheat", "star_realms", "chess", "skirmish"])
def test_the_narrowed_search_reads_what_the_plain_one_does(name, monkeypatch):
    rng = Random(0)
    for state in itertools.islice(random_states(shelf(name), 1), 0, 240, 6):
        if state.over:
            break
        line = rng.choice(list(moves.lines(state.begin_move())))
        for text in (line.spelling.text, shuffled(line.spelling, rng), line.spelling.text[:-1]):
            found = []
            for budget in (10**9, -1):
                monkeypatch.setattr(moves, "_PLAINLY_FOLLOWED", budget)
                found.append(moves.find(state.begin_move(), text))
            assert found[0] == found[1]
            assert text != line.spelling.text or found[0] == line
