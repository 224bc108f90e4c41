"""Settings as Python's keywords spell them."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

from . import _core

StrPath = str | os.PathLike[str]

_FROM_STABLE_BASELINES = {
    "batch_size": "dqn.batch",
    "buffer_size": "dqn.replay",
    "exploration_final_eps": "explore.end",
    "exploration_initial_eps": "explore.start",
    "gamma": "learn.discount",
    "learning_starts": "dqn.start_after",
    "n_steps": "dqn.n_step",
    "net_arch": "dqn.hidden",
    "train_freq": "dqn.train_every",
}
#: Its other keywords, which mean something else here or nothing.
_INSTEAD = {
    "device": "the package trains on the CPU",
    "exploration_fraction": 'give the number of steps as explore={"steps": N}',
    "gradient_steps": "`fits` repeats an update on one batch, and `train_every` spaces updates",
    "max_grad_norm": 'gradients are not clipped, but loss="huber" bounds the errors',
    "policy_kwargs": "give `hidden` and `activation`",
    "target_update_interval": "give `target_period`, which counts updates, not steps",
    "tau": "the target network is copied whole, every `target_period` updates",
    "tensorboard_log": "the run folder has episodes.csv, which `poise report` charts",
    "verbose": "learn() takes `progress_bar` and `callback`",
}
_NAMES = _core.Settings.names()


def _other_learner(algo: str) -> str:
    return "tabular." if algo == "dqn" else "dqn."


def full_name(name: str, algo: str = "dqn") -> str:
    """The dotted key for a name with no section; else the name itself, for the core to refuse."""
    keys = [key for key in _NAMES if key.endswith(f".{name}")]
    keys.sort(key=lambda key: key.startswith(_other_learner(algo)))
    return _FROM_STABLE_BASELINES.get(name, keys[0] if keys else name)


def settings_of(values: Mapping[str, Any], algo: str = "dqn") -> _core.Settings:
    """A value that is a mapping is a section, as in TOML. None leaves the default."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if name in _INSTEAD and value is not None:
            raise _core.InputError(f"there is no setting {name}: {_INSTEAD[name]}")
        if isinstance(value, Mapping):
            flat |= {f"{name}.{key}": item for key, item in value.items()}
        elif value is not None:
            flat[full_name(name, algo)] = value
    return _core.Settings(flat)


def warn_of_unused(values: Mapping[str, Any], algo: str) -> None:
    for name, value in values.items():
        if value is not None and f"{full_name(name, algo)}.".startswith(_other_learner(algo)):
            warnings.warn(f"{name} does not apply to {algo}", stacklevel=3)


def layered(
    preset: str | None, config: StrPath | None, values: Mapping[str, Any], algo: str
) -> _core.Settings:
    """The preset, then the file, then the values, as for the program."""
    settings = _core.Settings({})
    if preset is not None:
        settings += _core.Settings.of_preset(preset)
    if config is not None:
        settings += _core.Settings.of_file(config)
    return settings + settings_of({**values, "algo": algo}, algo)


def thread_count(threads: int | None) -> int:
    if threads is not None and threads < 1:
        raise _core.InputError(f"threads must be at least 1, not {threads}")
    return threads or _core.available_cores()
