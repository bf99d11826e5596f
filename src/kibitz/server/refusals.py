"""Saying no to a client, in words that give nothing away."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Any

from kibitz.errors import IllegalMove, KibitzError, RulesError

log = logging.getLogger("kibitz.server")

Json = dict[str, Any]

_STATUSES = {
    **{"malformed": 400, "forbidden": 403, "not_found": 404, "stale": 409, "not_now": 409},
    **{"too_large": 413, "illegal": 422, "rules": 422, "too_fast": 429, "too_many": 429},
    "failed": 500,
}


class Refusal(KibitzError):
    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code, self.status = code, _STATUSES[code]

    def to_json(self) -> Json:
        return {"code": self.code, "reason": str(self)}


def refusal_for(error: Exception) -> Refusal:
    """What a client may hear of any failure. The rest is for the host's terminal."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, IllegalMove):
        return Refusal("illegal", str(error))
    if isinstance(error, RulesError):
        log.error("a rule failed: %s", error)
        return Refusal("rules", _failed_rule(error))
    if isinstance(error, KibitzError):
        return Refusal("illegal", str(error))
    log.error("a bug in Kibitz", exc_info=error)
    return Refusal("failed", "The server could not do that; the host's terminal says why.")


def _failed_rule(error: RulesError) -> str:
    """The later problems give the seed and every move, and a Python exception may quote a hand."""
    problem = error.problems[0]
    if problem.span is None:
        return "A rule failed; the host's terminal says why."
    file = Path(problem.span.file)
    why = "the host's terminal says why" if file.suffix.lower() == ".py" else problem.message
    return f"The rule at {file.name}:{problem.span.line} failed: {why}."
