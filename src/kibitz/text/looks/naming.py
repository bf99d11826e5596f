"""Names as people read them."""

from __future__ import annotations

import re
from typing import Any

from kibitz.language.display import ICONS
from kibitz.language.model import Indexed, Rules
from kibitz.runtime.events import Said
from kibitz.schema import Schema, cell_names
from kibitz.wording.english import capital, spaced, worded

Json = dict[str, Any]

_MATERIALS = {  # a colour, and an icon where the name is none
    **dict.fromkeys(("wood", "lumber", "timber"), ("brown", "tree")),
    **dict.fromkeys(("stone", "ore", "rock"), ("grey", "stone")),
    **dict.fromkeys(("coin", "money", "gold"), ("gold", "coins")),
    **dict.fromkeys(("iron", "steel", "metal"), ("silver", "ingot")),
    **dict.fromkeys(("grain", "wheat", "corn"), ("yellow", "leaf")),
    **dict.fromkeys(("brick", "clay"), ("red", "wall")),
    **{"water": ("blue", "drop"), "glass": ("teal", "gem"), "coal": ("black", "stone")},
    **{"wool": ("white", "cloth"), "energy": ("orange", "bolt")},
    **dict.fromkeys(("forest", "jungle"), ("#2e7040", "tree")),
    **dict.fromkeys(("pasture", "meadow", "grass", "plains"), ("#9bcb5a", "")),
    **dict.fromkeys(("sea", "ocean", "lake", "river"), ("#4f9bd4", "waves")),
    **{"mountain": ("#8a909c", "mountain"), "hill": ("#c4622d", ""), "field": ("#e8c040", "leaf")},
    **{"desert": ("#e3d3a4", ""), "swamp": ("#5f6b3c", "waves")},
}
MOTIFS = {  # for a piece or a cell that has only a colour
    **{"red": "heart", "orange": "flag", "yellow": "bolt", "green": "leaf", "teal": "waves"},
    **{"blue": "drop", "purple": "gem", "pink": "ring", "brown": "stone", "gold": "crown"},
    **{"silver": "shield", "grey": "cross", "black": "club", "white": "diamond"},
}


def label(rules: Rules, name: str) -> str:
    return rules.display.styling(name).label or capital(worded(name))


def badge(rules: Rules, name: str) -> Json:
    """A name's label, with its icon and colour if it has them."""
    style = rules.display.styling(name)
    return {"label": label(rules, name), **present(icon=style.icon, colour=style.colour)}


def word(rules: Rules, text: str) -> Json:
    """A value such as a suit, with the look of the pieces that have it."""
    look = rules.display.words.get(text) or rules.display.look(text)
    icon = look.icon or ("" if look.glyph else icon_named(text))
    return {"label": capital(spaced(text)), **present(icon=icon, colour=look.colour)}


def option(schema: Schema, answer: int, chosen: Said | None) -> str:
    """What an answer picks, as a person would say it. `chosen` is the word that it adds."""
    meaning = schema.answers[answer]
    if chosen and chosen.value >= 0 and chosen.mention.form == "player":
        return seat_id(chosen.value)
    if chosen and chosen.value >= 0 and chosen.mention.form == "piece" and meaning.kind:
        variant = f"#{chosen.variant + 1}" if chosen.variant else ""
        source = f" from {chosen.mention.labels[chosen.source - 1]}" if chosen.source else ""
        owner = schema.rules.catalog.group(chosen.value).owner or 0
        whose = f"{seat_id(owner)}'s " * ("owner" in chosen.mention.says)
        return whose + meaning.kind + variant + source
    if chosen and chosen.value >= cell_names.CELLS and chosen.mention.form == "cell":
        return schema.locations[-1 - chosen.value].cell_name
    return meaning.option or meaning.subject


def side_label(side: str) -> str:
    return capital(re.sub(r"^side(?=[0-9]+$)", "side ", spaced(side)))


def side_of(rules: Rules, seat: int) -> str:
    """The name of a seat's side, if it has a partner."""
    sides = rules.sides
    if sides is None or sides.of_seats.count(sides.of_seats[seat]) < 2:
        return ""
    return "team" if sides.labels == ("side1",) else sides.labels[sides.of_seats[seat]]


def icon_named(text: str) -> str:
    """The icon whose name is in this one, in the singular or the plural."""
    words = re.findall(r"[a-z]+", text.lower())
    return next((each for w in words for each in (w, w[:-1], w + "s") if _fits(each, w)), "")


def material(text: str) -> tuple[str, str]:
    """The colour and icon of a common material or terrain that is named in the text."""
    words = re.findall(r"[a-z]+", text.lower())
    found = (_MATERIALS.get(word.removesuffix("s")) or _MATERIALS.get(word) for word in words)
    return next(filter(None, found), ("", ""))


def _fits(icon: str, written: str) -> bool:
    return icon in ICONS and written.removesuffix("s") == icon.removesuffix("s")


def indexes(thing: Indexed, instance: int) -> str:
    """An instance's indexes in words, leaving out whose it is."""
    pairs = zip(thing.axes, thing.coordinates(instance), strict=True)
    return ", ".join(spaced(axis.labels[n]) for axis, n in pairs if not axis.is_player)


def seat_id(seat: int) -> str:
    return f"p{seat + 1}"


def present(**fields: Any) -> Json:
    """Only the fields that say something."""
    return {name: value for name, value in fields.items() if value}
