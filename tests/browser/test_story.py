"""The log's sentences, a round's result and the end of a game, on a phone."""

from browser.contrast import too_faint


def test_a_round_pauses_on_its_result_and_the_game_ends_on_a_score_sheet(host, visit):
    """A round is one turn here. Whoever takes the camels wins it, and the other starts the next."""
    table = host.table("jaipur", None, None, seed=1, numbers={"turn_limit": "1"})
    links = [seat["link"] for seat in table["seats"]]
    people = [visit(links[0], "phone"), visit(links[1])]

    def take_the_camels():
        states = [person.settled("asked", "waiting")["state"] for person in people]
        people[states.index("asked")].page.click("[data-answer]:has-text('camels')")

    phone = people[0]
    phone.settled("asked", "waiting")
    dealt = phone.text("#room")
    take_the_camels()
    phone.sees("dialog.round-result", "Round 1 is over")
    phone.sees("dialog.round-result", "takes the seal, by 5 rupees to 0.")
    heads = phone.page.locator("dialog thead th").all_inner_texts()
    assert heads == ["Goods", "Sale bonuses", "Larger herd", "Rupees"]
    assert phone.text("#room") == dealt
    assert too_faint(phone.page) == {}
    phone.page.get_by_role("button", name="Continue").click()
    phone.settled("asked", "waiting")
    assert phone.text("#room") != dealt
    for moves in (1, 2):
        for person in people:
            person.at(moves)
        take_the_camels()
    phone.sees("#prompt", "won two seals.")
    assert phone.page.locator("#result tbody tr").count() == 2
    assert too_faint(phone.page) == {}
    assert phone.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_checkmate_is_named(host, visit):
    table = host.table("chess", None, None, moves=["f2f3", "e7e5", "g2g4"])
    person = visit(table["seats"][1]["link"], "phone")
    person.settled()
    person.click("cell:d8", "cell:h4")
    person.sees("#prompt", "Checkmate.")
    person.sees("#log li:last-child", "queen moves from d8 to h4.")
    person.sees("#log li:last-child .words", "is in check.")
