"""`check`: whether a rules file loads, and stands up to being played."""

from __future__ import annotations

import dataclasses
import itertools
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.cli import options
from kibitz.cli.options import argument, option, say
from kibitz.errors import KibitzError, Span
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.runtime.checks.checking import Report
    from kibitz.runtime.game import Game


def check(
    game: options.GameName,
    moves: Annotated[
        list[str] | None, argument("[MOVE]...", 'For --trace; ";" may stand between them.')
    ] = None,
    players: Annotated[
        int | None, option("--players N", "One player count; by default, every one.")
    ] = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    games: options.OptionalGames = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Play the moves, and show the steps that the last ran.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Check a game, statically and by playing it."""
    from kibitz.language.map_summary import map_summaries
    from kibitz.language.table_summary import summaries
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
    read = summaries([each.rules for each in tables]) if loaded.has_rules else []
    maps = map_summaries(loaded.rules) if loaded.has_rules else []
    for lines in () if as_json else [*(each.lines() for each in read), *(m.lines() for m in maps)]:
        say("\n".join(lines))
    report = verdict.check(tables, seed, checking.Effort(games, answers=None) if games else None)
    if as_json:
        asked = {"seed": seed, "tables": list(map(dataclasses.asdict, read))}
        asked["maps"] = list(map(dataclasses.asdict, maps))
        options.print_json(options.about(loaded) | asked | report.to_json())
    else:
        _print(loaded, report)
    if report.failures:
        raise typer.Exit(options.FAILED)


def _print(game: Game, report: Report) -> None:
    from kibitz.runtime.checks.checking import WHAT_BOTS_NEED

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
    if report.lost_facts:
        say("Bots cannot reason from what these lines tell of hidden pieces:")
        for span in report.lost_facts:
            say(f"  {_briefly(span)}  {span.text.strip()}")
        say(f"  {WHAT_BOTS_NEED}.")
    for failure in report.failures:
        where = f", with {many(failure.players, 'player')}" if failure.players else ""
        say("\n".join([f"\nFAILED {failure.test}{where}", *map(str, failure.problems)]))
    say(f"\n{many(len(report.failures), 'failure')}" if report.failures else "OK")


def _briefly(span: Span) -> str:
    name = Path(span.file).name
    return str(dataclasses.replace(span, file=name)) if span.cell else f"{name}:{span.line}"


def _trace(game: Game, seed: int, script: list[str], *, as_json: bool) -> None:
    from kibitz.playtest import tracing

    with options.in_play():
        found = tracing.trace(game, seed, script)
    if as_json:
        options.print_json(options.about(game) | {"seed": seed} | found.to_json())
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
