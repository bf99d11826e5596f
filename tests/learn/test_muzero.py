import ctypes
import dataclasses

import numpy as np
import pytest
import torch

import kibitz
from kibitz.agents.agent import ChangedRulesWarning, load_agent
from kibitz.agents.description import MEMORY
from kibitz.agents.encoders import make_encoder
from kibitz.agents.files import save_agent
from kibitz.agents.inference import model
from kibitz.agents.refitting import standardised
from kibitz.learn.bodies import resized
from kibitz.learn.fitting.endings import EndgameSampler
from kibitz.learn.fitting.replay import REACH, Replay, ReplaySample
from kibitz.learn.fitting.symmetries import Symmetry, find_symmetries
from kibitz.learn.fitting.unrolling import unrolled
from kibitz.learn.hardware import Hardware, learner_pool
from kibitz.learn.learners import efficientzero, muzero
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing.evaluator import TorchEvaluator
from kibitz.learn.training import train
from kibitz.learn.warm_start import warm_start
from kibitz.search.learned_model import ModelSearch, ModelShape, Roots
from kibitz.search.stepping import as_states
from learning import lines_lost, method_for, step_of
from support import shelf, written
from tiny_games import CALL_THE_DIE, PENNIES

ONE_THREAD = Hardware(torch.device("cpu"), torch.float32, threads=1)
LEARNERS = {
    "muzero": (muzero.MuZero, muzero),
    "efficientzero": (efficientzero.EfficientZero, efficientzero),
}
both = pytest.mark.parametrize("name", LEARNERS)


@pytest.fixture
def taught():
    def build(name, game=None, rounds=1, size=(16, 1), **changes):
        kind, module = LEARNERS[name]
        small = {"games": 16, "simulations": 4, "minibatch": 32, "steps": 2, "primer": 0.0}
        small |= changes
        settings, body = dataclasses.replace(module.DEFAULTS, **small), resized(module.BODY, size)
        learner = kind(
            method_for(game or shelf("tic_tac_toe"), body), ONE_THREAD, pool, 1, settings
        )
        learner.begin(None)
        for done in range(rounds):
            learner.improve(done / rounds)
        return learner

    with learner_pool(ONE_THREAD) as pool:
        yield build


def batch_of(learner, count=32):
    share = learner.shares[0]
    drawn = share.replay.draw(count, share.generator, learner.unroll)
    return unrolled(share.replay, drawn, learner.unroll)


@both
def test_a_short_run_learns_tic_tac_toe(name, taught, tmp_path):
    def losses(**options):
        learner = taught(name, size=(32, 1), games=64, minibatch=128, simulations=12, **options)
        save_agent(tmp_path, learner.description, learner.weights())
        seat = kibitz.seat(f"agent:{tmp_path},temperature=0", shelf("tic_tac_toe"))
        return lines_lost(seat, 0) + lines_lost(seat, 1)

    assert losses(rounds=0) > 400
    assert losses(rounds=50, primer=0.7, rate=(8e-3, 2e-3)) < 200


@both
@pytest.mark.parametrize(
    ("rules", "why"), [(PENNIES, "hidden.*--learner ppo"), (CALL_THE_DIE, "dice.*alphazero")]
)
def test_secrets_and_dice_are_refused_with_the_reason(name, rules, why, taught):
    with pytest.raises(kibitz.KibitzError, match=f"{name} cannot learn .*{why}"):
        taught(name, written(rules))


@pytest.mark.parametrize(
    ("plan", "complaint"),
    [
        (TrainingPlan(learner="muzero", body="conv"), "no --body"),
        (TrainingPlan(learner="muzero", leaves=4), "unsafe-parallel-puct"),
        (TrainingPlan(learner="ppo", priorities=True), "no --priorities"),
    ],
)
def test_options_that_do_not_fit_are_refused(plan, complaint, tmp_path):
    with pytest.raises(kibitz.KibitzError, match=complaint):
        train(shelf("tic_tac_toe"), tmp_path, plan, ONE_THREAD)


@both
def test_the_engine_is_never_called_below_the_root(name, taught):
    learner = taught(name, simulations=30)
    search, game, calls = learner.shares[0].actor.search, shelf("tic_tac_toe"), []
    signature = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)

    def watched(entry):
        real = signature(getattr(search.reader._rules, entry))
        return signature(lambda *given: calls.append((entry, given[0])) or real(*given))

    spies = {entry: watched(entry) for entry in ("answer", "legal", "encode", "sample", "view_key")}
    addresses = {entry: ctypes.cast(spy, ctypes.c_void_p).value for entry, spy in spies.items()}
    search.reader._rules = search.reader._rules._replace(**addresses)
    root = as_states([game.start(0).play("b2").block])
    search.run(root, np.ones(1, np.uint64), TorchEvaluator(learner.network, ONE_THREAD))
    assert sum(visits for _, visits, _ in search.tried(0)) == 30
    assert calls == [("encode", root.ctypes.data), ("legal", root.ctypes.data)]


