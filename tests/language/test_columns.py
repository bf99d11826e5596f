"""How the rules name a card table's columns, and what players are shown of them."""

import pytest

import kibitz
from kibitz.seats import text_table
from kibitz.seats.picker import Picker
from kibitz.studio.design import RulesDesign
from kibitz.studio.rulebook.chapters import ability_text, chapters
from kibitz.text.looks.abilities import abilities
from kibitz.text.looks.faces import faces
from kibitz.text.rules_text import kind_text, rules_text

GAME = """\
grim: 1
game: {name: Market, players: 2}
components:
  card:
    table: cards.csv
    effects: When Played
containers:
  street: {type: row, start: card}
variables:
  coins: {per: player}
actions:
  open:
    - choose: stall from street
    - run: stall.when_played
flow:
  - turns: {actions: [open], once: true}
scoring: {score: coins + sum(street.worth)}
"""
CARDS = """\
Name,Worth,When Played,Designer notes,Art Brief
Crêpe,7,if coins > 0: coins -= 1; coins += 2,cheap,lanterns
Pâte,8,"one_of(coins += 1, coins += 2); coins += 3",,
Pâté,9,"one_of(coins += 1, coins += 2)",,
"""


@pytest.fixture
def load(tmp_path):
    def load(rules=GAME, cards=CARDS, **numbers):
        (tmp_path / "cards.csv").write_text(cards, encoding="utf-8")
        (tmp_path / "market.grim").write_text(rules, encoding="utf-8")
        return kibitz.load(tmp_path / "market.grim", numbers=numbers)

    return load


def shown(game):
    """On the cards, at the terminal, in `kibitz rules` and in the rulebook."""
    book = chapters(RulesDesign([game]), game, [])._components()
    drawn = text_table.draw(game.start(seed=0).view(0))
    return str(faces(game)), " ".join(drawn), rules_text(game), " ".join(book)


def test_an_effect_says_where_its_condition_or_its_choice_ends(load):
    rules = load().rules
    assert [ability_text(*abilities(rules, kind)) for kind in rules.catalog.kinds] == [
        "If your coins is more than 0: Take 1 from your coins. In any case: Add 2 to your coins.",
        "Either add 1 to your coins, or add 2 to your coins. In any case: Add 3 to your coins.",
        "Add 1 to your coins or Add 2 to your coins.",
    ]
    assert "from your coins; in any case, add 2" in kind_text(rules, rules.catalog.kinds[0])


def test_notes_are_not_for_players(load):
    assert all("cheap" not in text and "lanterns" in text for text in shown(load()))


def test_hints_show_and_hide_a_column_everywhere(load):
    hints = 'table: {names: {Designer notes: {label: Tip}, "Art Brief, worth": {show: nothing}}}'
    texts = shown(load(GAME + hints))
    assert all("cheap" in text and "lanterns" not in text for text in texts)
    # The score cannot be worked out without it, so the rules keep it.
    assert ["worth" in text.lower() for text in texts] == [False, False, True, True]


def test_columns_named_as_in_the_header_are_part_of_the_rules(load):
    rules = GAME.replace("    effects:", "    back: Art Brief\n    effects:")
    game = load(rules + 'table: {pieces: {card: {corner: "{Worth}"}}}')
    assert faces(game)["Crêpe"]["corner"] == "7"
    assert load(rules, CARDS.replace("lanterns", "kites")).fingerprint != game.fingerprint


def test_names_stacks_and_settings_may_spell_a_column_as_its_header_does(load):
    cards = "Name,Worth,When Played,Art Brief\nA,1,coins += 1,kites\nB,2,,lanterns"
    rules = GAME.replace("variables:", "variables:\n  seen: {per: [player, Art Brief]}")
    game = load(rules, cards)
    assert "seen[p1, kites]" in game.start(seed=0).to_json()["variables"]
    assert load(rules, cards.replace("kites", "drums")).fingerprint != game.fingerprint
    rules = GAME.replace("    effects:", '    name: "{Art Brief} {Worth}"\n    effects:')
    game = load(rules, cards, **{"card[kites 1].When Played": "coins += 5"})
    assert game.start(seed=0).play("open kites 1").to_json()["variables"]["coins[p1]"] == 5


@pytest.mark.parametrize("name", ["text", "table", "internal", "credit", "why"])
def test_an_action_may_be_named_as_prose_is_and_still_counts(load, name):
    rules = GAME.replace("open", name).replace(" + sum(street.worth)", "")
    rules = rules.replace("run: stall.when_played", "coins += stall.worth")
    edits = (rules.replace("+= stall", "-= stall"), CARDS), (rules, CARDS.replace(",7,", ",6,"))
    assert len({load(*each).fingerprint for each in ((rules, CARDS), *edits)}) == 3


@pytest.mark.parametrize(
    "cell",
    ["as(me.next, draw)", "coins += 1; for p in others: p.coins += 1"],
)
def test_a_step_that_fits_no_cell_says_where_it_can_go(load, cell):
    with pytest.raises(kibitz.RulesError, match=r"(?s)cell C2.*in a procedure and call it"):
        load(cards=f'Name,Worth,When Played\nA,1,"{cell}"')


@pytest.mark.parametrize("choice", ["choose: v from others", "choose v from others"])
def test_a_choice_fits_a_cell(load, choice):
    game = load(cards=f'Name,Worth,When Played\nA,1,"{choice}; v.coins += 1"')
    assert game.start(seed=0).moves() == ["open A, v p2"]


def test_a_missing_column_of_effects_is_refused_where_it_is_named(load):
    with pytest.raises(kibitz.RulesError, match='did you mean "when_played"') as caught:
        load(GAME.replace("When Played", "when_palyed"))
    assert [problem.span.line for problem in caught.value.problems] == [6]


def test_a_column_of_effects_may_be_empty_or_be_headed_as_text_is(load):
    rules = GAME.replace("When Played", "When Played, Rules Text, Later")
    game = load(rules, "Name,Worth,When Played,Rules Text,Later\nA,1,coins += 1,coins += 2,")
    assert list(game.rules.catalog.kinds[0].effects) == ["when_played", "rules_text"]


def test_a_move_needs_only_the_accents_that_tell_it_from_another(load):
    state = load(cards=CARDS.replace("one_of(coins += 1, coins += 2)", "coins += 1")).start(seed=0)
    assert state.play("open crepe").last_move == "open Crêpe"
    assert state.play("open pâté").last_move == "open Pâté"
    with pytest.raises(kibitz.IllegalMove):
        state.play("open pate")


def test_so_does_a_choice_at_the_terminal(load):
    game = load(cards=CARDS.replace("one_of(coins += 1, coins += 2)", "coins += 1"))
    picker = Picker(game.start(seed=0).view(0))
    found = [picker.find(f"open {typed}") for typed in ("crepe", "PÂTÉ", "pate")]
    assert [each and each.label for each in found] == ["open Crêpe", "open Pâté", None]
