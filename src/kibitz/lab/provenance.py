"""Where a figure came from, and the command that gives it again."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz import shell
from kibitz.arena.command_words import game_words
from kibitz.runtime.game import Game

COLUMNS = ("bots", "seed", "fingerprint", "command")  # of `Provenance.cells`


def name_bots(specs: Sequence[str]) -> str:
    """Name the bots for a sentence: "random in every seat", or "p1 mcts:64, p2 random"."""
    if len(set(specs)) == 1:
        return specs[0] + " in every seat" * (len(specs) > 1)
    return ", ".join(f"p{seat} {spec}" for seat, spec in enumerate(specs, 1))


@dataclass(frozen=True)
class Provenance:
    command: str
    game: str
    players: int
    fingerprint: str
    seed: int | None  # None where nothing was dealt, as in reading records
    bots: tuple[str, ...]

    @staticmethod
    def of(
        name: str,
        game: Game,
        seed: int | None,
        bots: Sequence[str],
        *words: str,
        changes: Mapping[str, str] | None = None,
    ) -> Provenance:
        """Describe a command. `words` are its options, but for the game's own and the seed."""
        seeded = [] if seed is None else ["--seed", str(seed)]
        command = shell.join(["kibitz", name, *game_words(game, changes), *words, *seeded])
        return Provenance(command, game.name, game.players, game.fingerprint, seed, tuple(bots))

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"bots": list(self.bots)}

    def cells(self) -> list[object]:
        """The cells that end each row of a CSV file, since rows get copied elsewhere."""
        return [name_bots(self.bots), self.seed, self.fingerprint, self.command]

    def lines(self) -> list[str]:
        return [f"Rules {self.fingerprint}. To reproduce: {self.command}"]
