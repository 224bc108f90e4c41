"""A policy file in memory, which takes observations as NumPy users have them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

History = NDArray[np.float32]


class Policy:
    def __init__(self, data: bytes, origin: str, shape: tuple[int, ...] | None) -> None:
        """`shape` is that of one observation, where an environment tells it."""
        self.data = data
        self.native = _core.Policy(data, origin)
        self.settings = self.native.settings().resolved()
        self.past_actions: int = self.settings["episode.past_actions"]
        numbered = self.settings.get("external.states", 0) > 0
        self._shape = () if numbered else shape or (len(self.settings["learn.ranges"]),)
        self._size = math.prod(self._shape)

    def act(
        self, observation: ArrayLike, state: History | None, episode_start: ArrayLike | None
    ) -> tuple[Any, History | None]:
        try:
            values = np.asarray(observation, np.float32, "C")
        except (TypeError, ValueError) as error:
            raise _core.InputError(
                f"expected numbers, not {observation!r:.80}; reset() gives (observation, info), "
                "and an observation made of parts needs the learner to have its env"
            ) from error
        if values.shape == self._shape and not self.past_actions:
            return np.int64(self.native.act(values)), None

        rows = self._rows_in(values.shape)
        history = np.zeros((*rows, self.past_actions), np.float32)
        if state is not None and self.past_actions:
            history[...] = state
            history[np.broadcast_to(np.asarray(episode_start, bool), rows)] = 0
        actions = np.empty(rows, np.int64)
        self.native.act_in_rows(values, history, actions)
        return actions[()], history if self.past_actions else None

    def _rows_in(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """(count,) for a batch, and () for one observation."""
        if shape == self._shape:
            return ()
        if (len(shape) > 1 or not self._shape) and math.prod(shape[1:]) == self._size:
            return shape[:1]
        if math.prod(shape) == self._size:
            return ()
        raise _core.InputError(
            f"expected an observation of shape {self._shape} or a batch of them, not {shape}"
        )
