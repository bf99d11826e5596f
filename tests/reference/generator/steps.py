"""Templates of steps. A `secret` is a piece that only its chooser has seen."""

from reference.generator.grammar import add

# Values and conditions.
add(
    "step",
    "- pot {=|+=|-=} {number chance}",
    "- pot = (pot * {number}) % 11",
    "- {player}.coins = min(9, max(0, {number chance}))",
    "- {players}.coins = {small}",
    "- {player}.stock[{hue}] {=|+=|-=} {number}",
    "- set: stock to {number}",
    "- flag = {truth}",
    "- {player}.ready = {truth}",
    "- trump = {hue}",
    "- phase = {after(phase)|dusk}",
    "- leader = {anyone}",
    "- {piece}.tapped = {truth}",
    "- {pieces}.wear = {small}",
    "- {piece}.mood = {calm|wild}",
    "- let $number = {number chance}",
    "- let $truth = {truth}",
    "- let $piece = {piece}",
    "- let $pieces = {pieces}",
    "- let $player = {player}",
    "- let $place = {place}",
    "- let $numbers = {pieces}.{cost|wear}",
    "- reset: {pot|coins|stock|stock[p1]|flag, trump|players}",
)
add("step", "- coins {+=|-=|*=} {small}", "- {pieces}.wear += 1", weight=0.2)
add("step", "- marked = {piece}", needs="open")
add("step", "- pay: 1 from coins", "- choose: $piece from {pieces}", needs="this me", weight=2)
add("step", "- reset: pieces", ends_move=True, weight=0.3)
add(
    "step",
    "- let $numbers = roll({small}, {4|6})\n- pot += $numbers[{small}]",
    "- let $player = random(players)",
    "- leader = random({players})",
    "- pot += random({1|-2}..({small} + 1))",
    "- pot += random((1..4) where it != {small})",
    "- trump = random([red, {hue}])",
    ends_move=True,
    weight=0.5,
)
add(
    "step",
    "- require: {truth}",
    "- pay: {small} from coins{| to pot}",
    "- pay: {small} from stock[{hue}] to {player}.stock[red]",
    needs="early",
    weight=3,
)

# Moving pieces.
add("step", "- move: {piece} to {target}", weight=3)
add(
    "step",
    "- move: {pieces} to {target}",
    "- move: {place} to {target}",
    "- move({piece}, {target})",
    "- move: {piece}, {pieces} to {target}",
    "- move: {stacks|town|slots} to {target}",
    "- move: {piece} to ({place} if {truth} else {target})",
    "- deal: up to {small} from (stacks[red] if {truth} else discard) to {target}",
    "- move:\n    pieces: {piece}\n    to: {pile}\n    bottom: true",
    "- move:\n    pieces: {place}\n    to: {deck|discard}\n    bottom: true\n    when: {truth}",
    "- swap: {row} with {row}",
    "- reveal: {pieces}",
)
add("step", "- shuffle: {reserve|bag}", needs="secret", ends_move=True)
add("step", "- place: {sort} at {place}", needs="early")
add(
    "step",
    "- deal: up to {small} from {source} to {target}",
    "- deal: up to {small} from {source} to {hand|town|stacks}",
    "- deal: all from {source} to {target}",
    "- deal: all from {deck|bag} to {hand|stacks}",
    "- fill: market from {deck|bag|discard}",
    "- fill: {hand|town} from {deck|bag} to {small}",
    "- take_from_matched:\n    from: stacks\n    match_value: {hue}\n    to: {target}",
    "- shuffle: {deck|discard|stacks|deck, discard}",
    "- move: {deck.top|deck.bottom|bag|hand} to {target}",
    "- swap: {player}.hand with {player}.hand",
    "- reveal: {deck.top|hand|bag}",
    "- reveal: {deck.top|hand|bag} to {players}",
    "- tell: {deck.top.cost|sum(bag.cost)|count(bag where rare)|rare in deck} to {players}",
    "- tell: {deck|bag} where {rare|it.cost > 1}",
    "- tell: players where rare in it.hand to {players|doe|market}",
    "- reveal: {deck.top.colour|deck.top.cost|bag.cost|rare in deck}{| to p1| to doe}",
    ends_move=True,
)
add(
    "step",
    "- take_from_matched:\n    from: stacks\n    match_value: {hue}\n    count: {small}",
    needs="me",
)
add("step", "- deal: {small} from {source} to {target}", needs="early", ends_move=True, weight=3)

