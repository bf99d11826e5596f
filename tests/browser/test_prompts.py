"""What the page says of a question, and the slips that it forgives."""

from pathlib import Path

import pytest

import kibitz
from browser.contrast import measured, too_faint
from support import random_states, shelf

IS_IN_SIGHT = """(element) => {
  const box = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""
SPILLS = """() => [...document.querySelectorAll("dialog, dialog *")]
  .filter((each) => each.clientWidth && each.scrollWidth > each.clientWidth + 1).length"""


def card(person, place, kind):
    found = person.page.locator(f'[data-id^="piece:{place}"][data-kind="{kind}"]')
    return found.last.get_attribute("data-id")


def answer(person, text):
    return person.page.locator("[data-answer]", has_text=text).first


def test_a_phone_shows_the_last_moves_and_who_claims_what(host, visit):
    state = shelf("cheat").start(seed=1)
    claimant = state.seat + 1
    state = state.play(next(state.each_move()).text)
    passer = state.seat + 1
    state = state.play("accept")
    table = host.table("cheat", None, None, None, seed=1, moves=state.history)
    person = visit(table["seats"][state.seat]["link"], "phone")
    person.settled()
    latest, earlier = person.page.locator("#last-moves p").all()
    assert latest.inner_text() == f"Player {passer}: accept"
    assert earlier.inner_text().startswith(f"Player {claimant}: claims ")
    assert latest.evaluate(IS_IN_SIGHT) and earlier.evaluate(IS_IN_SIGHT)
    said = person.text("#prompt")
    assert f"Player {claimant}: claims " in said and "Claimed as A" in said
    assert "Challenge or accept?" in said and "If it was a lie" in said
    person.page.tap("#rules")
    person.page.tap("dialog summary")
    person.sees(".rules-text", "all of the next rank, from aces up")
    assert person.page.evaluate(SPILLS) == 0
    assert too_faint(person.page) == {}
    person.page.keyboard.press("Escape")
    answer(person, "Challenge").tap()
    person.sees("#last-moves p", "takes the pile")


def test_a_tap_reads_a_card_and_a_button_says_the_whole_move(host, visit):
    table = host.table("stall", None, None, moves=["play Purse"])
    person = visit(table["seats"][0]["link"], "phone")
    person.settled()
    assert answer(person, "Tip").inner_text().split() == ["Tip", "coins", "\u22122"]
    assert answer(person, "23").evaluate(IS_IN_SIGHT)
    assert not answer(person, "20").evaluate(IS_IN_SIGHT)
    seen = person.click(card(person, "market", "Purse"))
    person.sees("#inspector", "Twenty coins.")
    assert seen["moves"] == 1 and "Buy Purse" in person.text("#prompt .primary")
    assert person.click(*seen["confirms"])["moves"] == 2
    person.click(card(person, "hand[p1]", "Broom"))
    person.sees("#prompt", "Choose up to 2 cards from your hand to scrap")
    person.click(card(person, "hand[p1]", "Thief"))
    assert person.text("#prompt .primary") == "Play Broom, scrap Thief"


def test_a_double_click_makes_one_move_and_an_unplayed_hand_is_asked_about(host, visit):
    person = visit(host.table("stall", None, None, moves=["play Purse"])["seats"][0]["link"])
    person.settled()
    mouse = person.page.mouse
    answer(person, "Tip").click()
    person.at(2)
    mouse.down(click_count=2)  # the second half comes once the next question is on screen
    mouse.up(click_count=2)
    assert person.settled()["moves"] == 2
    seen = person.click(answer(person, "Done").get_attribute("data-answer"))
    person.sees("#prompt", "You can still play Broom, Thief or Purse.")
    assert seen["moves"] == 2
    assert person.click(*seen["confirms"])["state"] == "waiting"


def test_a_forced_pass_plays_itself(host, visit):
    states = (state for state in random_states(shelf("skirmish"), 2) if not state.mid_move)
    state = next(state for state in states if state.moves() == ["halt"])
    table = host.table("skirmish", None, None, seed=2, moves=state.history)
    person = visit(table["seats"][state.seat]["link"])
    person.settled()
    assert not person.page.is_checked("#passes")
    person.page.evaluate("localStorage.passes = 'yes'")
    person.page.reload()
    person.page.evaluate("localStorage.passes = 'no'")
    person.page.wait_for_function(
        "(before) => Number(document.body.dataset.moves) > before", arg=state.move_count
    )


def test_columns_have_their_heights_and_a_roll_its_chance_of_a_bust(host, visit):
    state = kibitz.load(Path(__file__).parents[1] / "from_the_docs/cant_stop.grim").start(seed=1)
    for _ in range(5):
        state = state.play(state.moves()[0])
    table = host.table("cant_stop", None, None, seed=1, moves=state.history)
    person = visit(table["seats"][0]["link"], "phone")
    person.settled()
    gauges = person.page.locator(".here .gauge")
    assert gauges.locator(".reached").all_inner_texts()[4:7] == ["0/11", "0/13", "0/11"]
    boxes = [gauge.bounding_box() for gauge in gauges.all()]
    assert len({round(box["y"] + box["height"]) for box in boxes}) == 1  # all on one line
    person.click(answer(person, "Roll again").get_attribute("data-answer"))
    person.sees("#odds", "Your turn ends, and \u201cRunner\u201d is lost")
    assert too_faint(person.page) == {}


@pytest.mark.parametrize("name", ["azul", "catan", "dominion", "hanabi", "skirmish", "star_realms"])
def test_the_text_on_a_table_has_enough_contrast(name, host, visit):
    game = shelf(name)
    *_, state = (
        state for state in random_states(game, 1, 40) if not (state.mid_move or state.over)
    )
    table = host.table(name, *[None] * game.players, seed=1, moves=state.history)
    person = visit(table["seats"][state.seat]["link"])
    person.settled()
    assert too_faint(person.page) == {}


def test_the_lobby_has_enough_contrast_and_the_measure_agrees_with_a_known_ratio(host, visit):
    person = visit(f"/#host={host.token}")
    person.page.wait_for_selector("[data-game]")
    assert too_faint(person.page) == {}
    heading = person.page.locator("h1").first
    heading.evaluate("(h) => Object.assign(h.style, {color: '#777', background: '#fff'})")
    run = next(run for run in measured(person.page) if "h1" in run["name"])
    assert round(run["ratio"], 2) == 4.48  # the usual example of a grey that just fails
