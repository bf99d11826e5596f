"""Each game on the shelf has a page, and the page agrees with the game."""

import re
from pathlib import Path

import pytest

import kibitz
from support import random_states, shelf

PAGES = Path(__file__).parents[2] / "docs/games"
HEADINGS = ["Moves", "Numbers", "Readings and house rules", "What it shows"]

every_game = pytest.mark.parametrize("name", kibitz.games())


def page(name):
    return (PAGES / f"{name}.md").read_text(encoding="utf-8")


def table(name, heading):
    """The first two columns of the table under a heading."""
    text = page(name).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"^\| `(.+?)` \| (.+?) \|", text, re.MULTILINE))


def known_moves(game):
    """Those that its scenarios accept, and then those made in random games."""
    for scenario in game.rules.scenarios:
        yield from (move.value for key, move in scenario.script if key in ("play", "allowed"))
    for seed in range(30):
        *_, last = random_states(game, seed)
        yield from last.history


def test_the_pages_and_the_index_are_the_shelf():
    assert {path.stem for path in PAGES.glob("*.md")} == {"README", *kibitz.games()}
    assert re.findall(r"^\| \[.+\]\((\w+)\.md\)", page("README"), re.MULTILINE) == kibitz.games()


def test_the_index_says_which_games_have_an_agent_and_a_ladder():
    rows = re.findall(r"^\| \[.+\]\((\w+)\.md\) (?:\|[^|]+){4}\| yes", page("README"), re.MULTILINE)
    for shipped in ("agent", "ladder.json"):
        paths = Path(kibitz.__file__).parent.glob(f"games/*/{shipped}")
        assert rows == sorted(path.parent.name for path in paths)


@every_game
def test_the_page_follows_the_template(name):
    game, text = shelf(name), page(name)
    assert re.findall(r"^##? (.*)", text, re.MULTILINE) == [game.title, *HEADINGS]
    fewest, most = min(game.player_counts), max(game.player_counts)
    assert f"- Players: {fewest if fewest == most else f'{fewest} to {most}'}" in text
    assert f"- Credit: {game.rules.credit}" in " ".join(text.split())
    assert set(re.findall(r"`policy:(\w+)`", text)) == set(game.strategies)


@every_game
def test_the_numbers_are_the_games(name):
    shown = table(name, "Numbers")
    assert shown == {key: str(value) for key, value in shelf(name).numbers.items()}


@every_game
def test_the_example_moves_are_real(name):
    unseen = set(table(name, "Moves"))
    assert unseen
    for move in known_moves(shelf(name)):
        unseen.discard(move)
        if not unseen:
            break
    assert not unseen
