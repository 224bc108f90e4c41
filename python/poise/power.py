"""The simulator of sleep policies."""

import json
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._settings import StrPath

#: Those that simulate() compares by default.
POLICIES: tuple[str, ...] = _core.SLEEP_POLICIES


def simulate(
    trace: StrPath | ArrayLike,
    device: StrPath,
    policies: str | Sequence[str] = POLICIES,
    *,
    durations_s: ArrayLike = 0,
    time_unit: str = "",
    **limits: float | None,
) -> dict[str, Any]:
    """Compare sleep policies on a trace, and return what `poise power simulate --json` prints.

    Args:
        trace: A file in any format that the program reads, or the requests' times in seconds.
        device: A name from `poise power devices`, or a device file.
        policies: Their names.
        durations_s: With times, how long each request or all of them take.
        time_unit: For a file that does not say.
        limits: `timeout_s`, `max_latency_s`, `cycles_per_day` and `delay_price_w`.
    """
    settings = _simulation([policies] if isinstance(policies, str) else policies, limits)
    source = _trace(trace, durations_s, time_unit)
    return dict(json.loads(_core.simulate(source, _device(device), settings)))


def _device(device: StrPath) -> str:
    return device if isinstance(device, str) else os.path.abspath(device)  # noqa: PTH100


def _trace(
    trace: StrPath | ArrayLike, durations_s: ArrayLike = 0, time_unit: str = ""
) -> _core.Trace:
    if isinstance(trace, str | os.PathLike):
        return _core.Trace.of_file(trace, time_unit)
    times = np.array(trace, np.float64)
    if times.ndim != 1 or np.asarray(trace).dtype.kind in "mM":
        raise _core.InputError("a trace is a file, or one row of times as plain seconds")
    return _core.Trace.of_arrays(times, np.full_like(times, durations_s))


def _simulation(policies: Sequence[str], limits: dict[str, float | None]) -> _core.Simulation:
    settings = _core.Simulation(policies)
    for name, value in limits.items():
        if not hasattr(settings, name):
            raise TypeError(f"unexpected keyword argument '{name}'")
        if value is None:
            continue
        if not (0 <= value <= 1e9 or (name == "cycles_per_day" and value > 0)):
            raise _core.InputError(f"{name} must be from 0 to 10^9, not {value}")
        setattr(settings, name, value)
    return settings
