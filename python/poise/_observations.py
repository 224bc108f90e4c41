"""Observations made of parts, as the one number or the one row that a learner takes."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from . import _core

Space = spaces.Space[Any]
#: Past this, a network could not take each state as an input of its own.
_MOST_STATES = 8176


class Joined:
    """Numbers the states of a small, finite space, the last part fastest. Flattens any other."""

    def __init__(self, original: Space) -> None:
        if not original.is_np_flattenable:
            raise _core.InputError(f"observations must have a fixed size, unlike {original}")
        self._original = original
        self._sizes = _sizes(original)
        states = math.prod(self._sizes)
        self._numbered = 1 < states <= _MOST_STATES
        self.space: Space = (
            spaces.Discrete(states) if self._numbered else spaces.flatten_space(original)
        )

    def __call__(self, observation: Any) -> Any:
        try:
            if not self._numbered:
                return spaces.flatten(self._original, observation)
            return np.ravel_multi_index(_digits(self._original, observation), self._sizes)
        except (LookupError, TypeError, ValueError) as error:
            raise _core.InputError(
                f"expected one observation of {self._original}, not {observation!r:.80}"
            ) from error


def _sizes(space: Space) -> list[int]:
    """How many values each part has; 0 for one that is not finite."""
    if isinstance(space, spaces.Discrete):
        return [int(space.n)]
    if isinstance(space, spaces.MultiDiscrete):
        return [int(size) for size in space.nvec.flat]
    if isinstance(space, spaces.MultiBinary):
        return [2] * math.prod(space.shape)
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = space.values() if isinstance(space, spaces.Dict) else space.spaces
        return [size for part in parts for size in _sizes(part)]
    return [0]


def _digits(space: Any, value: Any) -> list[int]:
    if isinstance(space, spaces.Discrete):
        return [value - space.start]
    if isinstance(space, spaces.Dict):
        return [digit for key, part in space.items() for digit in _digits(part, value[key])]
    if isinstance(space, spaces.Tuple):
        return [digit for pair in zip(space.spaces, value, strict=True) for digit in _digits(*pair)]
    return list(np.ravel(np.subtract(value, getattr(space, "start", 0))))
