"""Putting one rules file through the comparison and the general checks."""

import tempfile
import traceback
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import kibitz
from reference import engine
from reference.comparing import Disagreement, compare


@dataclass
class Outcome:
    fault: str | None = None  # what sort, which stays the same while a file is shrunk
    detail: str = ""
    tally: Counter = field(default_factory=Counter)  # answers, and games by how they ended


def try_file(text, *, games, general_checks=False):
    """Load the file and play so many games of it, up to the first fault."""
    outcome = Outcome()
    try:
        game = _load(text)
        for seed in range(games):
            ending, answers = compare(game, seed, most_answers=80)
            outcome.tally.update({ending: 1, "answers": answers})
        for failure in engine.general_checks(game, 0) if general_checks else ():
            outcome.fault, outcome.detail = f"check: {failure.test}", _told(failure.problems)
    except kibitz.RulesError as refusal:
        ending = refusal.problems[0].message.rpartition('"')[2]
        outcome.fault, outcome.detail = f"refused: {ending}", str(refusal)
    except Disagreement as disagreement:
        outcome.fault = disagreement.about
        outcome.detail = "\n".join([str(disagreement), *disagreement.__notes__])
    except Exception as crash:
        last = traceback.extract_tb(crash.__traceback__)[-1]
        outcome.fault, outcome.detail = f"crash in {last.name}", traceback.format_exc(limit=-6)
    return outcome


def _load(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "generated.grim"
        path.write_text(text, encoding="utf-8")
        return engine.load(path, fast="name: Plain" not in text)


def _told(problems):
    return "\n".join(map(str, problems))
