"""Templates of expressions. None of them reads a hidden face without announcing it."""

from reference.generator.grammar import add

add("number", "{0|1|2|3|5|-1}", "pot", "bonus", "deck.count", "market.size", "count(bag)")
add("number", "coins", "hand.count", "me.seat", "my.town.count", needs="me")
add("number", "times_seen", needs="repetition me")
add("number", "luck", needs="luck offers", weight=3)
add("number", "{player}.wealth", "worth({piece})", "price({colour})", needs="defined")
add("number", "grade({piece})", needs="defined")
add("number", "roll({2|4|6})", needs="chance", ends_move=True, weight=0.5)
add(
    "number",
    "({number} {+|-|*} {number})",
    "({number} {/|%} {2|3|-2})",
    "({number} + {truth})",
    "({number} if {truth} else {number})",
    "-{number}",
    "abs({number})",
    "floor({decimal})",
    "prizes[{number}]",
    "([{number}, 4, {number}][{number}])",
    "{player}.coins",
    "coins[{player}]",
    "{player}.stock[{hue}]",
    "{anyone}.seat",
    "{piece}.{cost|wear}",
    "{pieces}.{cost|count}",
    "{place}.count",
    "count({pieces})",
    "count({players})",
    "count({truth+} for $piece in {pieces})",
    "{sum|min|max}({numbers})",
    "{sum|min|max}({number}, {number})",
    "{count_distinct|most_alike}({numbers})",
    "{count_distinct|most_alike}({pieces}.colour)",
    "{first|last}({numbers})",
    "{best|worst}({number+} for $number in 1..3)",
    "empty_stacks({stacks|town[p1]})",
)
add("number", "({number} {/|%} {number})", "({number} * 900000000 % 7)", weight=0.05)
add("number", "reveal(sum(hand.cost))", "reveal(count(hand where rare))", needs="me chance")
add("number", "reveal(deck.top.cost)", needs="chance", ends_move=True)

add("small", "{0|1|1|2|2|3}", weight=3)
add("small", "({number} % 3)")

add("decimal", "{0.5|1.25|-0.75|rate}")
add(
    "decimal",
    "{piece}.weight",
    "({decimal} {+|-|*} {decimal})",
    "({number} {+|*} {decimal})",
    "({number} / {2.0|-0.3})",
    "({decimal} {/|%} {3|0.4})",
    "(sum({pieces}.weight) + 0.0)",
    "{min|max}({number}, {decimal})",
    "abs({decimal})",
)

add("numbers", "players.coins", "(1..3)", "stock[p1]")
add(
    "numbers",
    "{pieces}.{cost|wear}",
    "{players}.coins",
    "[{number}, {number}, 2]",
    "({small}..{small})",
    "every(cost)",
    "([1, {number}] if {truth} else [{number}, 3, 3])",
    "({number+} for $piece in {pieces})",
    "({number+} for $player in {players} if {truth+})",
    "({number+} for $player in {players} for $piece in $player.town)",
    "({numbers} where {truth it=number})",
)

add("truth", "flag", "(pot > 1)", "(not discard)", "full(market)", "{true|false}", weight=0.5)
add("truth", "(coins > 2)", "ready", needs="me")
add("truth", "can({action})", "can({action}, {action})", needs="offers me open", weight=2)
add("truth", "cheap({piece})", needs="defined me")
add("truth", "{player}.cheap({piece})", "any({players}.cheap({piece}))", needs="defined")
add("truth", "({number} {<|<=|>|>=|==|!=} {number})", weight=4)
add(
    "truth",
    "({decimal} {<|>=|==} {number})",
    "({truth} {and|or} {truth})",
    "(not {truth})",
    "(not {pieces})",
    "({piece} {is|is not|==} {sort})",
    "({piece} {==|!=} {none|discard.top})",
    "({piece} == {piece})",
    "({piece} {in|not in} {pieces})",
    "({sort} in {pieces})",
    "{piece}.{tapped|rare|shiny}",
    "({piece}.face == {2|A|none})",
    "({piece}.kind == {piece}.kind)",
    "({piece} is ({sort} if {truth} else {sort}))",
    "({piece} in [market, {place}])",
    "({pieces} == {pieces})",
    "({piece}.on_play {==|!=} none)",
    "({piece}.mood == {calm|wild|none})",
    "({piece}.container == {place})",
    "({colour} {==|!=} {colour})",
    "({colour} in {pieces}.colour)",
    "({colour} in [red, {hue}])",
    "({number} {in|not in} {numbers})",
    "({anyone} {==|!=} {anyone})",
    "({anyone} in {players})",
    "({players} == {players})",
    "{any|all}({truth+} for $piece in {pieces})",
    "{any|all}({truth+} for $player in {players})",
    "{any|all}({pieces}.tapped)",
    "empty({place})",
    "(phase == {dawn|noon|dusk})",
)

