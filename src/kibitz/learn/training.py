"""One sitting of training: it keeps to a time budget, and saves its work as it goes."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kibitz.agents.agent import changed_numbers
from kibitz.agents.files import Description, read_description, save_agent
from kibitz.engine.game import Game
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.learn import alphazero, methods, ppo, sb3
from kibitz.learn.folder import CHECKPOINTS, Ledger, Snapshot, read_training, save_training
from kibitz.learn.hardware import Hardware, crew_of
from kibitz.learn.learner import Learner, Lesson, Size
from kibitz.learn.warming import load_teacher, warm_up
from kibitz.seats.base import mix

DEFAULT_MINUTES = 3.0
# Each is made from a game, hardware, a crew and a seed, with `encoder=` and `opponent=`.
# All but the stock learner also take `size=`.
LEARNERS: dict[str, Callable[..., Learner]] = {
    "ppo": ppo.PPO,
    "alphazero": alphazero.AlphaZero,
    "alphazero-puct": partial(alphazero.AlphaZero, settings=alphazero.PUCT),
    "sb3": sb3.StockPPO,
}

_WIDEST, _DEEPEST = 2048, 16
_SAVE_EVERY = 15.0  # seconds
_SNAPSHOTS = (1 / 27, 1 / 9, 1 / 3)  # of the budget; strength grows with the logarithm of time


@dataclass(frozen=True)
class Plan:
    minutes: float | None = None  # of this sitting; on resuming, None is what was left
    learner: str | None = None  # None is the run's own, or else the one that suits the rules
    seed: int | None = None
    resume: bool = False
    encoder: str | None = None  # on resuming, None is the run's own, as it is for the opponent
    opponent: str | None = None
    size: Size | None = None
    start: Path | None = None  # an agent to begin from, whose rules may have been different

    def __post_init__(self) -> None:
        if self.minutes is not None and not 0 < self.minutes * 60 < math.inf:
            raise KibitzError(f"--minutes should be a number above 0, not {self.minutes:g}")
        if self.start and self.resume:
            raise KibitzError("--from begins a new run, so it does not go with --resume")
        if self.learner is not None and self.learner not in LEARNERS:
            hint = suggest_or_list(self.learner, LEARNERS)
            raise KibitzError(f'there is no learner "{self.learner}"{hint}')


def read_size(text: str) -> Size:
    found = re.fullmatch(r"([1-9][0-9]{0,5})x([1-9][0-9]{0,5})", text)
    if not found or int(found[1]) > _WIDEST or int(found[2]) > _DEEPEST:
        raise KibitzError(
            f'--size is a width and a depth, from 1x1 to {_WIDEST}x{_DEEPEST}, not "{text}"'
        )
    return int(found[1]), int(found[2])


def choose_learner(game: Game, folder: Path, plan: Plan) -> methods.Choice:
    if plan.learner is not None:
        return methods.Choice(plan.learner, "--learner asks for it")
    if plan.resume:
        return methods.Choice(read_training(folder)[0].learner, "the run began with it")
    if plan.start:
        return methods.Choice(
            read_description(plan.start).learner, "it trained the agent in --from"
        )
    return methods.from_the_rules(game, plan.opponent)


def train(
    game: Game,
    folder: Path,
    plan: Plan,
    hardware: Hardware,
    *,
    report: Callable[[Ledger, Lesson], None] = lambda ledger, lesson: None,
    stopped: Callable[[], bool] = lambda: False,
    clock: Callable[[], float] = time.monotonic,
) -> Ledger:
    """Leaves an agent in the folder, even if `stopped` ends it early."""
    before, ledger, saved = None, Ledger(0, DEFAULT_MINUTES * 60), None
    if plan.resume:
        before, ledger, saved = read_training(folder)
        _check_rules(folder, before, game)
    if plan.minutes is not None:
        ledger.planned_seconds = ledger.seconds + plan.minutes * 60
    if plan.seed is not None:
        ledger.seed = plan.seed
    if plan.opponent is not None:
        ledger.opponent = plan.opponent
    teacher = load_teacher(plan.start, game) if plan.start else None
    model = teacher.description if teacher else before
    encoder = plan.encoder or (model.encoder if model else None)
    if encoder == "planes" and game._program('the encoder "planes"').move_types:
        raise KibitzError(
            f"the planes of {game.name} are for whole moves, but an agent answers one question "
            'at a time; use the encoder "rules", or train through kibitz.envs'
        )
    make = _maker(choose_learner(game, folder, plan).learner, plan.size, model)

    with crew_of(hardware) as crew:
        # Counting the decisions in keeps a resumed run from meeting the same deals again.
        seed = mix(ledger.seed, ledger.decisions)
        learner = make(game, hardware, crew, seed, encoder=encoder, opponent=ledger.opponent)
        if before is not None and before != learner.description:
            raise KibitzError(
                f"the run in {folder} had another learner, network or encoding, "
                "so it cannot be resumed; start a new one"
            )
        learner.begin(saved)
        if teacher:
            warm_up(learner, teacher)
        _save(folder, learner, ledger)
        due = [ledger.planned_seconds * share for share in _SNAPSHOTS]
        due = [each for each in due if each > ledger.seconds]
        origin, last_saved = clock() - ledger.seconds, ledger.seconds
        while ledger.seconds < ledger.planned_seconds and not stopped():
            lesson = learner.improve(ledger.seconds / ledger.planned_seconds)
            ledger.seconds = clock() - origin
            ledger.decisions += lesson.decisions
            ledger.games += lesson.games
            ledger.cut_off += lesson.cut_off
            if ledger.seconds >= min(due, default=ledger.planned_seconds):
                due = [each for each in due if each > ledger.seconds]
                _snapshot(folder, learner, ledger)
            if ledger.seconds >= last_saved + _SAVE_EVERY:
                _save(folder, learner, ledger)
                last_saved = ledger.seconds
            report(ledger, lesson)
        _save(folder, learner, ledger)
    return ledger


def _maker(name: str, size: Size | None, before: Description | None) -> Callable[..., Learner]:
    if name not in LEARNERS:
        raise KibitzError(f'this version of Kibitz has no learner "{name}"')
    if name == "sb3":
        if size:
            raise KibitzError("sb3 keeps its stock network, so it takes no --size")
        return LEARNERS[name]
    if before and before.hidden and not size:
        layers = len(before.hidden)
        size = before.hidden[0], layers // 2 if before.network == "residual" else layers
    return partial(LEARNERS[name], size=size)


def _save(folder: Path, learner: Learner, ledger: Ledger) -> None:
    save_training(folder, learner.description, ledger, learner.state())
    save_agent(folder, learner.description, learner.weights())


def _snapshot(folder: Path, learner: Learner, ledger: Ledger) -> None:
    snapshot = Snapshot(str(ledger.decisions), round(ledger.seconds, 2), ledger.decisions)
    save_agent(folder / CHECKPOINTS / snapshot.name, learner.description, learner.weights())
    ledger.snapshots.append(snapshot)


def _check_rules(folder: Path, before: Description, game: Game) -> None:
    if before.game != game.name:
        raise KibitzError(f"the run in {folder} is of {before.game}, not {game.name}")
    if before.players != game.players:
        raise KibitzError(f"the run in {folder} needs --players {before.players}")
    if before.fingerprint != game.fingerprint:
        changes = "; ".join(changed_numbers(before, game)) or "the file has been edited"
        raise KibitzError(
            f"the run in {folder} had other rules ({changes}), so it cannot be resumed"
        )
