"""One sitting of training: it keeps to a time budget, and saves its work as it goes."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from kibitz.agents.agent import what_changed
from kibitz.agents.description import Description
from kibitz.agents.files import save_agent
from kibitz.errors import KibitzError
from kibitz.learn import learners
from kibitz.learn.folder import CHECKPOINTS, RunLedger, check_state, read_training, save_training
from kibitz.learn.hardware import Hardware, learner_pool
from kibitz.learn.learner import Learner, Method, RoundStats
from kibitz.learn.methods import choose_method
from kibitz.learn.plan import DEFAULT_MINUTES, TrainingPlan
from kibitz.learn.playing.remote import RemotePlayers
from kibitz.learn.warm_start import load_teacher, warm_start
from kibitz.playtest.live_games import is_harmless
from kibitz.runtime.game import Game
from kibitz.seats.base import mix
from kibitz.workers.cluster import Cluster

_SAVE_EVERY = 15.0  # seconds
_SNAPSHOTS = (1 / 27, 1 / 9, 1 / 3)  # of the budget; strength grows with the logarithm of time


def train(
    game: Game,
    folder: Path,
    plan: TrainingPlan,
    hardware: Hardware,
    *,
    cluster: Cluster | None = None,
    workers: int | None = None,
    announce: Callable[[Method], None] = lambda method: None,
    report: Callable[[RunLedger, RoundStats], None] = lambda ledger, stats: None,
    stopped: Callable[[], bool] = lambda: False,
    clock: Callable[[], float] = time.monotonic,
) -> RunLedger:
    """Train an agent into the folder. It is left there even if `stopped` ends the run early.

    Given a `cluster`, the games are played there, on up to `workers` cores.
    """
    before, ledger, saved = None, RunLedger(0, DEFAULT_MINUTES * 60), None
    if plan.resume:
        before, ledger, saved = read_training(folder)
        _check_rules(folder, before, game)
        if ledger.opponent and not plan.opponent and not is_harmless(ledger.opponent, game):
            raise KibitzError(
                f'the run in {folder} was against "{ledger.opponent}", and a stored run never '
                "starts code by itself; give that again with --opponent"
            )
    ledger.commands.append(plan.command(game))
    if plan.leaves is None and ledger.leaves > 1:  # whatever was unsafe in that has been agreed to
        plan = replace(plan, leaves=ledger.leaves, unsafe_parallel_puct=True)
    plan = replace(plan, priorities=plan.priorities or ledger.priorities)
    ledger.leaves, ledger.priorities = plan.leaves or 1, plan.priorities
    if plan.minutes is not None:
        ledger.planned_seconds = ledger.seconds + plan.minutes * 60
    if plan.seed is not None:
        ledger.seed = plan.seed
    if plan.opponent is not None:
        ledger.opponent = plan.opponent
    teacher = load_teacher(plan.start, game) if plan.start else None
    model = teacher.description if teacher else before
    with contextlib.ExitStack() as stack:
        remote = RemotePlayers(game, cluster.executor, workers) if cluster else None
        if remote:
            stack.callback(remote.close)
        method = choose_method(
            game, replace(plan, opponent=ledger.opponent), hardware, model, remote
        )
        announce(method)
        pool = stack.enter_context(learner_pool(hardware))
        # Counting the decisions in keeps a resumed run from meeting the same deals again.
        seed = mix(ledger.seed, ledger.decisions)
        learner = learners.named(method.learner).make(method, hardware, pool, seed)
        if before is not None and before != learner.description:
            raise KibitzError(
                f"the run in {folder} had another learner, network or encoding, "
                "so it cannot be resumed; start a new one"
            )
        if saved is not None:
            check_state(folder, saved, learner.state())
        learner.begin(saved)
        if teacher:
            warm_start(learner, teacher)
        _save(folder, learner, ledger)
        due = [ledger.planned_seconds * share for share in _SNAPSHOTS]
        due = [each for each in due if each > ledger.seconds]
        origin, last_saved = clock() - ledger.seconds, ledger.seconds
        while ledger.seconds < ledger.planned_seconds and not stopped():
            stats = learner.improve(ledger.seconds / ledger.planned_seconds)
            ledger.seconds = clock() - origin
            ledger.decisions += stats.decisions
            ledger.games += stats.games
            ledger.cut_off += stats.cut_off
            if ledger.seconds >= min(due, default=ledger.planned_seconds):
                due = [each for each in due if each > ledger.seconds]
                _snapshot(folder, learner, ledger)
            if ledger.seconds >= last_saved + _SAVE_EVERY:
                _save(folder, learner, ledger)
                last_saved = ledger.seconds
            report(ledger, stats)
        _save(folder, learner, ledger)
    return ledger


def _save(folder: Path, learner: Learner, ledger: RunLedger) -> None:
    _check_sound(folder, learner)
    save_training(folder, learner.description, ledger, learner.state())
    save_agent(folder, learner.description, learner.weights())


def _snapshot(folder: Path, learner: Learner, ledger: RunLedger) -> None:
    _check_sound(folder, learner)
    snapshot = ledger.now()
    save_agent(folder / CHECKPOINTS / snapshot.name, learner.description, learner.weights())
    ledger.snapshots.append(snapshot)


def _check_sound(folder: Path, learner: Learner) -> None:
    if not all(np.isfinite(each).all() for each in learner.weights().values()):
        raise KibitzError(
            f"training diverged: some weights are not finite; {folder} keeps its last save"
        )


def _check_rules(folder: Path, before: Description, game: Game) -> None:
    if before.game != game.name:
        raise KibitzError(f"the run in {folder} is of {before.game}, not {game.name}")
    if before.counts[0] != game.players:
        flag = "no --players" if len(before.counts) > 1 else f"--players {before.players}"
        raise KibitzError(f"the run in {folder} needs {flag}")
    if before.fingerprint != game.fingerprint:
        changes = "; ".join(what_changed(before, game)) or "the file has been edited"
        raise KibitzError(
            f"the run in {folder} had other rules ({changes}), so it cannot be resumed"
        )
