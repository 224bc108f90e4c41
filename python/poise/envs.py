"""Poise's own tasks as Gymnasium environments. The simulators are those of the program."""

import math
import operator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike, NDArray

from . import _core, power
from ._settings import StrPath, settings_of

Observation = NDArray[np.float32]
Info = dict[str, Any]


class RigEnv(gym.Env[Observation, Any], EzPickle):
    """A pole on a cart. It observes the angle, angular velocity, position and velocity.

    The keywords are the `rig` settings, such as `rod_length_m=0.6` or `delay_s=[0, 0.02]`, and
    `time_limit`.
    """

    def __init__(self, task: str = "rig", render_mode: None = None, **settings: Any) -> None:
        EzPickle.__init__(self, task, **settings)
        given = settings_of({"env": task, **settings})
        resolved = given.resolved()
        self._simulator = _core.RigSimulator(given)
        # Wide enough for whatever the last step of a fall can reach.
        bound = 100 * np.array(resolved["learn.ranges"], np.float32)[:, 1]
        self.observation_space = spaces.Box(-bound, bound)
        self.action_space = spaces.Discrete(resolved["rig.force_levels"])

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self._simulator.reset(int(self.np_random.integers(2**63)))
        return self._simulator.observation(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        reward, terminated, truncated = self._simulator.step(operator.index(action))
        return self._simulator.observation(), reward, terminated, truncated, {}


class SleepEnv(gym.Env[Observation, Any], EzPickle):
    """Putting an idle device to sleep. A step is one idle period and the busy period after it.

    The action picks the timeout from TIMEOUTS. The observation is the last four idle periods,
    newest first, then the last busy period, each as log10 of its length in break-evens, within
    [-3, 3]. The reward is minus the step's joules, with the price of any delay.
    """

    #: As multiples of each sleep state's break-even time.
    TIMEOUTS = (0, 0.25, 0.5, 1, 2, 4, math.inf)

    def __init__(
        self,
        trace: StrPath | ArrayLike | None = None,
        device: StrPath = "fujitsu",
        periods: int = 200,
        durations_s: ArrayLike = 0,
        render_mode: None = None,
        **limits: float | None,
    ) -> None:
        """An episode is `periods` idle periods from a random place in the trace.

        With no trace, each episode draws bursts of about five requests between long pauses. The
        other arguments are those of power.simulate().
        """
        EzPickle.__init__(self, trace, device, periods, durations_s, **limits)
        if periods < 1:
            raise _core.InputError(f"periods must be at least 1, not {periods}")
        settings = power._simulation([], limits)
        self._sleeper = _core.Sleeper(power._device(device), settings)
        self._delay_price_w = settings.delay_price_w
        self._break_even_s = self._sleeper.break_even_s()
        self._synthetic = trace is None
        self._available = (
            periods if trace is None else self._sleeper.load(power._trace(trace, durations_s))
        )
        if self._available == 0:
            raise _core.InputError("the trace has no idle period")
        self._periods = min(periods, self._available)
        self.observation_space = spaces.Box(-3, 3, (5,))
        self.action_space = spaces.Discrete(len(self.TIMEOUTS))

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        if self._synthetic:
            self._sleeper.load(power._trace(self._bursts()))
        self._sleeper.start(int(self.np_random.integers(self._available - self._periods + 1)))
        self._left = self._periods
        self._cost_j = self._sleeper.energy_j()
        self._seen = [0.0] * 5
        return np.array(self._seen, np.float32), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        if not 0 <= action < len(self.TIMEOUTS):
            raise _core.InputError(
                f"an action must be from 0 to {len(self.TIMEOUTS) - 1}, not {action}"
            )
        idle_s, busy_s, energy_j, stalled_s, wakeups = self._sleeper.step(self.TIMEOUTS[action])
        before_j, self._cost_j = self._cost_j, energy_j + self._delay_price_w * stalled_s
        self._seen = [self._scaled(idle_s), *self._seen[:3], self._scaled(busy_s)]
        self._left -= 1
        totals = {"energy_j": energy_j, "stalled_s": stalled_s, "wakeups": wakeups}
        return (
            np.array(self._seen, np.float32),
            before_j - self._cost_j,
            False,
            self._left == 0,
            totals,
        )

    def _scaled(self, seconds: float) -> float:
        return math.log10(min(max(seconds / self._break_even_s, 1e-3), 1e3))

    def _bursts(self) -> NDArray[np.float64]:
        sizes = self.np_random.integers(4, 7, self._periods)
        gaps = self.np_random.uniform(0.02, 0.3, sizes.sum())
        gaps[np.cumsum(sizes) - 1] = self.np_random.uniform(2, 8, len(sizes))
        return np.cumsum(gaps[: self._periods + 1]) * self._break_even_s


gym.register("poise/Rig-v0", "poise.envs:RigEnv")
gym.register("poise/RigStudy-v0", "poise.envs:RigEnv", kwargs={"task": "rig-study"})
gym.register("poise/Sleep-v0", "poise.envs:SleepEnv")
