"""`learn`."""

from __future__ import annotations

import contextlib
import dataclasses
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz import shell
from kibitz.cli import completion, learn_summary, options
from kibitz.cli.learn_progress import SECONDS_BETWEEN_LINES, clock, display, work
from kibitz.cli.options import option, say, tell
from kibitz.errors import KibitzError
from kibitz.learn import learners
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.learn.folder import RunLedger
    from kibitz.learn.hardware import Hardware
    from kibitz.learn.learner import Method
    from kibitz.learn.plan import TrainingPlan
    from kibitz.learn.rating import RunRatings
    from kibitz.learn.versus_random import VersusRandom
    from kibitz.runtime.game import Game

_LEARNERS = learners.names()


def learn(
    game: options.GameName,
    minutes: Annotated[
        float | None,
        option(
            "--minutes M",
            "How long to train: 3 by default, or on resuming, the time that was left.",
        ),
    ] = None,
    decisions: Annotated[
        int | None,
        option("--decisions N", "A budget in place of --minutes, which makes a run repeatable."),
    ] = None,
    out: Annotated[
        Path | None, option("--out DIR", "An empty folder; by default, one under runs/.")
    ] = None,
    learner: Annotated[
        str | None,
        option(
            "--learner L",
            f"{', '.join(_LEARNERS)}; by default, the one that suits the rules.",
            completion.among(*_LEARNERS),
        ),
    ] = None,
    changes: Annotated[
        list[str] | None,
        option("--setting NAME=VALUE", "Change one of the learner's settings. May be repeated."),
    ] = None,
    size: Annotated[
        str | None, option("--size WxD", "The network's width and depth, as in 256x4.")
    ] = None,
    body: Annotated[
        str | None,
        option(
            "--body B",
            "mlp, residual, conv or your own FILE.py:NAME; by default, by game and budget.",
            completion.among("mlp", "residual", "conv"),
        ),
    ] = None,
    opponent: Annotated[
        str | None,
        option("--opponent SPEC", "Train against this seat, not itself.", completion.seats),
    ] = None,
    encoder: Annotated[
        str | None,
        option(
            "--encoder E",
            "rules, terms, relations, counts, planes or your own FILE.py:NAME.",
            completion.among("rules", "terms", "relations", "counts", "planes"),
        ),
    ] = None,
    leaves: Annotated[
        int | None, option("--leaves N", "Simulations under way at once in one tree.")
    ] = None,
    unsafe: Annotated[
        bool,
        typer.Option("--unsafe-parallel-puct", help="Allow --leaves with PUCT, which it distorts."),
    ] = False,
    priorities: Annotated[
        bool, typer.Option("--priorities", help="Replay misjudged positions more often.")
    ] = False,
    rate: Annotated[
        bool, typer.Option("--rate/--no-rate", help="Rate the agent on the ladder afterwards.")
    ] = True,
    export: Annotated[
        Path | None, option("--export FILE.npz", "Then save --games of its self-play.")
    ] = None,
    games: options.OptionalGames = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out, or the latest in runs/.")
    ] = False,
    start: Annotated[
        Path | None, option("--from DIR", "Begin from this agent, after a rules change.")
    ] = None,
    device: Annotated[
        str, option("--device D", "auto, cpu or cuda.", completion.among("auto", "cpu", "cuda"))
    ] = "auto",
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.OptionalSeed = None,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    as_json: options.AsJson = False,
) -> None:
    """Train an agent by self-play, and rate it. Ctrl-C keeps the work."""
    loaded = options.load_game(game, players, settings)
    # A game that cannot be learned says so before a folder is made.
    loaded.entry_points.for_learning()

    from kibitz.agents.agent import load_agent
    from kibitz.arena.command_words import game_word
    from kibitz.learn import counts
    from kibitz.learn import export as exporting
    from kibitz.learn import folder as runs
    from kibitz.learn import plan as plans
    from kibitz.learn.finishing import finish_run
    from kibitz.learn.hardware import choose_hardware
    from kibitz.learn.settings import read_changes

    plan = plans.TrainingPlan(
        minutes=minutes,
        decisions=decisions,
        settings=read_changes(changes or ()),
        learner=learner,
        seed=seed,
        resume=resume,
        encoder=encoder,
        opponent=opponent,
        size=None if size is None else plans.read_size(size),
        start=start,
        body=body,
        leaves=leaves,
        unsafe_parallel_puct=unsafe,
        priorities=priorities,
        hardware_words=plans.hardware_words(device, workers, cluster),
    )
    here = workers if cluster is None else None
    hardware = choose_hardware(device, here)
    if export:
        exporting.check_destination(export)
    elif games is not None:
        raise KibitzError("--games says how many games to export, so it needs --export")
    ratings = plot = result = None
    with options.in_play(), runs.opened(loaded, out, resume=resume) as folder:

        def announce(method: Method) -> None:
            tell(f"Learning {loaded.title} by {method.learner} on {hardware}, into {folder}")
            if learner is None:
                tell(f"It is {method.learner} because {method.why}")
            tell(f'The network is {method.body}, on the encoder "{method.encoder.name}"')
            if summary := counts.summary(method):
                tell(summary)

        ledger, interrupted = _train(loaded, folder, plan, hardware, cluster, workers, announce)
        if export and not interrupted:
            agent, games = load_agent(folder, loaded), games or exporting.DEFAULT_GAMES
            rows = exporting.export_self_play(agent, export, games, ledger.seed)
            tell(f"Exported {rows:,} decisions in {games:,} games to {export}")
        if not interrupted:
            try:
                for said in finish_run(folder, loaded, ledger.seconds, ledger.seed):
                    tell(said)
                result = _against_random(loaded, folder, ledger, brief=not rate)
                if rate:
                    ratings, plot = _rate(loaded, folder, ledger, here)
            except KeyboardInterrupt:
                interrupted = True

    play = plans.play_command(loaded, folder)
    words = [*plan.hardware_words, *["--no-rate"] * (not rate)]
    words += plans.option_words(export=export, games=games)
    go_on = plans.resume_command(loaded, folder, ledger.opponent, words)
    tips = learn_summary.advice(loaded, folder, ledger, result, go_on) if result else []
    if as_json:
        if result:
            tell(learn_summary.describe_result(loaded, result))
        last = ratings.points[-1] if ratings else None
        options.print_json(
            {
                **options.about(loaded),
                "device": hardware.device.type,
                "agent": str(folder),
                **{k: v for k, v in dataclasses.asdict(ledger).items() if k != "snapshots"},
                "interrupted": interrupted,
                "versus_random": result and dataclasses.asdict(result),
                "advice": tips,
                "rating": last and last.rating,
                "interval": last and last.interval,
                "history": [dataclasses.asdict(p) for p in (ratings.points if ratings else ())],
                "plot": plot and str(plot),
                "play": play,
            }
        )
    else:
        say(f"Trained for {clock(ledger.seconds)}: {work(ledger)}. The agent is in {folder}")
        if ratings:
            learn_summary.show_ratings(ratings)
            say(f"The plot of its progress: {plot}")
        if result:
            say(learn_summary.describe_result(loaded, result))
        if tips:
            say("\n  ".join(["What to try:", *tips]))
        if interrupted:
            say(f"Stopped early, with the work kept. To go on:\n  {go_on}")
        serve = shell.join(["kibitz", "serve", game_word(loaded), "--agent", str(folder)])
        say(f"To meet it in a browser{_at_the_table(loaded, settings)}:\n  {serve}")
        say(f"To play against it:\n  {play}")
    if interrupted:
        raise typer.Exit(options.INTERRUPTED)


