"""`analyze` and `report`."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import os
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz import shell
from kibitz.cli import completion, interrupts, lab_options, options
from kibitz.cli.options import say, tell
from kibitz.errors import KibitzError
from kibitz.plurals import many
from kibitz.writing import write_new

if TYPE_CHECKING:
    from kibitz.lab.analysis import Analysis
    from kibitz.lab.report.contents import BalanceReport
    from kibitz.lab.study.cards import CardTable
    from kibitz.lab.study.study import Study
    from kibitz.lab.study.verdicts import DetectorVerdict
    from kibitz.runtime.game import Game

_ANALYZE_EFFORT, _REPORT_EFFORT = 1.0, 3.0
_FOLDER = Path("analysis")
_WIDTH, _CARDS_SHOWN = 100, 5

Bots = Annotated[
    list[str] | None,
    typer.Option(
        "--bots",
        metavar="SPEC",
        autocompletion=completion.seats,
        help="A search, strategy or agent to use instead of the usual one. May be repeated.",
    ),
]
Effort = Annotated[
    float,
    typer.Option("--effort", metavar="X", help="How much to play; 1 is about 30 s of one core."),
]
Games = Annotated[
    int | None,
    typer.Option("--games", metavar="N", min=1, help="Games at each strength; else by --effort."),
]


@interrupts.interruptible("detector")
def analyze(
    game: options.GameName,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="NAME,...", help='Run just these detectors, or "all".'),
    ] = None,
    bots: Bots = None,
    effort: Effort = _ANALYZE_EFFORT,
    games: Games = None,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="A new folder for example records and tables."),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Write every check as CSV.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Look for pitfalls, such as a seat advantage, a dead card or a runaway leader."""
    from kibitz.lab import csv_files, detectors
    from kibitz.lab.analysis import Analysis
    from kibitz.lab.study.study import Study

    only = [] if only == ["all"] else only
    detectors.chosen(only or ())
    csv_files.must_be_new(csv, None if out and out.is_dir() and not any(out.iterdir()) else out)
    if out and csv:
        _must_not_clash(out, csv)
    loaded, words = options.load_game(game, players, settings), _words(effort, _ANALYZE_EFFORT)
    cited = _cited(loaded)
    if cited and only is None:
        tell('Running the detectors that the mechanics cite; "--only all" runs every one.')
        only = cited
    with lab_options.working(workers, cluster) as pool:
        named = [*(bots or ()), *_latest_run(loaded, bots)]
        study = Study(pool, loaded, seed=seed, effort=effort, games=games, bots=named)
        verdicts, interrupted = interrupts.so_far(lambda: detectors.examine(study, only or ()))
        words += ["--only", "all"] * bool(cited and len(verdicts) == len(detectors.names()))
        analysis = Analysis.of(study, verdicts, "analyze", words)
        folder = _keep(analysis, out)
    stop = _unfinished(analysis, only or ()) if interrupted else None
    _deliver(analysis, folder, csv, stop, as_json=as_json)
    interrupts.exit_if(interrupted)


@interrupts.interruptible("detector")
def report(
    game: options.GameName,
    learn: Annotated[
        float | None,
        typer.Option("--learn", metavar="MINUTES", help="First train an agent for this long."),
    ] = None,
    bots: Bots = None,
    effort: Effort = _REPORT_EFFORT,
    games: Games = None,
    ladder: Annotated[
        bool,
        typer.Option("--ladder/--no-ladder", help="Show the ladder, fitting it if it is new."),
    ] = True,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="The page; by default, GAME-report.html."),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Write the card table as CSV.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Write one HTML page on the game's balance: findings, skill, comebacks and cards."""
    from kibitz.lab import csv_files, detectors
    from kibitz.lab.analysis import Analysis
    from kibitz.lab.report import page
    from kibitz.lab.study.study import Study

    loaded = options.load_game(game, players, settings)
    out = out or _unused(Path(f"{loaded.name}-report"), ".html")
    csv_files.must_be_new(out, csv)
    if csv and csv.resolve() == out.resolve():
        raise KibitzError(f"--out and --csv both name {out}")
    named = list(bots or ())
    if learn is not None:
        with lab_options.working(1) as pool:  # whatever else is wrong is said before the wait
            if "agent" in Study(pool, loaded, seed=seed, effort=effort, bots=named).named:
                raise KibitzError("--learn trains the agent, so --bots cannot name one too")
        named.append(_trained(loaded, learn, seed, workers, cluster))
    named += _latest_run(loaded, named)
    with lab_options.working(workers, cluster) as pool:
        study = Study(pool, loaded, seed=seed, effort=effort, games=games, bots=named)
        verdicts, interrupted = interrupts.so_far(lambda: detectors.examine(study))
        made = None
        if not interrupted:
            made, interrupted = _contents(study, verdicts, with_ladder=ladder)
        if made:
            write_new(out, page.render(made).encode(errors="replace"))
            if csv:
                csv_files.write_csv(csv, *made.analysis.cards_sheet(made.card_tables))
            document = made.to_json() | {"report": str(out)} if as_json else None
    if made is None:
        analysis = Analysis.of(study, verdicts, "analyze", _words(effort, _ANALYZE_EFFORT))
        stop = f"{_unfinished(analysis, ())} The page needs more, so it was not written."
        _deliver(analysis, _keep(analysis, None), None, stop, as_json=as_json)
        raise typer.Exit(options.INTERRUPTED)
    notes = ["Interrupted while the ladder was being fitted, so the page has none."] * interrupted
    if document:
        options.print_json(document | {"interrupted": interrupted, "notes": notes})
        interrupts.exit_if(interrupted)
        return
    found = made.analysis.found
    say(f"{loaded.title}: {many(len(found), 'finding')}" + "." * (not found) + ":" * bool(found))
    headlines = [f"  {it.finding.headline}" for it in found]
    say("\n".join([*headlines, *notes, *made.analysis.source.lines()]))
    say("\n".join(f"Wrote {path}" for path in (out, csv) if path))
    interrupts.exit_if(interrupted)