# Hands with an order. In a game with secrets, they are chosen from by position.
add(
    "step",
    "- choose: $secret from {rack|me.next.rack}, if possible\n- move: $secret to {target}",
    "- choose: $secret from rack, if possible\n- reveal: $secret\n- pot += $secret.cost",
    "- choose: $secret from {rack|me.next.rack}, if possible\n- reveal: $secret.{cost|colour}",
    "- choose:\n    id: $secret\n    from: rack\n    optional: true\n- move: $secret to {target}",
    "- choose: $hue from every(colour)\n- tell: me.next.rack where it.colour == $hue",
    "- tell: rack where {rare|it.cost > 1} to {players}",
    "- move: rack[{1|2}] to {discard|hand|rack}",
    "- deal: up to {small} from {deck|bag} to rack",
    "- move: {piece} to rack",
    "- shuffle: rack",
    needs="racks me",
    ends_move=True,
    weight=2,
)
add(
    "step",
    "- choose: $secret from {rack|me.next.rack}\n- move: $secret to {target}",
    needs="racks early",
    ends_move=True,
    weight=6,
)

# Choosing. What may have no options is only for where the move can still be refused.
add(
    "step",
    "- choose: $piece from {pieces}, if possible",
    "- choose: $piece from {place}, {place} where {truth it=piece}, if possible",
    "- choose: up to {small} $pieces from {place}",
    "- choose: {small} $pieces from {pieces}, if possible",
    "- choose: $number from {0|1|-1} to {small} + 1",
    "- choose: $number from 1 to {small} where {truth it=number}, if possible",
    "- choose: $number from [{small}, 4, {small}]",
    "- choose: $hue from [red, {hue}]",
    "- choose: $hue from every(colour)",
    "- choose: $colour from {pieces}.colour, if possible",
    "- choose: $truth from [true, false]",
    "- choose: $way from [up, down]\n- if $way == up: pot += 1",
    "- choose: $piece from [{piece}, {piece}], if possible",
    "- choose: $piece from {pieces} + {pieces}, if possible",
    "- choose:\n    id: $unused\n    from: 1..2\n    when: {truth}",
    "- choose: $player from players",
    "- choose: $anyone from {players} where {truth it=player}, if possible",
    "- choose: $place from {stacks|[market, discard]}",
    "- choose:\n    id: $piece\n    from: {place}\n    what: {sort}\n    optional: true",
    "- choose:\n    player:\n      id: $anyone\n      from: {players}\n      optional: true",
    """
    - choose:
        components:
          id: $pieces
          from: {place}
          min: {0|1|2}
          {optional|if_possible}: true
          constraints:
            - {share_property|differ_in_property}: {colour|cost}
    """,
    "- choose: $secret from hand{| where it.cost > 1}, if possible\n- move: $secret to {target}",
    "- choose: up to 2 $secrets from hand{|, market}\n- move: $secrets to {target}",
    needs="me",
)
add(
    "step",
    "- let $secret = deck.top\n- reveal: $secret\n- pot += $secret.cost",
    "- let $secret = deck.top\n- move: $secret to {place}\n- pot += $secret.cost",
    "- move: (hand where {rare|it.cost > 1}) to {place}",
    "- reveal: {player}.hand to {player}\n- shuffle: deck",
    "- move: {hand|reserve|deck.top} to {hand[p1]|reserve[p1]|bag|box}",
    "- for $secret in hand:\n    - move: $secret to {place}",
    needs="me",
    ends_move=True,
)
add(
    "step",
    "- choose: $secret from {bag|deck|me.next.hand}{| where rare}, if possible\n"
    "- move: $secret to {target}",
    needs="me",
    ends_move=True,
)
add(
    "step",
    "- choose: $piece from {place}\n- move: $piece to {target}",
    "- choose: $piece from {pieces} where {truth it=piece}",
    "- choose: $piece from hand\n- move: $piece to {place}",
    """
    - choose: $piece from {row}
    - choose: $piece2 from {row}
    - move: $piece, $piece2 to {target}
    """,
    "- choose: {2|1 to 2|2 or more} $pieces from {place}{|, discard}\n- move: $pieces to {target}",
    "- choose: $player from {players}",
    "- choose: 1 to 2 $pieces from {place}\n- choose: $piece from $pieces\n- move: $piece to town",
    "- choose: $number from 1 to coins\n- pay: $number from coins to pot",
    """
    - choose:
        components:
          id: $pieces
          from: {hand|market|market, town}
          constraints:
            - {share_property|differ_in_property}: colour
            - min_count_override:
                when:
                  {tag: rare|colour: red}
                min: 2
    - move: $pieces to {place}
    """,
    needs="early",
    weight=2,
)
add(
    "step",
    "- may:\n    {steps}",
    "- one_of:\n    left:\n      {steps}\n    right:\n      {steps}",
    "- one_of(earn({small}), reset(pot))",
    needs="me",
    weight=1.5,
)
add(
    "step",
    """
    - simultaneous:
        among: {players}
        steps:
          - choose: $number from 0 to {small me}
          - choose: $piece from {market|town}, if possible
          {steps+ me}
    """,
    """
    - simultaneous:
        - choose: $secret from hand, if possible
        - choose: $player from players where it == me or {truth me it=player}
        - move: $secret to {target me}
        {steps+ me}
    """,
    """
    - simultaneous:
        - let $number = 1 + {small me}
        - choose: up to $number $pieces from market
        - require: $pieces.count != {1|3}
        - move: $pieces to {target me}
    """,
    ends_move=True,
    local=True,
    weight=0.7,
)