class Scripted:
    """A perfect model of a game for three. Its latent is the line of answers, as a number.

    Seat 0 answers twice and then seat 1. After 0, 0 seat 1 may win with 1; after 0, 1 seat 2 wins
    whatever it says; anything after 1 wins for seat 0. After an end its values are wrong.
    """

    def __init__(self, horizon, stake=1.0):
        self.horizon, self.stake = horizon, stake

    def first(self, features):
        return np.ones((len(features), 1), np.float32), np.zeros((len(features), 5), np.float32)

    def after(self, hidden, answers, movers):
        following, outputs = hidden.copy(), np.zeros((len(hidden), 12), np.float32)
        for row, answer in enumerate(answers):
            following[row, 0] = line = min(2 * int(hidden[row, 0]) + answer, 1 << 20)
            said = bin(line)[3:]
            winner = {"001": 1, "010": 2, "011": 2, "10": 0, "11": 0}.get(said)
            mover = int(len(said) > 2)
            outputs[row, 5 + (len(said) == 2)] = 1
            if winner is not None:
                won = np.where(np.arange(3) == winner, self.stake, -self.stake)
                following[row, 1:] += [*np.roll(won, movers[row] - mover), 30]
            outputs[row, 2:5] = -1 if winner is not None or len(said) > 3 else 0
            outputs[row, 8:] = following[row, 1:]
        return following, outputs


def imagined(model, simulations, puct):
    game = written(
        "actions:\n  a: {pass: true}\n  b: {pass: true}\n"
        "flow:\n  - turns: {actions: [a, b], limit: 3}\n",
        players=3,
    )
    shape = ModelShape(1, 4, model.horizon)
    options = {"roots": 1, "simulations": simulations, "temperature": 0, "puct": puct}
    search = ModelSearch(game, 0, 1, shape, **options)
    roots = Roots(np.zeros((1, 1), np.int32), np.ones((1, 2), np.bool_), np.zeros(1, np.int32))
    return search, search.search_roots(roots, np.ones(1, np.uint64), model)


@pytest.mark.parametrize("horizon", [1, 2, 5])
@pytest.mark.parametrize("puct", [False, True])
def test_imagined_results_go_to_the_right_seats_across_turns_and_horizons(horizon, puct):
    search, found = imagined(Scripted(horizon), 200, puct)
    assert found.answers[0] == 1
    assert found.values[0] == pytest.approx([1, -1, -1], abs=0.15)
    assert search.tried(0)[0][2] < 0.1


def test_puct_searches_alike_whatever_the_scale_of_the_values():
    def share_of_the_best(stake):
        return imagined(Scripted(1, stake), 60, True)[1].policies[0, 1]

    assert share_of_the_best(0.1) == pytest.approx(share_of_the_best(1.0), abs=0.04)
    assert share_of_the_best(0.1) > 0.85


def test_an_end_absorbs_the_steps_after_it():
    replay = Replay(1, 1, [Symmetry([0], [0, 1, 2])])
    for at, seat in enumerate([2, 2, 0, 1, 2, 0]):
        ending = {"ended": at in (2, 4), "returns": [1, -1, 0]}
        replay.add(step_of([at], [-1, 1, 0], [0.5] * 3, answer=1, seat=seat, **ending), 1.0)
    first = ReplaySample(torch.zeros(50, dtype=torch.int64), torch.ones(50))
    batch = unrolled(replay, first, 5)
    assert batch.live[:, 0].tolist() == [True] * 3 + [False] * 3
    assert batch.values[:, 0].tolist() == [[0, 1, -1]] * 2 + [[1, -1, 0]] + [[0, 0, 0]] * 3
    assert batch.policies[:, 0].tolist() == [[0, 1, 0]] * 3 + [[0, 0, 0]] * 3
    assert batch.rewards[:, 0].tolist() == [[0, 0, 0]] * 2 + [[1, -1, 0]] + [[0, 0, 0]] * 2
    assert batch.prefixes[:, 0].tolist() == [[0, 0, 0]] * 2 + [[0, 1, -1]] * 3
    assert batch.turns[:2, 0].tolist() == [0, 1] and batch.movers[:3, 0].tolist() == [0, 0, 1]
    assert (batch.answers[:3] == 1).all()


