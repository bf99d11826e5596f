import json
import shutil
from pathlib import Path

import pytest

import kibitz
from kibitz.agents import shipped
from kibitz.agents.files import read_description
from kibitz.arena import ladder, rungs
from kibitz.learn.shipping import MOST_BYTES
from kibitz.seats.personalities import personalities
from support import TRAINED, random_states, shelf
from tiny_games import taking


def views_of(game, limit=12):
    states = random_states(game, 2, limit)
    return [state.view(state.seat) for state in states if not state.over and not state.mid_move]


@pytest.mark.parametrize("name", TRAINED)
def test_a_shipped_agent_is_small_and_current_and_a_rung(name):
    game = shelf(name)
    (folder,) = shipped.on_the_shelf(game)
    assert sum(path.stat().st_size for path in folder.iterdir()) <= MOST_BYTES
    origin = json.loads((folder / shipped.ORIGIN).read_bytes())
    assert origin["commands"][0].startswith(f"kibitz learn {name} ")
    (rung,) = rungs.read(folder / ladder.RECORD, game)
    assert rung.digest == ladder.digest(folder) and rung in ladder.load(game, workers=1)

    seat, view = kibitz.seat("agent:shelf", game), views_of(game)[0]
    description = read_description(folder)
    assert set(seat.agent.inputs.features) <= set(description.features)
    if description.learner != "td":  # whose network names a feature once for each ramp
        assert description.features == list(seat.agent.encoder.features)
    assert sum(seat.evaluate(view).policy.values()) == pytest.approx(1)


@pytest.mark.parametrize("name", ["connect_four", "quarry", "azul"])
def test_four_bots_play_from_the_agent_alike_in_batches_and_alone(name):
    game, views = shelf(name), views_of(shelf(name), 60)
    assert [each.name for each in personalities(game)] == ["rookie", "scholar", "natural", "master"]
    played = []
    for each in personalities(game):
        alone, together = (kibitz.seat(each.spec, game, 5) for _ in range(2))
        played.append(tuple(alone.choose(view).move for view in views))
        assert tuple(made.move for made in together.choose_many(views)) == played[-1]
        assert "no trained agent" not in each.description
    assert len(set(played)) == 4
    assert alone.evaluate(views[0]) == kibitz.seat("agent:shelf", game).evaluate(views[0])


@pytest.mark.parametrize("make", [lambda: taking(7), lambda: shelf("go", size=3)])
def test_without_an_agent_that_fits_they_search_say_so_and_give_no_chances(make):
    game = make()
    searchers = [each for each in personalities(game) if each.plays.startswith("mcts:")]
    counts = [int(each.plays[5:]) for each in searchers]
    assert len(counts) >= 3 and counts == sorted(set(counts))
    assert all("no trained agent" in each.description for each in searchers)
    with pytest.warns(UserWarning, match="no trained agent"):
        seat, view = kibitz.seat("bot:natural", game), game.start(0).view(0)
    made = seat.choose(view)
    assert sum(each.visits for each in made.considered) == int(searchers[-2].plays[5:])
    assert made.considered[0].answer == made.answers[0]
    with pytest.raises(kibitz.KibitzError, match="unavailable"):
        seat.evaluate(view)


def test_a_copy_of_a_shelf_game_has_its_agent_until_its_play_is_changed(tmp_path):
    copy = shutil.copy(shelf("tic_tac_toe").source.path, tmp_path / "mine.grim")
    shutil.copytree(shelf("kuhn_poker").source.path.with_name("agent"), tmp_path / "agent")
    assert kibitz.seat("agent:shelf", kibitz.load(copy)).agent.description.game == "tic_tac_toe"
    with pytest.raises(kibitz.KibitzError, match="unavailable"):
        kibitz.seat("agent:shelf", kibitz.load(copy, numbers={"to_win": 2}))


def test_an_unknown_bot_is_refused_with_the_names():
    with pytest.raises(kibitz.KibitzError, match="master"):
        kibitz.seat("bot:mastre", taking(7))


@pytest.mark.parametrize(
    ("written", "kept"),
    [("", True), (",sims=32,temperature=0.5", True), (",trust=yes", False), ("/../other", False)],
)
def test_an_agents_own_files_cannot_ask_for_trust_or_another_path(written, kept, tmp_path):
    (tmp_path / shipped.ORIGIN).write_text(json.dumps({"best_options": written}))
    assert shipped.best_options(tmp_path) == (written if kept else None)


@pytest.mark.parametrize(
    ("game", "strategy"),
    [(Path(__file__).parents[1] / "browser/caravan.grim", "settler"), ("hearts", "ducker")],
)
def test_without_an_agent_a_card_game_gets_four_levels_of_its_first_strategy(game, strategy):
    levels = personalities(shelf(game))
    assert {each.plays for each in levels} == {f"policy:{strategy}"}
    assert [each.slips for each in levels] == [0.4, 0.2, 0.07, 0]
    assert all("no trained agent" in each.description for each in levels)
