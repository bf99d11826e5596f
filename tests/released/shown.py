"""What the user docs show. Nothing else is promised, so nothing else may be listed as released."""

import functools
import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"

# Where each thing's members or keys are documented: a page, or `page#Heading` for one section.
PLACES = {
    "Game": "python.md#Game",
    **dict.fromkeys(("State", "View"), "python.md#State and View"),
    "Playouts": "python.md#Game",
    **dict.fromkeys(("RulesError", "Problem", "Span"), "python.md#Errors"),
    **dict.fromkeys(("Seat", "Decision", "Considered", "Evaluation"), "seats.md, agents.md"),
    **dict.fromkeys(("aec_env", "gym_env", "vector_env"), "environments.md"),
    **dict.fromkeys(("frame", "http"), "protocol.md"),
    "cmd": "outside-seats.md, python.md#State and View",
    **dict.fromkeys(("kibitz sim", "kibitz sweep", "kibitz search", "kibitz compare"), "lab.md"),
    **dict.fromkeys(("kibitz analyze", "kibitz report"), "analysis.md"),
    **dict.fromkeys(("kibitz match", "kibitz rate"), "ratings.md"),
    "kibitz replay": "records.md",
    **dict.fromkeys(("kibitz learn", "export"), "learning.md"),
}
_OF_EVERY_COMMAND = {"game", "players", "fingerprint"}  # by commands.md


@functools.cache
def _code_words(place):
    page, _, heading = place.partition("#")
    text = (DOCS / page).read_text("utf-8")
    if heading:
        (text,) = re.findall(rf"(?ms)^## {heading}\n.*?(?=^## |\Z)", text)
    return set(re.findall(r"\w+", " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", text))))


def is_shown(line):
    """Whether the docs of `THING.a.b` have each of `a` and `b` in code type."""
    thing, _, path = line.partition(".")
    places = PLACES.get(thing) or PLACES.get(thing.partition(" ")[0], "")
    words = set().union(*map(_code_words, filter(None, places.split(", "))))
    words |= _OF_EVERY_COMMAND if thing.startswith("kibitz ") else set()
    return set(re.findall(r"\w+", path.partition("(")[0])) <= words
