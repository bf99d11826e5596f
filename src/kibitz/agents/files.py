"""Agent files: a folder with a description in JSON and weights in safetensors."""

from __future__ import annotations

import dataclasses
import hashlib
import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from kibitz.compiler.cache import write_atomically
from kibitz.engine.game import Game
from kibitz.errors import KibitzError

FORMAT = 1
DESCRIPTION, WEIGHTS = "agent.json", "weights.safetensors"
NETWORKS = ("mlp", "tanh_mlp", "residual")

Tensors = Mapping[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Description:
    """Fixed for a whole run, so that a checkpoint only ever replaces the weights."""

    game: str
    title: str
    players: int
    fingerprint: str
    numbers: dict[str, str]  # the file's numbers, and any card cells that were overridden
    learner: str
    encoder: str
    network: str  # its kind
    hidden: list[int]  # the width of each layer
    features: list[str]
    answers: list[str]

    @staticmethod
    def of(
        game: Game,
        *,
        learner: str,
        encoder: str,
        network: str,
        hidden: list[int],
        features: list[str],
    ) -> Description:
        return Description(
            game=game.name,
            title=game.title,
            players=game.players,
            fingerprint=game.fingerprint,
            numbers=numbers_of(game),
            learner=learner,
            encoder=encoder,
            network=network,
            hidden=hidden,
            features=features,
            answers=list(game.answer_names),
        )

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The last layer gives a logit for each answer, then each seat's value from the actor's."""
        widths = [len(self.features), *self.hidden, len(self.answers) + self.players]
        shapes: dict[str, tuple[int, ...]] = dict.fromkeys(("mean", "scale"), (widths[0],))
        for layer, (inputs, outputs) in enumerate(itertools.pairwise(widths)):
            shapes[f"layers.{layer}.weight"] = (outputs, inputs)
            shapes[f"layers.{layer}.bias"] = (outputs,)
        return shapes


def numbers_of(game: Game) -> dict[str, str]:
    return {**game._source.overrides, **game._facts.numbers}


def save_agent(folder: Path, description: Description, weights: Tensors) -> None:
    document = {"format": FORMAT, **dataclasses.asdict(description)}
    write_tensors(folder / WEIGHTS, weights, {"names": _digest_of_names(description)})
    write_json(folder / DESCRIPTION, document)


def read_agent(folder: Path) -> tuple[Description, Tensors]:
    description = read_description(folder)
    weights, notes = read_tensors(folder / WEIGHTS)
    shapes = {name: each.shape for name, each in weights.items()}
    if shapes != description.shapes() or notes.get("names") != _digest_of_names(description):
        raise damaged(folder, f"its {WEIGHTS} does not belong with its {DESCRIPTION}")
    if not all(np.isfinite(each).all() for each in weights.values()):
        raise damaged(folder, "some of its weights are not finite numbers")
    return description, weights


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION
    try:
        document = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        why = f"it holds no {DESCRIPTION}" if folder.is_dir() else "there is no such folder"
        raise KibitzError(f"there is no agent in {folder}: {why}") from None
    except OSError as error:
        raise KibitzError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise damaged(path, "it is not JSON") from None
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise damaged(path, "it does not say which format it is in")
    if document["format"] != FORMAT:
        raise KibitzError(
            f"the agent in {folder} is in format {document['format']}, "
            f"but this version of Kibitz reads format {FORMAT}"
        )
    fields = dataclasses.fields(Description)
    for field in fields:
        if not _is_a(document.get(field.name), str(field.type)):
            raise damaged(path, f'its "{field.name}" is missing or of the wrong type')
    if document["network"] not in NETWORKS:
        raise KibitzError(
            f'the agent in {folder} has a "{document["network"]}" network, '
            "which this version of Kibitz cannot run"
        )
    hidden = document["hidden"]
    if document["network"] == "residual" and (len(set(hidden)) != 1 or len(hidden) % 2 == 0):
        raise damaged(path, "its layers do not make residual blocks")
    return Description(**{field.name: document[field.name] for field in fields})


def _is_a(value: object, annotation: str) -> bool:
    if type(value).__name__ != annotation.partition("[")[0]:
        return False
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(annotation.endswith(f"{type(item).__name__}]") for item in items)


def damaged(path: Path, why: str) -> KibitzError:
    return KibitzError(f"{path} is damaged: {why}")


def write_json(path: Path, document: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps(document, indent=1).encode() + b"\n")


def write_tensors(path: Path, tensors: Tensors, notes: Mapping[str, str]) -> None:
    metadata = {**notes, "sha256": _checksum(tensors, notes)}
    write_atomically(path, safetensors.numpy.save(dict(tensors), metadata))


def read_tensors(path: Path) -> tuple[Tensors, dict[str, str]]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise KibitzError(f"cannot read {path}: {error.strerror}") from None
    try:
        tensors = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise damaged(path, "it is not a whole safetensors file of 32-bit numbers") from None
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    notes = header.get("__metadata__") or {}
    if notes.pop("sha256", None) != _checksum(tensors, notes):
        raise damaged(path, "its checksum does not match")
    return tensors, notes


def _checksum(tensors: Tensors, notes: Mapping[str, str]) -> str:
    digest = hashlib.sha256(json.dumps(dict(notes), sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode() + tensor.tobytes())
    return digest.hexdigest()


def _digest_of_names(description: Description) -> str:
    names = json.dumps([description.features, description.answers])
    return hashlib.sha256(names.encode()).hexdigest()
