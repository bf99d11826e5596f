import importlib.util
from pathlib import Path

import pytest
import torch
from cuda import pathfinder

import kibitz
from gpu import recording
from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.envs import vector_env
from kibitz.gpu.arguments import flatten
from kibitz.gpu.batch import GpuBatch
from kibitz.learn.fitting.graphs import Graphed
from kibitz.learn.hardware import Hardware, choose_hardware
from kibitz.learn.learners import ppo, sb3
from kibitz.learn.playing.actors import ActorSettings
from kibitz.learn.playing.gpu_actor import GpuActor
from learning import method_for
from support import shelf

CPU = torch.device("cpu")


@pytest.fixture
def gpu_in_sight(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "A GPU")


def test_an_environment_asks_for_a_device_that_there_is(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(kibitz.KibitzError, match='no CUDA GPU here; use device="cpu"'):
        vector_env(shelf("tic_tac_toe"), 2, device="cuda")
    with pytest.raises(kibitz.KibitzError, match='"cpu" or "cuda", not \'gpu\''):
        vector_env(shelf("tic_tac_toe"), 2, device="gpu")


def test_auto_puts_only_the_network_on_the_gpu_and_says_so(gpu_in_sight):
    hardware = choose_hardware("auto", 2)
    assert not hardware.games_on_gpu
    assert "(A GPU) in float32 for the network only, with the games on 2 threads" in str(hardware)


def test_what_is_missing_is_named(gpu_in_sight, monkeypatch):
    def missing(name):
        raise pathfinder.DynamicLibNotFoundError(name)

    monkeypatch.setattr(pathfinder, "load_nvidia_dynamic_lib", missing)
    monkeypatch.setattr("kibitz.gpu.device.numba_cuda", lambda: None)
    with pytest.raises(kibitz.KibitzError, match=r"need CUDA's nvvm: pip install .*\[cuda\]"):
        choose_hardware("cuda")


def test_without_numba_cuda_it_says_what_to_install(gpu_in_sight, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(kibitz.KibitzError, match=r"need numba-cuda: pip install .*\[cuda\]"):
        choose_hardware("cuda")


def test_what_runs_in_python_is_refused():
    game = shelf("tic_tac_toe")
    with pytest.raises(kibitz.KibitzError, match="encoder of your own"):
        GpuBatch(Encoder("mine", game, ("one",), address=1), 2, CPU)
    gpu = Hardware(CPU, torch.float32, 1, games_on_gpu=True)
    with pytest.raises(kibitz.KibitzError, match="--opponent needs --device auto"):
        ppo.make(method_for(game, opponent="random"), gpu, None, 0)
    with pytest.raises(kibitz.KibitzError, match="sb3 plays its games on the CPU"):
        sb3.StockPPO(method_for(game), gpu, 0)
    with pytest.raises(kibitz.KibitzError, match="learned model runs on the CPU"):
        GpuActor(
            make_encoder("rules", game), gpu, ActorSettings(2, 2, False, 1, 0.1, 0, model=(8, 1)), 0
        )
    module = kibitz.load(Path(__file__).parents[2] / "examples/quarry.py")
    with pytest.raises(kibitz.KibitzError, match="playing on the GPU needs a rules file"):
        GpuBatch(make_encoder("rules", module), 2, CPU)


@pytest.mark.parametrize(
    "tensor", [torch.zeros(3, 4), torch.zeros(2, 8)[:, ::2], torch.zeros(2, 4, device="meta")]
)
def test_a_tensor_that_a_kernel_would_misread_is_refused(tensor):
    with pytest.raises(ValueError, match="2 contiguous rows on cpu"):
        flatten(tensor, 2, CPU, [])


def test_a_graph_takes_new_tensors_and_numbers_of_the_same_shapes():
    calls = []
    graphed = Graphed(lambda x, y: calls.append(1) or x * y, capture=True)
    with recording.graphs():
        products = [graphed(torch.tensor([n, 1.0]), n).tolist() for n in range(8)]
        with pytest.raises(ValueError, match="a graph was made for"):
            graphed(torch.zeros(1), 1)
    assert products == [[n * n, n] for n in range(8)]
    assert len(calls) == 4


@pytest.mark.parametrize("step", [torch.nonzero, lambda x: x * x.sum().item(), lambda x: x[x > 0]])
def test_the_stand_in_for_graphs_refuses_what_a_real_one_would(step):
    with pytest.raises(RuntimeError, match="cannot be captured"), recording.Graph():
        step(torch.ones(2))
