"""How the properties that are printed on a board's cells look."""

from __future__ import annotations

from kibitz.language import forms
from kibitz.language.boards import Board
from kibitz.language.display import COLOURS, Look
from kibitz.language.model import Rules
from kibitz.text.looks.naming import MOTIFS, Json, badge, icon_named, material, present
from kibitz.wording.english import capital, spaced

_PALETTE = ("blue", "red", "green", "purple", "orange", "teal", "pink", "brown")


def word_look(rules: Rules, word: str) -> Look:
    """A word's colour and icon: from a hint for it or for pieces like it, or from its meaning."""
    display, parts = rules.display, word.lower().replace("gray", "grey").split("_")
    hints = (display.styling(word), display.words.get(word, Look()), display.look(word))
    colour, icon = material(word)
    colour = next((part for part in parts if part in COLOURS), colour)
    return Look(
        colour=next((hint.colour for hint in hints if hint.colour), colour),
        icon=next((hint.icon for hint in hints if hint.icon), icon or icon_named(word)),
    )


def printed(rules: Rules, board: Board, cell: int, but: str = "") -> Json:
    """A cell's `colour`, and the `marks` for its other properties. `but` is drawn another way."""
    colour, marks = "", list[Json]()
    for name, values in board.properties.items():
        value, sort = values[cell], board.property_type(name)
        if not value or name == but or rules.display.styling(name).show:
            continue
        if sort == "number":
            marks += [{**badge(rules, name), "value": value}] * (float(value) != 0)
        elif sort == "truth":
            mark = {**present(icon=word_look(rules, name).icon), **badge(rules, name)}
            marks += [mark] * bool(forms.truth_of(value))
        else:
            look, label = word_look(rules, value), capital(spaced(value))
            tint = "" if colour else look.colour or _spare_colour(rules, values, value)
            colour = colour or tint
            mark = {"label": rules.display.styling(value).label or label}
            is_said = bool(look.colour and tint)  # by the colour alone
            icon = look.icon or (MOTIFS.get(value.lower(), "") if board.places else "")
            marks.append({**mark, **present(icon=icon, colour=look.colour, quiet=is_said)})
    return {"colour": colour, "marks": marks}


def _spare_colour(rules: Rules, values: list[str], value: str) -> str:
    """A colour for one of a few words that sort most of the cells, as continents do."""
    words = list(dict.fromkeys(filter(None, values)))
    if not 2 <= len(words) <= min(len(_PALETTE), sum(map(bool, values)) / 2):
        return ""
    taken = {word_look(rules, word).colour for word in words}
    plain = [word for word in words if not word_look(rules, word).colour]
    return [each for each in _PALETTE if each not in taken][plain.index(value)]
