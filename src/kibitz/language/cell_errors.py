"""Errors for the cells that a rule cannot read as it needs to, and how to mend them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from kibitz.errors import Problem, RulesError
from kibitz.language.headings import in_expression
from kibitz.language.nodes import Text
from kibitz.language.tables.card_table import MAX_PROBLEMS, ParsedTable
from kibitz.language.tables.options import Settings

BadCells = Sequence[tuple[Text, ParsedTable | None]]  # each with the table of its component

CONDITION = re.compile(r"[<>=]=|[<>]")
_FORMULA = re.compile(r"\b(count|sum|min|max)\(|[a-z]\.count\b")


def not_numbers(name: str, bad: BadCells) -> RulesError:
    """The error for cells such as `5*`, `X` or `3 gold` in a column that must be numbers."""

    def number_in(text: str) -> str:
        text = re.sub(r"\A([0-9.]+)-\Z", r"-\1", text)
        found = re.search(r"-?[0-9]{1,9}(?:\.[0-9]{1,3})?", text)
        return found[0] if found else "0"

    fault = f'is not a number, as the rules need under "{name}"'
    if any(_FORMULA.search(cell.value) for cell, _ in bad):
        fix = f'to have them worked out, give the component "formulas: {in_expression(name)}"'
        return _listing(name, bad, fault, fix)
    return _listing(name, bad, fault, "type a number in each", number_in)


def not_truths(name: str, bad: BadCells) -> RulesError:
    """The error for cells that a rule tests, but that say neither yes nor no."""
    fault = f'is text, but a rule tests "{name}" as true or false'
    if condition := next(filter(CONDITION.search, (cell.value for cell, _ in bad)), ""):
        fix = (
            "a condition in a cell is not worked out; write it as a step, such as "
            f'"if {condition}: ...", list the column under "effects", and "run" it'
        )
        return _listing(name, bad, fault, fix)
    fix = f'type Y or N in each, or test for any text with ".{in_expression(name)} is not none"'
    return _listing(name, bad, fault, fix, lambda _: "yes")


def _listing(
    name: str, bad: BadCells, fault: str, fix: str, new: Callable[[str], str] | None = None
) -> RulesError:
    cells = list({cell.span: cell for cell, _ in bad}.values())
    problems = [Problem(f'"{cell.value}" {fault}', cell.span) for cell in cells[:MAX_PROBLEMS]]
    if rest := ", ".join(cell.span.cell or str(cell.span) for cell in cells[MAX_PROBLEMS:]):
        fix = f"the same goes for {rest}; {fix}"
    for table in dict.fromkeys(table for _, table in bad):
        if table and name in table.properties:
            own = (cell for cell, source in bad if source is table)
            changes: Settings = {c.span.text: new(c.value) for c in own if new and c.span.cell}
            advice = table.options.advice({"replace": {table.label(name): changes}})
            more = f"; or to leave the sheet as it is, {advice}" if changes else ""
            problems.append(Problem(fix + more, table.options.file.span))
    return RulesError(problems)
