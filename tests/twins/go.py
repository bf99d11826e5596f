"""Go in plain Python: no suicide, positional superko, area scoring with every stone alive.

A board maps each occupied (column, row), counted from the bottom left, to its stone's seat.
"""

BLACK, WHITE = 0, 1
COLUMNS = "ABCDEFGHJKLMNOPQRST"


class Go:
    def __init__(self, size=9, komi=7.5):
        if not 3 <= size <= len(COLUMNS):
            raise ValueError(f"size must be from 3 to {len(COLUMNS)}, not {size}")
        self.size = size
        self.komi = komi
        self.points = {
            f"{COLUMNS[column]}{row + 1}": (column, row)
            for row in range(size)
            for column in range(size)
        }
        self.board = {}
        self.seat = BLACK
        self.passes = 0
        self.positions = {frozenset()}

    @property
    def over(self):
        return self.passes == 2

    def moves(self):
        if self.over:
            return []
        placements = [move for move, board in self._placements() if not self._repeats(board)]
        return [*placements, "pass"]

    def repeating_moves(self):
        """The moves that only superko refuses, simple ko recaptures among them."""
        if self.over:
            return []
        return [move for move, board in self._placements() if self._repeats(board)]

    def play(self, move):
        """Make a move in place."""
        if self.over:
            raise ValueError("the game is over")
        if move == "pass":
            self.passes += 1
        else:
            board = self._board_after(self.points[move]) if move in self.points else None
            if board is None or self._repeats(board):
                raise ValueError(f"illegal move: {move}")
            self.board = board
            self.positions.add(frozenset(board.items()))
            self.passes = 0
        self.seat = 1 - self.seat

    def scores(self):
        """Black's area, and White's with komi."""
        areas = [0, self.komi]
        for point in self.points.values():
            if point in self.board:
                areas[self.board[point]] += 1
            else:
                _, bordering = self._region(self.board, point)
                if len(bordering) == 1:
                    areas[bordering.pop()] += 1
        return tuple(areas)

    def _repeats(self, board):
        return frozenset(board.items()) in self.positions

    def _placements(self):
        for move, point in self.points.items():
            board = self._board_after(point)
            if board is not None:
                yield move, board

    def _board_after(self, point):
        """The board after a stone and its captures; None for a taken point or a suicide."""
        if point in self.board:
            return None
        board = {**self.board, point: self.seat}
        for neighbour in self._neighbours(point):
            if board.get(neighbour) == 1 - self.seat:
                group, bordering = self._region(board, neighbour)
                if None not in bordering:
                    for stone in group:
                        del board[stone]
        _, bordering = self._region(board, point)
        return board if None in bordering else None

    def _region(self, board, start):
        """The connected points like `start`, and what borders them: seats, or None for empty."""
        region, bordering, frontier = {start}, set(), [start]
        while frontier:
            for point in self._neighbours(frontier.pop()):
                if board.get(point) != board.get(start):
                    bordering.add(board.get(point))
                elif point not in region:
                    region.add(point)
                    frontier.append(point)
        return region, bordering

    def _neighbours(self, point):
        column, row = point
        around = [(column - 1, row), (column + 1, row), (column, row - 1), (column, row + 1)]
        return [(x, y) for x, y in around if 0 <= x < self.size and 0 <= y < self.size]
