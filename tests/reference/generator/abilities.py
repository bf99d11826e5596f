"""Templates of abilities. A card's `power` has them, and `vp` is a formula."""

from reference.generator.grammar import add

add("by", "{||by me|by others|by anyone|by anyone}")
add("while", "{|||while in market|while in hand|while in hand|while in discard}")
add(
    "clauses",
    "{by} {while}",
    "{by} {while} if {truth}",
    "{by} {while} once a {turn|round}",
    "{by} if {truth} once a turn",
    "{by} {while} first time each turn",
    "{by} if {truth -this} first time each turn",
)

add(
    "ability",
    "- {after|instead of} buy($piece) {clauses+}:\n    {steps+ turn}",
    "- {after|instead of} buy({this|rare|red|bee}) {clauses}:\n    {steps turn}",
    "- {after|instead of} {alpha|beta|gamma|rest} {clauses}:\n    {steps turn}",
    "- {after|instead of} hit($player) {clauses+}:\n    {steps+}",
    "- {after|instead of} hit(me) {clauses}:\n    {steps}",
    "- {after|instead of} {earn|judge}($number) {clauses+}:\n    {steps+}",
    "- {after|instead of} use({this|ace}, $number) {clauses+}:\n    {steps+}",
    "- instead of {hit|buy|earn} {clauses}: nothing",
    "- after $piece {enters|leaves} {town|market|discard} {clauses+}:\n    {steps+}",
    "- after {this|rare} {enters|leaves} {town|market|discard} {clauses}:\n    {steps}",
    "- at start of turn {clauses}:\n    {steps turn}",
    "- at end of turn {clauses}:\n    {steps}",
    weight=2,
)
add(
    "ability",
    "- after $piece {enters|leaves} hand {clauses}:\n    {steps}",
    "- after this enters hand {by}:\n    {steps}",
)
add("ability", "- at {start|end} of round {while}:\n    {steps}", needs="rounds", weight=3)

add("change", "{by}", "{by} if {truth}", "{by} while in market")
add(
    "ongoing",
    "- bonus {+=|-=|*=|=} {small} {change}",
    "- wealth {+=|-=|=} {number} {change}",
    "- worth($piece) {+=|-=} {number+} {change+}",
    "- worth({this|rare}) += {number} {change}",
    "- cheap($piece) = {truth+} {change+}",
)
add("ongoing", "- toll($piece) {+=|-=|=} {bundle+} {change+}", "- toll *= 2", needs="goods")

add("number", "{piece}.vp", "sum({pieces}.vp)", needs="abilities defined", weight=2)
add("step", "- run: {piece}.power", needs="abilities calls me", ends_move=True)
add("step", "- move: {piece} to {player}.town", "- hit({player})", needs="abilities me", weight=4)

_OWN = "me this defined short"
add(
    "power",
    f"{{ability {_OWN} actor=anyone}}",
    f"{{ability {_OWN}}}\n{{ability {_OWN} actor=anyone}}",
    f"{{steps {_OWN}}}\n{{ability {_OWN}}}",
    f"{{steps {_OWN}}}\n{{ongoing me this}}",
    f"{{ongoing me this}}\n{{ability {_OWN}}}",
)

_STEPS = f":\n    {{steps {_OWN}}}"
# For each sort of ability, one that is all but sure to run on a card that starts in every town.
FEATURED = {
    ("ability", sort): template
    for sort, template in {
        "at once": "",
        "after": "- after buy by anyone" + _STEPS,
        "instead": "- instead of {alpha|buy} by anyone once a turn" + _STEPS,
        "enters": "- after $piece enters {market|town} by anyone once a turn" + _STEPS,
        "leaves": "- after $piece leaves market by anyone once a turn" + _STEPS,
        "start": "- at start of turn" + _STEPS,
        "end": "- at end of turn" + _STEPS,
        "change": "- bonus += 1\n- at end of turn: pot += bonus",
        "own": "- at end of turn: move(this, market)\n- after this leaves town" + _STEPS,
        "hidden": "- at end of turn: move(this, hand)\n- at start of turn while in hand" + _STEPS,
        "shared": "- at end of turn: move(this, market)\n- at start of turn while in market"
        + _STEPS,
        "chosen order": "",
        "once": "- after buy by anyone once a {turn|round}" + _STEPS,
        "first time": "- after {alpha|buy} by anyone first time each turn" + _STEPS,
    }.items()
}
