"""Asking a model for a rules file until one passes the checks. No reply is run as code."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.runtime.checks import verdict
from kibitz.seats.chat import Chat
from kibitz.seats.conversation import Conversation, Exchange
from kibitz.studio.design import Design
from kibitz.studio.pages import MARKDOWN, escaped
from kibitz.studio.transcribe import prompt
from kibitz.studio.transcribe.sources import ComponentList

_MOST_FED_BACK = 8000  # characters of errors
_START = re.compile(r"^ *grim *:", re.MULTILINE)
_HEADING = re.compile(r"(?im)^(?![-*+] |\s)[^\n]{0,40}?\bassumptions\b(?:[^\n:]*:)?[*_ ]*")


@dataclass(frozen=True)
class RulesDraft:
    rules: str  # "" if the reply held none
    assumptions: list[str]
    errors: str = ""
    doubts: list[str] = field(default_factory=list)  # that random play could not settle
    rounds: int = 1  # that the whole transcription took

    def to_json(self, file: Path | None) -> dict[str, object]:
        found = {"assumptions": self.assumptions, "doubts": self.doubts, "errors": self.errors}
        return {"ok": not self.errors, "file": file and str(file), "rounds": self.rounds, **found}

    def notes(self, name: str) -> str:
        """The assumptions as a design note, in which each is an open question."""
        questions = [f"  - '{text.replace(chr(39), 2 * chr(39))}'" for text in self.assumptions]
        head = ["---", "title: Assumptions to confirm", *["questions:"] * bool(questions)]
        body = [f"A language model wrote {escaped(name)}. Passing its checks does not show that it"]
        body += ["follows the manual: confirm any assumptions above, and play the game."]
        body += ["", *(f"- {escaped(doubt)}" for doubt in self.doubts)] * bool(self.doubts)
        if self.errors:
            body += ["", "The last draft does not pass:", ""]
            body += [f"    {line}" for line in self.errors.splitlines()]
        return "\n".join([*head, *questions, "---", "", *body, ""])


def drafts(
    chat: Chat, opening: str, name: str, box: ComponentList | None, rounds: int
) -> Iterator[RulesDraft]:
    """Yield drafts until one passes. Only the latest is sent back, to keep the context small."""
    conversation, corrections = Conversation(chat, opening), list[Exchange]()
    for _ in range(rounds):
        reply = conversation.reply(corrections)
        draft = checked(reply.text, name, box)
        if reply.unfinished:
            draft = replace(draft, errors=f"the reply {reply.explained}\n{draft.errors}".strip())
        yield draft
        if not draft.errors:
            return
        corrections = [Exchange(reply.text, prompt.corrections(draft.errors[:_MOST_FED_BACK]))]


def checked(reply: str, name: str, box: ComponentList | None) -> RulesDraft:
    rules, assumptions = _parts(reply)
    if not rules:
        return RulesDraft("", [], 'the reply has no rules file, which starts with "grim: 1"')
    with tempfile.TemporaryDirectory() as folder:
        if box and box.table:
            shutil.copyfile(box.table, Path(folder, box.table.name))
        (path := Path(folder, name)).write_bytes(rules.encode(errors="replace"))
        errors, doubts = _faults(path)
    doubts += ["The model did not list its assumptions."] * (assumptions is None)
    return RulesDraft(
        rules, assumptions or [], "\n".join(errors).replace(folder + os.sep, ""), doubts
    )


def _faults(path: Path) -> tuple[list[str], list[str]]:
    try:
        report = verdict.check(Design.load(path).games)
    except KibitzError as error:
        return [str(error)], []
    errors = [str(problem) for failure in report.failures for problem in failure.problems]
    doubts = [f"In random play, {name} never fired." for name, _ in report.never_fired]
    for each in report.outcomes:
        stopped = f"With {each.players} players, {each.cut_off} of {each.games} random games"
        if each.cut_off == each.games:
            errors.append(f"{stopped} were cut off by the move cap; the game has to end")
        elif each.cut_off:
            doubts.append(f"{stopped} were cut off by the move cap.")
    return errors, doubts + [f"{each.message}." for each in report.warnings]


def _parts(reply: str) -> tuple[str, list[str] | None]:
    """Split a reply into its rules and its assumptions, which are None if it has no such list."""
    fences = (token for token in MARKDOWN.parse(reply) if token.type == "fence")
    files = [token for token in fences if _START.search(token.content)]
    start, heading = _START.search(reply), _HEADING.search(reply)
    if files and files[-1].map:
        lines, (first, last) = reply.split("\n"), files[-1].map
        rules, after = files[-1].content, "\n".join(lines[last:])
        prose = after if _HEADING.search(after) else "\n".join(lines[:first])
    else:
        end = heading.start() if heading and start and heading.start() > start.start() else None
        rules, prose = reply[start.start() : end].strip() + "\n" if start else "", reply
    if not (heading := _HEADING.search(prose)):
        return rules, None
    said = (t.content for t in MARKDOWN.parse(prose[heading.end() :]) if t.type == "inline")
    texts = (" ".join(filter(str.isprintable, text.split())) for text in said)
    return rules, [text for text in texts if text.strip(" .").lower() not in ("", "none")]
