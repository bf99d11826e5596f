"""Making the vector environment, with its games on the CPU or on a GPU."""

from __future__ import annotations

from collections.abc import Mapping

from kibitz.envs import options as given
from kibitz.envs.coding import Coding
from kibitz.envs.cpu_vector import BatchEnv
from kibitz.errors import KibitzError

MOST_GAMES = 1 << 20


def vector_env(
    game: given.GameSpec,
    num_envs: int,
    *,
    opponent: str | None = None,
    encoder: str = "rules",
    strict: bool = False,
    players: int | None = None,
    numbers: Mapping[str, object] | None = None,
    render_mode: str | None = None,
    device: str = "cpu",
) -> BatchEnv:
    """Make a vector environment of `num_envs` games.

    The caller plays every seat, or with `opponent="random"` one seat drawn for each game.
    With `device="cuda"` the games are on the GPU, and torch tensors take the place of arrays.
    """
    if device not in ("cpu", "cuda"):
        raise KibitzError(f'the device should be "cpu" or "cuda", not {device!r}')
    mode = given.checked_render_mode(render_mode)
    num_envs = given.whole_number(num_envs, "num_envs", 1, MOST_GAMES)
    instead = "put gym_env in gymnasium.vector.SyncVectorEnv"
    if opponent not in (None, "random"):
        raise KibitzError(f'the opponent here is "random" or None; for {opponent!r}, {instead}')
    if callable(encoder):
        raise KibitzError(f"this runs no Python for each game; for your own encoder, {instead}")
    loaded = given.loaded(game, players, numbers)
    loaded.need_rules("vector_env")
    kind = BatchEnv
    if device == "cuda":
        from kibitz.envs.gpu_vector import GpuEnv  # it brings in PyTorch

        kind = GpuEnv
    return kind(Coding(loaded, encoder), num_envs, opponent is not None, strict, mode)
