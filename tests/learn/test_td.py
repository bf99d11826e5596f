import dataclasses
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
import torch
from torch.nn import functional

import kibitz
from kibitz.agents import value_nets
from kibitz.agents.agent import ValueAgent, load_agent
from kibitz.agents.encoders import make_encoder
from kibitz.agents.files import save_agent
from kibitz.agents.leads import lead_matrix
from kibitz.learn import onnx_values
from kibitz.learn.bodies import Body
from kibitz.learn.fitting import value_descent
from kibitz.learn.hardware import learner_pool
from kibitz.learn.learners import td
from kibitz.learn.onnx_export import to_onnx
from kibitz.learn.playing import value_play
from kibitz.learn.playing.batch import new_games
from kibitz.search.value_network import new_signals
from learning import method_for
from support import random_states, shelf, written
from tiny_games import CALL_THE_DIE, GAMBLE, SOLVED, decisions, solved

SMALL = td.TDSettings(decisions=128, examples=4000, memory=2_000_000, minibatch=32)
BODY = Body("afterstate", (24, 2))


def trained(game, hardware, rounds, **changes):
    with learner_pool(hardware) as pool:
        method = method_for(game, BODY, make_encoder("relations", game))
        learner = td.TD(method, hardware, pool, 1, dataclasses.replace(SMALL, **changes))
        learner.begin(None)
        for done in range(rounds):
            learner.improve(done / rounds)
    return learner


def agent_of(learner, budget=0):
    weights = dict(learner.weights())
    weights["outlook"][0] = budget
    return ValueAgent(learner.description, weights, learner.encoders[0])


def best(agent, state):
    logits, values = agent.evaluate([state.block], [state.seat])
    return int(logits[0].argmax()), values[0]


@pytest.mark.parametrize("make", SOLVED)
@pytest.mark.parametrize(("rounds", "budget"), [(60, 0), (0, 5000)], ids=["learned", "searched"])
def test_it_finds_a_best_answer_everywhere_in_a_solved_game(make, rounds, budget, hardware):
    game = make()
    changes = {"budget": 0, "slips": (0.3, 0.3), "rate": (0.01, 0.001), "optimism": 100}
    agent = agent_of(trained(game, hardware, max(rounds, 1), **changes), budget)
    for state in dict.fromkeys(decisions(game.start(0))):
        answer, values = best(agent, state)
        assert solved(state.answer(answer))[state.seat] == solved(state)[state.seat]
        assert values[state.seat] == pytest.approx(solved(state)[state.seat], abs=0.3)


def test_a_roll_is_valued_by_its_odds_before_it_is_made(hardware):
    state = (game := written(GAMBLE)).start(0)
    answer, values = best(agent_of(trained(game, hardware, 60, rate=(0.01, 0.0))), state)
    assert game.answer_names[answer] == "gamble"
    assert values.tolist() == pytest.approx([1 / 3, -1 / 3], abs=0.1)


def test_it_counts_on_what_it_will_know_after_a_roll(hardware):
    game = written(CALL_THE_DIE)
    answer, values = best(agent_of(trained(game, hardware, 30, rate=(0.01, 0.0))), game.start(0))
    assert (game.answer_names[answer], values[0] > 0.8) == ("throw", True)


def test_a_score_that_is_to_be_kept_low_is_a_lead_when_it_is_low():
    assert lead_matrix(shelf("hearts"))[0].tolist() == pytest.approx([-1, *[1 / 3] * 3])
    assert lead_matrix(shelf("hanabi")).tolist() == [[0.5, 0.5]] * 2


def test_the_kernels_gradient_is_pytorchs(hardware):
    learner = trained(shelf("splendor"), hardware, 3)
    share = learner.shares[0]
    examples, signals = share.examples, new_signals(share.layers)
    descent = value_descent.new_descent(share.layers)
    drawn = np.flatnonzero(examples.seats)[::40]
    value_descent.transpose_later_layers(share.layers, descent)
    first, second, last = (torch.tensor(each, requires_grad=True) for each in share.layers)
    for at in drawn:
        value_descent.add_gradient(share.layers, signals, descent, examples, at, 0.5)
        span = slice(examples.starts[at], examples.starts[at] + examples.counts[at])
        rows, amounts = (torch.tensor(each[span]) for each in (examples.rows, examples.amounts))
        middle = (amounts @ first[rows]).relu() @ second[:-1] + second[-1]
        weight, gain, rest = (middle.relu() @ last[:-1] + last[-1])[:6].view(3, 2)
        lead = gain + torch.tensor(examples.shown[at])
        wins = torch.tensor((examples.results[at] + 1) / 2)
        signal = (1 + weight) * lead.detach() + rest
        entropy = functional.binary_cross_entropy_with_logits(2 * signal, wins, reduction="sum")
        huber = functional.huber_loss(lead, torch.tensor(examples.leads[at]), reduction="sum")
        (entropy + 0.5 * huber).backward()
    assert len(drawn) > 5 and first.grad.any()
    for ours, theirs in zip(descent.gradient, (first, second, last), strict=True):
        assert ours == pytest.approx(theirs.grad.numpy(), abs=1e-4)


