"""`init`, `upgrade` and `gates`: a designer's project."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz import shell
from kibitz.cli import completion, options
from kibitz.cli.options import AsJson, argument, option, say
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.studio.gates import GateResult
    from kibitz.studio.stages import DesignStage

Folder = Annotated[Path, argument("[DIR]", "By default, the project that you are in.")]

_MOST_SHOWN = 20  # of one gate's faults
_CHANGES = {
    "edited": "left as you have it",
    "retired": "Kibitz no longer owns it; keep it or delete it",
}


def init(
    folder: Annotated[Path, argument("DIR", "By default, this one.")] = Path(),
    source: Annotated[
        str | None, option("--from GAME", "Start from this shelf game.", completion.games)
    ] = None,
    python: Annotated[bool, typer.Option("--python", help="Start from a game in Python.")] = False,
    cards: Annotated[
        Path | None, option("--cards FILE", "Start from your own sheet of cards.")
    ] = None,
    blank: Annotated[
        bool, typer.Option("--blank", help="Start from a plain deck, with no example game.")
    ] = False,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Fit it round the files that are there.")
    ] = False,
    licence: Annotated[
        str | None,
        typer.Option("--licence", "--license", metavar="SPDX", help="Of your files; else none."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start a project: a game, design notes, a rulebook, rulings and gates."""
    from kibitz.studio import scaffold

    licence = scaffold.UNLICENSED if licence is None else licence
    made = scaffold.init(
        folder, source=source, python=python, blank=blank, cards=cards, adopt=adopt, licence=licence
    )
    if as_json:
        files = {"written": made.written, "kept": made.kept, "remarks": made.remarks}
        options.print_json({"project": str(folder), **files})
        return
    say(f"Wrote {many(len(made.written), 'file')} in {folder.resolve()}:")
    say("\n".join(f"  {name}" for name in sorted(made.written)))
    if made.kept:
        say(f"Kept yours: {', '.join(made.kept)}")
    for remark in made.remarks:
        say(remark)
    say("Next:")
    if folder.resolve() != Path.cwd().resolve():
        say(f"  cd {shell.join([str(folder)])}")
    say("  kibitz gates --stages    # where the design stands")
    say("  kibitz serve             # play it in a browser")


def upgrade(
    folder: Folder = Path(),
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    as_json: AsJson = False,
) -> None:
    """Refresh the files that Kibitz owns in a project, and report those that you have edited."""
    from kibitz.studio.project import Project
    from kibitz.studio.scaffold import owned

    project = Project.around(folder)
    changes = owned.upgrade(project.manifest, dry_run=dry_run)
    if as_json:
        options.print_json({"dry_run": dry_run, "files": list(map(dataclasses.asdict, changes))})
        return
    for change in changes:
        remark = f": {_CHANGES[change.status]}" if change.status in _CHANGES else ""
        offer = f"; to merge, today's text is in {change.offer}" * bool(change.offer)
        say(f"{change.status:<9}  {change.file}{remark}{offer}")
    if dry_run:
        say("Nothing was written.")


def gates(
    context: typer.Context,
    folder: Folder = Path(),
    only: Annotated[list[str] | None, option("--only NAME,...", "Run just these gates.")] = None,
    stages: Annotated[
        bool, typer.Option("--stages", help="Also show where the project is in the design loop.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check that a project's rules, notes and rulebook hold together."""
    from kibitz.errors import KibitzError
    from kibitz.studio import gates as running
    from kibitz.studio import stages as loop
    from kibitz.studio.project import Project

    if only and stages:
        raise KibitzError("--stages needs every gate, so it does not go with --only")
    project = Project.around(folder, dict(_commands(context.find_root().command)))
    results = running.run(project, only or ())
    standing = loop.stages(project, results) if stages else []
    is_green = all(result.status == "green" for result in results.values())
    if as_json:
        document = {"ok": is_green, "gates": {n: each.to_json() for n, each in results.items()}}
        listed = [{"name": s.name, "done": not s.to_do, "to_do": s.to_do} for s in standing]
        options.print_json(document | ({"stages": listed} if stages else {}))
    else:
        _show_gates(results)
        _show_stages(standing)
    if not is_green:
        is_unloadable = any(result.is_blocked for result in results.values())
        raise typer.Exit(options.BAD_INPUT if is_unloadable else options.FAILED)


def _commands(group: Any, prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for name, command in getattr(group, "commands", {}).items():
        flags = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
        yield prefix + name, ["--help", *flags]
        yield from _commands(command, f"{prefix}{name} ")


def _show_gates(results: Mapping[str, GateResult]) -> None:
    for name, result in results.items():
        status = result.status.upper() if result.faults else result.status
        say(f"{status:<7}  {name}" + ", until the game loads" * (status == "blocked"))
        for fault in result.faults[:_MOST_SHOWN]:
            say(f"  {fault.file}:{fault.line}: {fault.message}\n    Fix: {fault.fix}")
        if len(result.faults) > _MOST_SHOWN:
            say(f"  and {len(result.faults) - _MOST_SHOWN:,} more, which --json lists")


def _show_stages(stages: Sequence[DesignStage]) -> None:
    first = next((stage for stage in stages if stage.to_do), None)
    for number, stage in enumerate(stages, 1):
        status = "NEXT" if stage is first else "later" if stage.to_do else "done"
        say("\n" * (number == 1) + f"{status:<7}  {number}. {stage.name}")
        for task in stage.to_do:
            say(f"           - {task}")
