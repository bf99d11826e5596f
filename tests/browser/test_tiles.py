"""Tiles are laid by clicking a cell, a way round and a segment."""


def count(person, selector):
    return person.page.locator(selector).count()


def test_carcassonne_grows_by_a_tile_and_a_follower_with_each_turn(host, sit):
    people = sit(host.table("carcassonne", None, None, seed=3))
    for number, person in enumerate(people):
        person.at(number)
        assert count(person, ".board .tiled .face") == number + 1
        assert count(person, '[data-place="zone:drawn"] .tiled .face') == 1
        seen = person.click(("cell:n1", "cell:n1e1")[number])
        while not any("_" in each for each in seen["things"]):
            seen = person.click((seen["confirms"] or seen["buttons"])[0])
        assert count(person, ".board .tiled .face") == number + 2
        person.click(seen["things"][0])
    for person in people:
        person.at(2)
        assert count(person, ".on-segment .figure") == 2
        assert count(person, '[data-id="cell:n1e2"]') == 1
