"""Maps as data: cells and links from tables, and routes over them."""

import itertools
import random

import networkx as nx
import pytest

import kibitz
from kibitz.lab.compare.changes import changes
from kibitz.language.map_summary import map_summaries
from support import after, check_failures, variables

CITIES = "City,X,Y,Colour\nParis,20,40,blue\nRome,45,70,red\nNew York,0,50,blue\nOslo,30,5,\n"
ROUTES = "From,To,Length\nParis,Rome,3\nParis,New York,6\nOslo,Paris,2\nOslo,Rome,1\n"
RULES = """grim: 1
game: {name: Map, players: 2}
components:
  train: {per: player, copies: 9}
  pawn: {per: player, copies: 1}
  city: {kinds: [Paris, Rome, New York, Oslo]}
  ticket: {kinds: {long: {origin: New York, goal: Rome}, short: {origin: Oslo, goal: Rome}}}
containers:
  world:
    type: graph
    cells: cities.csv
    links: routes.csv
    stack: true
    places: {cells: [pawn], links: [train]}
    start: {pawn: Paris}
  cards: {type: row, start: city}
  deck: {type: draw_pile, start: ticket}
  hand: hand
variables:
  cubes: {per: [world, [red, blue]], max: 9}
definitions:
  track: world.links where mine(it)
actions:
  claim: [choose: route from world.links where empty(it), place: train at route]
  fly:
    - choose: card from cards where it != me.pawn.cell
    - move: me.pawn to card.cell
    - move: card to box
    - neighbours(card).cubes += 1
    - card.cell.cubes[blue] += 2
flow:
  - shuffle: deck
  - deal: 1 from deck to hand
  - turns: {actions: [claim, fly], while: not full(world.links)}
scoring:
  score: sum(track.length) + 10 * count(hand where connected(it.origin, it.goal, track))
"""


def load(folder, rules=RULES, cities=CITIES, routes=ROUTES):
    for name, text in (("map.grim", rules), ("cities.csv", cities), ("routes.csv", routes)):
        (folder / name).write_text(text, encoding="utf-8")
    return kibitz.load(folder / "map.grim")


def test_a_map_is_played_by_the_names_in_its_tables(tmp_path):
    game = load(tmp_path)
    assert game.board.points[2] == (0, 50)
    state = after(game.start(seed=1), "claim Paris-New York", "fly New York", "claim Paris-Rome")
    assert variables(state)["cubes[Paris, red]"] == 1
    assert variables(state)["cubes[New York, blue]"] == 2
    has_long = state.to_json()["containers"]["hand[p1]"]["pieces"][0]["kind"] == "long"
    assert state.scores[0] == 9 + 10 * has_long
    assert check_failures(game) == []


def test_only_what_is_not_a_position_is_in_the_fingerprint(tmp_path):
    first = load(tmp_path).fingerprint
    assert load(tmp_path, cities=CITIES.replace("45,70", "46,71")).fingerprint == first
    assert load(tmp_path, routes=ROUTES.replace(",6", ",5")).fingerprint != first


@pytest.mark.parametrize(
    ("cities", "routes", "cell", "message"),
    [
        (CITIES, ROUTES + "Oslo,Pariss,4\n", "B6", 'no cell "Pariss"; did you mean "Paris"'),
        (CITIES, ROUTES + "Rome,Paris,3\n", "A6", "listed twice; see cell A2"),
        (CITIES, ROUTES + "Rome,Rome,3\n", "B6", "links a cell to itself"),
        (CITIES, ROUTES + "Rome,,3\n", "B6", "needs a cell at each end"),
        (CITIES + "rome,1,1,red\n", ROUTES, "A6", "listed twice; see cell A3"),
        (CITIES + "Lima,far,1,red\n", ROUTES, "B6", 'needs a number for "x"'),
        (CITIES, ROUTES + "Rome,New York,about 3\n", "C6", '"about 3" is not a number'),
        (CITIES, ROUTES + "Rome,New York,#REF!\n", "C6", "formula failed"),
        (CITIES + "Lima, Peru,1,1,red\n", ROUTES, "E6", "more cells than there are headings"),
        (CITIES, "No.,From,To\n1,Paris,Rome\n2,Oslo,Rome\n3,Rome,Paris\n", "B4", "listed twice"),
        (CITIES, ROUTES + "Oslo,Lima,4\n", "B6", "the choices are Paris, Rome, New York, Oslo"),
    ],
)
def test_a_mistake_in_a_map_is_reported_at_its_cell(tmp_path, cities, routes, cell, message):
    with pytest.raises(kibitz.RulesError) as caught:
        load(tmp_path, cities=cities, routes=routes)
    (problem,) = caught.value.problems
    assert (problem.span.cell, message in problem.message) == (cell, True), problem


