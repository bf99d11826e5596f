"""The optional file beside an agent, with what was fitted and measured after its training.

It has a part for each player count. A part counts only with the weights and rules that it was made
with, and an agent without one plays and judges by its network alone.
"""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from kibitz.agents.beliefs import BeliefEncoder, Beliefs
from kibitz.agents.calibration import IDENTITY, Calibration
from kibitz.agents.files import WEIGHTS, Tensors, damaged, read_tensors, write_tensors
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game

FINISHING = "finishing.safetensors"

_FORMAT = "1"
_STANDARD_ERRORS = 1.96
_FEWEST_DEALS = 30  # below this, a standard error is itself too unsure


@dataclass(frozen=True)
class SearchTrial:
    """What search gained over the bare network at the same temperature, on the same deals."""

    worlds: int
    temperature: float
    deals: int
    gain: float  # in the searcher's chance of winning
    error: float  # the gain's standard error

    @property
    def interval(self) -> tuple[float, float]:
        return self.gain - _STANDARD_ERRORS * self.error, self.gain + _STANDARD_ERRORS * self.error

    @property
    def shows_a_gain(self) -> bool:
        return self.deals >= _FEWEST_DEALS and self.interval[0] > 0

    @property
    def best_options(self) -> str:
        """The options that it speaks for, as they follow an agent's path."""
        temperature = f",temperature={self.temperature:g}" * (self.temperature != 1)
        return f",sims={self.worlds}" * self.shows_a_gain + temperature


@dataclass(frozen=True)
class Finishing:
    """What the file has for one player count."""

    games: int = 0  # that the calibration rests on
    calibration: Calibration | None = None
    belief_weights: Tensors = field(default_factory=dict)
    belief_features: str = ""  # their encoder's digest
    belief_gain: float = 0.0  # in the log probability of the true world, in games held out
    trial: SearchTrial | None = None

    def beliefs(self, game: Game) -> Beliefs | None:
        if not self.belief_weights:
            return None
        encoder = BeliefEncoder(game)
        fits = encoder.digest == self.belief_features
        return Beliefs(encoder, self.belief_weights) if fits else None


def read_finishing(folder: Path, game: Game) -> Finishing:
    """Read an agent's finishing for these rules. It is empty where there is none that belongs."""
    try:
        tensors, notes = _read(folder)
        if str(game.players) in notes:
            return _part(tensors, json.loads(notes[str(game.players)]), game)
    except (KibitzError, ValueError, LookupError, TypeError, AttributeError) as error:
        why = error if isinstance(error, KibitzError) else damaged(folder / FINISHING, str(error))
        warnings.warn(f"{why}; the agent does without it", stacklevel=2)
    return Finishing()


def measured_options(folder: Path, game: Game) -> str | None:
    """The options that a trial of the agent's search speaks for. None if it has had none."""
    trial = read_finishing(folder, game).trial if game.has_secrets else None
    return trial.best_options if trial else None


def save_finishing(folder: Path, game: Game, found: Finishing) -> None:
    """Write the part for this player count, and keep the others that belong to these weights."""
    tensors: dict[str, Any] = {}
    notes, prefix = {"format": _FORMAT, "weights": _digest(folder)}, f"{game.players}."
    with contextlib.suppress(KibitzError):
        before, noted = _read(folder)
        tensors = {name: each for name, each in before.items() if not name.startswith(prefix)}
        notes |= noted
    part: dict[str, Any] = dataclasses.asdict(found) | {"fingerprint": game.fingerprint}
    tensors |= {prefix + name: each for name, each in part.pop("belief_weights").items()}
    notes[str(game.players)] = json.dumps(part, default=np.ndarray.tolist)
    write_tensors(folder / FINISHING, tensors, notes)


def _digest(folder: Path) -> str:
    try:
        return hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()
    except OSError as error:
        raise KibitzError(f"cannot read {folder / WEIGHTS}: {error.strerror}") from None


def _read(folder: Path) -> tuple[Tensors, dict[str, str]]:
    if (folder / FINISHING).exists():
        tensors, notes = read_tensors(folder / FINISHING)
        if (notes.get("format"), notes.get("weights")) == (_FORMAT, _digest(folder)):
            return tensors, notes
    return {}, {}


def _part(tensors: Tensors, part: dict[str, Any], game: Game) -> Finishing:
    if part.pop("fingerprint") != game.fingerprint:
        return Finishing()
    if stored := part["calibration"]:
        maps = {name: np.reshape(each, IDENTITY.shape) for name, each in stored["maps"].items()}
        part["calibration"] = Calibration(**stored | {"maps": maps})
    if stored := part["trial"]:  # these go into a seat's spec, so they can only be numbers
        kinds = {"worlds": int, "temperature": float, "deals": int, "gain": float, "error": float}
        part["trial"] = SearchTrial(**{name: kind(stored[name]) for name, kind in kinds.items()})
    prefix = f"{game.players}."
    own = {n.removeprefix(prefix): each for n, each in tensors.items() if n.startswith(prefix)}
    return Finishing(**part, belief_weights=own)
