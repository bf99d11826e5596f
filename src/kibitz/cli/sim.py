"""`sim`: the figures of many games, played by bots or read from records."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz import shell
from kibitz.cli import completion, interrupts, lab_options, options
from kibitz.cli.lab_options import table
from kibitz.cli.options import say
from kibitz.errors import KibitzError
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.lab.estimates import Estimate
    from kibitz.lab.provenance import Provenance
    from kibitz.lab.tally import Tally
    from kibitz.runtime.game import Game

_MOST_ACTIONS, _MOST_LEFT_OUT = 30, 10  # that are printed


@interrupts.interruptible()
def sim(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME",
            autocompletion=completion.games,
            help="A game, or a folder of records to read.",
        ),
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
    from kibitz.lab import csv_files
    from kibitz.lab.records import holds_records
    from kibitz.lab.sim import Trial, simulate

    csv_files.must_be_new(csv)
    if holds_records(game) or records:
        given = {"games": games, "bots": bots, "seat": seats or None, "seed": seed}
        for name, value in {**given, "opening": opening or None, "cluster": cluster}.items():
            if value is not None:
                raise KibitzError(f"--{name} does not go with records, which are already played")
        named = None if holds_records(game) else game
        paths = [*[Path(game)] * (named is None), *(records or ())]
        _read(named, paths, players, settings, workers, csv, as_json=as_json)
        return
    loaded = options.load_game(game, players, settings)
    specs = lab_options.line_up(loaded, seats, bots)
    trial = Trial.of([loaded], specs, games=games, seed=seed or 0, opening=opening)
    with lab_options.working(workers, cluster) as pool:
        tally, interrupted = interrupts.so_far(lambda: simulate(pool, loaded, trial))
    notes = [interrupts.note(tally.games, trial.games)] * interrupted
    trial = dataclasses.replace(trial, games=tally.games)
    heading = f"{many(tally.games, 'game')}, {lab_options.played_by(trial)}"
    notes += lab_options.cautions(loaded, trial, [tally])
    more = {"interrupted": interrupted} if as_json else None
    _deliver(loaded, tally, trial.provenance(loaded), heading, notes, csv, more)
    interrupts.exit_if(interrupted)


def _read(
    game: str | None,
    paths: Sequence[Path],
    players: int | None,
    settings: Sequence[str] | None,
    workers: int | None,
    csv: Path | None,
    *,
    as_json: bool,
) -> None:
    from kibitz.arena.command_words import path_word
    from kibitz.lab import records
    from kibitz.lab.provenance import Provenance, name_bots

    with lab_options.working(workers) as pool:
        found = records.read(pool, paths, game, players, options.overrides(settings))
    # As it was typed, since the records decide the rest.
    words = [game or path_word(paths[0]), *["--players", str(players)] * (players is not None)]
    words += [word for setting in settings or () for word in ("--set", setting)]
    words += [word for path in paths[game is None :] for word in ("--records", str(path))]
    source = Provenance.of("sim", found.game, None, found.seats)
    source = dataclasses.replace(source, command=shell.join(["kibitz", "sim", *words]))
    left_out = [{"file": str(path), "reason": why} for path, why in found.left_out.items()]
    notes = [f"Left out {many(len(left_out), 'record')}:"] * bool(left_out)
    for path, why in list(found.left_out.items())[:_MOST_LEFT_OUT]:
        notes.append(f"  {why}" if str(path) in why else f"  {path}: {why}")
    notes += ["  and more, which --json lists"] * (len(left_out) > _MOST_LEFT_OUT)
    heading = f"{many(found.tally.games, 'recorded game')}, {name_bots(found.seats)}"
    more = {"left_out": left_out, "interrupted": False} if as_json else None
    _deliver(found.game, found.tally, source, heading, notes, csv, more)


def _deliver(
    game: Game,
    tally: Tally,
    source: Provenance,
    heading: str,
    notes: list[str],
    csv: Path | None,
    json_extras: dict[str, Any] | None,
) -> None:
    from kibitz.lab import csv_files, figures

    found = figures.every(game, tally)
    if csv:
        header = ["figure", "value", "low", "high", "games", *lab_options.SOURCE_COLUMNS]
        cells = [tally.games, *lab_options.source_cells(source)]
        csv_files.write_csv(csv, header, ([name, *each, *cells] for name, each in found.items()))
    if json_extras is not None:
        document = source.to_json() | summary(game, tally) | {"notes": notes}
        options.print_json(document | json_extras)
        return
    say(f"{game.title}: {heading}. Brackets hold 95% intervals.\n")
    _show_seats(game, found)
    _show_games(game, tally, found)
    _show_actions(tally, found)
    say("\n".join([*notes, *source.lines(), *[f"Wrote {csv}"] * bool(csv)]))


def summary(game: Game, tally: Tally) -> dict[str, Any]:
    from kibitz.lab import figures

    found = figures.every(game, tally)
    wins = [found[f"wins.p{seat + 1}"] for seat in range(game.players)]
    return {
        "games": tally.games,
        "wins": [each.value for each in wins],
        "intervals": [each.interval() for each in wins],
        **{name: found[name].value for name in ("ties", "cut_off")},
        "figures": {name: each.to_json() for name, each in found.items()},
        "actions": {name: int(tally.total(f"action.{name}")) for name in figures.actions_in(tally)},
        "lengths": {moves: games for moves, games in enumerate(tally.lengths.tolist()) if games},
    }


def _show_seats(game: Game, found: Mapping[str, Estimate]) -> None:
    from kibitz.lab import figures

    columns = {"wins": "outright wins"} if figures.has_winners(game) else {}
    if game.players > 1 and (found["ties"].value or found["cut_off"].value):
        columns["share"] = "with the rest split"
    columns |= {"return": "mean return"} if game.has_stakes else {}
    columns |= {"score": "mean score"} if game.has_scores else {}
    rows = [["seat", *columns.values()]]
    for seat, own in enumerate(game.seat_names, 1):
        names = [f"{column}.p{seat}" for column in columns]
        label = f"p{seat}" + f" ({own})" * (own != f"p{seat}")
        rows.append([label, *(figures.shown(name, found[name]) for name in names)])
    table(rows)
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
