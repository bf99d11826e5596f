"""Templates of the expressions and steps that need a board. A `unit` is a piece for the board."""

from reference.generator.grammar import add

add("cell", "{a1|b1|a2|b2|c1}", "spot")
add(
    "cell",
    "{first|last}({cells})",
    "{unit}.cell",
    "{best|worst}({number+} for $cell in {cells})",
    "({cell} if {truth} else {cell})",
)
add("cell", "step({cell}, {direction})", "{cell}.{east|north_west|south_west}", needs="lines")
add("cell", "{cell}.{forward|backward}", needs="lines me")

add("cells", "(board where {empty|occupied}(it))", "hill", "trail")
add("cells", "(board where {mine|enemy}(it))", needs="me")
add(
    "cells",
    "(board where {truth it=cell})",
    "({cells} where {truth it=cell})",
    "({cells} {+|-} {cells})",
    "({cells} {+|-} {cell})",
    "({cells} {+|-} {units})",
    "({cells} if {truth} else {cells})",
    "neighbours({cell})",
    "neighbours({cells})",
    "group({cell})",
    "region({cell}, {cells})",
    "reach({cell}, {small} + 1, {cells})",
    "reach({unit}, 3, board, {number it=cell})",
    "all_best({number+} for $cell in {cells})",
)
add("cells", "steps({cell}, {directions})", "rays({cell}, {directions})", needs="lines", weight=2)
add("cells", "leaps({cell}, {0|1}, {1|2})", needs="grid", weight=2)

add("direction", "{east|west|north_east|south_west}", "{player}.{forward|backward}")
add("direction", "{forward|backward}", needs="me", weight=3)
add("direction", "{north|south}", needs="grid")
add("directions", "{orthogonal|all_directions}", "{direction}", "[{direction}, west]")
add("directions", "(orthogonal if {truth} else [{direction}, east])")
add("directions", "diagonal", needs="grid", weight=2)
add("directions", "forward_diagonals", needs="me", weight=2)
add("lane", "{first|last}(board.{rows|columns})")

add("unit", "p1.king", "{cell}.piece", "{first|last}({units})", "{player}.king")
add("units", "board.pieces", "{player}.pawn", "{cells}.pieces")
add("units", "{player}.pieces", needs="-track")
add("units", "({units} where {truth it=unit})")

add(
    "number",
    "count({cells})",
    "count({units})",
    "board.count",
    "{unit}.health",
    "{cell}.health",
    "sum({units}.health)",
    "(distance({cell}, {cell}) % 7)",
    needs="board",
    weight=1.5,
)
add(
    "number",
    "{cell}.{row|column}",
    "{lane}.number",
    "count({lane} where occupied(it))",
    "rank({cell}, {player})",
    "longest_line({cell})",
    "longest_line({cell}, {cells})",
    needs="lines",
    weight=1.5,
)
add("number", "rank({unit})", needs="lines me")
add(
    "truth",
    "{empty|occupied}({cell})",
    "{empty|occupied|full}({cells})",
    "({cell} {in|not in} {cells})",
    "({unit} in {cells})",
    "({cell} == {cell})",
    "({unit} is {pawn|king|rock|token})",
    "any({truth+} for $cell in {cells})",
    needs="board",
    weight=1.5,
)
add("truth", "{mine|enemy}({cell})", "{mine|enemy}({cells})", needs="board me", weight=1.5)
add("anyone", "{unit}.owner", needs="board")

add(
    "step",
    "- spot = {cell chance}",
    "- trail {=|+=|-=} {cells}",
    "- let $cell = {cell}",
    "- let $cells = {cells}",
    "- {unit}.health = {small}",
    "- {units}.health = {small}",
    "- move: {cell} to box",
    "- {cell}.health = {small}",
    "- move: {units} to {box|camp[p1]}",
    needs="board",
)
add("step", "- spot = random({cells})", needs="board", ends_move=True)
add("step", "- for $cell in {cells}:\n    {steps+}", needs="board", local=True)
add(
    "step",
    "- let $cell = {cell}\n- if empty($cell): move({unit}, $cell)",
    "- let $cell = {cell}\n- if empty($cell) and rock in box: place(rock, $cell)",
    needs="board",
    weight=2,
)
add(
    "step",
    "- choose: $cell from {cells}, if possible",
    "- choose: $unit from {units}, if possible",
    "- choose: up to 2 $units from {units}{|, camp}",
    "- choose:\n    cell:\n      id: $cell\n      from: {cells}\n      optional: true",
    needs="board me",
)
add(
    "step",
    "- choose: $lane from board.{rows|columns}",
    "- choose: $direction from {orthogonal|all_directions|forward_diagonals}",
    needs="lines me",
)
add(
    "step",
    "- choose: $cell from board where empty(it)\n- place: {pawn|pawn|rock|token} at $cell",
    "- choose: $cell from {cells} where empty(it)\n- move: first(camp) to $cell",
    """
    - choose: $unit from {units}
    - choose: $cell from {neighbours($unit)|board|group($unit) + hill} where {truth it=cell}
    - if $cell != $unit: move($cell, camp)
    - move: $unit to $cell
    """,
    needs="board early",
    weight=4,
)

