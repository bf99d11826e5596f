"""What `learn` says at the end: the ratings, and the result against `random`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from kibitz import shell
from kibitz.cli.learn_progress import clock
from kibitz.cli.options import say
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.learn.folder import RunLedger
    from kibitz.learn.rating import RunRatings
    from kibitz.learn.versus_random import VersusRandom
    from kibitz.runtime.game import Game

_VERDICTS = {
    "better": "It plays better than random.",
    "barely_better": "It learned very little: it plays barely better than random.",
    "no_better": "It learned nothing that these games show: it plays no better than random.",
    "worse": "It learned nothing of use: it plays worse than random.",
    "too_few_games": "That is too few games to say whether it learned anything.",
}
_FEW_GAMES = 1000  # of training
_MANY = 0.25  # of the games: a share of draws or cut-offs that is worth a word


def describe_result(game: Game, found: VersusRandom) -> str:
    """Give the figures against `random`, and what they mean."""
    low, high = found.interval
    share, interval = f"{found.score:.1%}", f"(95% interval {low:.1%} to {high:.1%})"
    games = many(found.games, "game") + f" of {game.players} players" * (
        len(game.player_counts) > 1 and game.players > 1
    )
    if found.measure == "result":
        figures = f"In {games} it reached {share} of the best result {interval}; "
        figures += f"random reached {found.even:.1%} on the same deals."
        figures += f" {found.cut_off:,} were cut off, which counts as 0%." * bool(found.cut_off)
    else:
        figures = f"Against random it took {share} of the {found.measure} in {games} {interval}; "
        figures += f"an even share is {found.even:.1%}."
        counts = {"drawn": found.draws, "cut off": found.cut_off}
        if found.draws + found.cut_off >= _MANY * found.games:
            undecided = ", ".join(f"{count:,} {how}" for how, count in counts.items() if count)
            figures += f" Some were shared out evenly: {undecided}."
    return f"{figures}\n{_VERDICTS[found.verdict]}"


def advice(
    game: Game, folder: Path, ledger: RunLedger, found: VersusRandom, resume: str
) -> list[str]:
    """List what to try if a run has not clearly learned. `resume` is the command to go on."""
    from kibitz.arena.command_words import game_words
    from kibitz.learn.plan import agent_spec

    def match(spec: str) -> str:
        return shell.join(["kibitz", "match", *game_words(game), spec, "random"])

    if found.verdict == "better":
        return []
    if ledger.planned_decisions:
        longer = f"{resume} --decisions {4 * ledger.decisions}"
    else:
        longer = f"{resume} --minutes {max(3, round(4 * ledger.seconds / 60))}"
    few = f", since it has finished {many(ledger.games, 'game')} so far" * (
        ledger.games < _FEW_GAMES
    )
    tips = [f"Train for longer{few}: {longer}"]
    if found.verdict == "too_few_games":
        return [f"Play more games: {match(agent_spec(folder))}", *tips]
    if ledger.changes:
        tips.append(f"Start again without --setting, which changed {', '.join(ledger.changes)}")
    if ledger.opponent not in (None, "random"):
        tips.append("Start again without --opponent: losing every game teaches nothing")
    if ledger.cut_off > _MANY * ledger.games:
        tips.append(
            f"Make games end sooner: {ledger.cut_off / ledger.games:.0%} of those in training "
            "were cut off, and a game with no result teaches nothing"
        )
    if found.measure == "result" and max(found.score, found.even) < 0.01:
        scored = "" if game.has_stakes else ", or give the rules a score with a range"
        tips.append(
            f"Learn an easier version with --set and go on from it with --from{scored}: "
            "a result that never changes teaches nothing"
        )
    if game.can_search:
        tips.append(f"See whether any player can beat random at this game: {match('mcts:64')}")
    return tips


def show_ratings(ratings: RunRatings) -> None:
    last = ratings.points[-1]
    if last.is_lower_bound or last.is_upper_bound:
        verdict = f"at {'least' if last.is_lower_bound else 'most'} {last.rating:.0f}"
    else:
        low, high = last.interval
        verdict = f"{last.rating:.0f} (95% interval {low:.0f} to {high:.0f})"
    say(f"It is rated {verdict}, from {last.games:,} games:")
    rows = [(rating, name) for name, rating in ratings.rungs.items()]
    for point in ratings.points:
        name = "this agent" if point is last else f"this agent after {clock(point.seconds)}"
        name += ", at least" * point.is_lower_bound + ", at most" * point.is_upper_bound
        rows.append((point.rating, name + ", frozen as a new rung" * point.frozen))
    for rating, name in sorted(rows, reverse=True):
        say(f"  {rating:6.0f}  {name}")