def _contents(
    study: Study, verdicts: Mapping[str, DetectorVerdict], *, with_ladder: bool
) -> tuple[BalanceReport | None, bool]:
    """The report, and whether it was interrupted. It can do without its ladder."""
    from kibitz.lab.analysis import Analysis
    from kibitz.lab.report.contents import BalanceReport, ladder_rungs

    words = _words(study.effort, _REPORT_EFFORT)
    bare = Analysis.of(study, verdicts, "report", [*words, "--no-ladder"])
    made, interrupted = interrupts.so_far_or_none(lambda: BalanceReport.of(bare))
    if made and with_ladder:
        rungs, interrupted = interrupts.so_far_or_none(lambda: ladder_rungs(study))
        if rungs:
            whole = Analysis.of(study, verdicts, "report", words)
            made = dataclasses.replace(made, analysis=whole, rungs=rungs)
    return made, interrupted


def _unfinished(analysis: Analysis, wanted: Sequence[str]) -> str:
    from kibitz.lab import detectors

    asked = detectors.chosen(wanted)
    missed = ", ".join(name for name in asked if name not in analysis.verdicts)
    counts = f"{len(analysis.verdicts)} of {many(len(asked), 'detector')} had finished"
    return f"Interrupted: {counts}" + f"; not run: {missed}" * bool(missed) + "."


def _deliver(
    analysis: Analysis, folder: Path | None, csv: Path | None, stop: str | None, *, as_json: bool
) -> None:
    """Print an analysis whose examples are in `folder`. `stop` says how it was interrupted."""
    from kibitz.lab import csv_files

    if csv:
        csv_files.write_csv(csv, *analysis.checks_sheet())
    notes = [stop] if stop else []
    records = {it.file_name: Path(folder or "", it.file_name) for it in analysis.found}
    if as_json:
        document = analysis.to_json({name: {"record": str(at)} for name, at in records.items()})
        options.print_json(document | {"interrupted": bool(stop), "notes": notes})
        return
    _show(analysis, records)
    written = [f"Wrote {path}" for path in (csv, folder) if path]
    say("\n".join([*notes, *analysis.source.lines(), *written]))


def _cited(game: Game) -> list[str]:
    """The detectors that the notes of the game's project ask for."""
    from kibitz.studio.kb import KnowledgeBase
    from kibitz.studio.project import Project

    project = Project.of(game)
    return KnowledgeBase(project).detectors_cited() if project else []


def _must_not_clash(out: Path, csv: Path) -> None:
    folder, file = out.resolve(), csv.resolve()
    if folder.is_relative_to(file):
        raise KibitzError(f"--out and --csv both name {csv}")
    if file in (folder / "checks.csv", folder / "cards.csv"):
        raise KibitzError(f"--out writes {csv} itself; leave out --csv, or name another file")


def _words(effort: float, usual: float) -> list[str]:
    return ["--effort", repr(effort).removesuffix(".0")] * (effort != usual)


def _unused(stem: Path, suffix: str) -> Path:
    names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in itertools.count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))


