"""Two outside backgammon players from `gnubg-nn`, as policies for the shelf's game.

kibitz match backgammon policy:benchmarks/backgammon_players.py:pubeval random
"""

import gnubg_nn

BAR = 25


def pubeval(view):
    """Tesauro's public linear evaluator, the usual yardstick."""
    board, dice = position(view)
    return answers(view, pubeval_hops(board, dice), dice)


def gnubg(view):
    """GNU Backgammon's network at 0 ply, without the cube."""
    board, dice = position(view)
    return answers(view, gnubg_nn.best_move(board, *dice, n=0), dice)


def pubeval_hops(board, dice):
    points = [point + 1 for point in gnubg_nn.pub_best_move(board, *dice) or ()]
    return list(zip(points[::2], points[1::2], strict=True))


def position(view):
    """Each side's checkers on its own points 1 to 24 and the bar. The side to move is second."""
    game = view.game
    contents, catalog = game.contents(view.block, view.seat), game.rules.catalog
    spots = {spot.label: spot for spot in game.schema.spots}
    rows = [[0] * 24 + [len(contents.pieces_in(spots[f"bar[{seat}]"]))] for seat in ("p1", "p2")]
    for cell, stack in contents.on_board(spots["board"]).items():
        owner = catalog.group(stack[0]).owner
        rows[owner][23 - cell if owner else cell] = len(stack)
    variables = contents.variables()
    return [rows[1 - view.seat], rows[view.seat]], (variables["dice[1]"], variables["dice[2]"])


def answers(view, hops, dice):
    """Find the answers that make these hops, each (from, to). Reading a move's text is slower."""
    if not hops:
        return "pass"
    number = view.game.answer_names.index
    cells = (BAR - start if view.seat else start for start, _ in hops if start != BAR)
    origins = [number(f"origin:{cell}") for cell in cells]
    for order in (dice, dice[::-1]):
        used = zip(hops, order * 2, strict=False)
        if all(max(start - die, 0) == max(end, 0) for (start, end), die in used):
            if _is_a_move(view, line := [number(f"play:{order[0]}"), *origins]):
                return line
    return text(hops)


def text(hops):
    words = (f"{'bar' if a == BAR else a}/{b if b > 0 else 'off'}" for a, b in hops)
    return " ".join(words) or "pass"


def _is_a_move(view, line):
    move = view.begin_move()
    for answer in line:
        if move.finished or answer not in move.legal():
            return False
        move = move.after(answer)
    return move.finished
