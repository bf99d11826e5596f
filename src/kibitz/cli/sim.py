"""`sim`: the figures of many games, played by bots or read from records."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from kibitz.cli import completion, interrupts, lab_options, options
from kibitz.cli.lab_options import table
from kibitz.cli.options import argument, say
from kibitz.errors import KibitzError

if TYPE_CHECKING:
    from kibitz.lab.estimates import Estimate
    from kibitz.lab.tally import Tally
    from kibitz.runtime.game import Game

_MOST_ACTIONS = 30  # that are printed


@interrupts.interruptible()
def sim(
    game: Annotated[
        str, argument("GAME", "A game, or a folder of records to read.", completion.games)
    ],
    games: options.OptionalGames = None,
    bots: lab_options.Bots = None,
    seats: options.Seats = None,
    opening: lab_options.Opening = 0,
    records: lab_options.Records = None,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.OptionalSeed = None,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    csv: lab_options.Csv = None,
    as_json: options.AsJson = False,
) -> None:
    """Play many games, or read records: wins by seat, scores, length and actions."""
    from kibitz.lab import csv_files, figures, summary
    from kibitz.lab.records import holds_records
    from kibitz.lab.sim import Trial

    csv_files.must_be_new(csv)
    if holds_records(game) or records:
        given = {"games": games, "bots": bots, "seat": seats or None, "seed": seed}
        for name, value in {**given, "opening": opening or None, "cluster": cluster}.items():
            if value is not None:
                raise KibitzError(f"--{name} does not go with records, which are already played")
        named = None if holds_records(game) else game
        paths = [*[Path(game)] * (named is None), *(records or ())]
        with lab_options.working(workers) as pool:
            found = summary.of_records(pool, paths, named, players, options.overrides(settings))
        interrupted = False
    else:
        loaded = options.load_game(game, players, settings)
        specs = lab_options.line_up(loaded, seats, bots)
        trial = Trial.of([loaded], specs, games=games, seed=seed or 0, opening=opening)
        with lab_options.working(workers, cluster) as pool:
            found, interrupted = interrupts.so_far(lambda: summary.of_trial(pool, loaded, trial))
    if csv:
        csv_files.write_csv(csv, *found.csv_table())
    if as_json:
        options.print_json(found.to_json() | {"interrupted": interrupted})
    else:
        say(f"{found.game.title}: {found.heading}. Brackets hold 95% intervals.\n")
        estimates = figures.every(found.game, found.tally)
        _show_seats(found.game, estimates)
        _show_games(found.game, found.tally, estimates)
        _show_actions(found.tally, estimates)
        say("\n".join([*found.notes, *found.source.lines(), *[f"Wrote {csv}"] * bool(csv)]))
    interrupts.exit_if(interrupted)


def _show_seats(game: Game, found: Mapping[str, Estimate]) -> None:
    from kibitz.lab import figures

    columns = {"wins": "outright wins"} if figures.has_winners(game) else {}
    if len(game.sides) > 1 and (found["ties"].value or found["cut_off"].value):
        columns["share"] = "with the rest split"
    columns |= {"return": "mean return"} if game.has_stakes else {}
    columns |= {"score": "mean score"} if game.has_scores else {}
    rows = [["seat", *columns.values()]]
    for seat, own in enumerate(game.seat_names, 1):
        names = [f"{column}.p{seat}" for column in columns]
        label = f"p{seat}" + f" ({own})" * (own != f"p{seat}")
        side = game.side_of[seat - 1]
        label += f", {game.side_names[side]}" * (1 < len(game.sides[side]) < game.players)
        rows.append([label, *(figures.shown(name, found[name]) for name in names)])
    table(rows)
    if game.has_teams and figures.has_winners(game):
        say("  Partners win together, so a seat's wins are its side's.")
    say()


def _show_games(game: Game, tally: Tally, found: Mapping[str, Estimate]) -> None:
    from kibitz.lab import figures

    rare = [name for name in ("joint_wins", "all_lose") if found[name].value]
    endings = ["ties", *rare] if figures.has_winners(game) else []
    shortest, longest = tally.extremes("moves")
    remarks = {
        "joint_wins": "these are among the ties",
        "moves": f"seen: {shortest:,.0f} to {longest:,.0f}, median {tally.length_at(0.5):,}",
    }
    table(
        [figures.words(name), figures.shown(name, found[name]), remarks.get(name, "")]
        for name in (*endings, "cut_off", "moves", "branching")
    )
    say()


def _show_actions(tally: Tally, found: Mapping[str, Estimate]) -> None:
    from kibitz.lab import figures

    actions = sorted(figures.actions_in(tally), key=lambda name: -found[f"action.{name}"].value)
    rows = [["action", "uses a game", "games that use it"]]
    for name in actions[:_MOST_ACTIONS]:
        uses, used = found[f"action.{name}"], found[f"used.{name}"]
        rows.append([name, uses.plain() if uses.value else "never", used.percent()])
    table(rows)
    if len(actions) > _MOST_ACTIONS:
        say(f"  and {len(actions) - _MOST_ACTIONS:,} rarer ones, which --csv and --json list")
    say()
