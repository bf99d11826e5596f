"""`replay`: whether today's rules still give the recorded games."""

from __future__ import annotations

import functools
import sys
import textwrap
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz.cli import completion, options
from kibitz.cli.options import AsJson, Settings, argument, option, say
from kibitz.errors import KibitzError

if TYPE_CHECKING:
    from kibitz.playtest.record import Line, Record
    from kibitz.playtest.replay import ReplayVerdict
    from kibitz.runtime.positions import State


def replay(
    paths: Annotated[list[Path], argument("FILE...", "Records or folders.")],
    game: Annotated[
        str | None,
        option("--game GAME", "The rules to use; by default, the record's.", completion.games),
    ] = None,
    settings: Settings = None,
    show: Annotated[bool, typer.Option("--show", help="Step through each game.")] = False,
    as_json: AsJson = False,
) -> None:
    """Replay records under today's rules: OK, DIVERGED or ILLEGAL."""
    from kibitz.playtest.record import read_record
    from kibitz.playtest.replay import ReplayerCache, record_files

    library = ReplayerCache(game, options.overrides(settings))
    results: list[dict[str, Any]] = []
    for path in record_files(paths):
        try:
            record = read_record(path)
            watch = functools.partial(_show, record) if show else None
            verdict = library.replayer(record).replay(record, watch)
            if show:
                _show_notes(record, len(record.moves) + 1)
        except KibitzError as error:
            options.complain(str(error))
            results.append({"file": str(path), "verdict": "ERROR", "reasons": [str(error)]})
            continue
        results.append({"file": str(path), **verdict.to_json()})
        if not as_json:
            _report(path, verdict)
    counts = Counter(result["verdict"] for result in results)
    if as_json:
        options.print_json({"records": results})
    elif len(results) > 1:
        tally = ", ".join(f"{count} {word.lower()}" for word, count in counts.items())
        say(f"{len(results)} records: {tally}")
    if counts.keys() - {"OK"}:
        raise typer.Exit(options.BAD_INPUT if "ERROR" in counts else options.FAILED)


def _report(path: Path, verdict: ReplayVerdict) -> None:
    say(f"{verdict.word} {path}: {verdict.place}")
    for line in (*verdict.reasons, *(f"({remark})" for remark in verdict.remarks)):
        say(textwrap.indent(line, "    "))


def _show(record: Record, line: Line | None, state: State) -> None:
    """Print a move, its notes, and the table as the next seat saw it."""
    from kibitz.playtest.resigning import final_returns
    from kibitz.seats import text_table

    view = state.view(state.seat)
    if line:
        say(f"\nMove {line['number']}, {line['seat']}: {line['move']}")
    _show_notes(record, line["number"] if line else 0)
    happened = text_table.happenings(view.events[-1:])
    say("\n".join([*(happened[1:] if line else happened), "", *text_table.draw(view)]))
    if state.over or (record.end and state.move_count == len(record.moves) and record.resigned):
        returns = final_returns(state, record.resigned)
        say(f"\nGame over: {text_table.result(returns, cut_off=state.cut_off)}.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(EOFError):
            input("Press Enter for the next move. ")


def _show_notes(record: Record, number: int) -> None:
    for note in record.notes.get(number, ()):
        about = f', on "{note["undone"]}", which was taken back' if "undone" in note else ""
        say(textwrap.indent(f"note from {note['seat']}{about}: {note['text']}", "  "))
