"""The lobby, the observer's page and the review."""

from pathlib import Path

import kibitz
from server.conftest import hosting


def test_a_table_is_made_in_the_lobby_and_resumed(host, visit):
    person = visit(f"/#host={host.token}")
    page = person.page
    page.click("[data-game=for_sale]")
    assert host.token not in page.url
    page.select_option("[name=players]", "4")
    page.get_by_label("Seat 4", exact=True).wait_for()
    page.select_option("[name=players]", "3")
    page.get_by_label("Seat 4", exact=True).wait_for(state="detached")
    page.get_by_label("Seat 3", exact=True).select_option("scholar")
    page.get_by_label("Seat 1: name").fill("Host")
    page.get_by_label("Seat 2", exact=True).select_option("")
    page.click("dialog summary")
    page.fill("[name=removed]", "plenty")
    page.click("dialog .primary")
    person.sees("dialog .error", "plenty")
    page.fill("[name=removed]", "21")
    page.click("dialog .primary")
    link = page.get_by_label("Link for Host", exact=True).input_value()
    table = host.http.get("/api/lobby").json()["tables"][0]
    assert [seat["bot"] for seat in table["seats"]] == [None, None, "scholar"]
    assert link == host.url + table["seats"][0]["link"]
    page.reload()
    page.locator(f"[data-table='{table['id']}']").get_by_text("Resume").click()
    page.get_by_text("Sit down").first.click()
    person.sees("[data-place='zone:cheques'] .count", "9")


def test_a_mistake_in_the_rules_shows_in_the_lobby_until_it_is_mended(draft_rules, visit):
    person, sound = visit("/", "phone"), draft_rules.read_text()
    person.sees("[data-game=raid]", "<b>loot</b>")
    draft_rules.write_text(sound.replace("to target", "to targte"))
    try:
        person.sees(".broken pre", 'did you mean "target"')
    finally:
        draft_rules.write_text(sound)
    person.sees("[data-game=raid]", "<i>Raid</i>")


def test_only_the_observer_has_panels_and_the_record_is_reviewed(
    host, visit, draft_rules, tmp_path
):
    table = host.table("raid", None, "scholar", seed=2)
    observer, player = visit(table["observer"]), visit(table["seats"][0]["link"], "phone")
    player.move()
    observer.at(2)
    observer.sees(".chart", "Move 2")
    observer.sees(".search", "Visits")
    observer.sees("#panels", "4 rolls of a d6")
    assert observer.page.locator(".curve[d*=L]").count() == 2
    assert observer.page.locator(".heat").count() > 0
    observer.page.uncheck("#heat")
    assert observer.page.locator(".heat").count() == 0
    assert player.page.locator(".panel, .heat").count() == 0
    observer.page.click("#note")
    observer.page.fill("dialog textarea", "Too swingy?")
    observer.page.click("dialog .primary")
    player.play_on()

    with observer.page.expect_download() as download:
        observer.page.click("a[download]")
    download.value.save_as(tmp_path / "game.jsonl")
    observer.page.goto(host.url)
    observer.page.wait_for_selector("#upload:visible")
    observer.page.set_input_files("#record", tmp_path / "game.jsonl")
    observer.sees("#step", "Move 0 of 6")
    observer.sees("#log li:nth-child(3) .note", "Too swingy?")
    observer.page.keyboard.press("ArrowRight")
    observer.sees("#step", "Move 1 of 6")
    observer.sees("#verdict b", ".")
    observer.page.get_by_label("Last move").click()
    observer.at(6)
    state = kibitz.load(draft_rules).start(seed=2)
    for move in observer.page.locator("#log .said").all_inner_texts()[1:]:
        state = state.play(move.partition(": ")[2])
    assert observer.page.locator(".here .score b").inner_text() == str(state.scores[0])


def test_without_an_agent_the_chances_are_unavailable(host, visit):
    table = host.table("stonework", None, None, numbers={"ROUNDS": "1"})
    observer = visit(table["observer"])
    observer.sees("#panels", "Unavailable")
    observer.page.click("#options")
    observer.page.click("dialog summary")
    observer.page.click("dialog .danger")
    observer.sees("#prompt", "This table is closed")


def test_a_public_lobby_shows_its_games_and_their_edits_only_to_the_host(visit, screens, tmp_path):
    rules, person = tmp_path / "raid.grim", screens["laptop"]
    rules.write_text(sound := (Path(__file__).parent / "raid.grim").read_text())
    with hosting(tmp_path / "data", [rules], public_url="https://games.example") as public:
        person.open(public.url).sees("#standing", "Only the host")
        assert person.page.locator(".box").count() == 0
        person.page.goto(f"{public.url}/#host={public.token}")
        person.sees("[data-game=raid]", "<i>Raid</i>")
        rules.write_text(sound.replace("to target", "to targte"))
        person.sees(".broken pre", 'did you mean "target"')
        person.page.goto("about:blank")
