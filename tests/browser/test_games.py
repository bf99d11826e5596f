"""Every game on the shelf is played to its end by clicking."""

import json
import re

import pytest

import kibitz
from kibitz.server.scene import scene
from support import kinds, random_states, shelf, variables

LAST_MOVES = {
    "azul": 4,
    "backgammon": 6,
    "carcassonne": 3,
    "catan": 4,
    "cheat": 6,
    "chess": 4,
    "go": 6,
    "quarry": 8,
    "skirmish": 8,
    "star_realms": 6,
}
SHORT_GAME = 12  # moves
ONLY_NAMED_ACTIONS = {"kuhn_poker", "leduc_poker"}  # no move in them chooses or moves a piece


def recorded(host, table):
    record = host.http.get(f"/api/tables/{table['observer'].rpartition('/')[2]}/record")
    assert record.status_code == 200
    return [line["move"] for line in map(json.loads, record.text.splitlines()) if "move" in line]


def clicks_for(view, move, picks=()):
    """The ids that make this move, with things tried before buttons."""
    drawn = scene(view, picks)
    ask = drawn["ask"]
    if ask["move"]:
        return list(picks) if ask["move"] == move else None
    for button in ask["buttons"]:
        if button.get("move") == move:
            return [*picks, button["id"]]
    kinds = dict(re.findall(r'"id": "(piece:[^"]+)", "kind": "([^"]+)"', json.dumps(drawn)))
    kinds |= {
        thing: thing.rpartition(":")[2]
        for thing in (*picks, *ask["things"])
        if thing.startswith("good:")
    }
    named = [kinds[pick] for pick in picks if pick in kinds]
    things = [
        thing
        for thing in ask["things"]
        if thing not in kinds or move.count(kinds[thing]) > named.count(kinds[thing])
    ]
    things.sort(key=lambda thing: thing.removeprefix("cell:") not in move)
    onward = [*things, *(button["id"] for button in ask["buttons"] if "move" not in button)]
    return next(filter(None, (clicks_for(view, move, (*picks, each)) for each in onward)), None)


@pytest.mark.parametrize("name", sorted(set(kibitz.games()) - {"jaipur", "for_sale"}))
def test_a_game_is_clicked_to_its_end(name, host, sit):
    """A random game is played again by people: all of a short one, and the end of a long one."""
    game = shelf(name)
    states = [state for state in random_states(game, 5) if not state.mid_move]
    history = states[-1].history
    first = max(0, len(history) - LAST_MOVES.get(name, SHORT_GAME))
    table = host.table(name, *[None] * game.players, seed=5, moves=history[:first])
    people = sit(table)
    for number, state in list(enumerate(states))[first:-1]:
        people[state.seat].at(number)
        people[state.seat].follow(clicks_for(state.view(state.seat), history[number]))
    winners = [n for n, result in enumerate(states[-1].returns) if result > 0]
    for seat, person in enumerate(people):
        person.settled("over")
        assert ("You win" in person.text("#prompt")) == (winners == [seat])
    assert recorded(host, table) == history
    assert any(person.things_clicked() for person in people) or name in ONLY_NAMED_ACTIONS


def test_jaipur_against_a_bot(host, visit):
    """From half way through the deciding round."""
    seed, level = next(
        (seed, state)
        for seed in range(20)
        for state in random_states(shelf("jaipur"), seed)
        if not state.mid_move
        and variables(state)["seals[p1]"] == variables(state)["seals[p2]"] == 1
        and len(kinds(state, "deck")) <= 16
    )
    table = host.table("jaipur", None, "rookie", seed=seed, moves=level.history)
    person = visit(table["seats"][0]["link"])
    person.play_on()
    assert re.search("You win|Rookie wins", person.text("#prompt"))
    with person.page.expect_download() as download:
        person.page.click("a[download]")
    lines = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    played = [line for line in lines if "move" in line][level.move_count :]
    own = [line["move"].split()[0] for line in played if line["seat"] == "p1"]
    assert len(set(own)) >= 2
    assert len(person.things_clicked()) > len(own)


def test_for_sale_with_three_browsers(host, sit):
    """Three auctions and three sales, with a different seat the first to choose in each."""
    table = host.table("for_sale", None, None, None, seed=1, numbers={"removed": "21"})
    people, state = sit(table), shelf("for_sale", removed=21).start(seed=1)
    while not state.moves()[0].startswith("sell"):
        person = people[state.seat]
        person.at(state.move_count)
        move = state.moves()[0 if state.move_count % 4 == 0 else -1]
        person.click(*clicks_for(state.view(state.seat), move))
        state = state.play(move)
    for sale in range(3):
        order = people[sale:] + people[:sale]
        for person in order:
            person.at(state.move_count + 3 * sale)
            person.move()
            if person is order[0] and not sale:
                person.sees("#prompt", "Your sealed choice: sell house")
                order[1].sees(".across", "Has chosen")
                assert "sell" not in order[1].text("#log")
        order[0].at(state.move_count + 3 * sale + 3)
        assert order[0].page.locator("#spotlight .card").count() == 3
    for person in people:
        person.settled("over")
        assert len(person.things_clicked()) >= 3
    assert sum(move.startswith("sell") for move in recorded(host, table)) == 9
