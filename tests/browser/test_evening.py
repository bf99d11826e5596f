"""What happens round a game: people who come and go, links, the timer, notes and rematches."""

import io

import pytest
import zxingcpp
from PIL import Image

from server.clients import Relay
from server.conftest import hosting

PUBLIC = "https://games.example"
RULES = """grim: 1
game: {name: Count, players: 2..3, text: "Count to {goal}."}
numbers:
  goal: {by_players: {2: 6, 3: 9}, why: More players count further.}
  step: {value: 2, why: A choice.}
variables: {points: {per: player, max: 99}}
actions:
  score: [choose: n from 1 to step, points += n]
flow:
  - turns: {actions: [score], limit: goal}
scoring: {score: points}
"""


@pytest.fixture(scope="module")
def public(browser, tmp_path_factory):
    data, limits = tmp_path_factory.mktemp("public"), {"heartbeat": 0.5}
    with hosting(data, ["tic_tac_toe"], public_url=PUBLIC, limits=limits) as host:
        yield host


def scanned(person, label):
    person.page.get_by_role("button", name=f"QR code: {label}").click()
    picture = person.page.locator(".copyable img:visible")
    picture.evaluate("(picture) => picture.decode()")
    return zxingcpp.read_barcode(Image.open(io.BytesIO(picture.screenshot()))).text


def test_a_friend_is_named_and_their_seat_is_given_away(public, visit, screens):
    table = public.table("tic_tac_toe", None, None, moves=["a1"])
    own, theirs = (seat["link"] for seat in table["seats"])
    friend, host = screens["phone"].open(public.url + theirs), screens["desktop"]
    friend.page.get_by_label("Your name").fill("Ann")
    friend.page.get_by_role("button", name="OK").tap()
    friend.page.wait_for_selector("#arrival", state="hidden")
    friend.page.tap("#options")
    assert friend.page.get_by_label("Your link", exact=True).input_value() == PUBLIC + theirs
    assert scanned(friend, "Link for spectators") == PUBLIC + table["spectator"]
    assert "Seats, links" not in friend.text("dialog")

    host.open(f"{public.url}/#host={public.token}").sees(".tables", "Ann")
    host.open(public.url + own).page.get_by_role("button", name="Skip").click()
    host.page.click("#options")
    host.page.get_by_role("button", name="Seats, links and timer").click()
    host.page.click(".giving summary")
    host.page.get_by_label("Whose seat").select_option(label="Ann")
    host.page.get_by_role("button", name="Give the seat").click()
    friend.sees(".dead-end", "given this seat to somebody else")
    new = scanned(host, "Link for Player 2").removeprefix(PUBLIC)
    assert new != theirs and public.join(new).table["request"]
    host.page.get_by_label("Who gets it").select_option("rookie")
    host.page.get_by_role("button", name="Give the seat").click()
    host.at(2)
    host.sees("#log li:last-child", "Rookie")
    host.open("about:blank")


def test_a_page_notices_a_silent_connection_and_sends_its_move_again(public, visit, screens):
    table = public.table("tic_tac_toe", None, None)
    with Relay(public.url) as relay:
        person = screens["laptop"].open(relay.url + table["seats"][0]["link"])
        person.settled()
        relay.fall_silent()
        person.click("cell:b2")
        person.at(1)
        assert person.page.locator("#offline").is_hidden()
        person.open("about:blank")


def test_the_timer_a_resignation_and_a_rematch(host, sit):
    table = host.table("tic_tac_toe", None, None, timer=600)
    first, second = sit(table)
    first.sees("#clock", "9:")
    first.page.click("#options")
    first.page.get_by_text("Resign", exact=True).click()
    first.page.get_by_role("button", name="Resign this game").click()
    second.sees("#prompt", "You win")
    second.sees("#room .far", "Resigned")
    second.sees("#prompt", "Player 1 resigned after 0 moves")
    second.sees("#log .aside", "Player 1 resigns.")
    assert second.page.locator("#clock").is_hidden()
    second.page.tap("#rematch")
    second.page.get_by_role("button", name="Start").tap()
    first.sees("#rematch", "Join the rematch")
    first.page.click("#rematch")
    first.sees("#prompt", "Waiting for")
    second.settled("asked")
    host.http.post(f"/api/tables/{table['observer'][3:]}/timer", json={"seconds": 1})
    first.sees("#notice", "ran out of time")


def test_notes_are_kept_once_and_with_their_move(host, visit):
    person = visit(host.table("tic_tac_toe", None, None)["seats"][0]["link"])
    page = person.page
    person.settled()
    page.click("#note")
    page.fill("dialog textarea", "Who starts?")
    page.mouse.click(5, 400)
    assert page.input_value("dialog textarea") == "Who starts?"
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog", state="detached")
    page.click("#note")
    page.dblclick("dialog .primary", delay=60)
    person.sees("#log li:first-child .note", "Who starts?")
    assert person.click("cell:a1")["moves"] == 1
    page.click("#note")
    page.fill("dialog textarea", "Too timid")
    page.click("dialog .primary")
    person.sees("#log li:nth-child(2) .note", "Too timid")
    page.click("#undo")
    person.sees("#notice", "Player 2 was not connected")
    person.click("cell:c3")
    first, undone = page.locator("#log li:first-child .note").all_inner_texts()
    assert "“a1”, which was taken back" in undone and "taken back" not in first
    assert page.locator("#log .note").count() == 2


def test_the_lobby_follows_drafts_and_tables_and_keeps_links(visit, screens, tmp_path):
    (rules := tmp_path / "count.grim").write_text(RULES)
    person, page = screens["laptop"], screens["laptop"].page
    with hosting(tmp_path / "data", [rules]) as host:
        host.table("count", None, None)  # which only the host's link lists
        person.open(host.url).page.click("[data-game=count]")
        page.click("dialog summary")
        page.fill("[name=step]", "3")
        page.select_option("[name=players]", "3")
        person.sees("dialog .lead", "Count to 9.")
        assert [page.input_value(f"[name={name}]") for name in ("goal", "step")] == ["9", "3"]
        rules.write_text(RULES.replace("step", "stride"))
        page.fill("[name=stride]", "4")
        page.select_option("[name=timer]", "120")
        for seat in (2, 3):
            page.get_by_label(f"Seat {seat}", exact=True).select_option("")
        page.click("dialog .primary")
        person.sees("dialog", "only on this computer")
        link = page.get_by_label("Link for Player 2", exact=True).input_value()
        page.get_by_text("Sit down").first.click()
        person.settled()
        page.go_back()
        assert page.get_by_label("Link for Player 2", exact=True).input_value() == link
        page.keyboard.press("Escape")
        person.sees(".tables li", "stride 4 · 2 min a move")
        person.sees(".tables li", "Latest draft")
        assert page.locator(".tables li").count() == 1
        host.join(host.http.get("/api/lobby").json()["tables"][0]["seats"][0]["link"]).move(
            "score 4"
        )
        person.sees(".tables li", "move 1 · 1 of 3 here")
        rules.write_text(RULES)
        person.sees(".tables li", "Earlier draft")
        person.open("about:blank")
