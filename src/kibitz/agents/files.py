"""Agent files: a folder with a description in JSON and weights in safetensors."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from kibitz.agents.description import AFTERSTATE, MODELS, NETWORKS, OWN, Description
from kibitz.agents.grids import whole_planes
from kibitz.errors import KibitzError
from kibitz.language.seats import MAX_PLAYERS
from kibitz.schema.geometry import Meaning
from kibitz.writing import write_atomically

FORMAT = 2  # the newest; an agent is written in the oldest that can hold it
_NEW_FIELDS = "fingerprints", "count_numbers", "count_cards"  # in format 2
DESCRIPTION, WEIGHTS = "agent.json", "weights.safetensors"

Floats = NDArray[np.float32]
Tensors = Mapping[str, Floats]


def save_agent(
    folder: Path, description: Description, weights: Tensors, *, compact: bool = False
) -> None:
    """Write an agent's folder. `compact` rounds layers to 16 bits, still finer than bfloat16."""
    fields = dataclasses.asdict(description)
    used = {name: each for name, each in fields.items() if each or name not in _NEW_FIELDS}
    document = {"format": format_of(description), **used}
    stored: dict[str, NDArray[Any]] = {
        name: each.astype(np.float16) if compact and each.ndim > 1 else each
        for name, each in weights.items()
    }
    write_tensors(folder / WEIGHTS, stored, {"names": _digest_of_names(description)})
    write_json(folder / DESCRIPTION, document, indent=0 if compact else 1)


def format_of(description: Description) -> int:
    """The oldest format that can hold this agent."""
    is_new = description.network == AFTERSTATE or description.encoder == "relations"
    return 2 if is_new or any(getattr(description, name) for name in _NEW_FIELDS) else 1


def read_agent(folder: Path) -> tuple[Description, Tensors]:
    description = read_description(folder)
    stored, notes = read_tensors(folder / WEIGHTS)
    weights = {name: each.astype(np.float32) for name, each in stored.items()}
    shapes = {name: each.shape for name, each in weights.items()}
    expected = description.shapes()
    if description.network.startswith(OWN):  # the rest is checked against its module
        expected = shapes | {name: expected[name] for name in ("mean", "scale")}
    if shapes != expected or notes.get("names") != _digest_of_names(description):
        raise damaged(folder, f"its {WEIGHTS} does not belong with its {DESCRIPTION}")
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
    if not 1 <= document["format"] <= FORMAT:
        raise KibitzError(
            f"the agent in {folder} is in format {document['format']}, "
            f"but this version of Kibitz reads formats 1 to {FORMAT}"
        )
    return described(document, path)


def described(document: object, path: Path) -> Description:
    """Check the JSON of a description, which was read from `path`, and build it."""
    if not isinstance(document, dict):
        raise damaged(path, "it does not describe an agent")
    fields = dataclasses.fields(Description)
    for field in fields:
        if field.default_factory is not dataclasses.MISSING:
            document.setdefault(field.name, field.default_factory())
        if not _is_a(document.get(field.name), str(field.type)):
            raise damaged(path, f'its "{field.name}" is missing or of the wrong type')
    own = {part for part in ("network", "encoder") if document[part].startswith(OWN)}
    if own != set(document["code"]):
        raise damaged(path, 'its "code" does not go with its network and encoder')
    if document["network"] not in NETWORKS and "network" not in own:
        raise KibitzError(
            f'the agent in {path.parent} has a "{document["network"]}" network, '
            "which this version of Kibitz cannot run"
        )
    if not 1 <= document["players"] <= MAX_PLAYERS:
        raise damaged(path, f'its "players" is not from 1 to {MAX_PLAYERS}')
    counts, players = set(document["fingerprints"]), document["players"]
    if counts and not {str(players)} <= counts <= set(map(str, range(1, players + 1))):
        raise damaged(path, 'its "fingerprints" are not by player count, up to its "players"')
    if not document["features"] or not document["answers"]:
        raise damaged(path, "it names no features, or no answers")
    if min(document["hidden"], default=1) < 1:
        raise damaged(path, "one of its layers has no width")
    hidden, rows = document["hidden"], {len(row.split()) for row in document["cells"]}
    in_blocks = len(set(hidden)) == 1 and len(hidden) % 2 == 1
    if document["network"] in ("residual", "conv", *MODELS) and not in_blocks:
        raise damaged(path, "its layers do not make residual blocks")
    if document["network"] == AFTERSTATE and (len(hidden), document["encoder"]) != (2, "relations"):
        raise damaged(path, "its layers and encoder are not those of a network for afterstates")
    if document["network"] == "conv" and (len(rows) != 1 or 0 in rows):
        raise damaged(path, "its cells do not make a rectangle")
    if document["network"] == "conv":
        _settle_planes(document, path)
    return Description(**{field.name: document[field.name] for field in fields})


