"""A piece is turned and shown where it would go, with a mouse, with keys and with a finger."""


def count(person, selector):
    return person.page.locator(selector).count()


def test_a_mouse_and_a_finger_each_turn_a_ship_and_put_it_down(host, sit):
    mouse, finger = sit(host.table("battleship", None, None, seed=1))
    mouse.settled()
    mouse.click("piece:dock[p1]:0")
    mouse.page.hover('[data-id="cell:sea[p1] e5"]')
    assert count(mouse, '[data-id="cell:sea[p1] c5"] .preview') == 1
    mouse.page.keyboard.press("r")
    assert count(mouse, '[data-id="cell:sea[p1] e3"] .preview') == 1
    mouse.click("cell:sea[p1] e5")
    mouse.sees("#log", "launch carrier, at e3, turned 90")
    for _ in range(4):
        mouse.move()
    assert (count(mouse, ".near .laid"), count(mouse, ".covered")) == (5, 12)
    finger.at(5)
    assert count(finger, ".laid") == 0
    seen = finger.click("piece:dock[p2]:4", "cell:sea[p2] j1")
    assert (seen["moves"], count(finger, '[data-id="cell:sea[p2] i1"] .preview')) == (5, 1)
    finger.click("cell:sea[p2] j1", "put down")
    finger.sees("#log", "launch destroyer, at j1, turned 90")
    mouse.sees("#log", "launch destroyer, at ?, turned ?")


def test_a_patch_is_flipped_with_a_button(host, visit):
    person = visit(host.table("patchwork", None, None, seed=6)["seats"][0]["link"])
    person.settled()
    person.click("piece:circle:32")
    person.page.click("#flip")
    person.click("cell:quilt[p1] e5")
    person.sees("#log", "flipped")
    assert count(person, ".near .laid") == 1
