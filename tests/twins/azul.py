"""Azul in plain Python, from the rulebook. It is told what each round's factories hold.

Rows are counted from the top and from 0, so the pattern line of row `r` takes `r + 1` tiles.
"""

from dataclasses import dataclass, field

COLOURS = ("blue", "yellow", "red", "black", "white")
PENALTIES = (1, 1, 2, 2, 2, 3, 3)
ROWS = range(5)


def column_of(colour, row):
    return (COLOURS.index(colour) + row) % 5


@dataclass
class Player:
    lines: list = field(default_factory=lambda: [[] for _ in ROWS])
    wall: set = field(default_factory=set)  # of (row, column)
    dropped: int = 0
    points: int = 0

    def rows_for(self, colour):
        return [
            row
            for row, line in enumerate(self.lines)
            if len(line) <= row
            and set(line) <= {colour}
            and (row, column_of(colour, row)) not in self.wall
        ]

    def lay(self, colour, count, row):
        fitting = 0 if row is None else min(count, row + 1 - len(self.lines[row]))
        if fitting:
            self.lines[row] += [colour] * fitting
        self.dropped += count - fitting

    def worth(self, row, column):
        def length(down, across):
            found = 1
            for way in (1, -1):
                n = 1
                while (row + way * n * down, column + way * n * across) in self.wall:
                    found, n = found + 1, n + 1
            return found

        return sum(n for n in (length(0, 1), length(1, 0)) if n > 1) or 1

    def tile_wall(self):
        for row, line in enumerate(self.lines):
            if len(line) == row + 1:
                self.wall.add((row, column_of(line[0], row)))
                self.points += self.worth(row, column_of(line[0], row))
                line.clear()
        self.points, self.dropped = max(0, self.points - sum(PENALTIES[: self.dropped])), 0

    @property
    def full_rows(self):
        return sum(all((row, column) in self.wall for column in ROWS) for row in ROWS)

    @property
    def score(self):
        columns = sum(all((row, column) in self.wall for row in ROWS) for column in ROWS)
        colours = sum(all((row, column_of(c, row)) in self.wall for row in ROWS) for c in COLOURS)
        return self.points + 2 * self.full_rows + 7 * columns + 10 * colours


class Azul:
    def __init__(self, players):
        self.players = [Player() for _ in range(players)]
        self.starter = self.seat = 0
        self.factories, self.centre, self.has_marker = [], [], False

    def begin_round(self, factories):
        self.factories, self.seat, self.has_marker = factories, self.starter, True

    @property
    def is_drafting(self):
        return bool(self.centre or any(self.factories))

    def moves(self):
        """Each as a factory, or None for the centre; a colour; and a row, or None for the floor."""
        return [
            (source, colour, row)
            for source, tiles in (*enumerate(self.factories), (None, self.centre))
            for colour in sorted(set(tiles))
            for row in (*self.players[self.seat].rows_for(colour), None)
        ]

    def play(self, source, colour, row):
        player, tiles = self.players[self.seat], self.centre
        if source is not None:
            tiles, self.factories[source] = self.factories[source], []
        elif self.has_marker:
            self.has_marker, self.starter = False, self.seat
            player.dropped += 1
        player.lay(colour, tiles.count(colour), row)
        rest = [tile for tile in tiles if tile != colour]
        self.centre = rest if source is None else self.centre + rest
        self.seat = (self.seat + 1) % len(self.players)
        if not self.is_drafting:
            for each in self.players:
                each.tile_wall()

    @property
    def is_over(self):
        return any(player.full_rows for player in self.players)

    def winners(self):
        standings = [(player.score, player.full_rows) for player in self.players]
        return [seat for seat, each in enumerate(standings) if each == max(standings)]
