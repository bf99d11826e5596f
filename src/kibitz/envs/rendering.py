"""A view as the text that an environment renders."""

from __future__ import annotations

from kibitz.errors import KibitzError
from kibitz.runtime.positions import View
from kibitz.seats import text_table


def rendered(view: View, mode: str | None) -> str | None:
    """Draw a view as text, and return it or print it, as the mode says."""
    if mode is None:
        raise KibitzError('to render, make the environment with render_mode="ansi" or "human"')
    if view.seat is None:
        standing = f"Over: {text_table.result(view.returns, cut_off=view.cut_off)}"
    else:
        standing = f"p{view.seat + 1} to play"
    text = "\n".join([*text_table.draw(view), standing])
    if mode == "ansi":
        return text
    print(text)
    return None
