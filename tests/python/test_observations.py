"""Observations made of parts, and sparse rewards among numbered states."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

poise = pytest.importorskip("poise", reason="this build has no Python module")


class Quiz(gym.Env):
    """One question an episode."""

    action_space = spaces.Discrete(2)

    def __init__(self, space, answer):
        self.observation_space, self.answer = space, answer

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        self.question = self.observation_space.sample()
        return self.question, {}

    def step(self, action):
        return self.question, float(action == self.answer(self.question)), True, False, {}


def test_each_state_of_a_finite_space_is_told_apart():
    parts = spaces.Tuple([spaces.MultiDiscrete([2, 3], start=[5, -1]), spaces.MultiBinary(1)])
    space = spaces.Dict({"a": spaces.Discrete(3, start=1), "b": parts})
    env = Quiz(space, lambda seen: (seen["a"] + sum(seen["b"][0]) + seen["b"][1][0]) % 2)
    model = poise.QLearning(env, stop_when_solved=False).learn(2000)
    assert model.settings["external.states"] == 36
    loaded, bare = poise.load(model.run_folder, env), poise.load(model.run_folder)
    for number, (a, x, y, bit) in enumerate(
        itertools.product([1, 2, 3], [5, 6], [-1, 0, 1], [0, 1])
    ):
        seen = {"a": a, "b": (np.array([x, y]), np.array([bit]))}
        assert loaded.predict(seen)[0] == bare.predict(number)[0] == env.answer(seen)
    with pytest.raises(ValueError, match="expected one observation of Dict"):
        model.predict({"a": 4, "b": seen["b"]})


def test_a_space_with_real_values_is_flattened():
    space = spaces.Dict({"level": spaces.Box(-1, 1), "sign": spaces.Discrete(2)})
    env = Quiz(space, lambda seen: (seen["level"][0] > 0) == seen["sign"])
    model = poise.DQN(env, hidden=[32], average=0, stop_when_solved=False).learn(4000)
    for level, sign in itertools.product([-0.7, 0.7], [0, 1]):
        seen = {"level": np.array([level]), "sign": sign}
        assert model.predict(seen)[0] == env.answer(seen)


def test_a_space_of_no_fixed_size_is_refused():
    with pytest.raises(ValueError, match="must have a fixed size"):
        poise.DQN(Quiz(spaces.Sequence(spaces.Discrete(2)), None))


def test_a_table_keeps_looking_for_a_far_goal():
    env = gym.make("FrozenLake8x8-v1", is_slippery=False)
    model = poise.QLearning(env, explore={"steps": 1000}, max_steps=60_000).learn()
    assert model.evaluate(1)["mean_return"] == 1