# A `hue` is a colour that is certainly there, and a `sort` stands for some pieces.
add("hue", "{red|blue|green}", "trump", "after(trump)")
add("hue", "({hue} if {truth} else {hue})", "{first|last}(every(colour))")
add("colour", "{hue}", "{piece}.colour", "{pieces}.colour", "([red, green][{number}])")
add("colour", "{red|blue|green}")
add("sort", "{rare|ace|bee|cub|card}")

# A `player` is certainly there, and `anyone` may be none.
add("player", "p1", "p1.previous")
add("player", "me", "me.next", "me.previous", needs="me", weight=2)
add("player", "opponent", needs="me two", weight=2)
add(
    "player",
    "{player}.{next|previous}",
    "{best|worst}({number+} for $player in players)",
    "{best|worst}([{number+}, {number+}] for $player in players)",
    "({player} if {truth} else {player})",
)
add("following", "me.{next|previous|previous}", "{p1|me}.next.next", "me.previous.previous")
add("following", "(me.previous if {|not }flag else me.next)", "(me if ready else me.next)")
add("anyone", "leader", "{player}", "{first|last}({players})", "{piece}.{holder|owner}")
add("anyone", "{anyone}.next", "{place}.holder")

add("players", "players", "remaining")
add("players", "others", needs="me", weight=2)
add(
    "players",
    "({players} where {truth it=player})",
    "({players} {+|-} {anyone})",
    "({players} - {players})",
    "{all_best|all_worst}({number+} for $player in {players})",
)

# A `place` is seen by everyone, and a `row` has no order either.
add("row", "market", "town[p1]", "{player}.town")
add("row", "town", needs="me", weight=2)
add("row", "bag", "{player}.hand", needs="open")
add("pile", "discard", "stacks[{hue}]")
add("pile", "deck", needs="open")
add("place", "market", "discard", "{row}", "{pile}", "slots[{small} % 3 + 1]")
add("source", "deck", "deck", "bag", "{place}", "{player}.{hand|reserve}")
add("target", "{place}", weight=3)
add("target", "deck", "bag", "{player}.{hand|reserve}", "box")
add("target", "hand", needs="me")

add("piece", "discard.{top|bottom}", "first(market)")
add("piece", "this", needs="this", weight=6)
add("piece", "marked", needs="open")
add("piece", "{unit}", needs="open board", weight=0.3)
add(
    "piece",
    "{pile}.{top|bottom}",
    "{first|last}({pieces})",
    "{best|worst}({number+} for $piece in {pieces})",
    "({piece} if {truth} else {piece})",
)

add("pieces", "market.pieces", "discard.pieces", "stacks.pieces")
add("pieces", "({sort} where it.cost >= {0|2})", "box.pieces", needs="open", weight=0.3)
add("pieces", "{place}.pieces", weight=3)
add(
    "pieces",
    "({place} where {truth it=piece})",
    "({pieces} where {truth it=piece})",
    "({pieces} where {sort})",
    "({pieces} {+|-} {pieces})",
    "({place} - {piece})",
    "({pieces} if {truth} else {pieces})",
    "(market.pieces - ($piece for $player in {players} for $piece in $player.town))",
    "({pieces} where it.colour {==|!=} {colour})",
    "({pieces} where it.colour {in|not in} {pieces}.colour)",
    "({pieces} where it {==|!=} {piece})",
    "({pieces} where it {in|not in} {pieces})",
    "($piece for $piece in {pieces} if {truth+})",
    "{all_best|all_worst}({number+} for $piece in {pieces})",
)
