"""A whole transcription. The names of its files are checked before the model is asked."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.lab.csv_files import must_be_new
from kibitz.seats.chat import connect
from kibitz.studio.transcribe import prompt, sources
from kibitz.studio.transcribe.drafting import RulesDraft, drafts
from kibitz.writing import write_new

_TO_WRITE_A_GAME = 900  # seconds


class Transcription:
    def __init__(self, manual: Path, box: Path | None = None) -> None:
        text = sources.read_manual(manual)
        self._name = re.sub(r"\W+", "_", manual.stem).strip("_").lower() or "game"
        self._box = sources.read_components(box) if box else None
        self.prompt = prompt.first(text, self._box)

    def run(
        self, model: str | None, out: Path | None, rounds: int, progress: Callable[[str], None]
    ) -> tuple[RulesDraft, Path | None]:
        """Ask for drafts until one passes. Gives the last, and its file if any reply had rules."""
        if not (model := model or os.environ.get("KIBITZ_LLM_MODEL")):
            raise KibitzError("name a model with --model, or print the prompt with --prompt-only")
        chat = connect(model.removeprefix("llm:"), timeout=_TO_WRITE_A_GAME)[0]
        rules, made = out or Path(f"{self._name}.grim"), list[RulesDraft]()
        if rules.suffix != ".grim":  # so that a reply is never taken for Python
            raise KibitzError(f"--out should end in .grim, as {rules.stem}.grim does")
        notes, tables = rules.with_suffix(".assumptions.md"), self._tables_beside(rules)
        must_be_new(rules, notes, *tables)
        try:
            for draft in drafts(chat, self.prompt, rules.name, self._box, rounds):
                made.append(draft)
                first_error = draft.errors.partition("\n")[0]
                progress(f"Round {len(made)}: {first_error or 'it passes'}")
        finally:  # a draft is kept even if the server then fails, or Ctrl-C comes
            if last := next((each for each in reversed(made) if each.rules), None):
                write_new(rules, last.rules.encode(errors="replace"))
                write_new(notes, last.notes(rules.name).encode(errors="replace"))
                for path, content in tables.items():
                    if path.name in last.rules:
                        write_new(path, content)
                progress(f"Wrote {rules} and {notes}")
        return replace(last or made[-1], rounds=len(made)), rules if last else None

    def _tables_beside(self, rules: Path) -> dict[Path, bytes]:
        """The card table to copy, since rules can read only what is beside them."""
        if not (self._box and self._box.table):
            return {}
        copy, content = rules.with_name(self._box.table.name), self._box.table.read_bytes()
        return {} if copy.is_file() and copy.read_bytes() == content else {copy: content}
