"""What a review teaches, and what it says of the rules."""

import kibitz
from browser.contrast import too_faint
from server.conftest import hosting
from server.test_judging import GAMBLE, THROWN_AWAY


def review_of(table):
    return table["spectator"].replace("/t/", "/review/")


def until_judged(person):
    person.page.wait_for_selector("body[data-judged]", state="attached")
    return person.page


def test_a_mistake_shows_the_better_move_and_a_reload_keeps_the_place(host, visit):
    person = visit(review_of(host.table("tic_tac_toe", None, None, moves=THROWN_AWAY)), "phone")
    page = until_judged(person)
    page.click("[aria-controls=side]")
    person.sees("button.swing", "Better: a3, 100%")
    person.sees("#log li:nth-child(6) .mistake", "Better was “a3”")
    assert too_faint(page) == {}
    page.locator("button.swing").first.click()
    person.sees("#verdict", "Mistake. Better was “a3”, with a 100% chance against")
    assert too_faint(page) == {}
    page.get_by_text("Show it").click()
    person.sees("#prompt", "Player 1 wins")
    person.sees("#said", "a3 (not played)")
    page.get_by_text("Back", exact=True).click()
    person.sees("#step", "Move 5 of 6")
    page.select_option("#chair", "p2")
    page.wait_for_url("**#move=5&seat=p2")
    page.reload()
    person.sees("#step", "Move 5 of 6")
    assert page.input_value("#chair") == "p2"
    page.get_by_label("Next move").click()
    person.sees("#verdict", "Even. It gave a 100% chance, and “a3” the same.")  # by a fork
    assert page.locator("button.luck").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_luck_is_apart_and_an_upload_outlives_a_restart_and_an_edit(visit, screens, tmp_path):
    rules, person = tmp_path / "gamble.grim", screens["desktop"]
    head = "grim: 1\ngame: {name: Gamble, players: 2}\nnumbers: {sure: {value: 3, why: Safe}}"
    rules.write_text(head + GAMBLE.replace("points += 3", "points += sure"))
    game = kibitz.load(rules)
    seed = next(n for n in range(20) if game.start(n).play("draw").scores[0])
    with hosting(tmp_path / "data", [rules]) as first:
        table = first.table("gamble", None, None, seed=seed, moves=["draw", "wait"])
        record = first.http.get(f"/api/tables/{table['spectator'].removeprefix('/t/')}/record")
        link = first.http.post("/api/reviews", content=record.content).json()["link"]
    rules.write_text(rules.read_text().replace("value: 3", "value: 4"))
    with hosting(tmp_path / "data", [rules]) as second:
        page = until_judged(person.open(f"{second.url}{link}#move=2"))
        person.sees("#notice", "Since then: sure was 3 and is now 4.")
        person.sees("#verdict", "Forced")
        person.sees("button.luck", "Good luck for Player 1: +7")
        assert page.locator("button.swing .number").all_inner_texts() == ["1"]
        person.sees("button.swing", "Better: gift, 100%")
        assert too_faint(page) == {}
        page.goto("about:blank")


def test_an_agent_for_other_rules_is_named_and_weighs_whole_moves(host, visit):
    table = host.table("raid", None, "master", numbers={"turn_limit": "4"}, moves=["b1-a1"])
    observer, caution = visit(table["observer"]), "other rules (turn_limit was 6 and is now 4)"
    observer.sees(".caution", caution)
    observer.sees(".search table", "b3-")
    weighed = observer.page.locator(".search td.bar").all_inner_texts()
    assert len(weighed) > 1 and all(len(move) == len("b3-a3") for move in weighed)
    host.http.post(f"/api/tables/{table['observer'].removeprefix('/t/')}/close")
    reviewer = visit(review_of(table))
    reviewer.sees("#notice", caution)
    reviewer.sees("#notice", "This game was played with turn_limit = 4.")
    assert too_faint(reviewer.page) == {}
