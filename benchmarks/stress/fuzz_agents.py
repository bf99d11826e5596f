"""Damaged agents, runs and ladders. Checksums are mostly repaired, to get past them."""

import contextlib
import dataclasses
import itertools
import json
import os
import shutil
import sys

import campaign
import damage
import numpy as np

import kibitz
from kibitz import arena
from kibitz.agents import files, shipped
from kibitz.agents.description import MODELS
from kibitz.learn.folder import TRAINING
from kibitz.learn.hardware import choose_hardware
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.plot import draw
from kibitz.learn.rating import RATINGS, rate_run
from kibitz.learn.training import train
from kibitz.runtime.shelf import SHELF
from kibitz.seats import seat

GAMES = ("kuhn_poker", "tic_tac_toe", "connect_four", "quarry", "go")
WORDS = ["mlp", "tanh_mlp", "residual", "conv", *MODELS, "own:Net", "rules", "terms", "counts"]
WORDS += ["planes", "ppo", "alphazero", "muzero", "network", "encoder", "F16", "I8", "BF16", "BOOL"]
SPECS = ["random", "mcts:0", "mcts:2", "policy:none", "agent:shelf", "agent:.", "agent:.,sims=x"]
TYPES = [np.float16, np.float64, np.int8, np.uint64, np.bool_, np.complex64]


def with_a_damaged_tensor(tensors, rng):
    name = rng.choice(sorted(tensors))
    tensor, rest = tensors[name].astype(np.float32), dict(tensors)
    with np.errstate(all="ignore"):
        match rng.randrange(7):
            case 0:
                del rest[name]
                return rest
            case 1:
                name = (
                    damage.in_text(name, rng, ["0", "7", "bias"]).encode(errors="replace").decode()
                )
            case 2:
                tensor = rng.choice([tensor.T, tensor[1:], tensor[:0], tensor[None], tensor.sum()])
            case 3:
                tensor = (tensor * np.float64(rng.choice([1, 1e300]))).astype(rng.choice(TYPES))
            case 4:
                tensor = tensor * rng.choice([0, -1, 1e3, 1e6, 1e12, 1e20, 1e37])
            case _:
                tensor.flat[rng.randrange(tensor.size)] = rng.choice([np.nan, np.inf, 3e38, -1e9])
    return rest | {name: np.array(tensor, order="C")}


def damage_tensors(path, rng):
    data, chance = path.read_bytes(), rng.random()
    tensors, notes = files.read_tensors(path)
    if chance < 0.1:
        path.write_bytes(damage.in_bytes(data, rng))
    elif chance < 0.25:
        end = 8 + int.from_bytes(data[:8], "little")
        header = damage.in_json_file(data[8:end], rng, WORDS)
        path.write_bytes(len(header).to_bytes(8, "little") + header + data[end:])
    elif chance < 0.3:
        files.write_tensors(path, tensors, dict(damage.in_list(sorted(notes.items()), rng)))
    elif chance < 0.75 and "ledger" in notes:
        key = rng.choice(["ledger", "description"])
        text = damage.in_json_file(notes[key].encode(), rng, WORDS).decode(errors="replace")
        files.write_tensors(path, tensors, notes | {key: text})
    else:
        files.write_tensors(path, with_a_damaged_tensor(tensors, rng), notes)


def damage_json(path, rng, words=WORDS):
    path.write_bytes(damage.in_json_file(path.read_bytes(), rng, words))


def refit_weights(folder, rng):
    """New weights that belong with whatever the description now says."""
    description, generator = (
        files.read_description(folder),
        np.random.default_rng(rng.getrandbits(32)),
    )
    shapes = description.shapes()
    if all(0 <= length < 2000 for shape in shapes.values() for length in shape):
        weights = {name: generator.random(shape, np.float32) / 9 for name, shape in shapes.items()}
        files.save_agent(folder, description, weights)


