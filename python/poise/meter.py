"""The energy meter, as a context manager."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._settings import StrPath


class Meter:
    """Measures the time, memory and energy of a `with` block, as `poise measure` does a command's.

        with poise.Meter() as meter:
            model.learn()
        print(meter)

    A figure that no sensor gives is None, never 0.
    """

    def __init__(
        self,
        *,
        interval_s: float = 0.1,
        rails: Sequence[str] = (),
        gpus: bool = True,
        idle_s: float = 0,
        telemetry: StrPath | None = None,
    ) -> None:
        """Find the sensors.

        Args:
            interval_s: Between samples.
            rails: The power rails to add up; by default the best that there are.
            gpus: Whether GPUs count.
            idle_s: Measure idle power for this long first, and also give figures net of it.
            telemetry: A CSV file for the samples.
        """
        self._meter = _core.Meter(interval_s, rails, gpus, idle_s)
        self._telemetry = telemetry or ""
        self._running = False
        self._last: tuple[dict[str, Any], str] | None = None

    def __enter__(self) -> "Meter":
        if self._running:
            raise RuntimeError("this meter is already running")
        self._meter.start(self._telemetry)
        self._running = True
        return self

    def __exit__(self, *_: object) -> None:
        self._running = False
        self._last = self._meter.stop()

    def __str__(self) -> str:
        return self._reading()[1].rstrip()

    @property
    def cost(self) -> dict[str, Any]:
        """Every figure, as `poise measure --json` gives them. Within the block, those so far."""
        return self._reading()[0]

    @property
    def seconds(self) -> float:
        """By the wall clock."""
        return float(self.cost["seconds"])

    @property
    def energy_j(self) -> float | None:
        """Of all that `cost["scope"]` names."""
        energy: float | None = self.cost["energy_j"]
        return energy

    def _reading(self) -> tuple[dict[str, Any], str]:
        reading = self._meter.read() if self._running else self._last
        if reading is None:
            raise RuntimeError("nothing has been measured yet; use the meter in a `with` block")
        return reading
