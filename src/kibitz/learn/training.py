"""One sitting of training: it keeps to a budget, and saves its work as it goes."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from kibitz.agents.agent import what_changed
from kibitz.agents.description import Description
from kibitz.agents.files import save_agent
from kibitz.errors import KibitzError
from kibitz.learn import learners
from kibitz.learn.folder import CHECKPOINTS, RunLedger, check_state, read_training, save_training
from kibitz.learn.hardware import Hardware, learner_pool
from kibitz.learn.learner import Learner, Method, RoundStats
from kibitz.learn.methods import challenger, choose_method
from kibitz.learn.metrics import MetricsLog, RoundAverager
from kibitz.learn.plan import DEFAULT_MINUTES, TrainingPlan
from kibitz.learn.playing.remote import RemotePlayers
from kibitz.learn.race import Race
from kibitz.learn.settings import values_in_force
from kibitz.learn.warm_start import load_teacher, warm_start
from kibitz.playtest.live_games import is_harmless
from kibitz.runtime.game import Game
from kibitz.seats.base import mix
from kibitz.workers.cluster import Cluster

_SAVE_EVERY = 15.0  # seconds
_SNAPSHOTS = (1 / 27, 1 / 9, 1 / 3)  # of the budget; strength grows with the logarithm of time
_RACING = "it goes first in a race with td; after a tenth of the budget, the better one goes on"
_MOST_IDLE_ROUNDS = 1000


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
    asked, plan = plan.settings, _carried_on(plan, ledger)
    teacher = load_teacher(plan.start, game) if plan.start else None
    model = teacher.description if teacher else before
    if before and ledger.learner:
        model = replace(before, learner=ledger.learner)
    with contextlib.ExitStack() as stack:
        remote = RemotePlayers(game, cluster.executor, workers) if cluster else None
        if remote:
            stack.callback(remote.close)
        method = choose_method(game, plan, hardware, model, remote)
        rival = challenger(method, hardware)
        announce(replace(method, why=_RACING) if rival else method)
        pool = stack.enter_context(learner_pool(hardware))
        # Counting the decisions in keeps a resumed run from meeting the same deals again.
        seed = mix(ledger.seed, ledger.decisions)
        stack.enter_context(torch.random.fork_rng(devices=[]))
        torch.default_generator.manual_seed(seed)  # for dropout in a user's own network

        def enter(method: Method, learner: Learner) -> None:
            ledger.learner = method.learner
            ledger.settings = values_in_force(getattr(learner, "settings", None), asked)

        entrants = [
            (each, learners.named(each.learner).make(each, hardware, pool, seed))
            for each in filter(None, (method, rival))
        ]
        enter(*entrants[0])
        learner: Learner = Race(entrants, seed, enter, announce) if rival else entrants[0][1]
        del entrants  # so that a race's loser is freed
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
        log = stack.enter_context(MetricsLog(folder, ledger.decisions))
        _spend_budget(folder, learner, ledger, RoundAverager(log, ledger), report, stopped, clock)
        _save(folder, learner, ledger)
    return ledger


def _carried_on(plan: TrainingPlan, ledger: RunLedger) -> TrainingPlan:
    """Enter a plan's choices in the ledger, and fill in the plan from the run's earlier ones."""
    flags = {"leaves": plan.leaves, "priorities": plan.priorities}  # each is also a setting
    kept = {name: text for name, text in ledger.changes.items() if not flags.get(name)}
    ledger.changes = {**kept, **plan.settings}
    if "leaves" not in plan.settings and plan.leaves is None:
        if ledger.leaves > 1 or "leaves" in kept:  # whatever was unsafe in that has been agreed to
            leaves = None if "leaves" in kept else ledger.leaves
            plan = replace(plan, leaves=leaves, unsafe_parallel_puct=True)
    if "priorities" not in plan.settings:
        plan = replace(plan, priorities=plan.priorities or ledger.priorities)
    ledger.leaves, ledger.priorities = plan.leaves or 1, plan.priorities
    if plan.minutes is not None:
        ledger.planned_seconds, ledger.planned_decisions = ledger.seconds + plan.minutes * 60, None
    if plan.decisions is not None:
        ledger.planned_seconds, ledger.planned_decisions = None, ledger.decisions + plan.decisions
    if plan.seed is not None:
        ledger.seed = plan.seed
    if plan.opponent is not None:
        ledger.opponent = plan.opponent
    return replace(plan, opponent=ledger.opponent, settings=ledger.changes)


def _spend_budget(
    folder: Path,
    learner: Learner,
    ledger: RunLedger,
    rows: RoundAverager,
    report: Callable[[RunLedger, RoundStats], None],
    stopped: Callable[[], bool],
    clock: Callable[[], float],
) -> None:
    """Learn round by round. With a budget in decisions, the clock decides only when to save."""
    due = [ledger.planned * share for share in _SNAPSHOTS if ledger.planned * share > ledger.spent]
    origin, last_saved, idle = clock() - ledger.seconds, ledger.seconds, 0
    while ledger.spent < ledger.planned and not stopped():
        stats = learner.improve(ledger.spent / ledger.planned)
        ledger.seconds = clock() - origin
        ledger.decisions += stats.decisions
        ledger.games += stats.games
        ledger.cut_off += stats.cut_off
        idle = 0 if stats.decisions else idle + 1
        if ledger.planned_decisions and idle >= _MOST_IDLE_ROUNDS:
            raise KibitzError(f"{idle:,} rounds made no decision, so --decisions would never end")
        rows.add(stats)
        if ledger.spent >= min(due, default=ledger.planned):
            due = [each for each in due if each > ledger.spent]
            rows.finish_row()
            _snapshot(folder, learner, ledger)
        if ledger.seconds >= last_saved + _SAVE_EVERY:
            _save(folder, learner, ledger)
            last_saved = ledger.seconds
        report(ledger, stats)
    rows.finish_row()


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
