"""What is printed on each kind of piece: the file's hints, and a guess where it gives none."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz.language.components import Component, Kind
from kibitz.language.display import BLANK, COLOURS, Look, ranked_properties
from kibitz.language.goods import cost_columns
from kibitz.language.shapes import SHAPE
from kibitz.text.looks import goods, outlines, shapes
from kibitz.text.looks.abilities import abilities
from kibitz.text.looks.naming import MOTIFS, Json, badge, icon_named, material, present
from kibitz.text.looks.tile_art import TilePainter
from kibitz.wording.english import capital, spaced

if TYPE_CHECKING:
    from kibitz.runtime.game import Game

_PALETTE = ("blue", "red", "green", "purple", "orange", "teal", "pink", "brown")
_SUITS = {"heart": "red", "diamond": "red", "club": "black", "spade": "black"}
_LONGEST_CORNER = 3
_VARIES = "*"  # in place of a formula's value, which the card's small print explains


def faces(game: Game) -> Json:
    catalog = game.rules.catalog
    found = {}
    for component in catalog.components.values():
        printer = _FaceMaker(game, component)
        found.update({kind.name: printer.face(kind) for kind in printer.kinds})
    painter = TilePainter(game.rules)
    for kind in catalog.kinds:
        if kind.face and found[kind.name]["shape"] == "tiled":
            found[kind.name]["art"] = painter.art(kind.face)
        if board := outlines.home_of(game.rules, kind):
            found[kind.name] |= {"shape": "shaped", "outline": outlines.outline(kind, board)}
            found[kind.name] |= present(squares=_squares(painter, kind))
    plain = [name for name, face in found.items() if not {"icon", "glyph", "letter"} & face.keys()]
    taken = (face.get("glyph") or face.get("letter", "") for face in found.values())
    for name, letters in shapes.abbreviations(plain, taken).items():
        found[name]["short"] = letters
    return found


def _squares(painter: TilePainter, kind: Kind) -> list[Json]:
    """What is printed on each numbered square of a shape. Its first word gives it a colour."""
    return [
        {
            "lines": [capital(spaced(word)) for word in words],
            **present(colour=words and words[0][0].isalpha() and painter.look(words[0]).colour),
        }
        for words in outlines.on_squares(painter.rules, kind)
    ]


class _FaceMaker:
    def __init__(self, game: Game, component: Component) -> None:
        self.game, self.rules, self.component = game, game.rules, component
        self.kinds = [kind for kind in self.rules.catalog.kinds if kind.component is component]
        self.shape = shapes.usual_shape(game, self.kinds)
        types = self.rules.catalog.property_types
        names = dict.fromkeys(name for kind in self.kinds for name in kind.properties)
        shown = [n for n in names if n != "letter" and not self.rules.display.styling(n).show]
        drawn = (*component.side_columns, *(SHAPE for kind in self.kinds if kind.shape))
        shown = [name for name in shown if name not in drawn]
        # A hidden column that only some kinds have is there for the rules, and lends no colour.
        hidden = names.keys() - {*shown, "letter"}
        self.lenders = [
            name
            for name in ranked_properties(self.kinds, hidden)
            if name not in hidden or all(name in kind.properties for kind in self.kinds)
        ]
        self.bundles = [name for name in shown if name in self.rules.catalog.bundles]
        if parts := self._cost_parts(shown):
            self.bundles, shown = ["cost", *self.bundles], [n for n in shown if n not in parts]
        self.formulas = [name for name in shown if name in component.formulas]
        # A column of formulas has a place among the numbers if any of its cells is a plain one.
        self.numbers = [
            name
            for name in shown
            if types[name] == "number"
            or (name in self.formulas and any(self._is_plain(kind, name) for kind in self.kinds))
        ]
        self.words = [n for n in shown if n not in (*self.numbers, *self.bundles, *self.formulas)]
        # Colour goes by the property that sorts the kinds into a few families, as suits do.
        families = [n for n in self.words if 2 <= len(self._values(n)) <= len(_PALETTE)]
        self.family = max(
            families, key=lambda n: (self._is_suit(n), len(self._values(n))), default=""
        )

    def _cost_parts(self, shown: list[str]) -> list[str]:
        """The columns, one for each good, that make up a `cost` which the rules read."""
        rules = self.rules
        if "cost" not in rules.catalog.bundles or "cost" in rules.catalog.property_types:
            return []
        is_read = any(getattr(each, "name", "") == "cost" for each in goods.expressions(rules))
        return [n for n in shown if is_read and any(n in cost_columns(g) for g in rules.goods)]

    def _is_plain(self, kind: Kind, name: str) -> bool:
        return name in kind.properties and name not in kind.formulas

    def _printed(self, kind: Kind, name: str) -> str:
        """A property's value for people."""
        if name in self.rules.catalog.bundles:
            return goods.in_words(goods.bundle_of(self.rules, kind, name))
        if name in kind.formulas:
            return _VARIES
        return self.rules.catalog.properties(kind).get(name, "")

    def _is_on_board(self, kind: Kind) -> bool:
        return any(spot.holds & kind.mask for spot in self.game.schema.boards)

    def _is_suit(self, name: str) -> bool:
        return all(icon_named(value) in _SUITS for value in self._values(name))

    def _values(self, name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, (_value(kind, name) for kind in self.kinds))))

    def face(self, kind: Kind) -> Json:
        look = self._look(kind)
        guessed_title, guessed_corner = self._naming(kind)
        form, alone = look.shape or self.shape, len(self.kinds) == 1
        guessed_corner = "" if form == "figure" else guessed_corner
        title = guessed_title if look.title is None else look.title
        corner = guessed_corner if look.corner is None else look.corner
        on_squares = BLANK.findall(look.squares)
        cited = {*BLANK.findall(title), *BLANK.findall(corner), *on_squares}

        def filled(text: str) -> str:
            return spaced(BLANK.sub(lambda b: self._printed(kind, b[1]), text))

        def is_news(name: str) -> bool:
            value = _value(kind, name)
            return name not in cited and value not in ("", "0", *kind.name.split("_"))

        bare = look.glyph or (alone and form == "stone")
        icon = look.icon or ("" if bare else self._icon(kind, form))
        numbers = [name for name in self.numbers if _value(kind, name) not in ("", "0")]
        numbers = [name for name in numbers if name not in on_squares]
        bundles = [name for name in self.bundles if self._printed(kind, name)]
        text = look.text or kind.text
        lines = [] if text else abilities(self.rules, kind, self.formulas)
        sorts = [self._word(kind, name) for name in self.words if is_news(name)]
        # Tags are printed only beside other small print, which is what refers to them.
        sorts += sorted(map(spaced, kind.tags - {kind.name})) if text and not sorts else []
        return {
            "name": capital(spaced(kind.name)),
            "shape": form,
            "title": capital(filled(title)),
            "corner": filled(corner),
            "colour": look.colour or ("" if self.component.owned else self._colour(kind, icon)),
            "alone": alone,
            **present(
                icon=icon,
                glyph=look.glyph,
                letter=_value(kind, "letter").upper(),
                picture=look.picture,
                subtitle=" · ".join(sorts),
                numbers=[self._stat(kind, name) for name in (*bundles, *numbers)],
                stats=[
                    *(self._stat(kind, name) for name in bundles if name not in cited),
                    *(self._stat(kind, name) for name in numbers if is_news(name)),
                ],
                text=text,
                abilities=lines,
            ),
        }

    def _icon(self, kind: Kind, form: str) -> str:
        if named := icon_named(f"{_value(kind, self.family)} {kind.name}"):
            return named
        if form == "figure" and self.shape == "figure":
            return shapes.figure_icon(self.game, kind)
        # A kind that is only a colour has a motif, for those who cannot tell colours apart.
        return MOTIFS.get(kind.name.lower(), "") or (
            material(kind.name)[1] if form == "tile" else ""
        )

    def _look(self, kind: Kind) -> Look:
        """A kind's look. A hint under `gold` also lends to whatever has gold as a property."""
        display = self.rules.display
        look = display.look(kind.name)
        values = (_value(kind, name) for name in self.lenders)
        for value in filter(self.rules.catalog.classes.__contains__, values):
            lent = display.words.get(value, Look())
            look = replace(look, colour=look.colour or lent.colour, icon=look.icon or lent.icon)
        if any(each.hand and kind.name in each.goods for each in self.rules.holdings):
            good = goods.good_looks(self.rules)[kind.name]
            return replace(look, colour=good["colour"], icon=good.get("icon", ""))
        return look

    def _stat(self, kind: Kind, name: str) -> Json:
        found = {**badge(self.rules, name), "value": self._printed(kind, name)}
        if name in self.bundles:
            found["goods"] = goods.amounts(goods.bundle_of(self.rules, kind, name))
        return found

    def _word(self, kind: Kind, name: str) -> str:
        value = spaced(_value(kind, name))
        is_truth = self.rules.catalog.property_types[name] == "truth"
        return f"{spaced(name)}: {value}" if is_truth else value

    def _naming(self, kind: Kind) -> tuple[str, str]:
        """A title and a corner. A name such as `K_hearts` or `gold_5` holds both."""
        parts = kind.name.split("_")
        # "red" is no corner where other kinds are "yellow".
        brief = (n for n in kind.properties if not set(self._values(n)) <= set(COLOURS))
        valued = {_value(kind, name): name for name in brief}
        short = [p for p in parts if len(p) <= _LONGEST_CORNER and (p in valued or p.isdecimal())]
        if len(short) != 1:
            only = len(self.numbers) == 1 and len(self.kinds) > 1
            return kind.name, f"{{{self.numbers[0]}}}" if only else ""
        rest = " ".join(part for part in parts if part != short[0])
        return "" if icon_named(rest) in _SUITS and rest.endswith("s") else rest, short[0]

    def _colour(self, kind: Kind, icon: str) -> str:
        words = [*(_value(kind, name) for name in self.lenders), *kind.name.split("_")]
        if named := next((each.lower() for each in words if each.lower() in COLOURS), ""):
            return named
        if self.shape == "tile" and (natural := material(kind.name)[0]):
            return natural
        if self.shape == "token" and self.numbers and not self.words and self._is_on_board(kind):
            return "white"
        family = _value(kind, self.family)
        if family:
            suited = self._is_suit(self.family)
            position = self._values(self.family).index(family)
            return _SUITS.get(icon, "black") if suited else _PALETTE[position]
        if self.family:
            return "grey"
        if len(self.kinds) > 1 and (kind.shape or len(self.kinds) <= 2 * len(_PALETTE)):
            return _PALETTE[self.kinds.index(kind) % len(_PALETTE)]
        components = list(self.rules.catalog.components)
        return _PALETTE[components.index(self.component.name) % len(_PALETTE)]


def _value(kind: Kind, name: str) -> str:
    return kind.properties[name].value if name in kind.properties else ""
