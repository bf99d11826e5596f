"""What a player needs is in sight, and stays where it is."""

from browser.test_prompts import IS_IN_SIGHT, card
from support import random_states, shelf

CLIPPED = """() => [...document.querySelectorAll(".cell .name")].filter((name) => {
  const [own, cell] = [name, name.parentElement].map((each) => each.getBoundingClientRect());
  return name.scrollWidth > name.clientWidth + 1 || own.bottom > cell.bottom;
}).map((name) => name.textContent)"""


def test_a_phone_scrolls_to_the_rival_to_rob_and_then_back_to_ones_own_goods(host, visit):
    states = (s for s in random_states(shelf("catan"), 1, 2000) if not s.mid_move)
    state = next(s for s in states if s.begin_move().question.name == "land")
    land = next(move for move in state.moves() if "victim" in move).split()[1].rstrip(",")
    table = host.table("catan", None, None, None, seed=1, moves=state.history)
    person = visit(table["seats"][state.seat]["link"], "phone")
    person.settled()
    person.page.tap(f'[data-id="cell:{land}"]')
    person.sees("#prompt", "Choose a player")
    victim = person.page.locator(".plate.can").first
    assert victim.evaluate(IS_IN_SIGHT)
    person.click(victim.get_attribute("data-id"))
    assert person.page.locator(".here .plate").evaluate(IS_IN_SIGHT)
    person.sees("#log li:last-child .said", "move the robber to ")


def test_a_tap_on_a_supply_pile_moves_no_other(host, visit):
    table = host.table("dominion", None, None, seed=1, moves=["treasures"])
    person = visit(table["seats"][0]["link"], "phone")
    person.settled()
    piles = person.page.locator(".heaps .slot")
    before = piles.count()
    seen = person.click(card(person, "supply", "Cellar"))
    assert (piles.count(), len(seen["picked"])) == (before, 1)
    assert person.click(*seen["confirms"])["moves"] == 2


def test_the_names_on_a_ring_are_whole(host, visit):
    person = visit(host.table("streets", None, None)["seats"][0]["link"], "phone")
    person.settled()
    person.sees(".board", "Northumberland Avenue")
    assert person.page.evaluate(CLIPPED) == []


def test_a_maps_zoom_buttons_are_on_the_table(host, visit):
    person = visit(host.table("ticket_to_ride", None, None)["seats"][0]["link"])
    person.settled()
    zoom, room = (person.page.locator(each).bounding_box() for each in (".zoom", "#room"))
    assert zoom["x"] + zoom["width"] <= room["x"] + room["width"]
