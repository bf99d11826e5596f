import json

import numpy as np
import pytest

import kibitz
from kibitz.agents import own_code
from kibitz.agents.agent import Agent
from kibitz.agents.encoders import make_encoder
from kibitz.agents.files import save_agent
from kibitz.agents.network import make_network
from kibitz.learn import onnx_export
from kibitz.learn.bodies import Body, describe, named
from kibitz.learn.export import self_play
from support import shelf

onnxruntime = pytest.importorskip("onnxruntime")

OWN = """
from torch import nn

def tower(features, outputs):
    layers = nn.Linear(features, 8), nn.BatchNorm1d(8), nn.GELU(), nn.Dropout(0.5)
    return nn.Sequential(*layers, nn.Linear(8, outputs))

class Moody(nn.Linear):
    def forward(self, inputs):
        return super().forward(inputs if inputs.sum() > 0 else -inputs)

def moves(view):
    return [view.move_count / 8, 1]
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "data"))
    (tmp_path / "mine.py").write_text(OWN)
    return tmp_path / "mine.py"


def agent_of(encoder, body, description=None):
    """An agent with random weights, and inputs scaled so that some are clipped."""
    description, lots = description or describe("ppo", encoder, body), np.random.default_rng(0)
    weights = {
        name: np.array(each + lots.uniform(-0.2, 0.2, each.shape), np.float32)
        for name, each in make_network(description).weights().items()
    }
    weights["scale"][0] = 500
    return Agent(description, weights, encoder)


def check_plays_alike(content, agent):
    """On exported self-play, the model gives the policy that the agent played by."""
    session, played = onnxruntime.InferenceSession(content), self_play(agent, 2, 1)
    logits, values = session.run(["logits", "values"], {"observation": played["observation"]})
    weights = np.exp(logits - logits.max(1, keepdims=True)) * played["action_mask"]
    np.testing.assert_allclose(weights / weights.sum(1, keepdims=True), played["policy"], atol=1e-4)
    features = (played["observation"] * agent.encoder.unit).round().astype(np.int32)
    wanted = agent.outputs(features)[:, -agent.game.players :]
    np.testing.assert_allclose(values, wanted, atol=1e-3)
    names = session.get_modelmeta().custom_metadata_map
    for key in ("feature_names", "action_names"):
        assert json.loads(names[key]) == played[key].tolist()
    assert b"kibitz/" not in content and b"site-packages" not in content


@pytest.mark.parametrize("kind", ["residual", "conv", "tanh_mlp"])
def test_a_model_plays_as_its_agent(kind):
    agent = agent_of(make_encoder("terms", shelf("tic_tac_toe")), Body(kind, (8, 1)))
    check_plays_alike(onnx_export.to_onnx(agent), agent)


def test_a_model_is_fitted_to_the_rules_that_it_is_exported_for():
    trained = describe("ppo", make_encoder("rules", shelf("hanabi", 2)), Body("mlp", (8, 1)))
    agent = agent_of(make_encoder("rules", shelf("hanabi", 3)), None, trained)
    check_plays_alike(onnx_export.to_onnx(agent), agent)


def test_the_command_exports_a_users_own_network_and_encoder(run, mine, tmp_path):
    source = own_code.adopt(f"{mine}:moves")[1]
    encoder = make_encoder("own:moves", shelf("tic_tac_toe"), source)
    agent = agent_of(encoder, named(f"{mine}:tower"))
    save_agent(tmp_path / "run", agent.description, agent.weights)
    done = json.loads(run("export", "tic_tac_toe", "agent:run", "--json").out)
    assert (done["model"], done["features"]) == ("tic_tac_toe.onnx", 2)
    check_plays_alike((tmp_path / done["model"]).read_bytes(), agent)


def test_a_network_that_branches_on_its_inputs_is_refused(mine):
    agent = agent_of(make_encoder("rules", shelf("tic_tac_toe")), named(f"{mine}:Moody"))
    with pytest.raises(kibitz.KibitzError, match='"own:Moody" cannot be exported'):
        onnx_export.to_onnx(agent)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("random", "only an agent"),
        ("agent:nowhere", "nowhere"),
        ("agent:shelf,sims=8", "leave out sims"),
        ("agent:shelf --out kept.onnx", "already exists"),
        ("agent:shelf", "needs the extra onnx"),
    ],
)
def test_what_cannot_be_exported_is_refused(run, tmp_path, monkeypatch, words, message):
    monkeypatch.setattr(onnx_export, "_PACKAGES", ("a_missing_package",))
    (tmp_path / "kept.onnx").write_text("mine")
    done = run("export", "connect_four", *words.split())
    assert done.code == 2 and message in done.err
    assert [path.read_text() for path in tmp_path.glob("*.onnx")] == ["mine"]