def _latest_run(game: Game, named: Sequence[str] | None) -> list[str]:
    """The newest agent under runs/ that learned these very rules, if there is no other."""
    from kibitz.agents.files import DESCRIPTION, read_description
    from kibitz.lab.study.strengths import has_shelf_agent, kind_of
    from kibitz.learn.folder import RUNS

    if "agent" in map(kind_of, named or ()) or has_shelf_agent(game):
        return []
    for path in sorted(RUNS.glob(f"*/{DESCRIPTION}"), key=os.path.getmtime, reverse=True):
        with contextlib.suppress(KibitzError):
            description = read_description(path.parent)
            if description.fingerprint == game.fingerprint and not description.code:
                return [f"agent:{path.parent}"]
    return []


def _trained(
    game: Game, minutes: float, seed: int, workers: int | None, cluster: str | None
) -> str:
    """Training follows the clock, so the agent is kept, and the report's command names it."""
    if not 0 < minutes < 1e9:
        raise KibitzError(f"--learn should be a number of minutes above 0, not {minutes:g}")
    game.entry_points.for_learning()

    from kibitz.cli.learn import _display, _gentle_stop, _hardware_words, _remote
    from kibitz.learn import folder as runs
    from kibitz.learn.hardware import choose_hardware
    from kibitz.learn.plan import TrainingPlan
    from kibitz.learn.training import train

    with options.in_play(), runs.opened(game, None, resume=False) as folder:
        tell(f"Learning {game.title} into {folder}")
        with _remote(cluster, game, workers) as remote, _gentle_stop() as stop, _display() as shown:
            words = _hardware_words("auto", workers, cluster)
            plan = TrainingPlan(minutes=minutes, seed=seed, hardware_words=words)
            hardware = choose_hardware("auto", None if remote else workers)
            train(game, folder, plan, hardware, remote=remote, report=shown, stopped=stop.is_set)
    if stop.is_set():
        tell(f"The agent is kept in {folder}, and kibitz learn --resume goes on with it.")
        raise KeyboardInterrupt
    return f"agent:{folder}"


def _keep(analysis: Analysis, out: Path | None) -> Path | None:
    """Write the examples and tables, if they are asked for or there are findings. Gives where."""
    from kibitz.lab import csv_files

    if not (out or analysis.found):
        return None
    folder = out or _unused(_FOLDER / analysis.study.game.name, "")
    for found in analysis.found:
        write_new(folder / found.file_name, found.finding.example.record(analysis.study.game))
    csv_files.write_csv(folder / "checks.csv", *analysis.checks_sheet())
    if table := analysis.card_table:
        csv_files.write_csv(folder / "cards.csv", *analysis.cards_sheet([table]))
    return folder


def _wrapped(text: str, first: str) -> None:
    rest = " " * len(first)
    say(
        textwrap.fill(
            text, _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
        )
    )


def _show(analysis: Analysis, records: Mapping[str, Path]) -> None:
    from kibitz.arena.command_words import game_word, path_word

    study, found = analysis.study, analysis.found
    say(f"{study.game.title}: {many(len(found), 'finding')}. Brackets hold 95% intervals.")
    say(f"The bots are {', '.join(analysis.source.bots)}; the strongest is {study.best.spec}.\n")
    for _, finding, file_name in found:
        _wrapped(finding.headline, "! ")
        _wrapped(finding.text, "  ")
        for it in finding.evidence:
            _wrapped(f"{it.label}: {it.text}; {it.bots}, {many(it.games, 'game')}", "    - ")
        _wrapped(finding.advice, "  To try: ")
        replay = ["replay", path_word(records[file_name]), "--game", game_word(study.game)]
        say(f"  Example: {shell.join(['kibitz', *replay, '--show'])}\n")
    width = max(map(len, analysis.verdicts))
    for name, verdict in analysis.verdicts.items():
        _wrapped(verdict.summary, lead := f"{verdict.status:<8} {name:<{width}}  ")
        for it in () if verdict.findings else verdict.evidence[:2]:
            _wrapped(f"{it.label}: {it.text}; {it.bots}, {many(it.games, 'game')}", " " * len(lead))
    if table := analysis.card_table:
        _show_cards(table)
    say()


def _show_cards(table: CardTable) -> None:
    rated = [(it, it.effect.at(), it.impact) for it in table.cards if it.effect and it.impact]
    if len(rated) > 2 * _CARDS_SHOWN:
        lowest = sorted(rated[_CARDS_SHOWN:], key=lambda it: -it[2].high)[-_CARDS_SHOWN:]
        rated = rated[:_CARDS_SHOWN] + lowest
    sample = table.sample
    say(f"\nCards that help and hurt most; {sample.strength.spec}, {many(sample.size, 'game')}:")
    rows = (
        [card.name, card.taken.plain(), *(it.percent(signed=True) for it in figures)]
        for card, *figures in rated
    )
    lab_options.table([["card", "taken in a game", "effect on winning", "impact a game"], *rows])
