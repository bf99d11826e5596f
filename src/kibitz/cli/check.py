"""`check`: whether a rules file loads, and stands up to being played."""

from __future__ import annotations

import dataclasses
import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz.cli import options
from kibitz.cli.options import (
    AsJson,
    GameName,
    OptionalGames,
    Seed,
    Settings,
    argument,
    option,
    say,
)
from kibitz.errors import KibitzError, Span
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.language.table_summary import TableSummary
    from kibitz.runtime.checks.checking import Failure, Report
    from kibitz.runtime.game import Game


def check(
    game: GameName,
    moves: Annotated[
        list[str] | None, argument("[MOVE]...", 'For --trace; ";" may stand between them.')
    ] = None,
    players: Annotated[
        int | None, option("--players N", "One player count; by default, every one.")
    ] = None,
    settings: Settings = None,
    seed: Seed = 0,
    games: OptionalGames = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Play the moves, and show the steps that the last ran.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check a game, statically and by playing it."""
    from kibitz.runtime.checks import checking, verdict
    from kibitz.runtime.loading import at_every_count

    if moves and not trace:
        raise KibitzError(f'check takes one game; moves such as "{moves[0]}" go with --trace')
    loaded = options.load_game(game, players, settings)
    if trace:
        loaded.need_rules("--trace")
        script = [move.strip() for each in moves or () for move in each.split(";")]
        _trace(loaded, seed, list(filter(None, script)), as_json=as_json)
        return
    tables = [loaded] if players else at_every_count(loaded)
    read = _card_tables(tables)
    for summary in () if as_json else read:
        say("\n".join(summary.lines()))
    report = verdict.check(tables, seed, checking.Effort(games, answers=None) if games else None)
    if as_json:
        about = options.about(loaded) | {
            "seed": seed,
            "tables": list(map(dataclasses.asdict, read)),
        }
        options.print_json(about | _as_json(report))
    else:
        _print(loaded, report)
    if report.failures:
        raise typer.Exit(options.FAILED)


def _card_tables(games: Sequence[Game]) -> list[TableSummary]:
    from kibitz.language.table_summary import summaries

    return summaries([game.rules for game in games]) if games[0].has_rules else []


def _print(game: Game, report: Report) -> None:
    say(f"{game.title}: {many(report.scenarios, 'scenario')}")
    for outcome in report.outcomes:
        say(
            f"  {many(outcome.players, 'player')}: {many(outcome.games, 'random game')}, "
            f"{many(outcome.moves, 'move')}, {many(outcome.positions, 'position')} examined"
        )
        if outcome.cut_off:
            doubt = "; can the game end?" * (outcome.cut_off == outcome.games)
            cap = many(game.move_cap, "move")
            say(f"    warning: {outcome.cut_off} cut off at the cap of {cap}{doubt}")
    for warning in report.warnings:
        say(f"warning: {warning}")
    if report.never_fired:
        say("Never fired in these games:")
        for name, span in report.never_fired:
            say(f"  {name} ({_briefly(span)})")
    for failure in report.failures:
        where = f", with {many(failure.players, 'player')}" if failure.players else ""
        say("\n".join([f"\nFAILED {failure.test}{where}", *map(str, failure.problems)]))
    say(f"\n{many(len(report.failures), 'failure')}" if report.failures else "OK")


def _briefly(span: Span) -> str:
    name = Path(span.file).name
    return str(dataclasses.replace(span, file=name)) if span.cell else f"{name}:{span.line}"


def _located(span: Span | None) -> dict[str, Any]:
    keys = ("file", "line", "column", "cell", "sheet")
    return {key: span and (getattr(span, key) or None) for key in keys}


def _failure_json(failure: Failure) -> dict[str, Any]:
    first, *rest = failure.problems
    return {
        **{"test": failure.test, "players": failure.players, "seed": failure.seed},
        **{"message": first.message, **_located(first.span), "detail": list(map(str, rest))},
    }


def _as_json(report: Report) -> dict[str, Any]:
    keys = ("players", "games", "moves", "cut_off", "positions")
    return {
        **{"ok": not report.failures, "scenarios": report.scenarios},
        "played": [{key: getattr(outcome, key) for key in keys} for outcome in report.outcomes],
        "failures": [_failure_json(failure) for failure in report.failures],
        "warnings": [{"message": w.message, **_located(w.span)} for w in report.warnings],
        "never_fired": [{"name": name, **_located(span)} for name, span in report.never_fired],
    }


def _trace(game: Game, seed: int, script: list[str], *, as_json: bool) -> None:
    from kibitz.playtest import tracing

    with options.in_play():
        found = tracing.trace(game, seed, script)
    if as_json:
        steps = [{**_located(span), "text": span.text.strip()} for span in found.steps]
        failure = found.failure and str(found.failure)
        traced = {"seed": seed, **vars(found), "steps": steps, "failure": failure}
        options.print_json(options.about(game) | traced)
    else:
        say(f"Move {found.number}, {found.seat}: {found.move}")
        width = max((len(_briefly(span)) for span in found.steps), default=0)
        for (place, text), run in itertools.groupby(found.steps, lambda s: (_briefly(s), s.text)):
            times = max(Counter(run).values())  # a line may hold several steps
            say(f"  {place:<{width}}  {text.rstrip()}" + f"  ({times} times)" * (times > 1))
        if not found.complete:
            say("  ... and more steps than can be kept")
        if found.failure:
            say(f"FAILED\n{found.failure}")
    if found.failure:
        raise typer.Exit(options.FAILED)