@pytest.mark.parametrize(("is_private", "wanted"), [(False, [0.5, 0.7]), (True, [0.7, 1.0])])
def test_a_target_follows_later_values_and_not_what_exploring_gave_away(is_private, wanted):
    def values(*results):
        return np.array([[each, -each, 0, 0] for each in results], np.float32)

    made = value_play.Decisions(
        seats=np.array([0, 1, 0, 1], np.int32),
        examples=np.arange(4),
        is_later=np.ones(4, np.bool_),
        best=values(0, 0.2, 0.3, 0.9),
        chosen=values(0, 0.1, 0.2, 0.9),
        shown=np.zeros((4, 2), np.float32),
        ended=np.array([False, False, True, False]),
        final=values(0, 0, 1, 0),
        ahead=values(0, 0),
        errors=values(0, 0),
        is_judged=np.zeros(2, np.bool_),
    )
    whole = np.zeros(4, np.int32)
    examples = value_play.Examples(*[whole] * 3, *np.zeros((3, 4, 2), np.float32), *[whole] * 3)
    value_play.write_targets(made, examples, value_play.Exploring(0, 0, 0, 0.5, 1, is_private))
    assert examples.seats.tolist() == [2, 2, 2, 0]
    assert examples.results[:3, 0].tolist() == pytest.approx([wanted[0], -wanted[1], 1])


def test_its_choice_rests_on_its_view_and_is_the_same_from_its_files(hardware, tmp_path):
    game = shelf("splendor")
    learner = trained(game, hardware, 2)
    save_agent(tmp_path, learner.description, learner.weights())
    ours, stored = agent_of(learner, SMALL.budget), load_agent(tmp_path, game)
    for state in list(random_states(game, 1, 60))[::6]:
        world = state.view(state.seat).sample(5)
        found = ours.evaluate([state.block], [state.seat])
        assert np.array_equal(
            np.hstack(found), np.hstack(stored.evaluate([world.block], [state.seat]))
        )
        assert np.flatnonzero(found[0][0] > -1e4).tolist() == state.answers()


def test_one_run_serves_every_count_resumes_and_adapts_to_a_changed_game(run):
    def learn(*words):
        small = ["--setting", "decisions=128", "--decisions", 512, "--workers", 1, "--no-rate"]
        done = run("learn", "azul", *small, *words)
        assert done.code == 0, done.err
        return done

    assert "by td" in learn("--out", "one").err
    learn("--out", "two")
    assert len({Path(each, "weights.safetensors").read_bytes() for each in ("one", "two")}) == 1
    learn("--out", "one", "--resume")
    learn("--from", "one", "--set", "row_bonus=9", "--players", 2, "--out", "three")
    for players in (2, 4):
        game = shelf("azul", players)
        state = game.start(0)
        assert kibitz.seat("agent:one,sims=2", game).choose(state.view(0)).move in state.moves()


@pytest.mark.parametrize("name", ["backgammon", "splendor"])
def test_the_kernels_values_are_those_of_the_whole_network_worked_out_afresh(name, hardware):
    game = shelf(name)
    agent, states = agent_of(trained(game, hardware, 4)), list(random_states(game, 2, 80))
    going = [state for state in states if not state.over]
    blocks = agent.encoder.encode([each.block for each in going], [each.seat for each in going])
    given, wanted = onnx_values.trial(agent, blocks)
    found = onnx_values.AfterstateValues(agent)(*map(torch.tensor, given.values()))
    assert len(set(given["flags"])) > 1 and set(given["seat"]) == {0, 1} and wanted.std() > 0.003
    assert torch.hstack(found).numpy() == pytest.approx(wanted, abs=2e-5)


OWN_SCORE = """
variables:
  score: {per: player, max: 9}
actions:
  go:
    steps:
      - choose: n from 1 to 2
      - score += n
      - if roll(2) == 1 or score > 6: win(me)
flow:
  - turns: {actions: [go]}
"""


def test_a_variable_named_score_is_not_taken_for_the_score():
    assert value_nets.scores_at(make_encoder("relations", written(OWN_SCORE))) == -1
    game = written(OWN_SCORE + "scoring: {score: 10 - me.score}")
    encoder = make_encoder("relations", game)
    first, features = value_nets.scores_at(encoder), encoder.encode([game.start(0).block], [0])[0]
    assert features[first : first + 2].tolist() == [10, 10]


