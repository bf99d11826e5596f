"""Tiny solved games, in which crediting a value to the wrong seat changes the answer."""

import numpy as np
import pytest

import kibitz
from kibitz.search import kernels
from kibitz.search.rollouts import RolloutSearch
from kibitz.search.tree import new_tree
from support import after, shelf, written
from tiny_games import (
    CALL_THE_DIE,
    GAMBLE,
    GUESS_THE_CARD,
    PENNIES,
    SOLVED,
    SPLIT_TAKING,
    decisions,
    solved,
    taking,
)


def findings(state, simulations=20_000):
    return RolloutSearch(state.game, simulations).run(state.view(state.seat).block, seed=1)


@pytest.mark.parametrize("make", SOLVED)
def test_every_position_of_a_solved_game_gets_its_exact_value_and_a_best_answer(make):
    for state in dict.fromkeys(decisions(make().start(0))):
        exact, best = solved(state)[state.seat], findings(state)[0]
        assert best.value == pytest.approx(exact, abs=0.06)
        assert solved(state.answer(best.answer))[state.seat] == exact


def test_splitting_a_move_in_two_changes_neither_its_value_nor_the_choice():
    whole, split = taking(7).start(0), written(SPLIT_TAKING).start(0)
    assert findings(split)[0].value == pytest.approx(findings(whole)[0].value, abs=0.03)
    assert kibitz.seat("mcts:2000", whole.game).choose(whole.view(0)).move == "take 1"
    assert kibitz.seat("mcts:2000", split.game).choose(split.view(0)).move.endswith(" 1")


def test_every_simulation_rolls_new_dice():
    best = findings(written(GAMBLE).start(0))[0]
    assert best.value == pytest.approx(1 / 3, abs=0.03)


def test_a_choice_after_a_roll_is_made_knowing_the_roll():
    assert findings(written(CALL_THE_DIE).start(0))[0].value > 0.95


def test_the_second_to_seal_a_choice_does_not_see_the_first():
    start = written(PENNIES).start(0)
    assert findings(start)[0].value == pytest.approx(0, abs=0.15)
    assert findings(start.answer(start.answers()[0]))[0].value == pytest.approx(0, abs=0.05)


def test_a_later_choice_does_not_learn_a_card_from_the_rivals_part_of_the_tree():
    # p2 may tip its hand by how it waves, but gains by not doing so.
    assert findings(written(GUESS_THE_CARD).start(0))[0].value == pytest.approx(0, abs=0.15)


def test_each_simulation_visits_the_root_once():
    state = shelf("connect_four").start(0)
    assert [sum(f.visits for f in findings(state, n)) for n in (1, 5, 5000)] == [1, 5, 5000]


def test_a_full_tree_stops_growing_and_still_finds_a_win():
    state = after(shelf("connect_four").start(0), "1", "2", "1", "2", "1", "2")
    search = RolloutSearch(state.game, 3000)
    search._tree = new_tree(1, 7)
    assert state.answer(search.run(state.view(0).block, 0)[0].answer).returns == [1, -1]
    assert search._tree.head[0]["edges"] <= len(search._tree.edges)


def test_a_rule_that_fails_in_a_simulation_is_a_rules_error_with_its_line():
    game = taking(7, last="heap = 1 / heap")
    with pytest.raises(kibitz.RulesError, match=r"(?s)test.grim:10.*divides by zero.*search"):
        findings(game.start(0))


def test_the_cache_key_changes_with_any_kernel_source(tmp_path):
    digests = set()
    for name, helper in {"before": "x = 1", "after": "x = 2"}.items():
        (folder := tmp_path / name).mkdir()
        (folder / "kernel.py").write_text("import helper")
        (folder / "helper.py").write_text(helper)
        digests.add(kernels.sources_digest(folder))
    assert len(digests) == 2


def test_a_cached_kernel_is_rebuilt_when_it_is_stale_or_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    def doubled(numbers):
        return numbers[0] * 2

    def was_cached():
        compiled = kernels.entry_point(doubled)
        assert compiled(np.array([21])) == 42
        return bool(compiled.stats.cache_hits)

    assert [was_cached(), was_cached()] == [False, True]
    monkeypatch.setattr(kernels, "sources_digest", lambda: "edited")
    assert [was_cached(), was_cached()] == [False, True]
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert [was_cached(), was_cached()] == [False, True]
