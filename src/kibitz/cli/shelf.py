"""`games`, `rules` and `ir`: what there is to play, and what a game says."""

from __future__ import annotations

from kibitz.cli import options
from kibitz.cli.options import AsJson, GameName, Players, Settings, print_json, say


def games(as_json: AsJson = False) -> None:
    """List the games on the shelf."""
    from kibitz.text.blurbs import blurbs

    found = blurbs()
    if as_json:
        print_json({"games": [vars(blurb) for blurb in found]})
        return
    widths = max(len(b.name) for b in found), max(len(b.title) for b in found)
    for blurb in found:
        least, most = blurb.players[0], blurb.players[-1]
        players = f"{least} to {most} players" if least < most else f"{most} players"
        say(f"{blurb.name:<{widths[0]}}  {blurb.title:<{widths[1]}}  {players}")


def rules(
    game: GameName, players: Players = None, settings: Settings = None, as_json: AsJson = False
) -> None:
    """Print a game's rules as plain text."""
    from kibitz.text.rules_text import rules_text

    loaded = options.load_game(game, players, settings)
    loaded.need_rules('"rules"')
    text = rules_text(loaded, strategies=True)
    if as_json:
        print_json(options.about(loaded) | {"rules": text})
    else:
        say(text)


def ir(
    game: GameName, players: Players = None, settings: Settings = None, as_json: AsJson = False
) -> None:
    """Print the program that a game's rules compile to."""
    from kibitz.runtime.loading import program_of

    loaded = options.load_game(game, players, settings)
    listing = program_of(loaded, '"ir"').listing()
    if as_json:
        print_json(options.about(loaded) | {"program": listing})
    else:
        say(listing)