# Order.
add(
    "step",
    "- if {truth}:\n    {steps}",
    "- if {truth}:\n    {steps}\n- else if {truth}:\n    {steps}\n- else:\n    {steps}",
    "- for $piece in {pieces}:\n    {steps+}",
    "- for $player in {players}:\n    {steps+}",
    "- for $number in {numbers}:\n    {steps+}",
    "- for $place in {stacks|[market, discard]}:\n    {steps+}",
    "- repeat {small}:\n    {steps}",
    "- repeat:\n    times: 3\n    {while|until}: {truth}\n    steps:\n      {steps}",
    "- while:\n    while: {truth}\n    times: 2\n    steps:\n      {steps}",
    "- while discard.count > {1|2}: move(discard.top, box)",
    local=True,
)
add(
    "step",
    "- as {player}:\n    {steps me}",
    "- each_player:\n    {steps me}",
    "- each_player:\n    among: {players}\n    first: {player}\n    steps:\n      {steps me}",
    "- turns:\n    limit: {1|2|3}\n    next: {following me}\n    steps:\n      {steps me turn}",
    ends_move=True,
)
add(
    "step",
    "- act:\n    actions: [{action}, {action}]\n    times: {small}\n    if_stuck:\n      {steps}",
    "- as me.next:\n    - act: [{action}, rest]",
    "- turns:\n    actions: [{action}, rest]\n    among: {players}\n    once: true",
    "- repeat 2:\n    - act: [{action}, rest]\n    - pot += 1",
    "- for $number in 1..2:\n    - act: [{action}, rest]\n    - pot += $number",
    needs="offers me",
    ends_move=True,
    local=True,
)
add("step", "- if {truth}: end_turn", "- pot += 1\n- end_turn:\n    when: pot > 2", needs="turn")
add("step", "- earn({number})", "- do: earn(1)", needs="me")
add(
    "step",
    "- choose: $piece from {row}\n- as me.next:\n    {steps+}\n- move: $piece to {target}",
    needs="early",
    ends_move=True,
)
add("step", "- use({piece}, {number})", needs="calls early", ends_move=True, weight=3)
add(
    "step",
    "- run: {piece}.on_play",
    "- run:\n    effect: {piece}.on_play\n    as: {piece}\n    max_depth: {2|3}",
    "- trigger: {on_play|on_rest} of {pieces}",
    needs="calls me",
    ends_move=True,
    weight=2,
)
add("step", "- run: {piece}.on_rest", needs="this me -resting", ends_move=True)

# Ending.
add(
    "step",
    "- pot += 1\n- if pot % 4 == 0: {win|lose}({players})",
    "- pot += 1\n- if pot % 4 == 0: {win|lose}({anyone})",
    "- pot += 1\n- if pot % 4 == 0: {tie|end}",
    "- end:\n    draw: true\n    when: pot % 5 == 4",
    "- end:\n    winner: {players}\n    when: pot % 5 == 3",
    weight=0.5,
)
add("step", "- if {truth}: eliminate({anyone})", weight=1.5)
