"""Carcassonne's laying and scoring in plain Python, with tiles drawn as five rows of five dots.

A feature is found by flooding from a dot. Nothing here reads the game's own table of segments.
"""

from collections import Counter

# City, Shield, Road, Monastery, "." for field, and "+" for what is none of them.
TILES = {
    "cloister": (4, "..... ..... ..M.. ..... ....."),
    "cloister_lane": (2, "..... ..... ..M.. ..R.. ..R.."),
    "straight": (8, "..R.. ..R.. ..R.. ..R.. ..R.."),
    "bend": (9, "..... ..... RRR.. ..R.. ..R.."),
    "junction": (4, "..... ..... RR+RR ..R.. ..R.."),
    "crossroads": (1, "..R.. ..R.. RR+RR ..R.. ..R.."),
    "wall": (5, "+CCC+ ..... ..... ..... ....."),
    "wall_straight": (4, "+CCC+ ..... RRRRR ..... ....."),
    "wall_left": (3, "+CCC+ ..... RRR.. ..R.. ..R.."),
    "wall_right": (3, "+CCC+ ..... ..RRR ..R.. ..R.."),
    "wall_junction": (3, "+CCC+ ..... RR+RR ..R.. ..R.."),
    "walls_facing": (3, "+CCC+ ..... ..... ..... +CCC+"),
    "walls_beside": (2, "+CCC+ ....C ....C ....C ....+"),
    "neck": (1, "+...+ CCCCC CCCCC CCCCC +...+"),
    "neck_shield": (2, "+...+ CCCCC CCSCC CCCCC +...+"),
    "corner": (3, "CCCC+ C.... C.... C.... +...."),
    "corner_shield": (2, "SCCC+ C.... C.... C.... +...."),
    "corner_bend": (3, "CCCC+ C.... C..RR C.RR. +.R.."),
    "corner_bend_shield": (2, "SCCC+ C.... C..RR C.RR. +.R.."),
    "town": (3, "CCCCC CCCCC CCCCC CCCCC +...+"),
    "town_shield": (1, "CCCCC CCCCC CCSCC CCCCC +...+"),
    "gate": (1, "CCCCC CCCCC CCCCC C.R.C +.R.+"),
    "gate_shield": (2, "CCCCC CCCCC CCSCC C.R.C +.R.+"),
    "citadel": (1, "CCCCC CCCCC CCSCC CCCCC CCCCC"),
}
WORDS = {"C": "city", "S": "city", "R": "road", "M": "monastery", ".": "field", "+": None}
WAYS = ((0, 1), (1, 0), (0, -1), (-1, 0))
FOLLOWERS = 7


def picture(kind, turns):
    """A tile's marks by (across, up) from its middle, after so many quarter turns clockwise."""
    rows = TILES[kind][1].split()
    dots = {(x - 2, 2 - y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    for _ in range(turns):
        dots = {(y, -x): mark for (x, y), mark in dots.items()}
    return dots


def cell_of(dot):
    return (dot[0] + 2) // 5, (dot[1] + 2) // 5


class Carcassonne:
    def __init__(self, players):
        self.dots, self.cells, self.followers = {}, set(), {}
        self.points = [Counter() for _ in range(players)]
        self.lay("wall_straight", (0, 0), 0)

    def placements(self, kind):
        """Every cell and number of turns where a tile fits."""
        beside = {(x + a, y + b) for x, y in self.cells for a, b in WAYS} - self.cells
        pictures = [picture(kind, turns) for turns in range(4)]
        return {(c, turns) for c in beside for turns in range(4) if self._fits(pictures[turns], c)}

    def _fits(self, dots, cell):
        met = (
            (dots[2 * a, 2 * b], self.dots.get((5 * cell[0] + 3 * a, 5 * cell[1] + 3 * b)))
            for a, b in WAYS
        )
        return all(other in (None, own) for own, other in met)

    def lay(self, kind, cell, turns):
        self.cells.add(cell)
        for (x, y), mark in picture(kind, turns).items():
            self.dots[5 * cell[0] + x, 5 * cell[1] + y] = mark

    def _beside(self, dot):
        """The dots that touch one. Tiles do not meet at their corner dots."""
        is_corner = dot[0] % 5 in (2, 3) and dot[1] % 5 in (2, 3)
        around = ((dot[0] + a, dot[1] + b) for a, b in WAYS)
        return [each for each in around if not is_corner or cell_of(each) == cell_of(dot)]

    def word(self, dot):
        return WORDS[self.dots.get(dot, "+")]

    def feature(self, dot):
        found, waiting, word = {dot}, [dot], self.word(dot)
        while waiting:
            for each in self._beside(waiting.pop()):
                if each not in found and self.word(each) == word:
                    found.add(each)
                    waiting.append(each)
        return frozenset(found)

    def dots_on(self, cell):
        return [(5 * cell[0] + x, 5 * cell[1] + y) for x in range(-2, 3) for y in range(-2, 3)]

    def free_features(self, cell, seat):
        """The features on a tile that a seat could put a follower on."""
        found = []
        for dot in self.dots_on(cell):
            if self.word(dot) and not any(dot in each for each in found):
                found.append(self.feature(dot))
        has_one = list(self.followers.values()).count(seat) < FOLLOWERS
        return {each for each in found if has_one and each.isdisjoint(self.followers)}

    def _is_closed(self, feature):
        return all(each in self.dots for dot in feature for each in self._beside(dot))

    def _value(self, dot):
        """What a follower's feature is worth, and whether it is finished."""
        word = self.word(dot)
        if word == "monastery":
            x, y = cell_of(dot)
            near = sum((x + a, y + b) in self.cells for a in (-1, 0, 1) for b in (-1, 0, 1))
            return near, near == 9
        feature = self.feature(dot)
        if word == "field":
            walls = {e for d in feature for e in self._beside(d) if self.word(e) == "city"}
            return 3 * sum(map(self._is_closed, set(map(self.feature, walls)))), False
        size = len(set(map(cell_of, feature))) + sum(self.dots[each] == "S" for each in feature)
        is_closed = self._is_closed(feature)
        return size * (2 if word == "city" and is_closed else 1), is_closed

    def score(self, *, is_over):
        for dot in list(self.followers):
            if dot not in self.followers or (self.word(dot) == "field" and not is_over):
                continue
            value, is_finished = self._value(dot)
            if is_finished or is_over:
                on_it = self.feature(dot) & self.followers.keys()
                claims = Counter(self.followers.pop(each) for each in on_it)
                for seat, count in claims.items():
                    self.points[seat][self.word(dot)] += value * (count == max(claims.values()))
