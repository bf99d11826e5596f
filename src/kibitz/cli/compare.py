"""`compare`: what a change to the rules does to the figures, and to stored playtests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from kibitz.cli import completion, interrupts, lab_options, options, projects
from kibitz.cli.options import argument, option, say
from kibitz.errors import KibitzError
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.lab.compare.paired import Shift
    from kibitz.lab.compare.playtests import Playtest
    from kibitz.runtime.game import Game

_MOST_ACTIONS, _MOST_PLAYTESTS = 20, 20  # that are printed


@interrupts.interruptible("deal")
def compare(
    first: Annotated[
        str | None, argument("A", "A game, or GAME@REVISION for one in git.", completion.games)
    ] = None,
    second: Annotated[
        str | None, argument("B", "Another; by default, the game as it stands.", completion.games)
    ] = None,
    settings: Annotated[
        list[str] | None, option("--set NAME=VALUE", "Change B. May be repeated.")
    ] = None,
    settings_a: Annotated[
        list[str] | None, option("--set-a NAME=VALUE", "Change A. May be repeated.")
    ] = None,
    game: Annotated[
        str | None,
        option("--game GAME", "The game, if A and B are only revisions.", completion.games),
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
    from kibitz.lab.compare import result, versions
    from kibitz.lab.sim import Trial

    csv_files.must_be_new(csv)
    if not (first := first or game or projects.game_here()):
        raise KibitzError("name a game to compare, and a second version or --set")
    changed = bool(settings or settings_a)
    with versions.both(first, second, game, is_changed=changed, usual=projects.game_here) as (a, b):
        old = a.load(players, options.overrides(settings_a))
        new = b.load(players, options.overrides(settings))
        specs = lab_options.line_up(old, seats, bots)
        trial = Trial.of([old, new], specs, games=games, seed=seed, opening=opening)
        with lab_options.working(workers, cluster) as pool:
            found, interrupted = interrupts.so_far(
                lambda: result.compare_versions(pool, (a, old), (b, new), trial, records or ())
            )
    if csv:
        csv_files.write_csv(csv, *found.csv_table())
    if as_json:
        options.print_json(found.to_json() | {"interrupted": interrupted, "notes": found.notes})
        interrupts.exit_if(interrupted)
        return
    for letter, (version, loaded) in zip("AB", found.sides, strict=True):
        made = ", ".join(f"{name}={value}" for name, value in loaded.source.overrides.items())
        say(f"{letter}: {version.word}" + f" with {made}" * bool(made))
    say("\nThe rules")
    lines = [line for change in found.changed for line in change.lines()]
    say("\n".join(f"  {line}" for line in lines or ["Nothing that decides play has changed."]))
    played = f"{many(found.figures.games, 'game')} of each on the same deals, {trial.played_by()}"
    say(f"\nThe figures: {played}. Brackets hold 95% intervals.")
    _show_shifts(new, found.figures.shifts)
    _show_playtests(found.judged)
    say("\n".join(["", *found.notes, *found.source.lines(), *[f"Wrote {csv}"] * bool(csv)]))
    interrupts.exit_if(interrupted)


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
        say(f"  {each.effect}: {each.path}\n    {each.reason}")
    if len(listed) > _MOST_PLAYTESTS:
        say(f"  and {len(listed) - _MOST_PLAYTESTS:,} more, which --json lists")