def test_a_sheets_totals_remarks_ticks_and_unread_faults_are_no_part_of_the_map(tmp_path):
    routes = (
        "From,To,Length,Tunnel,Odds,Notes\nParis,Rome,3,Y,#DIV/0!,too short?\n"
        'Paris,"New\nYork",6,N,1,\nOslo,Paris,n/a,y,2,\nTotal,,9,,,\n'
    )
    boards = load(
        tmp_path, cities=CITIES.replace("20,40,blue", "20,40,Blue."), routes=routes
    ).rules.boards
    assert boards["world"].properties == {"colour": ["blue", "red", "blue", ""]}
    assert boards["world_links"].cells == ["Paris-Rome", "Paris-New York", "Oslo-Paris"]
    assert boards["world_links"].properties == {
        "length": ["3", "6", ""],
        "tunnel": ["true", "false", "true"],
        "odds": ["", "1", "2"],
    }


def test_a_long_list_of_unknown_cells_is_cut_short(tmp_path):
    cities = f"Name,Links\nParis,{' | '.join(f'town {n}' for n in range(500))}\n"
    with pytest.raises(kibitz.RulesError) as caught:
        load(tmp_path, cities=cities)
    assert len(caught.value.problems) == 20


def test_check_shows_what_was_read_from_a_map(tmp_path):
    game = load(tmp_path, cities=CITIES + "Lima,1,1,red\n", routes=ROUTES + "Rome,Paris,4\n")
    assert [line for each in map_summaries(game.rules) for line in each.lines()] == [
        "world: cities.csv, read as utf-8, headings in row 1",
        '  5 cells, named by "City"; placed by "X" and "Y"',
        '  "Colour": words (blue, red), and blank for Oslo',
        "  no route leads from Paris to Lima",
        "world: routes.csv, read as utf-8, headings in row 1",
        '  5 links, between "From" and "To"',
        '  "Length": numbers from 1 to 6',
        "  these run beside another: Rome-Paris-2",
    ]


def test_a_change_to_a_map_is_named_when_versions_are_compared(tmp_path):
    old, new = load(tmp_path), load(tmp_path, routes=ROUTES.replace(",6", ",5") + "Rome,New York,9")
    assert [line for each in changes(old, new) for line in each.lines()] == [
        "world[Paris-New York].length: 6 -> 5",
        "world[Rome-New York]: added (length 9)",
    ]


def test_links_that_differ_run_side_by_side_and_cells_can_list_their_neighbours(tmp_path):
    game = load(tmp_path, routes=ROUTES + "Rome,Paris,4\n")
    assert "claim Rome-Paris-2" in game.start().moves()
    listed = "Name;Neighbours\nParis;Rome, Oslo\nRome;Paris\nNew York;Oslo\nOslo;\n"
    rules = RULES.replace("    links: routes.csv\n", "").replace("sum(track.length)", "0")
    assert len(load(tmp_path, rules, listed).rules.boards["world_links"].cells) == 3


ROUTING = """grim: 1
game: {name: Routes, players: 1}
components: {train: {per: player}}
containers:
  world: {type: graph, cells: cities.csv, links: routes.csv}
variables: {trail: 0, cheapest: 0, joined: false}
definitions:
  track: world.links where mine(it)
actions:
  claim:
    - choose: route from world.links where empty(it)
    - place: train at route
    - trail = longest_trail(track, none, it.length)
    - cheapest = sum(shortest_path(c0, c1, track, it.length).length)
    - joined = connected(c0, c1, track)
flow: [{turns: {actions: [claim], while: can(claim)}}]
scoring: {score: trail, range: [0, 99]}
"""


def longest_from(graph, city, used):
    onward = (pair for pair in graph.edges(city) if frozenset(pair) not in used)
    lengths = (
        graph.edges[a, b]["length"] + longest_from(graph, b, used | {frozenset((a, b))})
        for a, b in onward
    )
    return max(lengths, default=0)


def test_routes_agree_with_networkx(tmp_path):
    rng, names = random.Random(0), [f"c{n}" for n in range(7)]
    lengths = {p: rng.randint(1, 6) for p in rng.sample(list(itertools.combinations(names, 2)), 11)}
    routes = "From,To,Length\n" + "".join(f"{a},{b},{n}\n" for (a, b), n in lengths.items())
    game = load(tmp_path, ROUTING, "Name\n" + "\n".join(names), routes)
    for _ in range(8):
        state, graph = game.start(), nx.empty_graph(names)
        for a, b in rng.sample(list(lengths), len(lengths)):
            state = state.play(f"claim {a}-{b}")
            graph.add_edge(a, b, length=lengths[a, b])
            joined = nx.has_path(graph, "c0", "c1")
            assert variables(state) == {
                "trail": max(longest_from(graph, city, frozenset()) for city in names),
                "cheapest": joined and nx.shortest_path_length(graph, "c0", "c1", "length"),
                "joined": joined,
            }
