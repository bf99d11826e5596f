"""A whole match of Jaipur in plain Python, in the nine-function form.

It is the engine's oracle and the baseline of its speed benchmark, so it shares no code with the
engine and is neither tuned nor slowed. The top of every pile is the end of its list. Hands and the
market are kept in the order of CARDS, which is also the order of the cards within an action.
"""

import json
from itertools import combinations

HAND_LIMIT = 7
OPENING_HAND = 5
MARKET_SIZE = 5
MARKET_CAMELS = 3
SMALLEST_EXCHANGE = 2
SMALLEST_LUXURY_SALE = 2
CAMEL_TOKEN = 5
EMPTY_STACKS_TO_END = 3
TURN_LIMIT = 200
SEALS_TO_WIN = 2

CARDS = {"diamond": 6, "gold": 6, "silver": 6, "cloth": 8, "spice": 8, "leather": 10, "camel": 11}
LUXURIES = ("diamond", "gold", "silver")
GOODS_TOKENS = {
    "diamond": [5, 5, 5, 7, 7],
    "gold": [5, 5, 5, 6, 6],
    "silver": [5, 5, 5, 5, 5],
    "cloth": [1, 1, 2, 2, 3, 3, 5],
    "spice": [1, 1, 2, 2, 3, 3, 5],
    "leather": [1, 1, 1, 1, 1, 1, 2, 3, 4],
}
BONUS_TOKENS = {3: [1, 1, 2, 2, 2, 3, 3], 4: [4, 4, 5, 5, 6, 6], 5: [8, 8, 9, 10, 10]}

_RANK = {card: rank for rank, card in enumerate(CARDS)}


def initial_state(rng, setup):
    seats = list(setup["seats"])
    if len(seats) != 2:
        raise ValueError(f"Jaipur is for 2 players, not {len(seats)}")
    return _new_round(rng, starter=seats[rng.below(2)], seals=dict.fromkeys(seats, 0))


def to_move(state):
    return state["to_move"]


def legal_actions(state):
    if is_terminal(state):
        return []
    player = state["players"][state["to_move"]]
    hand = player["hand"]
    on_offer = [card for card in state["market"] if card != "camel"]
    actions = []
    if len(hand) < HAND_LIMIT:
        actions += [f"take {good}" for good in dict.fromkeys(on_offer)]
    if "camel" in state["market"]:
        actions.append("camels")
    actions += _exchanges(on_offer, hand, player["herd"])
    for good in dict.fromkeys(hand):
        fewest = SMALLEST_LUXURY_SALE if good in LUXURIES else 1
        actions += ["sell" + f" {good}" * count for count in range(fewest, hand.count(good) + 1)]
    return actions


def apply(state, action, rng):
    """The state after `action`, which must be one of `legal_actions(state)`."""
    state = _copy(state)
    player = state["players"][state["to_move"]]
    market = state["market"]
    verb, *cards = action.split()
    if verb == "take":
        _take(player, market, cards)
    elif verb == "camels":
        _take(player, market, ["camel"] * market.count("camel"))
    elif verb == "exchange":
        divide = cards.index("for")
        _take(player, market, cards[:divide])
        _give(player, market, cards[divide + 1 :])
    elif verb == "sell":
        _sell(state, player, cards)
    else:
        raise ValueError(f"not a Jaipur action: {action!r}")
    _refill(market, state["deck"])
    state["turns"] += 1
    if _round_is_over(state):
        return _finish_round(state, rng)
    state["to_move"] = _rival(state, state["to_move"])
    return state


def is_terminal(state):
    return state["to_move"] is None


def scores(state):
    return dict(state["seals"])


def round_scores(state):
    """Each seat's rupees if the round were counted now, camel token included."""
    rupees = {}
    for seat, player in state["players"].items():
        rupees[seat] = sum(player["goods_tokens"]) + sum(_bonus_values(player))
        if player["herd"] > state["players"][_rival(state, seat)]["herd"]:
            rupees[seat] += CAMEL_TOKEN
    return rupees


def observation(state, seat):
    """The state with each list that `seat` may not look at replaced by its length."""
    seen = _copy(state)
    seen["deck"] = len(seen["deck"])
    seen["bonus_piles"] = _pile_sizes(seen["bonus_piles"])
    for owner, player in seen["players"].items():
        if owner != seat:
            player["hand"] = len(player["hand"])
            # The final scoring turns every bonus token face up.
            if not is_terminal(state):
                player["bonus_tokens"] = _pile_sizes(player["bonus_tokens"])
    return seen


def serialize(state):
    return json.dumps(state, sort_keys=True)


