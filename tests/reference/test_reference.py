"""The engine against the plain interpreter, on generated games and on those that people wrote."""

import re
from collections import Counter
from pathlib import Path

import pytest

import kibitz
from engine.test_boards import DEALING, DEALS
from engine.test_growing import swarm
from engine.test_tiles import LOOPS, PATHS
from reference import engine
from reference.comparing import compare
from reference.generator import FEATURED, featured, generate
from reference.interpreter import registry
from reference.trying import try_file
from support import shelf, written

FEWEST_FILES, MOST_FILES = 30, 1000
FROM_THE_DOCS = sorted((Path(__file__).parent.parent / "from_the_docs").glob("*.grim"))
EXAMPLES = sorted((Path(__file__).parents[2] / "examples/games").glob("*/*.grim"))


def test_the_interpreter_has_every_part():
    assert registry.parts() == engine.registered()


def is_first_to_reveal(seed):
    """No file features a revealed property, so the first few may have none."""
    is_wanted = not registry.uses["reveal", "a property"]
    return is_wanted and re.search(r"- reveal: [\w.]+\.(cost|colour)", generate(seed))


def test_generated_games_agree_and_run_every_part():
    """After the first few, a file is played only if the part that it features has yet to run."""
    registry.uses.clear()
    tally = Counter()
    for seed in range(MOST_FILES):
        if seed < FEWEST_FILES or not registry.uses[featured(seed)] or is_first_to_reveal(seed):
            outcome = try_file(generate(seed), games=3)
            assert not outcome.fault, f"{outcome.detail}\nTry: python tests/reference 0.01 {seed}"
            tally += outcome.tally
    unused = [each for each in sorted({*engine.registered(), *FEATURED}) if not registry.uses[each]]
    assert not unused, f"the generator needs templates for {unused}"
    assert registry.uses["choice", "by position"] and registry.uses["reveal", "a property"]
    assert tally["over"] > 4 * (tally["rule error"] + tally["undecided"])


def test_hidden_goods_and_sides_and_secret_variables_agree():
    game = kibitz.load(Path(__file__).with_name("smugglers.grim"))
    assert {compare(game, seed)[0] for seed in range(12)} == {"over"}


@pytest.mark.parametrize("deal", DEALS)
def test_deals_from_a_cell_agree(deal):
    assert {compare(written(DEALING % deal), seed)[0] for seed in range(4)} == {"over"}


@pytest.mark.parametrize("text", [LOOPS, PATHS, swarm(limit=40)], ids=["loops", "paths", "swarm"])
def test_hexagonal_tiles_and_tiles_on_a_fixed_board_and_wandering_pieces_agree(text):
    assert compare(written(text), seed=1, most_answers=60)[1] >= 8


@pytest.mark.parametrize(
    "name", [*kibitz.games(), *FROM_THE_DOCS, *EXAMPLES], ids=lambda name: Path(name).stem
)
def test_written_games_agree(name):
    game = shelf(name)
    most = 12 if len(game.answer_names) > 64 and not game.has_secrets else 60  # big boards are slow
    most = 2 if game.rules.patterns else most  # and so is trying every set for a meld
    has_routes = any(board.role == "links" for board in game.rules.boards.values())
    most = 5 if has_routes else most  # or every way to pay for each
    most = {"backgammon": 8, "othello": 2}.get(game.name, most)  # or every order, or every line
    most = min(most, 3) if game.rules.catalog.shaped and not game.has_secrets else most
    most = 7 if any(board.grows for board in game.rules.boards.values()) else most
    assert compare(game, seed=1, most_answers=most)[0] in ("over", "long enough")
