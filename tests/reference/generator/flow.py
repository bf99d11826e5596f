"""Templates for names that change, results, offers, rounds, sides and melds."""

from reference.generator.grammar import add

# Names from `var`. Each has a type of its own, since only such a name can be set.
add("number", "{tally}", weight=4)
add("truth", "{latch}", weight=4)
add("players", "{party}", weight=4)
add("pieces", "{heap}", weight=4)
add("piece", "{pointer}", weight=4)
add(
    "step",
    "- var $tally = {small}",
    "- var $latch = {truth}",
    "- var $party = {players}",
)
add(
    "step",
    "- var $tally = {number}\n- for $number in {numbers}: $tally += {small+}\n- pot += $tally",
    """
    - var $pointer = none
    - for $piece in {market|discard}:
        - if {truth+}: $pointer = $piece
    - pot += $pointer.cost
    - move: $pointer to {target}
    """,
    """
    - var $heap = market
    - $heap -= {pieces}
    - $heap += discard.top
    - move: $heap to {target}
    """,
    local=True,
)
add("step", "- var $heap = {pieces}", "- var $pointer = {piece}", needs="open")
add(
    "step",
    "- {tally} {=|+=|-=} {number}",
    "- {latch} = {truth}",
    "- {party} {+=|-=} {anyone}",
    "- {heap} {=|+=|-=} {pieces}",
    "- {pointer} = {piece}",
    weight=3,
)
add(
    "step",
    """
    - var $party = players where it == {player}
    - for $player in $party:
        - if {truth+}: $party += $player.next
        {steps+}
    """,
    local=True,
)
add(
    "step",
    """
    - var $heap = {place}
    - for $piece in $heap:
        - $heap {+=|-=} {pieces+}
        {steps+}
    """,
    needs="open",
    local=True,
)

# Results.
add(
    "step",
    "- if {truth}: return {number}",
    "- return:\n    when: {truth}",
    needs="returning",
    weight=8,
)
add(
    "step",
    "- pot {=|+=} judge({number})",
    "- let $number = judge({small})",
    "- let $piece = seek({small})",
    "- if {truth} {and|or} judge({small}) > 1:\n    {steps}",
    "- while:\n    while: judge({small}) > 0\n    times: 2\n    steps:\n      {steps}",
    "- judge({small})",
    "- let $piece = fetch()\n- let $piece2 = fetch()\n- if $piece != $piece2: pot += 1",
    needs="calls me",
    ends_move=True,
)
add("step", "- nothing", weight=0.3)

# Other players.
add(
    "step",
    "- as {players}:\n    {steps me}",
    "- {others|players}.earn(1)",
    needs="me",
    ends_move=True,
)
add("step", "- rotate: {town|hand}{| to previous}", ends_move=True)
add(
    "step",
    "- offer: react, chip to {players}",
    "- offer:\n    actions: react\n    to: {players}\n    each: {true|false}\n"
    "    else:\n      {steps}",
    "- let $anyone = offer([react, chip], {players})\n- leader = $anyone",
    "- if offer(react, {players}):\n    {steps}",
    needs="reactions me",
    ends_move=True,
)
add("step", "- offer: chip to {players}", needs="me", ends_move=True, weight=0.7)
add(
    "step",
    "- choose: up to {small} $players from {players}",
    "- choose: {small} $players from {players} where {truth it=player}, if possible",
    needs="me",
)
add("step", "- choose: {2|1 to 2} $players from players\n- $players.coins = 1", needs="early")
add("step", "- choose: up to 2 $cells from {cells}", needs="me board")

# Rounds.
add("number", "round", needs="rounds", weight=2)
add(
    "step",
    "- round:\n    name: bout\n    times: {small}\n    steps:\n      {steps}",
    "- round:\n    {steps}",
    needs="calls",
    ends_move=True,
    weight=0.5,
)

# Sides.
add("players", "{partners|rivals}", needs="me")
add("players", "(side1 + none)", "(players - {player}.side)", needs="sides", weight=2)
add("number", "{player}.tricks", "tricks[side1]", "sum(side1.coins)", needs="sides")
add("truth", "({player}.side == {player}.side)", "({anyone} in side1)", needs="sides")
add("step", "- {player}.tricks += {small}", "- side1.tricks += 1", needs="sides", weight=2)
add("row", "{player}.stash", "stash[side1]", needs="sides")
add("step", "- tricks += 1", "- pot += 1\n- if pot % 4 == 0: {win|lose}(me.side)", needs="sides me")

# Positions, and words among properties.
add("pile", "queue")
add("piece", "{queue|discard}[{small}]")
add("truth", "({piece} is {red|blue|green})", "({red|green} in {pieces})")
add("pieces", "({pieces} where {red|blue})")

# Melds. Only the cost of what `best_partition` leaves is certain, so only that is used.
add("number", "melds.count", "count(melds.pieces)", needs="melds")
add(
    "number",
    "best_partition(market + discard.top, {meld|is_pair}).count",
    "sum(best_partition({market|town[p1]} where it is not rare, meld, it.cost + 0).cost)",
    needs="melds defined",
    weight=2,
)
add("truth", "meld({pieces})", "(not melds)", needs="melds")
add("pieces", "melds.pieces", needs="melds")
add(
    "step",
    "- if melds.count < 3: move({pieces}, melds)",
    "- for $place in melds:\n    {steps+}",
    needs="melds",
    local=True,
    weight=2,
)
add(
    "step",
    "- choose: $pieces from {hand|market|market, queue} as meld, if possible\n"
    "- move: $pieces to {place}",
    "- choose: {small} {different|alike} $pieces from {place}, if possible",
    needs="melds me",
    weight=2,
)
add(
    "step",
    "- choose: $pieces from {hand|market|market, queue} as meld\n- move: $pieces to melds",
    "- choose: 2 {different|alike} $pieces from {place}\n- move: $pieces to {target}",
    "- choose: $piece from {row}\n- choose: $place from melds\n- move: $piece to $place",
    """
    - choose:
        id: $pieces
        from: market, queue
        min: 2
        constraints:
          - run_of: {cost|colour}
    - move: $pieces to {place}
    """,
    needs="melds early",
    weight=3,
)
