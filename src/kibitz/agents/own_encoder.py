"""A user's function of a view, as an encoder."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kibitz.agents import own_code
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View

UNIT = 1000  # what a feature of 1 is written as
Encode = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p)


class OwnEncoder:
    """Calls a user's encoder and checks its output. It sees only views, so no secrets."""

    def __init__(self, function: Callable[[View], ArrayLike], game: Game, name: str = "") -> None:
        self._function = function
        self.name = name or getattr(function, "__name__", type(function).__name__)
        opening = game.start(seed=0)
        self.shape = self._numbers(opening.view(opening.seat or 0)).shape

    def _numbers(self, view: View) -> NDArray[np.float32]:
        given = self._function(view)
        try:
            found = np.array(given, np.float32, ndmin=1)
        except (TypeError, ValueError, OverflowError):
            found = np.zeros(0, np.float32)
        if not found.size or not np.isfinite(found).all():
            raise KibitzError(
                f"the encoder {self.name} should give an array of finite numbers, not {given!r:.80}"
            )
        return found

    def __call__(self, view: View) -> NDArray[np.float32]:
        found = self._numbers(view)
        if found.shape != self.shape:
            raise KibitzError(
                f"the encoder {self.name} gave the shape {self.shape} at first, "
                f"and now {found.shape}; it should always give the same"
            )
        return found


class EncoderCallback:
    """Lets compiled self-play call a user's encoder by address. Its views have no events."""

    def __init__(self, function: Callable[[View], ArrayLike], game: Game, name: str) -> None:
        self._game = game
        with own_code.blamed("the encoder"):
            self._own = OwnEncoder(function, game, name)
        self.features = tuple(f"{self._own.name}[{n}]" for n in range(np.prod(self._own.shape)))
        self._callback, self._lock = Encode(self._encode), threading.Lock()
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def _encode(self, state: int, seat: int, out: int) -> int:
        points = self._game.entry_points
        try:
            view = self._game.view_of(ctypes.string_at(state, points.state_bytes), seat)
            with self._lock, own_code.blamed(f"the encoder {self._own.name}"):
                numbers = self._own(view)
        except KibitzError as error:  # ctypes would only print it
            return points.code_for(str(error))
        whole = (numbers.astype(np.float64) * UNIT).round().clip(-(2**31), 2**31 - 1)
        ctypes.memmove(out, whole.astype(np.int32).tobytes(), 4 * whole.size)
        return 0
