"""`learn`."""

from __future__ import annotations

import contextlib
import dataclasses
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz import shell
from kibitz.cli import completion, options
from kibitz.cli.options import option, say, tell
from kibitz.errors import KibitzError
from kibitz.learn import learners
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.learn.folder import RunLedger
    from kibitz.learn.hardware import Hardware
    from kibitz.learn.learner import Method, RoundStats
    from kibitz.learn.plan import TrainingPlan
    from kibitz.learn.rating import RunRatings
    from kibitz.runtime.game import Game

_LEARNERS = learners.names()
_SECONDS_BETWEEN_LINES = 10


def learn(
    game: options.GameName,
    minutes: Annotated[
        float | None,
        option(
            "--minutes M",
            "How long to train: 3 by default, or on resuming, the time that was left.",
        ),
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
            "rules, terms, counts, planes or your own FILE.py:NAME.",
            completion.among("rules", "terms", "counts", "planes"),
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
    from kibitz.learn.hardware import choose_hardware

    plan = plans.TrainingPlan(
        minutes=minutes,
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
    ratings = plot = None
    with options.in_play(), runs.opened(loaded, out, resume=resume) as folder:
        chosen: list[Method] = []

        def announce(method: Method) -> None:
            chosen.append(method)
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
        if rate and not interrupted:
            try:
                ratings, plot = _rate(loaded, folder, ledger, here)
            except KeyboardInterrupt:
                interrupted = True

    play = plans.play_command(loaded, folder)
    if as_json:
        last = ratings.points[-1] if ratings else None
        options.print_json(
            {
                **options.about(loaded),
                "learner": chosen[0].learner,
                "device": hardware.device.type,
                "agent": str(folder),
                **{k: v for k, v in dataclasses.asdict(ledger).items() if k != "snapshots"},
                "interrupted": interrupted,
                "rating": last and last.rating,
                "interval": last and last.interval,
                "history": [dataclasses.asdict(p) for p in (ratings.points if ratings else ())],
                "plot": plot and str(plot),
                "play": play,
            }
        )
    else:
        say(f"Trained for {_clock(ledger.seconds)}: {_work(ledger)}. The agent is in {folder}")
        if ratings:
            _show_ratings(ratings)
            say(f"Rating against time: {plot}")
        elif interrupted:
            words = [*plan.hardware_words, *["--no-rate"] * (not rate)]
            words += plans.option_words(export=export, games=games)
            go_on = plans.resume_command(loaded, folder, ledger.opponent, words)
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
        _, interrupted = _train(game, folder, plan, hardware, cluster, workers)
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

    with options.cluster_at(address) as cluster, _gentle_stop() as stop, _display() as report:
        hooks: dict[str, Any] = {"announce": announce, "report": report, "stopped": stop.is_set}
        ledger = train(game, folder, plan, hardware, cluster=cluster, workers=workers, **hooks)
    return ledger, stop.is_set()


def _at_the_table(game: Game, settings: list[str] | None) -> str:
    """Say what to choose in the lobby, for the settings that `serve` has no option for."""
    choices = [many(game.players, "player")] * (len(game.player_counts) > 1)
    choices += [f'{", ".join(settings)} under "Change the numbers"'] if settings else []
    return f" (choose {' and '.join(choices)})" if choices else ""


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
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            tell(news)

    ratings = rate_run(game, folder, ledger, workers=workers, progress=progress)
    return ratings, draw(folder, game.title, ratings)


def _show_ratings(ratings: RunRatings) -> None:
    last = ratings.points[-1]
    if last.is_lower_bound or last.is_upper_bound:
        verdict = f"at {'least' if last.is_lower_bound else 'most'} {last.rating:.0f}"
    else:
        low, high = last.interval
        verdict = f"{last.rating:.0f} (95% interval {low:.0f} to {high:.0f})"
    say(f"It is rated {verdict}, from {last.games:,} games:")
    rows = [(rating, name) for name, rating in ratings.rungs.items()]
    for point in ratings.points:
        name = "this agent" if point is last else f"this agent after {_clock(point.seconds)}"
        name += ", at least" * point.is_lower_bound + ", at most" * point.is_upper_bound
        rows.append((point.rating, name + ", frozen as a new rung" * point.frozen))
    for rating, name in sorted(rows, reverse=True):
        say(f"  {rating:6.0f}  {name}")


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


@contextlib.contextmanager
def _display() -> Iterator[Callable[[RunLedger, RoundStats], None]]:
    """Show training's progress: live in a terminal, or else as a plain line every so often."""
    if not sys.stderr.isatty():
        due = 0.0

        def line(ledger: RunLedger, stats: RoundStats) -> None:
            nonlocal due
            if ledger.seconds >= min(due, ledger.planned_seconds):
                due = (ledger.seconds // _SECONDS_BETWEEN_LINES + 1) * _SECONDS_BETWEEN_LINES
                tell(f"{_time_spent(ledger)}  {_work(ledger)}; {_metrics(ledger, stats)}")

        yield line
        return

    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    console = Console(stderr=True, markup=False, highlight=False)
    with Live("Compiling, and playing at random to scale the inputs", console=console) as live:

        def redraw(ledger: RunLedger, stats: RoundStats) -> None:
            bar = Table.grid(padding=(0, 2))
            bar.add_row(
                ProgressBar(ledger.planned_seconds, ledger.seconds, 40), _time_spent(ledger)
            )
            live.update(Group(bar, _work(ledger), _metrics(ledger, stats)))

        yield redraw


def _clock(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _time_spent(ledger: RunLedger) -> str:
    return f"{_clock(ledger.seconds)} of {_clock(ledger.planned_seconds)}"


def _work(ledger: RunLedger) -> str:
    cut_off = f" ({ledger.cut_off:,} cut off)" * bool(ledger.cut_off)
    return f"{ledger.decisions:,} decisions in {ledger.games:,} games{cut_off}"


def _metrics(ledger: RunLedger, stats: RoundStats) -> str:
    speed = f"{ledger.decisions / max(ledger.seconds, 1e-9):,.0f} decisions a second"
    return ", ".join([speed, *(f"{name} {value:.3f}" for name, value in stats.metrics.items())])
