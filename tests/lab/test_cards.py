"""What a study reads from its games, against the games themselves."""

import collections
from pathlib import Path

import numpy as np
import pytest

import kibitz
from kibitz.lab.pool import LabPool
from kibitz.lab.study import measures, options
from kibitz.lab.study.study import Study
from lab import flaws
from support import shelf

QUARRY = Path(__file__).parents[2] / "examples/quarry.py"


@pytest.fixture(scope="module")
def pool():
    with LabPool(1) as pool:
        yield pool


def at_random(pool, game, games):
    """A study in which nothing but random play is ever asked for."""
    study = Study(pool, game, games=games, bots=["mcts:1"] * game.can_search)
    return study, study.strengths[0]


def histories(sample):
    for trace in sample.traces:
        state = sample.game.start(trace.seed)
        for answer in trace.answers.tolist():
            state = state.answer(answer)
        assert state.over and state.returns == list(trace.outcome.returns)
        yield state


def test_the_counts_are_those_of_the_moves_and_the_events(pool):
    study, random = at_random(pool, flaws.mended(), 30)
    said = collections.Counter()
    for state in histories(study.sample(random)):
        said.update(state.history)
        for event in state.view(None).events:
            for words in filter(lambda it: it.endswith("from deck to market"), event["happened"]):
                for cards in words.removesuffix(" from deck to market").split(", "):
                    name, _, times = cards.partition(" x")
                    said[f"offered {name}"] += int(times or 1)
    cards = study.cards(random).cards
    assert len(cards) == 5
    for card in cards:
        counted = [round(30 * each.value) for each in (card.offered, card.taken, card.used)]
        assert counted == [said[f"{verb} {card.name}"] for verb in ("offered", "take", "shown")]


def test_a_python_game_gets_a_row_for_whatever_its_moves_name(pool):
    study, random = at_random(pool, kibitz.load(QUARRY), 20)
    said = collections.Counter(
        m for state in histories(study.sample(random)) for m in state.history
    )
    built = {move[6:]: n for move, n in said.items() if move.startswith("build ")}
    rows = {card.name: round(20 * card.taken.value) for card in study.cards(random).cards}
    assert built and {name: count for name, count in rows.items() if count} == built


def test_a_fresh_deal_is_not_an_offer_and_a_discard_pile_is_not_a_market(pool):
    study, random = at_random(pool, shelf("jaipur"), 10)
    places = {
        p for trace in study.sample(random).traces for p in trace.card_events.sources.values()
    }
    assert places == {"market", "goods_token_stacks"}


def test_a_strengthened_card_rises_to_the_top(pool):
    study, random = at_random(pool, flaws.planted(flaws.FLAWS["rubies are worth a fortune"]), 200)
    best, second, *_ = study.cards(random).cards
    assert best.name == "ruby"
    assert best.effect.at().low > second.effect.at().high


def test_a_card_that_only_leaders_can_take_gets_no_credit_for_their_lead(pool, tmp_path):
    (tmp_path / "trophies.grim").write_text("""
grim: 1
game: {name: Trophies, players: 2}
components:
  prize: {kinds: {cup: 2, spoon: 2}}
containers:
  shelf: {type: row, start: prize}
  won: {type: row, per: player}
variables: {coins: {per: player}}
flow:
  - each_player: [coins += roll(20)]
  - each_player:
      - choose: got from shelf where (it is cup) == (coins > opponent.coins)
      - move: got to won
  - each_player: [coins += roll(20)]
scoring: {score: coins}
""")
    study, random = at_random(pool, kibitz.load(tmp_path / "trophies.grim"), 500)
    sample, cup = (
        study.sample(random),
        next(c for c in study.cards(random).cards if c.name == "cup"),
    )
    takers = [
        sample.wins[game, seat]
        for game, trace in enumerate(sample.traces)
        for card, seat in zip(trace.card_events.cards, trace.card_events.seats, strict=True)
        if card == "cup"
    ]
    assert np.mean(takers) > 0.7
    assert abs(cup.effect.value) < 0.06


def test_the_error_of_a_ratio_allows_for_takes_that_share_a_game():
    generator = np.random.default_rng(0)
    covered = 0
    for _ in range(400):
        takes = generator.integers(0, 8, 100)
        value, error = measures.ratio(takes * generator.choice([-0.5, 0.5], 100), takes)
        covered += abs(value) < 1.98 * error
    assert 0.92 < covered / 400 < 0.98


@pytest.mark.parametrize(
    ("move", "action", "card"),
    [
        ("build Great Hall", "build", "Great Hall"),
        ("sell cloth cloth", "sell", "cloth"),
        ("bid 3", "bid", None),
        ("e2e4", "move", None),
        ('{"card":"ace","to":"p2","type":"play"}', "play", "ace"),
        ('["place","b2"]', "place", None),
    ],
)
def test_a_python_move_is_split_into_its_action_and_its_card(move, action, card):
    assert options.of_text(move) == (move, action, card)
