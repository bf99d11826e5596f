"""Quarry, a worker-placement game. Each round, take turns to send your workers out, one at a time.

dig          To the pit, for STONE_YIELD stone. Half the table, rounded up, has room there.
tunnel       Down the shaft, for ORE_YIELD ore. It has room for one.
build NAME   To the yard, which has the pit's room, and pay for a building on offer.
sculpt       To the yard, and pay STATUE_COST ore for a statue worth STATUE_POINTS.
rest         To the camp, for CAMP_YIELD stone. The first there starts the next round.

After ROUNDS rounds the most points win; a tie goes to whoever has more stone and ore left.
"""

import json

PLAYER_COUNTS = (2, 3, 4)

ROUNDS = 6
WORKERS = 2
STONE_YIELD = 3
ORE_YIELD = 2
CAMP_YIELD = 1
STATUE_COST = 4
STATUE_POINTS = 7
ON_OFFER = 3

BUILDINGS = {
    "Wall": {"copies": 4, "stone_cost": 2, "ore_cost": 0, "points": 2},
    "Well": {"copies": 3, "stone_cost": 3, "ore_cost": 0, "points": 3, "gives": "stone"},
    "Forge": {"copies": 3, "stone_cost": 2, "ore_cost": 1, "points": 4, "gives": "ore"},
    "Bridge": {"copies": 3, "stone_cost": 4, "ore_cost": 0, "points": 5},
    "Mill": {"copies": 3, "stone_cost": 3, "ore_cost": 1, "points": 6},
    "Tower": {"copies": 2, "stone_cost": 2, "ore_cost": 3, "points": 9},
    "Keep": {"copies": 2, "stone_cost": 5, "ore_cost": 2, "points": 12},
}

_SITES = {"dig": "pit", "tunnel": "shaft", "build": "yard", "sculpt": "yard", "rest": "camp"}


def initial_state(rng, setup):
    plans = _all_plans()
    rng.shuffle(plans)
    return {
        "round": 1,
        "leader": "p1",
        "turn": "p1",
        "plans": plans[ON_OFFER:],
        "on_offer": sorted(plans[:ON_OFFER]),
        "sites": dict.fromkeys(_SITES.values(), 0),
        "players": {
            seat: {"home": WORKERS, "stone": 0, "ore": 0, "statues": 0, "town": []}
            for seat in setup["seats"]
        },
    }


def to_move(state):
    return state["turn"]


def legal_actions(state):
    me, sites = state["players"][state["turn"]], state["sites"]
    room = (len(state["players"]) + 1) // 2
    actions = []
    if sites["pit"] < room:
        actions.append("dig")
    if sites["shaft"] < 1:
        actions.append("tunnel")
    if sites["yard"] < room:
        for name, plan in BUILDINGS.items():
            affordable = me["stone"] >= plan["stone_cost"] and me["ore"] >= plan["ore_cost"]
            if affordable and name in state["on_offer"]:
                actions.append(f"build {name}")
        if me["ore"] >= STATUE_COST:
            actions.append("sculpt")
    return [*actions, "rest"]


def apply(state, action, rng):
    seat, (verb, _, name) = state["turn"], action.partition(" ")
    me = dict(state["players"][seat])
    state = {**state, "players": {**state["players"], seat: me}, "sites": dict(state["sites"])}
    if verb == "dig":
        me["stone"] += STONE_YIELD
    elif verb == "tunnel":
        me["ore"] += ORE_YIELD
    elif verb == "build":
        _build(state, me, name)
    elif verb == "sculpt":
        me["ore"] -= STATUE_COST
        me["statues"] += 1
    else:
        me["stone"] += CAMP_YIELD
        if not state["sites"]["camp"]:
            state["leader"] = seat
    me["home"] -= 1
    state["sites"][_SITES[verb]] += 1
    _pass_the_turn(state)
    return state


def is_terminal(state):
    return state["turn"] is None


