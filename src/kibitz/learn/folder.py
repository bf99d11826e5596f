"""A run's folder: the agent itself, snapshots along the way, and what is needed to go on."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from kibitz.agents import files
from kibitz.agents.description import Description
from kibitz.agents.files import Tensors
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.writing import parts_of

RUNS = Path("runs")
TRAINING, CHECKPOINTS = "training.safetensors", "checkpoints"
SUMMARY = "run.json"  # a copy of the ledger, for people and scripts to read

_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Count = Annotated[int, Field(ge=0, lt=2**63)]


@dataclass
class Snapshot:
    name: Annotated[str, Field(pattern="^[0-9]{1,19}$")]  # of its folder under `checkpoints`
    seconds: _Seconds
    decisions: _Count


@dataclass
class RunLedger:
    """What a run has done, over all its sittings. Only training counts as time."""

    seed: int
    planned_seconds: _Seconds | None  # None where the budget is in decisions
    seconds: _Seconds = 0.0
    decisions: _Count = 0
    games: _Count = 0
    cut_off: _Count = 0
    snapshots: list[Snapshot] = field(default_factory=list)
    opponent: str | None = None  # a seat spec, where one was named
    leaves: int = 1
    priorities: bool = False
    commands: list[str] = field(default_factory=list)  # one for each sitting
    planned_decisions: _Count | None = None
    learner: str | None = None  # its module; an agent may go by another name, after a setting
    changes: dict[str, str] = field(default_factory=dict)  # all that `--setting` has asked for
    settings: dict[str, Any] = field(default_factory=dict)  # every one, as in the latest sitting

    @property
    def planned(self) -> float:
        """The budget, in decisions or else in seconds."""
        return self.planned_decisions or self.planned_seconds or 0.0

    @property
    def spent(self) -> float:
        """How much of the budget is used, in the same unit."""
        return self.decisions if self.planned_decisions else self.seconds

    def now(self) -> Snapshot:
        return Snapshot(str(self.decisions), round(self.seconds, 2), self.decisions)


@contextlib.contextmanager
def opened(game: Game, out: Path | None, *, resume: bool) -> Iterator[Path]:
    """Open a run's folder for the block. A new one that is never written to is removed."""
    is_new = not resume and not (out and os.path.exists(out))
    makes_runs = out is None and not RUNS.exists()
    folder = find(game, out) if resume else claim(game, out)
    try:
        yield folder
    except OSError as error:
        if not Path(str(error.filename)).is_relative_to(folder):
            raise
        kept = "; the run keeps its last save, and --resume goes on from there"
        kept *= os.path.isfile(folder / TRAINING)
        raise KibitzError(f"cannot write {error.filename}: {error.strerror}{kept}") from None
    finally:
        if is_new:
            with contextlib.suppress(OSError):
                folder.rmdir()
                if makes_runs:
                    RUNS.rmdir()


def claim(game: Game, out: Path | None) -> Path:
    """An empty folder for a new run: `out`, or the next free one under `runs`."""
    folder = out or RUNS
    try:
        if folder.exists() and not folder.is_dir():
            raise KibitzError(f"{folder} is a file, but a run needs a folder; choose another --out")
        folder.mkdir(parents=True, exist_ok=True)
        if out is None:
            return _fresh(game)
        if (out / TRAINING).exists():
            raise KibitzError(f"{out} already holds a run: add --resume, or choose another --out")
        if set(out.iterdir()).difference(parts_of(out / TRAINING)):
            raise KibitzError(f"{out} is not empty; choose another --out")
    except OSError as error:
        raise KibitzError(f"cannot use the folder {folder}: {error.strerror}") from None
    return out


def _fresh(game: Game) -> Path:
    for number in itertools.count(max(_earlier_runs(game), default=0) + 1):
        folder = RUNS / f"{game.name}-{number}"
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def _earlier_runs(game: Game) -> dict[int, Path]:
    pattern = re.compile(rf"{re.escape(game.name)}-([0-9]+)")
    return {
        int(found[1]): path for path in RUNS.glob("*") if (found := pattern.fullmatch(path.name))
    }


def find(game: Game, out: Path | None) -> Path:
    """The run to resume: `out`, or this game's latest under `runs`."""
    candidates = [out] if out else [path for _, path in sorted(_earlier_runs(game).items())]
    found = [path for path in candidates if (path / TRAINING).is_file()]
    if not found:
        raise KibitzError(f"there is no run of {game.name} to resume in {out or RUNS}")
    return found[-1]


def save_training(
    folder: Path, description: Description, ledger: RunLedger, state: Tensors
) -> None:
    """Save all that resuming needs, in one file, so that a kill at any time leaves it whole."""
    notes = {
        "format": str(files.format_of(description)),
        "description": json.dumps(dataclasses.asdict(description)),
        "ledger": json.dumps(dataclasses.asdict(ledger)),
    }
    files.write_tensors(folder / TRAINING, state, notes)
    files.write_json(folder / SUMMARY, dataclasses.asdict(ledger))


def read_training(folder: Path) -> tuple[Description, RunLedger, Tensors]:
    path = folder / TRAINING
    state, notes = files.read_tensors(path)
    if notes.get("format", "") not in map(str, range(1, files.FORMAT + 1)):
        raise KibitzError(f"{path} is not in a format that this Kibitz can resume")
    try:
        ledger = TypeAdapter(RunLedger).validate_python(json.loads(notes["ledger"]))
        description = files.described(json.loads(notes["description"]), path)
    except ValidationError as error:
        key = "".join(map(str, error.errors()[0]["loc"][:1])) or "ledger"
        raise files.damaged(path, f'its "{key}" is missing, or is not what it should be') from None
    except (KeyError, ValueError, RecursionError):
        raise files.damaged(path, "it does not say what the run has done") from None
    # Before a network of that size is made.
    abreast = 2 if description.network == "tanh_mlp" else 1  # sb3 trains two, and saves them as one
    if not set(description.hidden) <= {abreast * n for each in state.values() for n in each.shape}:
        raise files.damaged(path, "its weights are not those of the network that it describes")
    return description, ledger, state


def check_state(folder: Path, saved: Tensors, fresh: Tensors) -> None:
    """Check that a save has every tensor that a new learner has, in the same shape."""
    for name, tensor in fresh.items():
        found = saved.get(name)
        if found is None or (found.shape, found.dtype) != (tensor.shape, tensor.dtype):
            raise files.damaged(folder / TRAINING, f'its "{name}" is missing or misshapen')


def latest_agent(game: Game) -> Path | None:
    """The newest agent under `runs` that learned these very rules, and has no code of its own."""
    for path in sorted(RUNS.glob(f"*/{files.DESCRIPTION}"), key=os.path.getmtime, reverse=True):
        with contextlib.suppress(KibitzError):
            description = files.read_description(path.parent)
            if description.learned(game) and not description.code:
                return path.parent
    return None
