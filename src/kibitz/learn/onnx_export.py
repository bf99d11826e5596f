"""An agent's network as an ONNX model, which runs without Kibitz or PyTorch."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import io
import json
import logging
import warnings
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kibitz.agents.agent import Agent, ValueAgent
from kibitz.agents.network import make_network
from kibitz.agents.refitting import INPUT_LIMIT, positions
from kibitz.errors import KibitzError
from kibitz.learn import onnx_values

INPUT, OUTPUTS = "observation", ("logits", "values")

_PACKAGES = "onnx", "onnxscript", "onnxruntime"
_POSITIONS = 24  # in which the model is checked
_TOLERANCE = 1e-3


class _WholeAgent(nn.Module):
    """`Agent.outputs` in PyTorch: from an environment's observations to logits and values."""

    sources: Tensor
    blank: Tensor
    rows: Tensor
    seats: Tensor

    def __init__(self, agent: Agent) -> None:
        super().__init__()
        description, names = agent.description, agent.names
        self.network = make_network(description)
        self.network.set_weights(agent.weights)
        self._unit, self._answers = agent.encoder.unit, len(description.answers)
        self._has_same_features = names.has_same_features
        self._has_same_answers = list(agent.game.answer_names) == description.answers
        constants = {
            "sources": positions(description.features, agent.encoder.features),
            "blank": names.blank.astype(np.float32),
            "rows": names.rows % (self._answers + 1),  # a new answer takes the average, at the end
            "seats": names.seats + self._answers,
        }
        for name, each in constants.items():
            self.register_buffer(name, torch.tensor(each))

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        features = observation * self._unit
        if not self._has_same_features:
            known = features.index_select(1, self.sources.clamp(min=0))
            features = torch.where(self.sources >= 0, known, self.blank)
        inputs = (features - self.network.mean) * self.network.scale
        outputs = self.network(inputs.clamp(-INPUT_LIMIT, INPUT_LIMIT))
        logits = outputs[:, : self._answers]
        if not self._has_same_answers:
            logits = torch.cat([logits, logits.mean(1, keepdim=True)], 1).index_select(1, self.rows)
        return logits, outputs.index_select(1, self.seats)


def to_onnx(agent: Agent) -> bytes:
    """Convert an agent, as fitted to its game, and check that the model answers as it does."""
    if not all(map(importlib.util.find_spec, _PACKAGES)):
        raise KibitzError(f"exporting needs the extra onnx: pip install {' '.join(_PACKAGES)}")
    whole: nn.Module
    example = {INPUT: torch.zeros(3, len(agent.inputs.features))}
    if isinstance(agent, ValueAgent):
        whole, outputs = onnx_values.AfterstateValues(agent), onnx_values.OUTPUTS
        example |= {name: torch.zeros(3, dtype=torch.int64) for name in onnx_values.INPUTS}
    else:
        whole, outputs = _WholeAgent(agent), OUTPUTS
    try:
        with _quietly():
            program = importlib.import_module("torch.onnx").export(
                whole.eval(),
                tuple(example.values()),
                input_names=list(example),
                output_names=list(outputs),
                dynamic_shapes=({0: "batch"},) * len(example),
                dynamo=True,
                verbose=False,
            )
    except Exception as error:  # PyTorch has many kinds, and the cause may be a user's module
        raise _unfit(agent, error) from None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, which hold this machine's paths
    for key, value in _metadata(agent).items():
        model.metadata_props.add(key=key, value=value)
    content: bytes = model.SerializeToString()
    _check(agent, content)
    return content


def _metadata(agent: Agent) -> dict[str, str]:
    game = agent.game
    return {
        "game": game.name,
        "players": str(game.players),
        "fingerprint": game.fingerprint,
        "encoder": agent.inputs.name,
        "feature_names": json.dumps(agent.inputs.features),
        "action_names": json.dumps(game.answer_names),
    }


def _check(agent: Agent, content: bytes) -> None:
    """Compare the model with the agent, on positions of random play, in batches of two sizes."""
    runtime: Any = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    features = _some_features(agent)
    for batch in (features, features[:1]):
        if isinstance(agent, ValueAgent):
            given, wanted = onnx_values.trial(agent, batch)
        else:
            given = {INPUT: batch.astype(np.float32) / agent.encoder.unit}
            wanted = agent.outputs(batch)
        try:
            session = runtime.InferenceSession(content, options, ["CPUExecutionProvider"])
            found = np.hstack(session.run(None, given))
        except Exception as error:  # the runtime's own kinds share no base
            raise _unfit(agent, error) from None
        if found.shape != wanted.shape or not np.allclose(found, wanted, _TOLERANCE, _TOLERANCE):
            raise _unfit(agent, ValueError("the model's outputs would differ from the agent's"))


def _some_features(agent: Agent) -> NDArray[np.int32]:
    state, chooser, asked = agent.game.start(0), Random(0), []
    while state.seat is not None:
        asked.append((state.block, state.seat))
        state = state.answer(chooser.choice(state.answers()))
    if not asked:
        return np.zeros((2, len(agent.encoder.features)), np.int32)
    blocks, seats = zip(*chooser.choices(asked, k=_POSITIONS), strict=True)
    return agent.encoder.encode(blocks, seats)


def _unfit(agent: Agent, error: BaseException) -> KibitzError:
    while error.__cause__:
        error = error.__cause__
    reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
    return KibitzError(f'the network "{agent.description.network}" cannot be exported: {reason}')


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Hide the exporter's notes on its own workings."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(before)
