import ctypes

import numpy as np
import pytest
import torch

import kibitz
from kibitz.agents import encoders
from kibitz.agents.agent import Agent, load_agent
from kibitz.agents.files import save_agent
from kibitz.learn.bodies import Body
from kibitz.learn.fitting.adam import Adam
from kibitz.learn.hardware import choose_hardware
from kibitz.seats.agent import AgentSeat
from long_lists import discarding

COUNTING = """
game: {name: Counting, players: 2}
variables:
  total: {max: 3}
actions:
  one: {steps: [total += 1]}
  two: {steps: [total += 2]}
flow:
  - turns: {actions: [one, two]}
"""


@pytest.fixture(scope="module")
def jaipur():
    return kibitz.load("jaipur")


def sharpened(learner):
    """An untrained network is uniform, which would hide a mix-up of answers."""
    with torch.no_grad():
        learner.network.layers[-1].weight.mul_(100)
    return learner


@pytest.mark.parametrize(("dtype", "error"), [(torch.float32, 1e-4), (torch.bfloat16, 0.05)])
def test_before_any_update_the_ratio_is_one_and_illegal_mass_is_zero(
    jaipur, learner_for, dtype, error
):
    learner = sharpened(learner_for(jaipur, dtype=dtype))
    share = learner.shares[0]
    for _ in range(2):  # the second window holds decisions carried over from the first
        share.play(learner.network, 0.9)
        [batch] = share.minibatches(1)
        log_chances = learner.policy(batch)[0].detach()
        ratio = (log_chances.gather(1, batch.chosen[:, None])[:, 0] - batch.log_chance).exp()
        assert (ratio - 1).abs().max() < error
        assert batch.padding.any()
        assert log_chances.exp()[batch.padding].sum() == 0
        assert (~batch.padding).sum(1).min() >= 2  # forced questions are skipped


def test_self_play_sees_what_the_engine_offers_and_judges_each_decision_once(jaipur, learner_for):
    learner = learner_for(jaipur)
    share, judged = learner.shares[0], 0
    for _ in range(5):
        share.play(learner.network, 0.9)
        judged += len(share.judged)
    games = share.games
    assert judged + (share._waiting >= 0).sum() == 5 * 16 * len(games.states)
    for index in range(4):
        state = jaipur.start(int(games.seeds[index]))
        for answer in games.trails[index, : games.lengths[index]]:
            state = state.answer(answer)
        assert state.block == games.states[index].tobytes()
        assert state.answers() == games.legal[index, : games.options[index]].tolist()


def test_the_acting_network_is_the_trained_one(jaipur, learner_for, tmp_path):
    learner = sharpened(learner_for(jaipur))
    for _ in range(3):
        learner.improve(0)
    save_agent(tmp_path, learner.description, learner.weights())
    share, native = learner.shares[1], jaipur.entry_points
    blocks = [row.tobytes() for row in share.games.states]
    seats = [block[native.seat_at] for block in blocks]
    views = [native.changed("sample", *each, 0)[0] for each in zip(blocks, seats, strict=True)]
    logits, values = load_agent(tmp_path, jaipur).evaluate(views, seats)

    share.play(learner.network, 0.9)
    first = jaipur.players  # the slot in which those very positions were played
    outputs = learner.network(share.inputs[first]).detach().numpy()
    assert set(seats) == {0, 1}
    assert logits == pytest.approx(outputs[:, :-2], abs=1e-4)
    own = values[np.arange(len(seats)), seats]
    assert own == pytest.approx(share.window.values[first, :, 0], abs=1e-4)


def test_it_learns_among_a_billion_moves(learner_for):
    learner = learner_for(discarding())
    before = {name: np.array(each) for name, each in learner.weights().items()}
    for _ in range(3):
        learner.improve(0)
    after = learner.weights()
    assert all(np.isfinite(each).all() for each in after.values())
    assert any((after[name] != each).any() for name, each in before.items())


def test_inputs_are_standardised(jaipur, learner_for):
    learner = learner_for(jaipur, games=512)
    share = learner.shares[0]
    share.play(learner.network, 0.9)
    inputs = share.inputs[2:, :, learner.description.features.index("score[me]")]
    assert abs(inputs.mean()) < 0.2
    assert 0.8 < inputs.std() < 1.2


def test_games_in_a_batch_differ_and_either_seat_is_asked(jaipur, learner_for):
    learner = learner_for(jaipur)
    shares = learner.shares
    for share in shares:
        share.play(learner.network, 0.9)
    assert len({int(seed) for share in shares for seed in share.games.seeds}) == 64
    assert len({row.tobytes() for share in shares for row in share.games.features}) == 64
    assert 0.3 < np.mean([share.window.seat[2:] for share in shares]) < 0.7


def test_a_seed_decides_everything(jaipur, learner_for):
    def weights(seed):
        learner = learner_for(jaipur, seed=seed)
        for _ in range(3):
            learner.improve(0)
        return b"".join(each.tobytes() for each in learner.weights().values())

    assert weights(1) == weights(1) != weights(2)


