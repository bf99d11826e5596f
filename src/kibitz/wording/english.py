"""A designer's names as English words."""

from __future__ import annotations

import re
from collections.abc import Iterable

# A name that begins with one of these, or ends like a participle, reads badly after "a" or "the".
_NO_NOUN = re.compile(
    r"(?:in|on|at|to|by|for|from|out|up|down|face|my|it|one|here|there|where|what|which|how|who"
    r"|buy|choose|destroy|get|give|keep|lose|pay|put|remove|scrap|sell|take|use"
    r"|bought|found|got|held|kept|left|lost|paid|sold|spent|won|drawn|shown|thrown)\b"
    r"|.{,2}$|.*(?:(?<!\bsh)(?<!\bse)(?<!\bb)ed|\d)$"
    r"|.*(?:dden|tten|aken|[gr]iven|[os][sz]en|seen|[rp]oken|stolen|eaten|fallen|open|\beven)$"
)
_INITIALS = re.compile(r"\b[b-df-hj-np-tv-xz]{2,3}\b")


def spaced(name: str) -> str:
    return name.replace("_", " ")


def worded(name: str) -> str:
    """A name in words. A short one with no vowel is taken for initials, such as VP."""
    return _INITIALS.sub(lambda found: found[0].upper(), spaced(name))


def is_noun(name: str) -> bool:
    return not _NO_NOUN.match(spaced(name))


def one(name: str) -> str:
    return f"{'an' if re.match('[aeio]|u(?!ni|s)', name, re.I) else 'a'} {worded(name)}"


def inside(place: str) -> str:
    return place if re.match("(in|on|at) ", place) else f"in {place}"


def possessive(noun: str) -> str:
    usual = f"{noun}'" if noun.endswith("s") else f"{noun}'s"
    return {"you": "your", "it": "its"}.get(noun, usual)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capital(text) + ("" if text.endswith((".", "!", "?")) else ".")


def listed(items: Iterable[str], last: str = "and") -> str:
    *most, final = list(items) or ["nothing"]
    return f"{', '.join(most)} {last} {final}" if most else final