def render(state, seat):
    seen = observation(state, seat)
    lines = [
        f"Round {seen['round']}, {seen['deck']} cards in the deck",
        f"Market: {' '.join(seen['market'])}",
        *(f"{good}: {stack[::-1]}" for good, stack in seen["goods_stacks"].items()),
    ]
    for owner, player in seen["players"].items():
        hand = " ".join(player["hand"]) if owner == seat else f"{player['hand']} cards"
        lines.append(
            f"{owner}: hand {hand}; herd {player['herd']}; goods {sum(player['goods_tokens'])}; "
            f"bonuses {player['bonus_tokens']}; seals {seen['seals'][owner]}"
        )
    return "\n".join(lines)


def _new_round(rng, starter, seals):
    market = ["camel"] * MARKET_CAMELS
    deck = [card for card, copies in CARDS.items() for _ in range(copies - market.count(card))]
    rng.shuffle(deck)
    bonus_piles = _copy_piles(BONUS_TOKENS)
    for pile in bonus_piles.values():
        rng.shuffle(pile)
    players = {
        seat: {
            "hand": [],
            "herd": 0,
            "goods_tokens": [],
            "bonus_tokens": {size: [] for size in BONUS_TOKENS},
        }
        for seat in seals
    }
    for _ in range(OPENING_HAND):
        for player in players.values():
            _receive(player, deck.pop())
    _refill(market, deck)
    return {
        "round": sum(seals.values()) + 1,
        "turns": 0,
        "starter": starter,
        "to_move": starter,
        "seals": seals,
        "deck": deck,
        "market": market,
        "discard": [],
        "goods_stacks": _copy_piles(GOODS_TOKENS),
        "bonus_piles": bonus_piles,
        "players": players,
    }


def _exchanges(on_offer, hand, herd):
    # Each camel given is one more good in hand, so the hand limit caps the camels.
    payment = hand + ["camel"] * min(herd, HAND_LIMIT - len(hand))
    actions = []
    for count in range(SMALLEST_EXCHANGE, len(on_offer) + 1):
        for taken in _selections(on_offer, count):
            other_kinds = [card for card in payment if card not in taken]
            for given in _selections(other_kinds, count):
                actions.append(f"exchange {' '.join(taken)} for {' '.join(given)}")
    return actions


def _selections(cards, count):
    """Each distinct way to pick `count` of some sorted cards."""
    return dict.fromkeys(combinations(cards, count))


def _receive(player, card):
    if card == "camel":
        player["herd"] += 1
    else:
        player["hand"].append(card)
        player["hand"].sort(key=_RANK.get)


def _take(player, market, cards):
    for card in cards:
        market.remove(card)
        _receive(player, card)


def _give(player, pile, cards):
    for card in cards:
        if card == "camel":
            player["herd"] -= 1
        else:
            player["hand"].remove(card)
        pile.append(card)


def _sell(state, player, cards):
    _give(player, state["discard"], cards)
    stack = state["goods_stacks"][cards[0]]
    for _ in range(min(len(cards), len(stack))):
        player["goods_tokens"].append(stack.pop())
    size = min(len(cards), max(BONUS_TOKENS))
    if pile := state["bonus_piles"].get(size):
        player["bonus_tokens"][size].append(pile.pop())


def _refill(market, deck):
    while len(market) < MARKET_SIZE and deck:
        market.append(deck.pop())
    market.sort(key=_RANK.get)


def _round_is_over(state):
    empty_stacks = sum(not stack for stack in state["goods_stacks"].values())
    return (
        empty_stacks >= EMPTY_STACKS_TO_END
        or len(state["market"]) < MARKET_SIZE
        or state["turns"] >= TURN_LIMIT
    )


def _finish_round(state, rng):
    rupees = round_scores(state)

    def standing(seat):
        player = state["players"][seat]
        moved_second = seat != state["starter"]
        return rupees[seat], len(_bonus_values(player)), len(player["goods_tokens"]), moved_second

    winner = max(state["players"], key=standing)
    state["seals"][winner] += 1
    if state["seals"][winner] < SEALS_TO_WIN:
        return _new_round(rng, starter=_rival(state, winner), seals=state["seals"])
    state["to_move"] = None
    return state


def _rival(state, seat):
    first, second = state["players"]
    return second if seat == first else first


def _bonus_values(player):
    return [value for tokens in player["bonus_tokens"].values() for value in tokens]


def _pile_sizes(piles):
    return {name: len(pile) for name, pile in piles.items()}


def _copy_piles(piles):
    return {name: list(pile) for name, pile in piles.items()}


def _copy(state):
    return {
        **state,
        "seals": dict(state["seals"]),
        "deck": list(state["deck"]),
        "market": list(state["market"]),
        "discard": list(state["discard"]),
        "goods_stacks": _copy_piles(state["goods_stacks"]),
        "bonus_piles": _copy_piles(state["bonus_piles"]),
        "players": {
            seat: {
                "hand": list(player["hand"]),
                "herd": player["herd"],
                "goods_tokens": list(player["goods_tokens"]),
                "bonus_tokens": _copy_piles(player["bonus_tokens"]),
            }
            for seat, player in state["players"].items()
        },
    }