def test_features_share_no_rows_however_a_file_orders_their_names(hardware):
    learner = trained(written(CALL_THE_DIE), hardware, 0)
    names = learner.description.features
    mixed = dataclasses.replace(learner.description, features=(names[:-4:4] * 99)[: len(names)])
    ramps = value_nets.ramps_of(mixed, learner.weights(), learner.encoders[0])
    rows = [row for span in zip(ramps.start[0], ramps.stop[0], strict=True) for row in range(*span)]
    assert len(set(rows)) == len(rows) > 1


def test_a_rule_that_fails_in_the_first_deal_is_reported(hardware, monkeypatch):
    game = written(CALL_THE_DIE.replace("flow:", "flow:\n  - face = 3 / (roll(6) - 1) * 0"))
    inputs = td.choose_inputs([make_encoder("relations", written(CALL_THE_DIE))], 5, None)
    monkeypatch.setattr(td, "choose_inputs", lambda *_: inputs)  # as if the failure were rare
    monkeypatch.setattr(type(game), "playouts", lambda *_: SimpleNamespace(mean_moves=2))
    with pytest.raises(kibitz.RulesError, match="reached from seed"):
        trained(game, dataclasses.replace(hardware, threads=30), 0)


def test_a_game_that_outruns_its_trail_keeps_its_first_answers(hardware):
    learner = trained(shelf("backgammon"), hardware, 0)
    table, trails = learner.shares[0]._tables[0], []
    seen = np.zeros((12, len(learner.encoders[0].features)), np.int32)
    for room in (4, 100):
        games = new_games(learner.encoders[0], 1)._replace(trails=np.zeros((1, room), np.uint16))
        value_play.survey(table.search, games, 1, seen, table.made.seats, table.made.final)
        assert 4 < games.lengths[0] < 100
        trails.append(games.trails[0, :4].tolist())
    assert trails[0] == trails[1]


def test_offers_to_trade_are_weighed_in_only_some_rounds(hardware):
    game = shelf(Path(__file__).parents[2] / "examples/games/spice_road/spice_road.grim")
    offers = value_nets.offers(game)
    assert {game.answer_names[n] for n in np.flatnonzero(offers)} == {
        "offer_trade",
        "reply:counter",
    }
    for rounds, has_offered in ((1, False), (2, True)):
        learner = trained(game, dataclasses.replace(hardware, threads=1), rounds, trading=2)
        examples, table = learner.shares[0].examples, learner.shares[0]._tables[0]
        rows = table.search.ramps.answers[0, game.answer_names.index("offer_trade")]
        assert (rows in examples.rows[: examples.written[1]]) == has_offered


def test_export_says_what_the_model_reads_and_gives(run, hardware):
    learner = trained(shelf("tic_tac_toe"), hardware, 0)
    Path("one").mkdir()
    save_agent(Path("one"), learner.description, learner.weights())
    done = json.loads(run("export", "tic_tac_toe", "agent:one", "--json").out)
    width = onnx.load(done["model"]).graph.input[0].type.tensor_type.shape.dim[1].dim_value
    assert (done["encoder"], done["features"]) == ("relations", width)


def test_it_exports_to_onnx(hardware):
    agent = agent_of(trained(written(CALL_THE_DIE), hardware, 2))
    model = onnx.load_from_string(to_onnx(agent))
    assert [each.name for each in model.graph.input] == ["observation", "seat", "answer", "flags"]


# p1 always hides a five, but nobody else can reason from that.
HIDDEN_FIVE = """
components:
  card: {per: player, kinds: {zero: {n: 0, copies: ZEROS}, five: {n: 5, copies: 2}}}
containers:
  kit: {type: hand, start: card}
  spot: hand
variables: {points: {per: player, max: 99}}
actions:
  small: [points = 1]
  large: [points = 9]
flow:
  - each_player: [move: first(kit where it.n == 5) to spot]
  - turns: {actions: [small, large], first: p2, limit: 2}
scoring: {score: points + 5 / sum(spot.n)}
"""


@pytest.mark.parametrize("zeros", [2, 100], ids=["some worlds fail", "all fail"])
def test_it_plays_and_searches_though_rules_fail_in_made_up_worlds(zeros, hardware, tmp_path):
    game = written(HIDDEN_FIVE.replace("ZEROS", str(zeros)))
    learner = trained(game, hardware, 20)
    save_agent(tmp_path, learner.description, learner.weights())
    for options in ("", ",sims=16"):
        seat = kibitz.seat(f"agent:{tmp_path}{options}", game)
        for seed in range(6):
            state = game.start(seed)
            while not state.over:
                assert len(seat.evaluate(state.view(state.seat)).policy) == 2
                state = seat.played(state, seat.decide(state, seed))
            assert state.move_count == 2 and set(state.scores) <= {2, 10}
