"""Every name that the user docs show. `python tests/released/surface.py` lists new ones."""

import dataclasses
import inspect
import re
import sys
import typing
from pathlib import Path
from unittest.mock import Mock

import gymnasium
import pettingzoo
import typer.main

sys.path.append(str(Path(__file__).parent.parent))

import kibitz
import kibitz.envs
from kibitz import seats
from kibitz.agents.encoders import ENCODERS
from kibitz.cli import app
from kibitz.errors import Problem, Span
from kibitz.lab import detectors
from kibitz.learn import learners
from kibitz.learn.bodies import SIZES
from kibitz.learn.hardware import DEVICES
from kibitz.lowering.registry import vocabulary
from kibitz.seats import agent, chat, llm
from kibitz.seats.base import Considered
from kibitz.server import messages, refusals
from kibitz.server.app import make_app
from kibitz.studio.gates import GATES
from released.shown import is_shown

LIST = Path(__file__).with_name("surface.txt")


def _arguments(name, function):
    """A line for each, with its place if it has one, so that adding an argument changes none."""
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, each in enumerate(given, 1):
        where = "keyword" if each.kind is each.KEYWORD_ONLY else place
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name}({where}: {each.name}{default})"


def _members(name, thing, inherited=object):
    for member in dir(thing):
        if is_shown(f"{name}.{member}") and not hasattr(inherited, member):
            yield f"{name}.{member}"
            if inspect.ismethod(method := getattr(thing, member)):
                yield from _arguments(f"{name}.{member}", method)


def _python():
    for module in (kibitz, kibitz.envs):
        for name in module.__all__:
            yield f"{module.__name__}.{name}"
            if inspect.isfunction(function := getattr(module, name)):
                yield from _arguments(f"{module.__name__}.{name}", function)
    game = kibitz.load("tic_tac_toe")
    view, seat = game.start(0).view(0), kibitz.seat("random", game)
    things = {
        **{"Game": game, "State": game.start(0), "View": view, "Playouts": game.playouts(1)},
        **{"Seat": seat, "Decision": seat.choose(view)},
        "Evaluation": kibitz.seat("agent:shelf", game).evaluate(view),
    }
    for name, thing in things.items():
        yield from _members(name, thing)
    yield from _members("RulesError", kibitz.RulesError([]), Exception)
    for kind in (Considered, Problem, Span):
        fields = (f"{kind.__name__}.{field.name}" for field in dataclasses.fields(kind))
        yield from filter(is_shown, fields)
    yield from _members("aec_env", kibitz.envs.aec_env(game), pettingzoo.AECEnv)
    yield from _members("gym_env", kibitz.envs.gym_env(game), gymnasium.Env)
    batch = kibitz.envs.vector_env(game, 1)
    yield from _members("vector_env", batch, gymnasium.vector.VectorEnv)
    yield from (f"seat {form}" for _, form in seats._KINDS.values())


def commands(command=None, name="kibitz"):
    command = command or typer.main.get_command(app)
    yield name, command
    for word, each in getattr(command, "commands", {}).items():
        yield from commands(each, f"{name} {word}")


def _command_line():
    for name, command in commands():
        yield name
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        yield from (f"{name} {place}: {each.metavar}" for place, each in enumerate(arguments, 1))
        for option in (each for each in command.params if each not in arguments):
            yield from (f"{name} {flag}" for flag in (*option.opts, *option.secondary_opts))


def _server():
    for route in make_app(Mock()).routes:
        if route.path != "/static":  # the page's own files
            yield f"{' '.join(getattr(route, 'methods', ['WebSocket']))} {route.path}"
    for message in typing.get_args(messages.Message):
        (kind,) = typing.get_args(message.model_fields["type"].annotation)
        yield from (f"message {kind}.{key}" for key in message.model_fields if key != "type")
    for name, model in (("TableOrder", messages.NewTable), ("SeatOrder", messages.NewSeat)):
        yield from (f"{name}.{key}" for key in model.model_fields)


def _choices():
    """The words that arguments, seats and rules files take."""
    source = "".join(path.read_text("utf-8") for path in Path(kibitz.__file__).parent.rglob("*.py"))
    language = vocabulary()
    lists = {
        **{"shelf": kibitz.games(), "detector": detectors.names(), "gate": GATES},
        **{"learner": learners.names(), "encoder": ENCODERS, "body": SIZES, "device": DEVICES},
        **{"agent option": agent._OPTIONS, "llm option": (*chat.OPTIONS, *llm.OPTIONS)},
        **{"grim function": language.functions, "grim name": language.names},
        **{f"grim step {name}": ["when", *each.keys] for name, each in language.steps.items()},
        "environment": re.findall(r'"(KIBITZ_[A-Z_]+)"', source),
        "refusal": refusals._STATUSES,
    }
    return (f"{kind} {word}" for kind, words in lists.items() for word in words)


def public_names():
    return {*_python(), *_command_line(), *_server(), *_choices()}


def listed():
    return set(LIST.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    names = sorted(listed() | public_names())
    LIST.write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