add(
    "cells",
    "between({cell}, {cell})",
    "run({cell}, {directions}, {cells})",
    "run({cell}, {directions}, {cells}, {cells})",
    "(board where run(it, all_directions, hill, trail))",
    needs="lines",
)
add("cell", "step({cell}, {direction}, {small} - 1)", "board[{small}, {small}]", needs="lines")
add("cells", "shortest_path({cell}, {cells}, {cells})", "(board where {rock|pawn|wet})", weight=0.5)
add("cells", "shortest_path({cell}, {cells}, board, it.height)", weight=0.5)
add("truth", "connected({cells}, {cells}, {cells})", "({cell} is {wet|king})", needs="board")
add(
    "number",
    "max($cells.count for $cells in groups({cells}))",
    "{cell}.height",
    "sum({cells}.{height|marks})",
    needs="board",
)
add("step", "- {cells}.marks = {small}", "- marks[b1] = {small}", needs="board")
add("step", "- ({cells} where pawn).owner = {player}", needs="board open", weight=0.5)

# Edges and corners, on which `fence` pieces stand.
add("edges", "(board.edges where {empty|occupied}(it))", "{cell}.edges")
add("edges", "{cells}.edges", "{corners}.edges", "neighbours({edges})", "({edges} {+|-} {edges})")
add("corners", "{cell}.corners", "{edges}.ends", "neighbours({corners})")
add("cells", "{edges}.cells", "{corners}.cells", needs="layers")
add(
    "number",
    "count({edges})",
    "longest_trail(board.edges where occupied(it))",
    "longest_trail({cell}.edges + b1.edges, {corners}, it.cells.count)",
    "count(shortest_path({cell}, {cells}, {edges}))",
    needs="layers",
    weight=2,
)
add("truth", "connected(a1.corners, {corners}, board.edges - {edges})", needs="layers")
add(
    "step",
    "- choose: $edge from {edges} where empty(it)\n- place: fence at $edge",
    needs="layers early me",
    weight=3,
)

# A track with stacks of `bead` pieces, which each player may have one of.
add("space", "road[{small}]", "{first|last}({spaces})", "{space}.{next|previous}")
add("space", "step({space}, {up|down|forward}, {small})", needs="me")
add("spaces", "(road where {empty|occupied|mine|enemy}(it))", "(road where bead)")
add("spaces", "between({space}, {space})", "rays({space}, up)", "({spaces} + {space})")
add(
    "number",
    "{space}.number",
    "count({spaces})",
    "count({spaces}.pieces)",
    "rank({space})",
    "sum($space.count for $space in {spaces})",
    needs="track me",
    weight=2,
)
add("anyone", "{space}.owner", needs="track me")
add(
    "step",
    "- let $space = {space}\n- if $space: move({space}.piece, $space)",
    "- let $space = {space}\n- if $space: move({space}, $space)",
    "- let $space = {space}\n- if $space and bead in box: move(first(box where bead), $space)",
    "- move: {spaces} to box",
    "- choose: $space from {spaces}, if possible",
    needs="track me",
    weight=2,
)
add(
    "step",
    "- choose: $bead from road.pieces\n- choose: $space from road\n- move: $bead to $space",
    "- choose: $space from road\n- place: bead at $space",
    "- choose: $space from road\n- place: bead at neighbours($space)",
    "- choose: $bead from road.pieces\n- if $bead.next: move($bead, $bead.next)",
    needs="track me early",
)
