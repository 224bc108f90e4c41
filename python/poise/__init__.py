"""Reinforcement learning that trains on the device that runs it, and says what that cost.

    model = poise.DQN("LunarLander-v3").learn()
    action, _ = model.predict(observation)
    model.export("firmware", precision="int8")

Importing it registers poise/Rig-v0, poise/RigStudy-v0 and poise/Sleep-v0 with Gymnasium.
"""

from pathlib import Path

from . import envs, power
from ._core import VERSION, InputError
from .learner import DQN, SARSA, Learner, QLearning, load
from .meter import Meter
from .progress import Episode, Progress, Validation
from .sb3 import from_sb3
from .sweeps import sweep

__version__ = VERSION
__all__ = [
    "DQN",
    "SARSA",
    "Episode",
    "InputError",
    "Learner",
    "Meter",
    "Progress",
    "QLearning",
    "Validation",
    "envs",
    "from_sb3",
    "get_include",
    "load",
    "power",
    "sweep",
]


def get_include() -> Path:
    """The folder that holds <poise/plugin.h> and the C++ core's headers."""
    return Path(__file__).with_name("include")
