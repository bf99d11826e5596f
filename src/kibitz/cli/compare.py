"""`compare`: what a change to the rules does to the figures, and to stored playtests."""

from __future__ import annotations

import contextlib
import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz import shell
from kibitz.cli import completion, interrupts, lab_options, options, projects
from kibitz.cli.options import say
from kibitz.errors import KibitzError, suggest
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.lab.compare.changes import RuleChange
    from kibitz.lab.compare.paired import Shift
    from kibitz.lab.compare.playtests import Playtest
    from kibitz.lab.compare.versions import Version
    from kibitz.lab.provenance import Provenance
    from kibitz.runtime.game import Game

_MOST_ACTIONS, _MOST_PLAYTESTS = 20, 20  # that are printed


@interrupts.interruptible("deal")
def compare(
    first: Annotated[
        str | None,
        typer.Argument(
            metavar="A",
            autocompletion=completion.games,
            help="A game, or GAME@REVISION for one in git.",
        ),
    ] = None,
    second: Annotated[
        str | None,
        typer.Argument(
            metavar="B",
            autocompletion=completion.games,
            help="Another; by default, the game as it stands.",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change B. May be repeated."),
    ] = None,
    settings_a: Annotated[
        list[str] | None,
        typer.Option("--set-a", metavar="NAME=VALUE", help="Change A. May be repeated."),
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(
            "--game",
            metavar="GAME",
            autocompletion=completion.games,
            help="The game, if A and B are only revisions.",
        ),
    ] = None,
    records: lab_options.Records = None,
    games: options.OptionalGames = None,
    bots: lab_options.Bots = None,
    seats: options.Seats = None,
    opening: lab_options.Opening = 0,
    players: options.Players = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    csv: lab_options.Csv = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare two versions on the same deals: the rules, the figures and stored playtests."""
    from kibitz.lab import csv_files
    from kibitz.lab.compare import paired, playtests
    from kibitz.lab.compare.changes import changes
    from kibitz.lab.records import files
    from kibitz.lab.sim import Trial

    csv_files.must_be_new(csv)
    if not (first := first or game or projects.game_here()):
        raise KibitzError("name a game to compare, and a second version or --set")
    with contextlib.ExitStack() as copies:
        a, b = _versions(copies, first, second, game, is_changed=bool(settings or settings_a))
        folders = records or playtests.stored(a.home, b.home)
        paths = files(folders)
        old = options.load_game(str(a.path.absolute()), players, settings_a, stored=a.is_revision)
        new = options.load_game(str(b.path.absolute()), players, settings, stored=b.is_revision)
        if old.players != new.players:
            counts = f"A is for {old.players} players and B for {new.players}"
            raise KibitzError(f"{counts}; give --players a count that both allow")
        changed, specs = changes(old, new), lab_options.line_up(old, seats, bots)
        trial = Trial.of([old, new], specs, games=games, seed=seed, opening=opening)
        with lab_options.working(workers, cluster) as pool:
            found, interrupted = interrupts.so_far(lambda: paired.compare(pool, old, new, trial))
            notes = [interrupts.note(found.games, trial.games, " of each")] * interrupted
            judged: list[Playtest] | None = None if paths else []
            if paths and not interrupted:
                judged, interrupted = interrupts.so_far_or_none(
                    lambda: playtests.judge(pool, old, new, paths)
                )
                notes += ["Interrupted in the playtests; the figures are whole."] * interrupted

    trial = dataclasses.replace(trial, games=found.games)
    words = ["kibitz", "compare", a.word, b.word, *["--players", str(players)] * bool(players)]
    for flag, given in (("--set-a", settings_a), ("--set", settings), ("--records", folders)):
        words += [word for each in given or () for word in (flag, str(each))]
    command = shell.join([*words, *trial.words(), "--seed", str(seed)])
    both = f"{old.fingerprint} and {new.fingerprint}"
    source = dataclasses.replace(trial.provenance(new), command=command, fingerprint=both)
    notes += lab_options.cautions(new, trial, found.tallies)
    if csv:
        _write_csv(csv, found.shifts, trial.games, source)
    if as_json:
        document = source.to_json() | {"fingerprint": new.fingerprint}
        document |= {"a": _version_json(a, old), "b": _version_json(b, new), "games": trial.games}
        document |= _as_json(changed, found.shifts, judged)
        options.print_json(document | {"interrupted": interrupted, "notes": notes})
        interrupts.exit_if(interrupted)
        return
    for letter, version, loaded in (("A", a, old), ("B", b, new)):
        made = ", ".join(f"{name}={value}" for name, value in loaded.source.overrides.items())
        say(f"{letter}: {version.word}" + f" with {made}" * bool(made))
    say("\nThe rules")
    lines = [line for change in changed for line in change.lines()]
    say("\n".join(f"  {line}" for line in lines or ["Nothing that decides play has changed."]))
    played = (
        f"{many(trial.games, 'game')} of each on the same deals, {lab_options.played_by(trial)}"
    )
    say(f"\nThe figures: {played}. Brackets hold 95% intervals.")
    _show_shifts(new, found.shifts)
    _show_playtests(judged)
    say("\n".join(["", *notes, *source.lines(), *[f"Wrote {csv}"] * bool(csv)]))
    interrupts.exit_if(interrupted)


def _versions(
    copies: contextlib.ExitStack, first: str, second: str | None, game: str | None, is_changed: bool
) -> tuple[Version, Version]:
    from kibitz.lab.compare import versions
    from kibitz.runtime import shelf

    one, other = versions.read(first), versions.read(second) if second else versions.Named(None)
    if not (game := game or one.game or other.game):
        try:
            game = projects.game_here() or str(shelf.locate(Path()))
        except KibitzError:
            hint = suggest(first, shelf.games()) or "; if it is a git revision, add --game GAME"
            raise KibitzError(f'no game "{first}"{hint}') from None
    if second is None and one.revision is None and not is_changed:
        raise KibitzError("there is nothing to compare: name a second version, or give --set")
    return (
        copies.enter_context(versions.found(one, game)),
        copies.enter_context(versions.found(other, game)),
    )


def _version_json(version: Version, game: Game) -> dict[str, Any]:
    settings = dict(game.source.overrides)
    return {"name": version.word, "set": settings, "fingerprint": game.fingerprint}


def _as_json(
    changed: Sequence[RuleChange], shifts: Mapping[str, Shift], judged: Sequence[Playtest] | None
) -> dict[str, Any]:
    def text(lines: Sequence[str] | None) -> str | None:
        return None if lines is None else "\n".join(lines)

    return {
        "rules": [{"what": c.what, "a": text(c.before), "b": text(c.after)} for c in changed],
        "figures": {
            name: {"a": each.before.to_json(), "b": each.after.to_json()}
            | {"change": each.change.to_json(), "clear": each.is_clear}
            for name, each in shifts.items()
        },
        "playtests": judged
        and [
            {"file": str(each.path), "effect": each.effect, "a": each.before.word}
            | {"b": each.after.word, "reason": _reason(each)}
            for each in judged
        ],
    }


def _reason(playtest: Playtest) -> str | None:
    verdict = playtest.before if playtest.after.word == "OK" else playtest.after
    if verdict.word == "OK":
        return None
    return verdict.reasons[0] if verdict.word == "ERROR" else str(verdict)


def _show_shifts(game: Game, shifts: Mapping[str, Shift]) -> None:
    from kibitz.lab import figures

    def is_telling(name: str) -> bool:
        kind, shift = figures.family(name), shifts[name]
        if kind in ("return", "edge"):
            return game.has_stakes and kind == "return"
        if kind in ("wins", "ties", "all_lose") and not figures.has_winners(game):
            return False
        is_seen = bool(shift.before.value or shift.after.value)
        return shift.is_clear if kind == "used" else kind != "share" and is_seen

    names = list(filter(is_telling, shifts))
    actions = [name for name in names if figures.family(name) in ("action", "used")]
    rarer = sorted(actions, key=lambda n: (not shifts[n].is_clear, -abs(shifts[n].change.value)))
    rows = [["", "A", "B", "change", ""]]
    for name in (name for name in names if name not in rarer[_MOST_ACTIONS:]):
        shift = shifts[name]
        sides = [figures.shown(name, each) for each in (shift.before, shift.after)]
        change = figures.shown(name, shift.change, signed=True)
        rows.append([figures.words(name), *sides, change, "*" * shift.is_clear])
    lab_options.table(rows)
    if len(actions) > _MOST_ACTIONS:
        say(f"  and {len(actions) - _MOST_ACTIONS:,} more actions, which --csv and --json list")
    if any(row[-1] for row in rows):
        say("  * is a clear change, even allowing for how many figures were compared.")
    else:
        say("  No change is clear, allowing for how many figures were compared.")


def _show_playtests(judged: Sequence[Playtest] | None) -> None:
    if judged is None:
        say("\nThe playtests were not replayed.")
        return
    if not judged:
        say("\nThe playtests: there is no playtests folder beside the rules; --records names one.")
        return
    counts = Counter(each.effect for each in judged)
    tally = ", ".join(f"{count} {effect}" for effect, count in sorted(counts.items()))
    say(f"\nThe playtests: {tally}")
    listed = sorted((e for e in judged if e.effect != "unaltered"), key=lambda each: each.effect)
    for each in listed[:_MOST_PLAYTESTS]:
        say(f"  {each.effect}: {each.path}\n    {_reason(each)}")
    if len(listed) > _MOST_PLAYTESTS:
        say(f"  and {len(listed) - _MOST_PLAYTESTS:,} more, which --json lists")


def _write_csv(path: Path, shifts: Mapping[str, Shift], games: int, source: Provenance) -> None:
    from kibitz.lab import csv_files

    columns = [f"{side}{end}" for side in ("a", "b", "change") for end in ("", " low", " high")]
    header = ["figure", *columns, "clear", "games", *lab_options.SOURCE_COLUMNS]
    cells = [games, *lab_options.source_cells(source)]
    rows = ([n, *s.before, *s.after, *s.change, s.is_clear, *cells] for n, s in shifts.items())
    csv_files.write_csv(path, header, rows)