def test_it_learns_to_stop_losing_at_tic_tac_toe(learner_for):
    game = kibitz.load("tic_tac_toe")
    learner = learner_for(game, games=256, body=Body("mlp", (64, 2)), minibatch=512)
    for done in range(160):
        learner.improve(done / 160)
    agent = Agent(learner.description, learner.weights(), learner.shares[0].encoder)
    players, results = [AgentSeat("agent", agent, 0, 0), kibitz.seat("random", game)], []
    for index in range(100):
        state = game.start(index)
        while not state.over:
            state = state.play(
                players[(state.seat + index) % 2].choose(state.view(state.seat)).move
            )
        results.append(state.returns[index % 2])
    assert results.count(1) >= 70  # random play wins 44
    assert results.count(-1) <= 3


@pytest.mark.parametrize("name", kibitz.games())
def test_every_game_trains_at_its_largest_table(name, learner_for):
    game = kibitz.load(name)
    game = kibitz.load(name, players=max(game.player_counts))
    learner = learner_for(game, games=16, steps=8)
    before = learner.weights()
    lessons = [learner.improve(0) for _ in range(4)]
    assert sum(stats.decisions for stats in lessons) >= 16 * (32 - game.players)
    for key, after in learner.weights().items():
        assert np.isfinite(after).all()
        assert (after != before[key]).any() == key.startswith("layers")

    # Self-play encodes true states, which is fair only if a seat's view gives the same numbers.
    native, share = game.entry_points, learner.shares[0]
    for _ in range(10):
        share.play(learner.network, 0.9)
        blocks = [row.tobytes() for row in share.games.states]
        seats = [block[native.seat_at] for block in blocks]
        views = [native.changed("sample", *each, 5)[0] for each in zip(blocks, seats, strict=True)]
        assert (share.encoder.encode(blocks, seats) == share.encoder.encode(views, seats)).all()


def test_cut_off_games_are_counted_and_worth_nothing_even_at_eight_seats(load_text, learner_for):
    endless = COUNTING.replace("players: 2", "players: 8, move_cap: 20").replace("3}", "100}")
    learner = learner_for(load_text(endless))
    stats = learner.improve(0)
    assert stats.games == stats.cut_off > 0
    window = learner.shares[0].window
    assert not window.returns[window.ended].any()


def test_a_rule_that_only_good_play_breaks_is_reported_with_the_way_to_it(load_text, learner_for):
    rules = COUNTING.replace("max: 3", "max: 39").replace("two]}", "two], limit: 20}")
    learner = learner_for(load_text(rules))
    with torch.no_grad():
        learner.network.layers[-1].bias[1] = 50  # always two
    route = r"(?s)tiny\.grim:\d+.*above its max.*from seed \d+ by the moves (two; ){19}two$"
    with pytest.raises(kibitz.RulesError, match=route):
        for _ in range(4):
            learner.improve(0)


def test_a_game_without_choices_is_refused(load_text, learner_for):
    rules = COUNTING.replace("two: {", "two: {when: total > 2, ").replace(
        "two]}", "two], limit: 2}"
    )
    with pytest.raises(kibitz.KibitzError, match="nobody has a choice"):
        learner_for(load_text(rules))


def test_a_big_game_plays_fewer_at_once(jaipur, learner_for):
    shares = learner_for(jaipur, memory=300_000).shares
    assert 150_000 < sum(each.inputs.nbytes + each.window.legal.nbytes for each in shares) < 300_000


def test_another_encoder_can_be_swapped_in(learner_for, monkeypatch, tmp_path):
    @ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p)
    def only_the_seat(state, seat, out):
        ctypes.c_int32.from_address(out).value = seat
        return 0

    address = ctypes.cast(only_the_seat, ctypes.c_void_p).value
    monkeypatch.setitem(
        encoders.ENCODERS, "seat", lambda g: encoders.Encoder("seat", g, ("seat",), address)
    )
    game = kibitz.load("tic_tac_toe")
    learner = learner_for(game, encoder=encoders.make_encoder("seat", game))
    for _ in range(20):
        learner.improve(0)
    save_agent(tmp_path, learner.description, learner.weights())
    agent = load_agent(tmp_path, game)
    _, values = agent.evaluate([game.start(0).block] * 2, [0, 1])
    assert agent.description.features == ["seat"]
    assert values[0, 0] > 0 > values[1, 1]  # all it can know is that going first is better


def test_adam_agrees_with_pytorchs():
    ours, theirs = (torch.linspace(-1, 1, 6).reshape(2, 3).requires_grad_() for _ in range(2))
    adam, reference = Adam([ours], (0.9, 0.99)), torch.optim.Adam([theirs], 0.01, (0.9, 0.99))
    for _ in range(20):
        adam.step(adam.gradient((ours**4).sum()), 0.01)
        reference.zero_grad()
        (theirs**4).sum().backward()
        reference.step()
    assert torch.allclose(ours, theirs, atol=1e-5)


def test_the_device_is_chosen_and_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert str(choose_hardware("auto", 2)).startswith("the CPU")
    with pytest.raises(kibitz.KibitzError, match="no CUDA GPU"):
        choose_hardware("cuda")
    with pytest.raises(kibitz.KibitzError, match='no device "tpu"'):
        choose_hardware("tpu")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert choose_hardware("auto").device.type == "cuda"
    assert choose_hardware("cpu").device.type == "cpu"
