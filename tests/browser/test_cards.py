"""The example games, and one for sixteen players, are played by clicking."""

from pathlib import Path

import pytest

import kibitz
from browser.test_games import recorded
from support import kinds

# The players, numbers that make the game short, and what somebody must have clicked on the table.
EXAMPLES = {
    "coup": (3, {}, "seat:"),
    "gin_rummy": (2, {"most_hands": "1", "knock_at": "60"}, "piece:hand"),
    "harbour": (2, {"last_round": "3"}, "piece:docks"),
    "spice_road": (3, {"last_round": "2"}, "good:spices"),
    "sushi_go": (2, {"hand_size": "3"}, "piece:hand"),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_clicked_from_start_to_end(name, host, sit):
    players, numbers, wanted = EXAMPLES[name]
    table = host.table(name, *[None] * players, seed=1, numbers=numbers)
    playing = people = sit(table)
    while playing:
        states = {person: person.settled("asked", "waiting", "over")["state"] for person in playing}
        playing = [person for person, state in states.items() if state != "over"]
        for person in playing:
            if states[person] == "asked":
                person.move()
    assert len(recorded(host, table)) > 2 * players
    assert any(each.startswith(wanted) for person in people for each in person.clicked)


def test_dice_are_seen_by_their_owner_until_a_bid_is_doubted(host, sit):
    table = host.table("liars_dice", None, None, seed=1, moves=["bid 9 x 6"])
    first, second = sit(table)
    second.settled()
    assert second.page.locator(".across .die").all_inner_texts() == ["?"] * 5
    assert "?" not in second.text(".here .of-dice")
    second.page.click("[data-answer]:has-text('Doubt')")
    first.sees("#log li:last-child", "dice shown: ")
    second.at(2)
    assert second.page.locator(".across .die").all_inner_texts() == ["?"] * 4


def test_an_offer_is_built_changed_and_shown_while_it_stands(host, sit):
    table = host.table("spice_road", None, None, None, seed=1)
    first, second, third = sit(table)
    first.settled()
    first.page.click("[data-answer]:has-text('Offer trade')")
    first.page.wait_for_selector(".good.can")
    [own] = first.settled()["things"]
    first.click(own, own, "pick:mace", "pick:clove")
    first.page.get_by_label("Put back Clove").click()
    first.page.get_by_label("Put back Clove").wait_for(state="detached")
    first.click(*first.settled()["confirms"])
    for person in second, third:
        person.sees(".offer", "2 Saffron")
        assert "1 Mace" in person.text(".offer") and "Clove" not in person.text(".offer")
        person.settled("asked")
        person.page.click("[data-answer]:has-text('Decline')")
    first.page.locator(".offer").wait_for(state="detached")


def test_a_hint_is_drawn_on_a_card_whose_position_is_then_clicked(host, sit):
    table = host.table("signals", None, None, seed=1, moves=["hint red"])
    hidden = kinds(kibitz.load(Path(__file__).with_name("signals.grim")).start(1), "hand[p2]")
    reds = sum(kind.startswith("red") for kind in hidden)
    assert reds in (1, 2)
    first, second = sit(table)
    second.settled()
    first.at(1)
    second.sees("#log", "where its colour is red: ")
    for person in first, second:
        hand = person.page.locator("[data-place='zone:hand[p2]']")
        assert hand.locator(".position").all_inner_texts() == ["1", "2", "3"]
        assert hand.locator(".shared .clue").all_inner_texts() == ["Red"] * reds
        assert hand.locator(".ruled-out .clue").all_inner_texts() == ["R"] * (3 - reds)
    second.click(*second.click("piece:hand[p2]:0")["confirms"])
    first.sees("#log li:last-child", "play 3")


def test_the_supply_is_a_counted_pile_for_each_kind(host, visit):
    person = visit(host.table("dominion", None, None, seed=1)["seats"][0]["link"], "phone")
    person.settled()
    counts = person.page.locator("[data-place='zone:supply'] .count").all_inner_texts()
    assert (len(counts), sum(map(int, counts))) == (17, 250)


def test_sixteen_sit_down_in_the_lobby_and_one_plays_on_a_phone(host, visit):
    person = visit(f"/#host={host.token}", "phone")
    page = person.page
    page.click("[data-game=caravan]")
    page.get_by_label("Seat 16", exact=True).select_option("master")
    page.get_by_label("Seat 1: name").fill("Host")
    page.click("dialog .primary")
    person.open(page.get_by_label("Link for Host", exact=True).input_value())
    person.settled()
    assert page.locator(".team.partner").count() == 3
    assert page.evaluate("document.querySelector('#room').scrollWidth <= innerWidth")
    person.click(*person.click("seat:p16", "seat:p11")["confirms"])
    person.play_on()
    person.sees("#prompt", "wins")
    person.sees("#log", "Round 1 is over")
