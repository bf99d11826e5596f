import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from gpu import cases
from gpu.stand_in import needs_toolkit
from gpu.twins import compare_actors, compare_envs, compare_roll_outs
from kibitz.learn.hardware import choose_hardware
from support import shelf

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def run_cases(mode, **variables):
    done = subprocess.run(
        [sys.executable, "-m", "gpu.cases", mode],
        cwd=Path(__file__).parent.parent,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_under_the_simulator():
    passed = run_cases("simulator", NUMBA_ENABLE_CUDASIM="1")
    assert passed.split() == [case.__name__ for case in cases.CASES]


@needs_toolkit
def test_every_kernel_links_for_sm_90_and_its_compiled_code_matches_the_cpu():
    assert run_cases("stand-in").strip() == "9 kernels, and a larger stack: True"


@needs_gpu
@pytest.mark.parametrize("case", cases.CASES)
def test_on_a_gpu(case):
    case(choose_hardware("cuda"))


@needs_gpu
@pytest.mark.parametrize("name", ["connect_four", "go", "chess", "skirmish", "jaipur"])
def test_shelf_games_on_a_gpu(name):
    gpu, game = choose_hardware("cuda"), shelf(name)
    compare_envs(game, games=1000, steps=200)
    compare_roll_outs(gpu, game, games=40, steps=16)
    if not game.has_secrets:
        compare_actors(gpu, game, games=40, simulations=16, steps=2, primer=True)