class Cases:
    def __init__(self, folder):
        self.work, self.hardware = folder / "work", choose_hardware("cpu", 1)
        self.games = {name: kibitz.load(name) for name in GAMES}
        self.agents = [(game, SHELF / name / "agent") for name, game in self.games.items()]
        game, model = self.games["tic_tac_toe"], files.read_description(SHELF / "tic_tac_toe/agent")
        for network in MODELS:
            described = dataclasses.replace(model, network=network, hidden=[8] * 3)
            ones = {name: np.ones(shape, np.float32) for name, shape in described.shapes().items()}
            files.save_agent(folder / network, described, ones)
            self.agents.append((game, folder / network))
        self.runs = [(self.games["kuhn_poker"], folder / "ppo"), (game, folder / "alphazero")]
        for game, run in self.runs:
            ledger = self.train(game, run, TrainingPlan(minutes=3 / 60, size=(8, 1), seed=0))
            rate_run(game, run, ledger, workers=1)
        for game, agent in self.agents:  # no case then waits for a compiler
            self.play(game, f"agent:{agent},sims=4")
        game = self.games["kuhn_poker"]
        rating = arena.rate(game, "agent:shelf,temperature=1", games=8, workers=1)
        arena.ladder.add_rung(game, SHELF / "kuhn_poker/agent", rating)
        self.ladder = shutil.copytree(arena.ladder.folder(game), folder / "ladder")

    def train(self, game, folder, plan, rounds=9):
        """By a clock that takes a second for each round."""
        clock, done = itertools.count().__next__, itertools.count()
        return train(
            game, folder, plan, self.hardware, clock=clock, stopped=lambda: next(done) >= rounds
        )

    def copy(self, sample, to):
        shutil.rmtree(to, ignore_errors=True)
        return shutil.copytree(sample, to)

    def agent(self, rng):
        game, sample = rng.choice(self.agents)
        folder, chance = self.copy(sample, self.work), rng.random()
        if chance < 0.45:
            damage_tensors(folder / files.WEIGHTS, rng)
        elif chance < 0.5 and (folder / shipped.ORIGIN).exists():
            damage_json(folder / shipped.ORIGIN, rng)
        else:
            damage_json(folder / files.DESCRIPTION, rng)
            if rng.random() < 0.6:
                refit_weights(folder, rng)
        options = rng.choice(["", "", ",sims=4", shipped.best_options(folder) or ""])
        self.play(game, f"agent:{folder}{options}")

    def play(self, game, spec):
        player, state = seat(spec, game), game.start(0)
        for _ in range(2):
            view = state.view(state.seat)
            json.dumps(dataclasses.asdict(player.evaluate(view)), allow_nan=False)
            for answer in player.choose(view).answers:
                state = state.answer(answer)
            if state.over:
                break

    def run(self, rng):
        game, sample = rng.choice(self.runs)
        folder = self.copy(sample, self.work)
        if rng.random() < 0.9:
            damage_tensors(folder / TRAINING, rng)
        else:
            damage_json(folder / RATINGS, rng)
        plan = TrainingPlan(minutes=rng.choice([None, 1]), resume=True)
        ledger = self.train(game, folder, plan, rounds=int(rng.random() < 0.3))
        json.dumps(dataclasses.asdict(ledger), allow_nan=False)
        if ledger.seconds <= 3 and rng.random() < 0.5:  # nothing is new, so no games are played
            draw(folder, game.title, rate_run(game, folder, ledger, workers=1))
        self.play(game, f"agent:{folder}")

    def rungs(self, rng):
        game = self.games["kuhn_poker"]
        folder = self.copy(self.ladder, arena.ladder.folder(game))
        listed = [folder / "ladder.json", rng.choice(sorted(folder.glob("*/rung.json")))]
        damage_json(rng.choices(listed, [3, 1])[0], rng, SPECS)
        try:
            near = rng.choice(arena.ladder.load(game, workers=1)).rating
            rating = arena.rate(game, "policy:first", games=8, near=near, workers=1)
            json.dumps(dataclasses.asdict(rating), allow_nan=False)
        finally:
            self.copy(self.ladder, folder)

    def case(self, rng):
        kinds = {"agent": self.agent, "run": self.run, "ladder": self.rungs}
        kind = rng.choices(list(kinds), [7, 1, 2])[0]
        try:
            kinds[kind](rng)
        except kibitz.KibitzError as error:
            return f"{kind} {campaign.refused(error)}"
        return f"{kind} used"


@contextlib.contextmanager
def fuzzer(folder):
    os.environ["KIBITZ_CACHE"] = str(folder / "cache")  # which holds the ladders too
    yield Cases(folder).case


if __name__ == "__main__":
    sys.exit(campaign.run(__doc__, fuzzer))
