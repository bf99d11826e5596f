"""A problem that a gate found in a project, with its place and its fix."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from kibitz.errors import Problem, Span


@dataclass(frozen=True, order=True)
class Fault:
    file: str
    line: int  # a table's row
    message: str
    fix: str

    @staticmethod
    def at(place: Span | Path, message: str, fix: str) -> Fault:
        """A fault at a span, or on a file's first line."""
        if isinstance(place, Path):
            return Fault(str(place), 1, message, fix)
        return Fault(place.file, place.line, message, fix)

    @staticmethod
    def of(problem: Problem, file: Path, fix: str) -> Fault:
        return Fault.at(problem.span or file, problem.message, fix)
