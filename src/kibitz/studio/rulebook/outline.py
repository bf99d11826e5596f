"""A flow as a nested list, since in one sentence a loop within a loop cannot be followed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kibitz.language import syntax
from kibitz.language.model import Steps
from kibitz.studio.pages import escaped
from kibitz.wording.english import sentence, spaced
from kibitz.wording.steps import Wording

_MARK = "\0"
_LONGEST_INLINE = 60


@dataclass
class _Outliner(Wording):
    bodies: list[list[str]] = field(default_factory=list)
    inlines: bool = False
    written: set[str] = field(default_factory=set)

    def procedure(self, call: syntax.Name | syntax.Call) -> str:
        """Word a call. A procedure without arguments is written out where it is first used."""
        procedure = self.rules.procedures.get(call.name)
        if not procedure or procedure.parameters or len(procedure.steps) == 1 or not self.inlines:
            return super().procedure(call)
        if call.name in self.written:
            return f"{spaced(call.name)}, as above"
        self.written.add(call.name)
        return f"{spaced(call.name)}{self.steps(procedure.steps)}"

    def steps(self, steps: Steps) -> str:
        """Word a body of steps. A long one is stored in `bodies`, and its number returned."""
        said = self.clauses(self.live(steps)) or ["do nothing"]
        if len(said) == 1 and _MARK not in said[0] and len(said[0]) <= _LONGEST_INLINE:
            return said[0]
        self.bodies.append(said)
        return f"{_MARK}{len(self.bodies) - 1}{_MARK}"


def outline(
    words: Wording, steps: Steps, whose: str = "your", *, inlines: bool = False
) -> list[str]:
    outliner = _Outliner(words.rules, words.cited, whose=whose, inlines=inlines)
    return list(_items(outliner.clauses(outliner.live(steps)), outliner.bodies, ""))


def _items(clauses: list[str], bodies: list[list[str]], indent: str) -> Iterator[str]:
    for clause in clauses:
        *parts, rest = clause.split(_MARK)
        for head, body in zip(parts[::2], parts[1::2], strict=True):
            yield f"{indent}- {escaped(sentence(_trimmed(head))[:-1])}:"
            yield from _items(bodies[int(body)], bodies, f"{indent}  ")
        if _trimmed(rest):
            yield f"{indent}- {escaped(sentence(_trimmed(rest)))}"


def _trimmed(text: str) -> str:
    """A clause without the punctuation that joined it to a body."""
    text = re.sub(r"^[\s,;:)]+|[\s,;:]+$", "", text)
    return re.sub(r" \(([^()]*)$", r"; \1", text)