def scores(state):
    """Points. The highest score wins, so winning a tie is worth half a point."""
    players = state["players"]
    points = {seat: _points(player) for seat, player in players.items()}
    if is_terminal(state):
        tied = [seat for seat in players if points[seat] == max(points.values())]
        left = {seat: players[seat]["stone"] + players[seat]["ore"] for seat in tied}
        for seat in tied:
            if left[seat] == max(left.values()) > min(left.values()):
                points[seat] += 0.5  # fixed: anything below a whole point would do
    return points


def observation(state, seat):
    """All but the order of the plans."""
    return {**state, "plans": len(state["plans"]), "me": seat}


def serialize(state):
    return json.dumps(state, sort_keys=True)


def render(state, seat):
    lines = [f"Round {state['round']} of {ROUNDS}; {state['leader']} starts the next"]
    lines.append("Workers: " + ", ".join(f"{site} {n}" for site, n in state["sites"].items()))
    for name in state["on_offer"]:
        plan = BUILDINGS[name]
        cost = f"{plan['stone_cost']} stone and {plan['ore_cost']} ore"
        gives = f" and 1 {plan['gives']}" if "gives" in plan else ""
        lines.append(f"On offer: {name}, {cost} for {plan['points']} points{gives}")
    for owner, player in state["players"].items():
        lines.append(
            f"{owner}{' (you)' * (owner == seat)}: {_points(player)} points, "
            f"{player['stone']} stone, {player['ore']} ore, {player['home']} at home; "
            f"statues {player['statues']}; town {', '.join(player['town']) or '-'}"
        )
    return "\n".join(lines)


# The rest is optional: what the others are told, then search, then learning.


def announce(state, action):
    return action


def sample(observation, seat, rng):
    plans = _all_plans()
    for row in (observation["on_offer"], *(p["town"] for p in observation["players"].values())):
        for name in row:
            plans.remove(name)
    rng.shuffle(plans)
    return {key: value for key, value in observation.items() if key != "me"} | {"plans": plans}


def all_actions():
    return ["dig", "tunnel", *(f"build {name}" for name in BUILDINGS), "sculpt", "rest"]


def encode(observation):
    features = {"round": observation["round"], **observation["sites"]}
    features |= {f"{name} on offer": observation["on_offer"].count(name) for name in BUILDINGS}
    for place, seat in enumerate(_clockwise(observation, observation["me"])):
        player = observation["players"][seat]
        features |= {f"{key} of me+{place}": player[key] for key in ("home", "stone", "ore")}
        features[f"points of me+{place}"] = _points(player)
        features[f"me+{place} leads"] = seat == observation["leader"]
    return features


def _all_plans():
    return [name for name, plan in BUILDINGS.items() for _ in range(plan["copies"])]


def _clockwise(state, first):
    seats = sorted(state["players"])
    return seats[seats.index(first) :] + seats[: seats.index(first)]


def _points(player):
    built = sum(BUILDINGS[name]["points"] for name in player["town"])
    return built + player["statues"] * STATUE_POINTS


def _build(state, me, name):
    plan = BUILDINGS[name]
    me["stone"] -= plan["stone_cost"]
    me["ore"] -= plan["ore_cost"]
    me["town"] = sorted([*me["town"], name])
    if "gives" in plan:
        me[plan["gives"]] += 1
    state["on_offer"] = sorted(state["on_offer"] + state["plans"][:1])
    state["on_offer"].remove(name)
    state["plans"] = state["plans"][1:]


def _pass_the_turn(state):
    # Everyone has as many workers, so the next seat is out of them only when all are.
    state["turn"] = _clockwise(state, state["turn"])[1]
    if not state["players"][state["turn"]]["home"]:
        state["players"] = {seat: {**p, "home": WORKERS} for seat, p in state["players"].items()}
        state["sites"] = dict.fromkeys(state["sites"], 0)
        if state["round"] < ROUNDS:
            state["round"] += 1
            state["turn"] = state["leader"]
        else:
            state["turn"] = None