def test_a_turned_line_of_play_keeps_its_answers_on_its_marks():
    game = shelf("tic_tac_toe")
    encoder, state = make_encoder("rules", game), game.start(0)
    replay = Replay(1, 1, find_symmetries(encoder))
    for answer in (1, 0, 5):
        features = encoder.encode([state.block], [state.seat])[0].tolist()
        replay.add(step_of(features, [0] * 9, [0, 0], answer=answer, seat=state.seat), 1.0)
        state = state.answer(answer)
    first = ReplaySample(torch.zeros(8, dtype=torch.int64), torch.ones(8))
    batch = unrolled(replay, first, 2)
    marks = (batch.features[..., :9] + batch.features[..., 9:18]).diff(dim=0)
    assert (marks.argmax(2) == batch.answers).all() and len(batch.answers.unique(dim=1).T) == 8


def test_the_primers_lines_mostly_hold_an_end_and_favour_the_answer_that_won():
    encoder = make_encoder("rules", shelf("connect_four"))
    endings = EndgameSampler(
        encoder, ONE_THREAD, find_symmetries(encoder), games=64, opening=18, seed=0
    )
    lines = endings.lines(200)
    assert 0.6 < (~lines.live[-1]).float().mean() < 0.9
    won = lines.rewards[..., 0] > 0
    assert torch.equal(lines.policies[:-1].argmax(2)[won], lines.answers[won])
    assert torch.equal(lines.values[:-1], lines.rewards) and won.sum() > 100
    assert endings.take_totals()[1] > 150 and endings.take_totals() == (0, 0, 0)


def test_latents_are_rescaled_and_each_step_halves_the_gradient(taught):
    learner = taught("muzero")
    batch, weight = batch_of(learner), learner.network.layers[0].weight
    latents = learner.latents(batch)
    assert latents.amin(2).detach() == pytest.approx(-3) and latents.amax(2).min() > 2.99
    plain = learner.model.represent(learner._inputs(batch.features[0]))
    for answers in batch.answers:
        plain = learner.model.advance(plain, answers)
    ours, whole = (torch.autograd.grad(z.square().sum(), weight)[0] for z in (latents[5], plain))
    assert 32 * ours == pytest.approx(whole, rel=1e-3, abs=1e-4) and whole.abs().max() > 0.01


@both
def test_the_model_that_plays_is_the_one_that_was_trained(name, taught, tmp_path):
    learner = taught(name, rounds=3)
    save_agent(tmp_path, learner.description, learner.weights())
    agent = load_agent(tmp_path, shelf("tic_tac_toe"))
    twin, acting = (
        model(agent.description, agent.weights),
        TorchEvaluator(learner.network, ONE_THREAD),
    )
    batch = batch_of(learner, 5)
    features = batch.features[0].numpy()
    latents, outputs = acting.first(features)
    assert twin.first(standardised(features, agent.weights))[0] == pytest.approx(latents, abs=1e-4)
    assert agent.outputs(features) == pytest.approx(outputs, abs=1e-4)
    hidden = np.pad(latents, [(0, 0), (0, twin.memory)])
    for step in zip(batch.answers.numpy(), batch.movers.numpy(), strict=True):
        found, (hidden, outputs) = twin.after(hidden, *step), acting.after(hidden, *step)
        assert found[0] == pytest.approx(hidden, abs=1e-4)
        assert found[1] == pytest.approx(outputs, abs=1e-4)


@both
def test_a_run_resumes_whole_and_its_agent_searches_after_an_edit(name, taught, tmp_path):
    game = kibitz.load("go", numbers={"size": 4})
    first, second = taught(name, game, rounds=2, priorities=True), taught(name, game, rounds=0)
    second.begin(first.state())
    assert torch.equal(first._adam._vector, second._adam._vector)
    save_agent(tmp_path, first.description, first.weights())
    edited = kibitz.load("go", numbers={"size": 5})
    with pytest.warns(ChangedRulesWarning):
        seat = kibitz.seat(f"agent:{tmp_path},sims=8", edited)
    assert seat.choose(edited.start(0).view(0)).move in edited.start(0).moves()


def test_a_run_that_was_stopped_in_its_primer_goes_on_with_it(taught):
    first = taught("muzero", rounds=0, primer=0.5)
    for progress, is_over in ((0.1, False), (0.6, True)):
        first.improve(progress)
        second = taught("muzero", rounds=0, primer=0.5)
        second.begin(first.state())
        second.improve(0.2)
        assert bool(second.shares[0].replay.written) == is_over


