"""Refusals: the errors that clients are sent, in words that give no secret away."""

from __future__ import annotations

import json
import logging
from pathlib import Path
from typing import Any

from kibitz.errors import IllegalMove, KibitzError, RulesError

log = logging.getLogger("kibitz.server")

Json = dict[str, Any]

encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode

_STATUSES = {
    **{"malformed": 400, "forbidden": 403, "not_found": 404, "stale": 409, "not_now": 409},
    **{"too_large": 413, "illegal": 422, "rules": 422, "too_fast": 429, "too_many": 429},
    "failed": 500,
}


class Refusal(KibitzError):
    def __init__(self, code: str, reason: str, for_host: str | None = None) -> None:
        """`for_host` is a fuller reason, which may quote the rules file."""
        super().__init__(reason)
        self.code, self.status, self.for_host = code, _STATUSES[code], for_host

    def __reduce__(self) -> tuple[type[Refusal], tuple[str, str, str | None]]:
        return type(self), (self.code, str(self), self.for_host)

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
        place = where_and_why(error)
        failed = f"The rule at {place[0]} failed: {place[1]}." if place else None
        return Refusal("rules", failed or "A rule failed; the host's terminal says why.")
    if isinstance(error, KibitzError):
        return Refusal("illegal", str(error))
    log.error("a bug in Kibitz", exc_info=error)
    return Refusal("failed", "The server could not do that; the host's terminal says why.")


def where_and_why(error: RulesError) -> tuple[str, str] | None:
    """The file and line of a mistake, and what players may be told of it.

    The later problems give the seed and every move, and a Python exception may quote a hand.
    """
    problem = error.problems[0]
    if problem.span is None:
        return None
    file = Path(problem.span.file)
    why = "the host's terminal says why" if file.suffix.lower() == ".py" else problem.message
    return f"{file.name}:{problem.span.line}", why
