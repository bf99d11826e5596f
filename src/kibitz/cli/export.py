"""`export`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

from kibitz.cli import completion, options
from kibitz.cli.options import argument, option, say
from kibitz.errors import KibitzError
from kibitz.plurals import many


def export(
    game: options.GameName,
    spec: Annotated[
        str, argument("SPEC", "The agent, as agent:DIR or agent:shelf.", completion.seats)
    ],
    out: Annotated[
        Path | None, option("--out FILE", "A new file; by default, the game's name with .onnx.")
    ] = None,
    players: options.Players = None,
    settings: options.Settings = None,
    as_json: options.AsJson = False,
) -> None:
    """Write an agent's network as an ONNX model."""
    loaded = options.load_game(game, players, settings)
    out = out or Path(f"{loaded.name}.onnx")
    if os.path.lexists(out):
        raise KibitzError(f"{out} already exists; choose another --out")
    kind, _, words = spec.strip().partition(":")
    if kind != "agent":
        raise KibitzError(f'only an agent can be exported, as agent:DIR, not "{spec}"')

    from kibitz.agents.description import AFTERSTATE
    from kibitz.learn.onnx_export import to_onnx
    from kibitz.seats import agent as agent_seats
    from kibitz.writing import write_new

    if extra := set(agent_seats.path_and_options(words)[1]) - {"trust"}:
        raise KibitzError(f"a model holds only the network, so leave out {min(extra)}")
    agent = agent_seats.make(words, loaded, 0).agent
    with options.in_play():
        write_new(out, to_onnx(agent))
    features, answers = len(agent.inputs.features), len(loaded.answer_names)
    if as_json:
        sizes = {"encoder": agent.inputs.name, "features": features, "actions": answers}
        options.print_json({**options.about(loaded), "model": str(out), **sizes})
    else:
        is_of_values = agent.description.network == AFTERSTATE
        first = many(loaded.players, "lead") if is_of_values else many(answers, "logit")
        say(
            f"Wrote {out}. It reads {many(features, 'feature')} of the encoder "
            f'"{agent.inputs.name}", and gives {first} '
            f"and {many(loaded.players, 'value')}."
        )
