"""A line of the file's story, with its blanks filled. A seat is written as `{p1}`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from kibitz.language.model import Line
from kibitz.lowering.narration import spelt_out
from kibitz.runtime.compiled.notation import Notation
from kibitz.runtime.events import Said
from kibitz.wording.english import listed, one, spaced

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_BY_NUMBER = re.compile(r"\[(?:([^][|]*)\|)?([^][|]*)\]")  # "card[s]", or "[die|dice]"


def filled_in(line: Line, said: Sequence[Said], notation: Notation, observer: int) -> str:
    text, number = "", None
    for position, part in enumerate(line.text):
        if isinstance(part, str):
            form = r"\1" if number == 1 else r"\2"
            text += part if number is None else _BY_NUMBER.sub(form, part)
            continue
        values = [each for each in said if each.mention.blank == position]
        words = [_word(each, notation, observer) for each in values]
        if len(values) == 1 and values[0].mention.form in ("number", "decimal"):
            number = float(words[0])
            if spelt_out(part, notation.schema.rules) and number in range(len(_NUMBERS)):
                words = [_NUMBERS[int(number)]]
        if any(each.mention.form == "piece" for each in values):
            words.sort()  # they come in the order of their numbers, which may be a secret
        text += listed(word if n == 1 else f"{word} ×{n}" for word, n in Counter(words).items())
    return " ".join(text.split())


def _word(said: Said, notation: Notation, observer: int) -> str:
    form = said.mention.form
    if said.value < 0 and form not in ("number", "decimal"):
        return "nobody" if form == "player" else "nothing"
    if form == "piece" and not said.is_known_to(observer):
        return one(said.mention.noun or "piece")
    word = notation.word(said.mention, said.value)
    return f"{{{word}}}" if form == "player" else word if form == "place" else spaced(word)
