"""Every fast path has a plain twin, and the two play alike."""

import pytest

import kibitz
from kibitz.compiler.frames import AMBIENT
from kibitz.compiler.liveness import Liveness
from support import plain_twin, random_states, shelf


@pytest.mark.parametrize("name", kibitz.games())
def test_fast_and_plain_agree(name):
    fast = shelf(name)
    plain = plain_twin(name)
    assert fast.answer_names == plain.answer_names
    for seed in range(3):
        pairs = zip(random_states(fast, seed, 500), random_states(plain, seed, 500), strict=True)
        for ours, twin in pairs:
            assert ours.answers() == twin.answers()
            assert ours.scores == twin.scores
        assert ours.to_json() == twin.to_json()
        assert ours.history == twin.history


@pytest.mark.parametrize("name", kibitz.games())
def test_code_that_keeps_no_knowledge_plays_the_same_game(name):
    native = shelf(name)._native
    core = native.program.layout.core.bytes
    for state in random_states(shelf(name), 5, 300):
        for answer in state.answers()[:3]:
            assert native.listed(state._block, "quick_legal")[0] == state.answers()
            quiet, _ = native.changed("quiet_answer", state._block, answer, None)
            assert quiet[:core] == state.answer(answer)._block[:core]


@pytest.mark.parametrize("name", kibitz.games())
def test_no_register_is_read_before_it_is_written(name):
    flow = shelf(name)._native.program.derived.flow
    assert not Liveness(flow.entry, {each.serial for each in AMBIENT}).at(flow.entry)


def test_playouts_are_uniform_over_legal_answers():
    # Random tic-tac-toe: the first player wins 737/1260 of games and the second 121/420.
    games = 200_000
    first, second = shelf("tic_tac_toe").playouts(games, seed=3).wins
    assert first / games == pytest.approx(737 / 1260, abs=0.004)
    assert second / games == pytest.approx(121 / 420, abs=0.004)


def test_drawing_one_candidate_at_a_time_is_uniform():
    state = shelf("chess").start(seed=0)  # 16 men are candidates, and 10 can move
    draw = state.game._native.function("draw")
    drawn = [draw(state._block, n * 0x9E3779B97F4A7C15 % 2**64) for n in range(20_000)]
    assert sorted(set(drawn)) == state.answers()
    assert all(abs(drawn.count(answer) - 2000) < 200 for answer in state.answers())
