"""A rules file's sections, and what the readers of its declarations and its steps share."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from kibitz.errors import RulesError, Span
from kibitz.language import forms
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.prose import without_prose
from kibitz.language.steps import StepReader, Syntax
from kibitz.language.usage import WordUsage

VERSION = 1

# The sections that decide how a game plays.
PLAY = ("components", "containers", "variables", "definitions", "procedures", "actions", "flow")
RESULT = ("scoring", "repetition")
LATER = ("goods", "sides", "patterns")  # a fingerprint takes these in only where they are given


@dataclass(frozen=True)
class Vocabulary:
    """The steps, functions and built-in names that the parts offer."""

    steps: Mapping[str, Syntax]
    functions: Collection[str]
    names: Collection[str]
    later: Collection[str]  # those added since the first release, which give way to a file's own


class Sections:
    """A file as it is being read. `ruling` is its sections without their prose."""

    def __init__(self, document: Fields, problems: forms.Problems, vocabulary: Vocabulary) -> None:
        self.sections = document.values
        self.ruling = without_prose(document)
        self.ruling.pop("story", None)
        self.usage = WordUsage()
        self.problems, self.vocabulary = problems, vocabulary
        procedures = self.names("procedures")
        own = set(vocabulary.later).intersection(procedures)
        parts = {name: part for name, part in vocabulary.steps.items() if name not in own}
        self.steps = StepReader(parts, problems, procedures)

    def entries(self, section: str) -> list[tuple[Text, Node]]:
        with self.problems.caught():
            return forms.entries(self.sections.get(section), f'"{section}"')
        return []

    def names(self, section: str) -> list[str]:
        return [key.value.partition("(")[0].strip() for key, _ in self.entries(section)]


def refuse_repeat(name: str, known: Collection[str], span: Span) -> None:
    if name in known:
        raise RulesError(f'"{name}" is written twice', span)
