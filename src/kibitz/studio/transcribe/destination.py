"""The files that a transcription writes. Their names are checked before the model is asked."""

from __future__ import annotations

import re
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.lab.csv_files import must_be_new
from kibitz.studio.transcribe.drafting import RulesDraft
from kibitz.studio.transcribe.sources import ComponentList
from kibitz.writing import write_new


class Destination:
    def __init__(self, manual: Path, box: ComponentList | None, out: Path | None) -> None:
        name = re.sub(r"\W+", "_", manual.stem).strip("_").lower() or "game"
        self.rules = out or Path(f"{name}.grim")
        if self.rules.suffix != ".grim":  # so that a reply is never taken for Python
            raise KibitzError(f"--out should end in .grim, as {self.rules.stem}.grim does")
        self.notes = self.rules.with_suffix(".assumptions.md")
        self._tables: dict[Path, bytes] = {}  # rules can read only what is beside them
        if box and box.table:
            copy, content = self.rules.with_name(box.table.name), box.table.read_bytes()
            if not copy.is_file() or copy.read_bytes() != content:
                self._tables[copy] = content
        must_be_new(self.rules, self.notes, *self._tables)

    def write(self, draft: RulesDraft) -> None:
        write_new(self.rules, draft.rules.encode(errors="replace"))
        write_new(self.notes, draft.notes(self.rules.name).encode(errors="replace"))
        for path, content in self._tables.items():
            if path.name in draft.rules:
                write_new(path, content)