def train_for_report(
    game: Game, minutes: float, seed: int, workers: int | None, cluster: str | None
) -> Path:
    """Train for `report --learn`, and keep the agent, since a run cannot be repeated exactly."""
    if not 0 < minutes < 1e9:
        raise KibitzError(f"--learn should be a number of minutes above 0, not {minutes:g}")
    game.entry_points.for_learning()
    from kibitz.learn import folder as runs
    from kibitz.learn.hardware import choose_hardware
    from kibitz.learn.plan import TrainingPlan, hardware_words

    plan = TrainingPlan(minutes, seed=seed, hardware_words=hardware_words("auto", workers, cluster))
    hardware = choose_hardware("auto", workers if cluster is None else None)
    with options.in_play(), runs.opened(game, None, resume=False) as folder:
        tell(f"Learning {game.title} into {folder}")
        ledger, interrupted = _train(game, folder, plan, hardware, cluster, workers)
        if not interrupted:
            result = _against_random(game, folder, ledger, brief=True)
            tell(learn_summary.describe_result(game, result))
    if interrupted:
        tell(f"The agent is kept in {folder}, and kibitz learn --resume goes on with it.")
        raise KeyboardInterrupt
    return folder


def _train(
    game: Game,
    folder: Path,
    plan: TrainingPlan,
    hardware: Hardware,
    address: str | None,
    workers: int | None,
    announce: Callable[[Method], None] = lambda method: None,
) -> tuple[RunLedger, bool]:
    """Train with a progress display, and say whether Ctrl-C stopped it."""
    from kibitz.learn.training import train

    with options.cluster_at(address) as cluster, _gentle_stop() as stop, display() as report:
        hooks: dict[str, Any] = {"announce": announce, "report": report, "stopped": stop.is_set}
        try:
            ledger = train(game, folder, plan, hardware, cluster=cluster, workers=workers, **hooks)
        except MemoryError:
            raise KibitzError(
                "training needs more memory than there is; lower --setting games, or --size"
            ) from None
    return ledger, stop.is_set()


def _at_the_table(game: Game, settings: list[str] | None) -> str:
    """Say what to choose in the lobby, for the settings that `serve` has no option for."""
    choices = [many(game.players, "player")] * (len(game.player_counts) > 1)
    choices += [f'{", ".join(settings)} under "Change the numbers"'] if settings else []
    return f" (choose {' and '.join(choices)})" if choices else ""


def _against_random(game: Game, folder: Path, ledger: RunLedger, *, brief: bool) -> VersusRandom:
    from kibitz.learn.versus_random import measure_run

    tell("Playing the agent against random")
    return measure_run(game, folder, ledger, brief=brief)


def _rate(
    game: Game, folder: Path, ledger: RunLedger, workers: int | None
) -> tuple[RunRatings, Path]:
    from kibitz.learn.plot import draw
    from kibitz.learn.rating import rate_run

    due = 0.0

    def progress(news: str) -> None:
        nonlocal due
        if not news.startswith("Fitting"):
            tell(news)
        elif time.monotonic() >= due:
            if not due:
                tell(f"The agent is saved in {folder}; Ctrl-C or --no-rate would leave it unrated")
            due = time.monotonic() + SECONDS_BETWEEN_LINES
            tell(news)

    ratings = rate_run(game, folder, ledger, workers=workers, progress=progress)
    return ratings, draw(folder, game.title, ratings, by_decisions=bool(ledger.planned_decisions))


@contextlib.contextmanager
def _gentle_stop() -> Iterator[threading.Event]:
    """Make the first Ctrl-C set an event, so that the round is saved; a second does not wait."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
