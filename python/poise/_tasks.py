"""Whatever a user gives as an environment, in the form that the core takes."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from . import _core
from ._observations import Joined
from ._settings import StrPath

GymEnv = gym.Env[Any, Any]
EnvLike = GymEnv | StrPath | Callable[[], GymEnv]


@dataclass(frozen=True)
class Task:
    """A built-in task by its name, or else an environment that is supplied."""

    built_in: str | None = None
    supplied: _core.Supplied | None = None
    env: GymEnv | None = None
    joined: Joined | None = None

    @property
    def shape(self) -> tuple[int, ...] | None:
        """Of one observation, where that is known."""
        if self.joined is not None:
            return self.joined.space.shape
        return None if self.env is None else self.env.observation_space.shape

    def settings_with(self, given: _core.Settings) -> _core.Settings:
        """Every setting that a new run on it needs."""
        if self.supplied is not None:
            return self.supplied.settings_with(given)
        return given + _core.Settings({"env": self.built_in})

    def for_policy(self, settings: _core.Settings) -> "Task":
        """This task as a policy with those settings can play it; InputError if it cannot."""
        if self.supplied is not None:
            self.supplied.check(settings)
            return self
        env = settings.resolved()["env"]
        if env == "external" and self.built_in in gym.registry:
            return task_of(gym.make(self.built_in)).for_policy(settings)
        if env != self.built_in:
            raise _core.InputError(f"the policy is not for {self.built_in}")
        return self


def task_of(env: EnvLike) -> Task:
    if isinstance(env, os.PathLike) or (isinstance(env, str) and _core.names_a_plugin(env)):
        return Task(supplied=_core.Supplied.from_plugin(env))
    if isinstance(env, str):
        if env in _core.BUILT_IN:
            return Task(built_in=env)
        env = gym.make(env)
    elif callable(env):
        env = env()
    if not isinstance(env, gym.Env):
        raise TypeError(
            f"expected one gymnasium.Env, its id or a library's path, not {type(env).__name__}"
        )
    if isinstance(env.observation_space, spaces.Discrete | spaces.Box):
        return Task(supplied=_supply(env), env=env)
    joined = Joined(env.observation_space)
    plain = gym.wrappers.TransformObservation[Any, Any, Any](env, joined, joined.space)
    return Task(supplied=_supply(plain), env=env, joined=joined)


def _supply(env: GymEnv) -> _core.Supplied:
    actions, observations, spec = env.action_space, env.observation_space, env.spec
    if not isinstance(actions, spaces.Discrete):
        raise _core.InputError(
            f"actions must be Discrete, not {actions}; gymnasium.wrappers.DiscretizeAction or an "
            "ActionWrapper can offer a choice among them"
        )
    declared: dict[str, Any] = {
        "env": "external",
        "external.name": spec.id if spec else type(env.unwrapped).__name__,
        "external.actions": actions.n,
        "external.first_action": actions.start,
    }
    low, high = [], []
    if isinstance(observations, spaces.Discrete):
        declared["external.states"] = observations.n
        declared["external.first_state"] = observations.start
    elif isinstance(observations, spaces.Box):
        declared["external.observations"] = observations.low.size
        low = np.ravel(observations.low).astype(float).tolist()
        high = np.ravel(observations.high).astype(float).tolist()
    if spec and spec.max_episode_steps:
        declared["episode.time_limit"] = spec.max_episode_steps
    target = spec.reward_threshold if spec else None
    return _core.Supplied.from_gymnasium(env, _core.Settings(declared), target, low, high)
