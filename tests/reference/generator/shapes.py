"""Templates for pieces that turn and have shapes: each `patch` is in `rags` or on a `quilt`."""

from reference.generator.grammar import add

add("patch", "{first|last}(rags)", "quilt[{1|2|3}, {1|2}].piece", "{first|last}(quilt.pieces)")
add("cloth", "quilt", "(quilt where it.row < 3)", "(quilt where {empty|mine}(it) or it.column > 1)")
add(
    "number",
    "count(placements({patch}, {cloth}))",
    "count(quilt where occupied(it))",
    "sum($cell.square * $cell.row for $cell in quilt)",
    "sum($patch.cells.count + $patch.turned + $patch.flipped for $patch in quilt.pieces)",
    needs="patches me",
    weight=2,
)
add(
    "step",
    "- lay: {patch} on {cloth}, if possible",
    "- lay: {patch} on quilt where {turned != 1|not flipped|quilt[2, 2] in it}, if possible",
    "- move: {patch} to rags",
    needs="patches me",
    weight=2,
)
add(
    "step",
    "- choose: $patch from rags\n- lay: $patch on {cloth}",
    "- choose: $patch from quilt.pieces\n- lay: $patch on quilt",
    needs="patches early me",
    weight=3,
)
