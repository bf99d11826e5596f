"""Templates for a board that grows: each `tile` is in the `heap` or on the `land`."""

from reference.generator.grammar import add

FUNCTIONS = ("feature", "features", "open_sides", "closed", "touching", "side")
_WAY = "{east|west}"

add("tile", "{first|last}(heap)", "{first|last}(land.pieces)", "land[{0|1|-1}, {0|1}].piece")
add("site", "{first|last}(land)", "land[{0|1|-1}, {0|-1}]", f"{{last|first}}(land).{_WAY}")
add("site", f"step({{first|last}}(land where occupied(it)), {_WAY}, {{1|2|-2}})")
add("parts", "land.segments", "{site}.segments", "(land.segments where {it is wood|occupied(it)})")
add("parts", "{feature|touching|neighbours}({site}.segments where it is {wood|path})", weight=2)
add(
    "number",
    "open_sides({parts})",
    "feature({parts}).cells.count",
    "sum(feature({parts}).acorn)",
    "count(touching({parts}))",
    "count($parts for $parts in features({parts}) if {closed|empty}($parts))",
    f"count(land where side(it, {_WAY}) == {{wood|path}})",
    "sum($site.row - 2 * $site.column for $site in {land|placements(first(heap), land)})",
    "distance({site}, {site}) % 7",
    needs="tiles",
    weight=3,
)
add("truth", "closed({parts})", needs="tiles", weight=3)
add(
    "step",
    "- lay: first(heap) on land, if possible",
    "- lay: last(heap) on land as $site where it.row >= 0, if possible\n- plot = $site",
    "- choose: $site from land where occupied(it), if possible\n"
    "- if $site and empty($site.segments): move($site.piece, heap)",
    "- choose: $parts from {parts} where empty(it), if possible\n"
    "- if $parts and elk in box: place(elk, $parts)",
    "- move: land.segments.pieces to box",
    "- plot = {site}",
    needs="tiles me",
    weight=4,
)
