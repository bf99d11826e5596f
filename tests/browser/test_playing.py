"""What a player can do besides making moves."""

from support import kinds, random_states, shelf

MARKUP = "<img src=x onerror=alert(1)>"
KEEP_THE_SOCKET = """
() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (text) {
    window.socket = this;
    send.call(this, text);
  };
}
"""


def test_backing_out_and_the_reason_for_a_refusal(host, visit):
    table = host.table("chess", None, None, position="4r2k/P7/8/8/8/8/4N3/4K3 w - - 0 1")
    white = visit(table["seats"][0]["link"], "phone")
    white.settled()
    assert white.click("cell:e2")["picked"] == []
    white.sees("#toast", "Your king would be in check.")
    assert white.click("cell:a7", "cell:a8")["picked"] == ["cell:a7", "cell:a8"]
    white.page.tap("#back")
    assert white.settled()["things"] == ["cell:a8"]
    white.page.tap("#cancel")
    assert white.settled()["things"] == ["cell:e1", "cell:a7"]
    white.click("cell:a7", "cell:a8")
    white.page.get_by_role("button", name="Knight", exact=True).tap()
    white.at(1)
    white.page.tap("[aria-controls=side]")
    white.sees("#log", "a7a8n")
    white.page.tap("#rules")
    white.sees("dialog", "Win by leaving the other king attacked")


def test_the_keyboard_alone_then_an_undo_by_consent(host, sit):
    white, black = sit(host.table("chess", None, None))

    def press(*keys):
        for key in keys:
            white.page.keyboard.press(key)
            white.settled("asked", "waiting")
        return white.page.evaluate("document.activeElement.getAttribute('aria-label')")

    white.settled()
    assert press(*["Tab"] * 5) == "b1, Player 1\u2019s Knight: Move"
    press("Enter", "Escape")
    assert white.settled()["picked"] == []
    press("ArrowUp", "ArrowRight", "Enter", "ArrowUp", "ArrowUp", "Space")
    black.sees("#log", "c2c4")
    for answer, left in (("Decline", 1), ("Agree", 0)):
        white.page.click("#undo")
        black.sees("#proposal", "Player 1 asks to take back the last move")
        black.page.get_by_role("button", name=answer).tap()
        white.page.wait_for_selector("#proposal", state="hidden")
        white.at(left)
    assert "c2c4" not in white.text("#log")


def test_odds_come_before_a_roll_and_text_is_never_markup(host, visit):
    seats = [{"name": "<b>Host</b>"}, {}]
    table = host.http.post("/api/tables", json={"game": "raid", "seats": seats}).json()
    ada = visit(table["seats"][0]["link"])
    ada.settled()
    seen = ada.click("cell:b1", "cell:b2")
    ada.sees("#odds", "Odds of 2d6")
    assert sorted(ada.page.locator("#odds small").all_inner_texts()) == ["1/9", "4/9", "4/9"]
    assert seen["moves"] == 0
    ada.click(*seen["confirms"])
    assert ada.page.locator("#spotlight .die").count() == 2
    ada.page.click("#note")
    ada.page.fill("dialog textarea", MARKUP)
    ada.page.click("dialog .primary")
    ada.sees("#log li:nth-child(2) .note", f"<b>Host</b>{MARKUP}")
    ada.sees("#room .card", MARKUP)
    ada.sees("#title", "<i>Raid</i>")
    assert ada.page.locator("img[src=x], i, b b").count() == 0


def test_play_goes_on_after_a_dropped_connection_and_a_reload(host, visit):
    table = host.table("tic_tac_toe", None, None, moves=["a1", "b1"])
    person = visit(table["seats"][0]["link"])
    person.settled()
    person.page.evaluate(KEEP_THE_SOCKET)
    person.click("cell:a1")
    clicked_while_offline = person.page.evaluate(
        """() => new Promise((resolve) => {
          socket.addEventListener("close", () => {
            document.querySelector('[data-id="cell:b2"]').click();
            resolve(!document.querySelector("#offline").hidden);
          });
          socket.close();
        })"""
    )
    assert clicked_while_offline
    person.at(3)
    assert person.page.locator("#offline").is_hidden()
    person.page.reload()
    person.at(3)
    assert person.page.locator("#room .stone").count() == 3
    assert person.page.locator("#log > li").count() == 4


def test_moves_are_animated_unless_motion_is_reduced(host, visit):
    count = """() => {
      window.flights = 0;
      const animate = Element.prototype.animate;
      Element.prototype.animate = function (...given) {
        flights += this.matches(".piece, .ghost");
        return animate.apply(this, given);
      };
    }"""
    table = host.table("crazy_eights", None, None, seed=0)
    person = visit(table["seats"][0]["link"])
    other = host.join(table["seats"][1]["link"])
    asked = other if other.table["request"] else host.join(table["seats"][0]["link"])
    person.at(0)
    person.page.evaluate(count)
    asked.move("draw")
    person.at(1)
    assert person.page.evaluate("flights") == 0
    person.page.emulate_media(reduced_motion="no-preference")
    asked.move("draw")
    person.at(2)
    person.page.emulate_media(reduced_motion="reduce")
    assert person.page.evaluate("flights") > 0


def test_a_python_game_has_its_text_and_move_buttons(host, visit):
    table = host.table("stonework", None, "rookie", numbers={"ROUNDS": "1"})
    person = visit(table["seats"][0]["link"])
    person.settled()
    person.sees(".rendered", "Round 1 of 1")
    person.play_on()
    assert [each.partition(":")[0] for each in person.clicked] == ["move", "move"]


def test_a_long_log_is_drawn_as_it_is_scrolled_back(host, visit):
    *_, late = random_states(shelf("go"), 5, 100)
    person = visit(host.table("go", None, None, moves=late.history)["spectator"])
    person.at(99)
    assert "Set-up" not in person.text("#log")
    person.page.locator("#log").press("Home")
    person.sees("#log", "Set-up")


def test_the_log_has_every_refill_and_a_heap_shows_its_latest_card(host, visit):
    seen = set()
    for state in random_states(shelf("jaipur"), 3, 200):
        if not state.mid_move and state.move_count:
            word, kind, *_ = (*state.last_move.split(), "")
            happened = state.view(0).to_json()["events"][-1]["happened"]
            if word == "take" and f"{kind} from deck to market" in happened:
                seen.add(kind)
            if seen and word == "sell" and kind != kinds(state, "discard")[0]:
                break
    assert seen and word == "sell"
    person = visit(host.table("jaipur", None, None, seed=3, moves=state.history)["spectator"])
    person.at(state.move_count)
    takes = person.page.locator("#log > li", has_text=f"take {min(seen)}").all_inner_texts()
    assert any(f"A {min(seen)} goes from the deck to the market." in each for each in takes)
    heap = person.page.locator('[data-id="zone:discard"]').get_attribute("aria-label")
    assert heap.endswith(f"{kind.title()} on top")


def test_a_bad_link_says_so(visit):
    visit("/t/no-such-table").sees(".dead-end", "Go to the lobby")
