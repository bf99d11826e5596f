"""Hidden pieces, as far as they bear on where a move ends. No knowledge is tracked here."""

from reference.interpreter.values import BOX, NOBODY, Piece


def has_secrets(cx):
    declared = (*cx.rules.containers.values(), *cx.rules.boards.values())
    return any(each.seen_by != "everyone" for each in declared)


def read(cx, variable, holder):
    """A variable or a holding is read, which may be a secret."""
    if variable.is_hidden:
        _touch(cx, (variable.seen_by == "owner" and holder) or NOBODY)


def found_in(cx, place, numbers):
    """These pieces of a container, as values."""
    world, board = cx.world, cx.world.board_at(place)
    if place == BOX:
        return named(cx, numbers)  # some may have gone there unseen
    if board:
        peek(cx, board)
        return [Piece(n, by_cell=not board.is_screened) for n in numbers]
    if not world.is_hidden(place):
        return [Piece(n) for n in numbers]
    holder = place.holder if world.container(place).seen_by == "owner" else None
    _touch(cx, holder or NOBODY)
    return [Piece(n, seen_by=holder or NOBODY) for n in numbers]


def peek(cx, board):
    """Something on a board is read. If the board is hidden, that may end the move."""
    if board.seen_by != "everyone" and cx.glance is None:
        cx.referee.maybe_end_move()
    elif board.seen_by != "everyone":
        cx.glance.hidden = True


def named(cx, numbers):
    """Pieces that were named by their kind or by a variable, and so may lie anywhere."""
    if not has_secrets(cx):
        return [Piece(n) for n in numbers]
    _touch(cx, NOBODY)
    return [Piece(n, seen_by=NOBODY) for n in numbers]


def _touch(cx, seen_by):
    # `is`: a hand counts as one's own if it was written as `hand` or `me.hand`.
    if cx.glance is not None:
        cx.glance.hidden = True
        cx.glance.unseen |= seen_by is not cx.me
    elif seen_by is not cx.me:
        cx.referee.maybe_end_move()


def is_secret(cx, piece):
    """Whether the acting player certainly has not seen it."""
    world, seat = cx.world, cx.me and cx.me.n
    if not may_be_secret(cx, piece) or piece.n in world.exposed:
        return False
    return not world.sees(seat, world.place_of(piece.n))


def may_be_secret(cx, piece):
    return piece.seen_by is not None and piece.seen_by is not cx.me


def look_at(cx, pieces):
    """Their faces are read, which ends the move if they are secret."""
    for piece in filter(None, pieces):
        if cell := cx.world.cell_of(piece.n):
            peek(cx, cell.shape)
        if cx.glance is not None:
            cx.glance.hidden |= piece.seen_by is not None
        elif is_secret(cx, piece):
            cx.referee.end_move()
        elif may_be_secret(cx, piece):
            cx.referee.maybe_end_move()


def glimpse(cx, pieces):
    """They are handled in a way that may or may not show something of them."""
    if cx.glance is None and any(may_be_secret(cx, piece) for piece in filter(None, pieces)):
        cx.referee.maybe_end_move()


def expose(cx, pieces):
    cx.world.exposed |= {piece.n for piece in pieces}
