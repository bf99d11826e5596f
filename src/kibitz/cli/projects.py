"""Leaving GAME out, inside a project."""

from __future__ import annotations

import os
from typing import Any

from typer.core import TyperCommand


def game_here() -> str | None:
    from kibitz.runtime import manifest

    project = manifest.around()
    if project is None:
        return None
    # A file in the working folder could be taken for an option.
    return f"./{project.game}" if str(project.game).startswith("-") else str(project.game)


class GameCommand(TyperCommand):
    """A command whose first argument is a game."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[0]
        first, *others = (p.name for p in self.params if p.param_type_name == "argument")
        word = given.get(first or "")
        if not word:
            is_left_out = not given.get("resume") or self.name != "play"  # a record names its own
        else:
            may_be_another = bool({"spec", "specs", "ranges"} & set(others) or given.get("trace"))
            is_left_out = may_be_another and not _names_a_game(word)
        game = game_here() if is_left_out and not given.get("help") else None
        return super().parse_args(ctx, [game, *args] if game else args)


def _names_a_game(word: str) -> bool:
    """Whether a word is a game, and not a seat, a range or a move."""
    from kibitz.runtime import shelf

    is_seat = word.startswith(("cmd:", "gtp:", "uci:", "policy:"))
    is_file = word.lower().endswith((".grim", ".py")) and not is_seat
    return is_file or word in shelf.games() or os.path.exists(word)
