"""`analyze` and `report`."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz import shell
from kibitz.cli import completion, interrupts, lab_options, options
from kibitz.cli.learn import train_for_report
from kibitz.cli.options import option, say, tell
from kibitz.errors import KibitzError
from kibitz.lab import ANALYZE_EFFORT, REPORT_EFFORT
from kibitz.plurals import many
from kibitz.writing import write_new

if TYPE_CHECKING:
    from kibitz.lab.analysis import BalanceAnalysis
    from kibitz.lab.study.cards import CardTable
    from kibitz.runtime.game import Game

_WIDTH, _CARDS_SHOWN = 100, 5

Bots = Annotated[
    list[str] | None,
    option(
        "--bots SPEC",
        "A search, strategy or agent to use instead of the usual one. May be repeated.",
        completion.seats,
    ),
]
Effort = Annotated[float, option("--effort X", "How much to play; 1 is about 30 s of one core.")]
Games = Annotated[
    int | None, option("--games N", "Games at each strength; else by --effort.", min=1)
]


@interrupts.interruptible("detector")
def analyze(
    game: options.GameName,
    only: Annotated[
        list[str] | None, option("--only NAME,...", 'Run just these detectors, or "all".')
    ] = None,
    bots: Bots = None,
    effort: Effort = ANALYZE_EFFORT,
    games: Games = None,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    out: Annotated[
        Path | None, option("--out DIR", "A new folder for example records and tables.")
    ] = None,
    csv: Annotated[Path | None, option("--csv FILE", "Write every check as CSV.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Look for pitfalls, such as a seat advantage, a dead card or a runaway leader."""
    from kibitz.lab import analysis, detectors
    from kibitz.lab.study.study import Study
    from kibitz.studio.kb import detectors_cited

    wanted = [] if only == ["all"] else only or []
    detectors.chosen(wanted)
    analysis.check_outputs(out, csv)
    loaded = options.load_game(game, players, settings)
    cited = detectors_cited(loaded)
    if cited and only is None:
        tell('Running the detectors that the mechanics cite; "--only all" runs every one.')
        wanted = cited
    with lab_options.working(workers, cluster) as pool:
        named = _with_latest_run(loaded, bots or ())
        study = Study(pool, loaded, seed=seed, effort=effort, games=games, bots=named)
        found, interrupted = interrupts.so_far(
            lambda: analysis.analyze(study, wanted, says_all=bool(cited))
        )
        folder = found.save(out)
    _deliver(found, folder, csv, found.unfinished(wanted) if interrupted else None, as_json=as_json)
    interrupts.exit_if(interrupted)


@interrupts.interruptible("detector")
def report(
    game: options.GameName,
    learn: Annotated[
        float | None, option("--learn MINUTES", "First train an agent for this long.")
    ] = None,
    bots: Bots = None,
    effort: Effort = REPORT_EFFORT,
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
        Path | None, option("--out FILE", "The page; by default, GAME-report.html.")
    ] = None,
    csv: Annotated[Path | None, option("--csv FILE", "Write the card table as CSV.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Write one HTML page on the game's balance: findings, skill, comebacks and cards."""
    from kibitz.lab import csv_files
    from kibitz.lab.analysis import BalanceAnalysis
    from kibitz.lab.report import contents, page
    from kibitz.lab.study.study import Study

    loaded = options.load_game(game, players, settings)
    out = out or csv_files.unused(Path(f"{loaded.name}-report"), ".html")
    csv_files.must_be_new_and_apart(out, csv)
    named = list(bots or ())
    if learn is not None:
        with lab_options.working(1) as pool:  # whatever else is wrong is said before the wait
            if "agent" in Study(pool, loaded, seed=seed, effort=effort, bots=named).named:
                raise KibitzError("--learn trains the agent, so --bots cannot name one too")
        named.append(f"agent:{train_for_report(loaded, learn, seed, workers, cluster)}")
    named = _with_latest_run(loaded, named)
    with lab_options.working(workers, cluster) as pool:
        study = Study(pool, loaded, seed=seed, effort=effort, games=games, bots=named)
        made: contents.BalanceReport | BalanceAnalysis
        made, interrupted = interrupts.so_far(
            lambda: contents.make_report(study, with_ladder=ladder)
        )
        if not isinstance(made, BalanceAnalysis):
            write_new(out, page.render(made).encode(errors="replace"))
            if csv:
                csv_files.write_csv(csv, *made.analysis.cards_sheet(made.card_tables))
            document = made.to_json() | {"report": str(out)} if as_json else None
    if isinstance(made, BalanceAnalysis):
        stop = f"{made.unfinished()} The page needs more, so it was not written."
        _deliver(made, made.save(), None, stop, as_json=as_json)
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


def _deliver(
    analysis: BalanceAnalysis,
    folder: Path | None,
    csv: Path | None,
    stop: str | None,
    *,
    as_json: bool,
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


def _with_latest_run(game: Game, named: Sequence[str]) -> list[str]:
    """These bots, and the latest run's agent if there is no other agent."""
    from kibitz.lab.study.strengths import has_shelf_agent, kind_of
    from kibitz.learn.folder import latest_agent

    latest = None if "agent" in map(kind_of, named) or has_shelf_agent(game) else latest_agent(game)
    return [*named, f"agent:{latest}"] if latest else list(named)


def _wrapped(text: str, first: str) -> None:
    rest = " " * len(first)
    say(
        textwrap.fill(
            text, _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
        )
    )


def _show(analysis: BalanceAnalysis, records: Mapping[str, Path]) -> None:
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
