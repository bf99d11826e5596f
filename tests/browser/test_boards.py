"""Boards are played by clicking on what a person at a real table would touch."""

from support import shelf


def count(person, selector):
    return person.page.locator(selector).count()


def test_every_sort_of_place_is_clicked_and_then_shows_its_piece(host, sit):
    first, second = sit(host.table("boards", None, None, seed=1))
    first.click("cell:b2_e")
    second.at(1)
    second.click("cell:b2_n")
    first.at(2)
    first.click("cell:Ash-Birch")
    second.at(3)
    second.click("cell:wall[p2] a2")
    first.at(4)
    first.click("piece:path 0:1", "cell:path 1")
    for person in (first, second):
        person.at(5)
        assert count(person, ".on-edge .lying") == count(person, ".on-corner .figure") == 1
        assert count(person, ".on-link .owned .segment") == 3
        assert count(person, '[data-id="cell:wall[p2] a2"] .tile') == 1
        assert person.text('[data-id="cell:path 1"] .kept') == "1"
    first.sees("#log", "on a2 of their wall")


def test_azul_takes_a_click_on_a_tile_and_one_on_a_line(host, sit):
    first, second = sit(host.table("azul", None, None, seed=1))
    first.settled()
    assert count(first, '[data-place="zone:bag"] .face-down') == 1
    tile = first.page.get_attribute('[data-id="piece:factory[1]:0"]', "data-kind")
    alike = count(first, f'[data-place="zone:factory[1]"] [data-kind="{tile}"]')
    first.click("piece:factory[1]:0", "cell:lines[p1] c5")
    second.at(1)
    assert count(second, f'.across [data-id^="cell:lines"] [data-kind="{tile}"]') == alike
    assert count(second, '[data-place="zone:centre"] .tile') == 4 - alike + 1
    assert second.move()["moves"] == 2


def test_a_checker_moves_with_each_click_and_goes_back_with_the_move(host, sit):
    state = shelf("backgammon").start(seed=1)
    person = sit(host.table("backgammon", None, None, seed=1))[state.seat]
    seen = person.click(person.settled()["buttons"][0])
    point = next(
        each for each in seen["things"] if count(person, f'[data-id="{each}"] .piece') == 2
    )
    person.click(point)
    assert count(person, f'[data-id="{point}"] .piece') == 1
    person.page.click("#back")
    assert person.settled()["moves"] == 0
    assert count(person, f'[data-id="{point}"] .piece') == 2
    assert person.move()["moves"] == 1


def test_catan_is_settled_on_corners_and_edges(host, sit):
    people = sit(host.table("catan", None, None, None, seed=1))
    for number, seat in enumerate((0, 1, 2)):
        people[seat].at(number)
        roads = people[seat].click(people[seat].settled()["things"][0])["things"]
        assert count(people[seat], ".on-corner .figure") == number + 1
        assert 2 <= len(roads) <= 3
        people[seat].click(roads[0])
    people[1].at(3)
    assert [count(people[1], each) for each in (".lying", ".cell > .tile", ".inset")] == [3, 19, 18]


def test_a_board_stays_zoomed_through_a_move_and_a_drag_is_no_click(host, visit):
    table = host.table("catan", None, None, None, seed=1)
    person = visit(table["seats"][0]["link"], "laptop")
    person.page.get_by_role("button", name="Skip").click()
    site, field = person.settled()["things"][25], person.page.locator(".field")
    whole = field.bounding_box()["width"]
    person.page.click('[aria-label="Zoom in"]')
    zoomed = field.bounding_box()
    assert zoomed["width"] > 1.3 * whole
    box = person.page.locator(f'[data-id="{site}"]').bounding_box()
    person.page.mouse.move(x := box["x"] + box["width"] / 2, y := box["y"] + box["height"] / 2)
    person.page.mouse.down()
    person.page.mouse.move(x, y + 40, steps=10)
    person.page.mouse.up()
    assert person.settled()["picked"] == []
    assert field.bounding_box()["y"] > zoomed["y"] + 20
    assert person.move()["moves"] == 1
    assert field.bounding_box()["width"] > 1.3 * whole


def test_two_fingers_zoom_a_board(host, visit):
    person = visit(host.table("catan", None, None, None, seed=1)["seats"][0]["link"], "phone")
    person.settled()
    field = person.page.locator(".field")
    field.scroll_into_view_if_needed()
    box, touches = field.bounding_box(), person.page.context.new_cdp_session(person.page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for sort, reach in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)):
        fingers = [{"x": x + way * reach, "y": y, "id": way + 1} for way in (-1, 1) if reach]
        touches.send("Input.dispatchTouchEvent", {"type": sort, "touchPoints": fingers})
    assert field.bounding_box()["width"] > 1.3 * box["width"]
    assert person.settled()["picked"] == []
