import dataclasses
import json
import shutil

import numpy as np
import pytest

import kibitz
from kibitz import arena
from kibitz.agents.description import Description
from kibitz.agents.encoders import make_encoder
from kibitz.agents.files import save_agent
from kibitz.arena import fitting, ladder, shipping
from support import TRAINED, shelf, written

DARTS = """
variables:
  points: {per: player, max: 200}
actions:
  throw:
    steps:
      - choose: aim from 1 to 20
      - points = roll(30) + aim
flow:
  - turns: {actions: [throw], once: true}
scoring: {score: points}
strategies:
"""


@pytest.fixture(scope="module")
def darts():
    return written(DARTS + "  keen: points")


@pytest.fixture(autouse=True)
def small_ladders_in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(ladder, "folder", lambda game: tmp_path / "ladders" / game.fingerprint)
    monkeypatch.setattr(fitting, "_SIMULATIONS", (4, 64))
    monkeypatch.setattr(fitting, "_MOST_GAMES", 40)


def rungs(game, news=None):
    return ladder.load(game, workers=1, progress=None if news is None else news.append)


def ratings(game):
    return {rung.spec: rung.rating for rung in rungs(game)}


def test_a_ladder_is_fitted_once_aloud_and_then_kept(darts):
    first, second = [], []
    fitted = rungs(darts, first)
    assert [rung.spec for rung in fitted[:2]] == ["random", "mcts:4"]
    assert fitted[0].rating == 0 < fitted[1].rating < ratings(darts)["policy:keen"]
    assert rungs(darts, second) == fitted
    assert "Fitting the ladder" in first[0] and second == []


def test_editing_a_strategy_moves_no_other_rung_and_undoing_it_restores_its_own(darts):
    before, after = ratings(darts), ratings(written(DARTS + "  keen: -points"))
    assert after.pop("policy:keen") < 0
    assert after == {spec: before[spec] for spec in ("random", "mcts:4", "mcts:64")}
    assert ratings(darts) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "[]",
        lambda text: text.replace('"rating": 0.0', '"rating": NaN'),
        lambda text: text.replace("mcts:4", "cmd:bot"),
        lambda text: text.replace('"spec": "', '"spec": "\\ud800'),
    ],
)
def test_a_damaged_ladder_is_made_again_just_as_it_was(darts, damage):
    fitted, news, path = rungs(darts), [], ladder.folder(darts) / "ladder.json"
    path.write_text(damage(path.read_text()))
    assert rungs(darts, news) == fitted
    assert "damaged" in news[0]


def test_a_ladder_from_a_newer_version_is_refused_and_left_alone(darts):
    rungs(darts)
    path = ladder.folder(darts) / "ladder.json"
    path.write_text(newer := json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(kibitz.KibitzError, match="newer Kibitz"):
        rungs(darts)
    assert path.read_text() == newer


def test_a_newcomer_lands_between_its_neighbours_and_the_seed_repeats_it(darts):
    known, found = ratings(darts), arena.rate(darts, "mcts:12", games=300, workers=1)
    assert known["random"] < found.interval[0] < found.rating < known["policy:keen"]
    assert found.games == 300 == sum(result.games for result in found.ladder)
    assert found == arena.rate(darts, "mcts:12", games=300, workers=1)
    assert found != arena.rate(darts, "mcts:12", games=300, workers=1, seed=1)
    assert ratings(darts) == known


def test_a_rung_keeps_its_rating(darts):
    assert arena.rate(darts, "mcts:4", workers=1).rating == ratings(darts)["mcts:4"]
    assert arena.rate(darts, "random", workers=1).rating == 0


def test_a_time_limit_ends_the_rating_after_a_round(darts):
    assert 0 < arena.rate(darts, "policy:first", seconds=1e-9, workers=1).games < 20


def test_a_sweep_is_only_a_bound(monkeypatch):
    monkeypatch.setattr(fitting, "_SIMULATIONS", (1,))
    text = DARTS.replace("roll(30) + aim", "aim").replace("1 to 20", "1 to 200")
    game = written(text.removesuffix("strategies:\n"))
    best = arena.rate(game, "policy:first", games=40, workers=1)
    assert best.is_upper_bound and not best.is_lower_bound and best.rating == best.interval[1] < 0
    game = written(text.replace("= aim", "= 200 - aim").removesuffix("strategies:\n"))
    best = arena.rate(game, "policy:first", games=40, workers=1)
    assert best.is_lower_bound and not best.is_upper_bound and best.rating == best.interval[0] > 0


def test_slower_games_get_fewer_search_rungs(monkeypatch):
    monkeypatch.undo()
    quick, slow = (fitting.search_rungs(shelf(name)) for name in ("connect_four", "jaipur"))
    assert slow == quick[: len(slow)] and 1 <= len(slow) < len(quick)


@pytest.mark.parametrize("name", TRAINED)
def test_the_shelf_ships_with_current_ladders(name):
    news = []
    assert shipping.is_current(shelf(name)), "run: python -m kibitz.arena.shipping"
    fitted = [rung for rung in rungs(shelf(name), news) if not rung.is_agent]
    assert fitted == ladder.shipped(shelf(name)) and news == []


@pytest.fixture
def agent(tmp_path, darts):
    """An untrained one, whose weights are all 0."""
    encoder = make_encoder("rules", darts)
    names = list(encoder.features), list(darts.answer_names)
    description = Description(
        darts.name, darts.title, 2, darts.fingerprint, {}, "ppo", "rules", "mlp", [4], *names
    )
    weights = {name: np.zeros(shape, np.float32) for name, shape in description.shapes().items()}
    save_agent(tmp_path / "agent", description, weights)
    return tmp_path / "agent"


def test_a_frozen_agent_is_a_copy_that_keeps_its_first_rating(darts, agent):
    rating = arena.rate(darts, f"agent:{agent},temperature=0", games=20, workers=1)
    rung = ladder.add_rung(darts, agent, rating)
    assert (rung.rating, rung.spec.endswith(",temperature=0")) == (rating.rating, True)
    again = dataclasses.replace(rating, rating=rating.interval[0])
    assert ladder.add_rung(darts, agent, again) == rung
    shutil.rmtree(agent)
    assert rung in rungs(darts)
    assert arena.match(darts, [rung.spec, "random"], games=4, workers=1).games == 4


def test_a_damaged_frozen_agent_is_left_off(darts, agent):
    before, news = rungs(darts), []
    ladder.add_rung(darts, agent, arena.rate(darts, f"agent:{agent}", games=4, workers=1))
    next(ladder.folder(darts).glob("agent-*/*.safetensors")).write_bytes(b"")
    assert rungs(darts, news) == before and "damaged" in news[0]


def test_only_an_agent_can_be_frozen(darts, tmp_path):
    with pytest.raises(kibitz.KibitzError, match="agent"):
        ladder.add_rung(darts, tmp_path, arena.rate(darts, "random", workers=1))