@both
def test_an_agent_to_begin_from_is_left_alone_while_the_aids_are_fitted(name, taught, tmp_path):
    first, second = taught(name), taught(name, rounds=0, primer=0.5, decay=0.0)
    save_agent(tmp_path, first.description, first.weights())
    warm_start(second, load_agent(tmp_path, shelf("tic_tac_toe")))
    decoder = second.aids["decoder"].clone()
    second.improve(0.0)
    assert second.shares[0].replay.written and not torch.equal(decoder, second.aids["decoder"])
    assert all(np.array_equal(first.weights()[n], each) for n, each in second.weights().items())


def test_consistency_pulls_imagined_latents_towards_real_ones_and_never_back(taught):
    learner = taught("efficientzero")
    batch, column = batch_of(learner, 64), learner.metrics.index("inconsistency")
    shuffled = batch.features.clone()
    shuffled[1:] = shuffled[1:].roll(1, 1)
    for _ in range(60):
        learner._adam.step(learner._adam.gradient(learner.unrolled_errors(batch)[0][column]), 0.01)
    lines = batch, batch._replace(features=shuffled)
    true, false = (learner.unrolled_errors(each)[0][column] for each in lines)
    assert true < 0.5 * false
    assert torch.autograd.grad(true, learner.network.actions)[0].abs().max() > 0

    imagined, real = (torch.randn(8, 16, requires_grad=True) for _ in range(2))
    learner.inconsistency(imagined, real).sum().backward()
    assert real.grad is None and imagined.grad.abs().max() > 0
    assert all(each.grad.abs().max() > 0 for name, each in learner.aids.items() if "pr" in name)


def test_a_value_prefix_remembers_a_result_that_its_latent_no_longer_shows(taught):
    learner = taught("efficientzero")
    batch, trunk = batch_of(learner, 2), torch.zeros(5, 2, 32)
    trunk[1, 0] = 1
    prefixes = torch.zeros(5, 2, 2)
    prefixes[1:, 0] = torch.tensor([1.0, -1.0])
    live = torch.ones(6, 2, dtype=torch.bool)
    live[2:, 0] = False
    batch = batch._replace(
        live=live, prefixes=prefixes, movers=torch.zeros(5, 2, dtype=torch.int64)
    )
    for _ in range(60):
        error = learner._result_errors(batch, trunk).mean()
        learner._adam.step(learner._adam.gradient(error), 0.02)
    assert error < 0.1 and learner.recipe.model == (16, 2 * MEMORY + 3, 5)


def test_efficientzero_searches_by_sequential_halving_and_muzero_by_puct(taught):
    def targets(name):
        learner = taught(name, rounds=0, simulations=2, opening=0)
        return learner.shares[0].actor.play(learner.network, 1)[0].policies

    visits, improved = targets("muzero"), targets("efficientzero")
    assert set(visits.unique().tolist()) <= {-1, 0, 0.5, 1}
    assert (improved != 0).all() and len(improved.unique()) > 20


def reanalysed(taught, progress):
    """Which positions got a new policy, which a new value, and the age of each."""
    learner = taught("efficientzero", rounds=4, steps=20, reuse=0.1)
    replay = learner.shares[0].replay
    rows = replay.rows_at(torch.arange(replay.depth)[:, None], torch.arange(replay.games))
    policies, targets = replay.kept.policies[rows], replay.targets[rows]
    for _ in range(5):
        learner.reanalyse(learner.shares[0], progress)
    assert torch.equal(policies < 0, replay.kept.policies[rows] < 0)
    return (policies != replay.kept.policies[rows]).any(2), (targets != replay.targets[rows]).any(2)


def test_reanalysis_renews_policies_of_every_age_and_is_part_of_each_round(taught, monkeypatch):
    policies, _ = reanalysed(taught, 0.0)
    assert policies[:REACH].any() and policies[REACH:].any()
    calls = []
    monkeypatch.setattr(efficientzero.EfficientZero, "reanalyse", lambda *given: calls.append(1))
    taught("efficientzero", rounds=2)
    assert len(calls) == 2


def test_search_values_replace_returns_only_where_stale_and_once_the_model_is_worth_it(taught):
    assert not reanalysed(taught, 0.0)[1].any()
    _, values = reanalysed(taught, 0.5)
    assert values[len(values) // 2 :].any() and not values[: len(values) // 2].any()


def test_answers_are_embedded_and_read_through_shared_weights(taught):
    learner = taught("efficientzero")
    latent, answers = torch.rand(1, 16).expand(9, -1), torch.arange(9)
    assert len(learner.model.advance(latent, answers).unique(dim=0)) == 9
    with torch.no_grad():
        learner.network.layers[3].weight[:, 16:] = 0
    assert len(learner.model.advance(latent, answers).round(decimals=4).unique(dim=0)) == 1
