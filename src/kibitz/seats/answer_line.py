"""Finding the move that a model settled on, among those that it only talked about."""

from __future__ import annotations

import contextlib
import json
import re

from kibitz.errors import IllegalMove
from kibitz.runtime.positions import View
from kibitz.runtime.typed_text import folded
from kibitz.seats.base import Decision
from kibitz.seats.outside import read_move

# "MOVE: b2" at the start of a line or of a sentence, in any Markdown.
_MARKED = re.compile(
    r"(?:^|[.!] )[\s>#*_`\"{-]{0,8}(?:(?:my|final|chosen) ){0,2}move[*_`\" ]{0,3}:[\s*]*(.*)",
    re.IGNORECASE,
)
_WRAPPING = "`*\"'.<>}$ "
_SECOND_THOUGHTS = re.compile(
    r"\?|n['\u2019]t\b|\b(?:no|not|cannot|never|wait|hmm+|oops|sorry|but|however|actually|instead"
    r"|rather|better|worse|bad|weak|wrong|illegal|invalid|mistake|blunder|los[eit]\w*|reject\w*"
    r"|avoid\w*|reconsider\w*|again|another|other|if|would)\b",
    re.IGNORECASE,
)
_NO_ANSWER = "Your reply does not end with your move."


def move_in(reply: str, view: View) -> Decision:
    """The move on a finished reply's answer line. Where there is any doubt, `IllegalMove`.

    That is the last line marked `MOVE:`, unless what follows it may take it back. With no such
    line it is the last line, or the `move` of a reply in JSON.
    """
    lines = [line.strip() for line in reply.splitlines()]
    lines = [line for line in lines if line and not line.startswith("```")]
    with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError):
        move = json.loads(" ".join(lines))["move"]
        lines = [f"MOVE: {move if isinstance(move, str) else json.dumps(move)}"]
    marked = [(n, found[1]) for n, line in enumerate(lines) if (found := _MARKED.search(line))]
    if not marked:
        # After a heading, the last line is an item of a list: "Moves to avoid:", say.
        if not lines or (len(lines) > 1 and lines[-2].rstrip("*").endswith(":")):
            raise IllegalMove(_NO_ANSWER)
        return _read(lines[-1], view)
    number, written = marked[-1]
    after = lines[number + 1 :]
    if not written and after:
        written, *after = after
    decision = _read(written, view)
    if _may_take_back(" ".join(after), decision, view):
        raise IllegalMove(_NO_ANSWER)
    return decision


def _read(written: str, view: View) -> Decision:
    try:
        return read_move(view, written)
    except IllegalMove:
        return read_move(view, written.strip(_WRAPPING))


def _may_take_back(remark: str, decision: Decision, view: View) -> bool:
    """Whether a remark has second thoughts, or a word of some other move."""
    if not remark:
        return False
    offered = " ".join(answer["name"] for answer in (view.question or {})["answers"])
    others = (_words(offered) | _words(" ".join(view.game.answer_names))) - _words(decision.move)
    return bool(_SECOND_THOUGHTS.search(remark) or others & _words(remark))


def _words(text: str) -> set[str]:
    """The words of a text, folded. A cell ends a word, so "e2e4" is two."""
    return set(re.findall(r"[^\W\d]+\d*|\d+", folded(text)))