def _settle_planes(document: dict[str, Any], path: Path) -> None:
    """Check a convolution's planes. In a file from Kibitz 0.1.0, only its names give them."""
    is_old, spots = not document["feature_planes"], len(" ".join(document["cells"]).split())
    for key, names in (("feature_planes", "features"), ("answer_planes", "answers")):
        if is_old:
            document[key] = whole_planes(list(map(_spelt, document[names])), document["cells"])
        for plane in document[key].values():
            if len(plane) != spots or min(plane) < 0 or max(plane) > len(document[names]):
                raise damaged(path, f'its "{key}" do not fit its cells and {names}')
    if not document["feature_planes"]:
        raise damaged(path, "none of its features is on its cells")


def _spelt(name: str) -> Meaning:
    parts = re.fullmatch(r"(.*[\[=:])(\w+)\]?", name)  # as in board.disc[a1], cell=a1 and play:a1
    return Meaning.of(name)._replace(plane=parts[1], cell=parts[2]) if parts else Meaning.of(name)


def _is_a(value: object, annotation: str) -> bool:
    outer, _, inner = annotation.removesuffix("]").partition("[")
    if type(value).__name__ != outer:
        return False
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(_is_a(item, inner.removeprefix("str, ")) for item in items)


def damaged(path: Path, why: str) -> KibitzError:
    return KibitzError(f"{path} is damaged: {why}")


def write_json(path: Path, document: Mapping[str, Any], indent: int = 1) -> None:
    write_atomically(path, json.dumps(document, indent=indent).encode() + b"\n")


def write_tensors(path: Path, tensors: Tensors, notes: Mapping[str, str]) -> None:
    metadata = {**notes, "sha256": _checksum(tensors, notes)}
    content = safetensors.numpy.save(dict(tensors), metadata)
    # The library writes the notes in a random order, and equal weights should make equal files.
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.dumps(json.loads(content[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    write_atomically(path, len(header).to_bytes(8, "little") + header + content[end:])


def read_tensors(path: Path) -> tuple[Tensors, dict[str, str]]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise KibitzError(f"cannot read {path}: {error.strerror}") from None
    try:
        tensors = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise damaged(path, "it is not a whole safetensors file") from None
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    notes = header.get("__metadata__") or {}
    if notes.pop("sha256", None) != _checksum(tensors, notes):
        raise damaged(path, "its checksum does not match")
    for tensor in tensors.values():
        if np.iscomplexobj(tensor) or not (np.abs(tensor) <= np.finfo(np.float32).max).all():
            raise damaged(path, "some of its weights are not finite numbers")
    return tensors, notes


def _checksum(tensors: Tensors, notes: Mapping[str, str]) -> str:
    digest = hashlib.sha256(json.dumps(dict(notes), sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode() + tensor.tobytes())
    return digest.hexdigest()


def _digest_of_names(description: Description) -> str:
    names = json.dumps([description.features, description.answers])
    return hashlib.sha256(names.encode()).hexdigest()
