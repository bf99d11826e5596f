"""Any game as a PettingZoo, a Gymnasium or a native vector environment."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kibitz.envs.aec import aec_env
    from kibitz.envs.single import gym_env
    from kibitz.envs.vector import vector_env

__all__ = ["aec_env", "gym_env", "vector_env"]

# Imported at first use: each brings in a library that the others can do without.
_HOMES = {"aec_env": "aec", "gym_env": "single", "vector_env": "vector"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kibitz.envs' has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
