"""Importing a DQN of Stable-Baselines3, with neither it nor PyTorch installed."""

import io
import json
import os
import pickle
import zipfile
from collections import OrderedDict
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._settings import StrPath
from ._tasks import EnvLike, task_of
from .learner import DQN

_ACTIVATIONS = {
    f"<class 'torch.nn.modules.activation.{name}'>": name.lower()
    for name in ("ReLU", "ELU", "Tanh")
}
_MAX_BYTES = 1 << 30

Tensors = dict[str, NDArray[np.float32]]


class _Model(Protocol):
    def save(self, path: Any) -> None: ...
    def get_vec_normalize_env(self) -> object: ...


def from_sb3(source: StrPath | _Model, env: EnvLike, *, out: StrPath | None = None) -> DQN:
    """A DQN with the same actions as one of Stable-Baselines3, to evaluate, export or train on.

    No code from the file is run. An MlpPolicy with ReLU, ELU or Tanh can be imported, unless it
    takes images. VecNormalize's scaling is in no such file, so `env` must apply it.

    Args:
        source: The .zip that its save() wrote, or the model itself.
        env: Its environment, which gives the ranges that compression needs.
        out: The run folder, if it is to learn more.
    """
    file: StrPath | IO[bytes]
    if isinstance(source, str | os.PathLike):
        origin = os.fspath(source)
        # As Stable-Baselines3 does.
        file = origin if os.path.isfile(origin) or origin.endswith(".zip") else f"{origin}.zip"  # noqa: PTH113
    else:
        if getattr(source.get_vec_normalize_env(), "norm_obs", False):
            raise _core.InputError("the model needs VecNormalize's scaling, which is not imported")
        origin, file = "the model", io.BytesIO()
        source.save(file)
    try:
        with zipfile.ZipFile(file) as archive:
            settings = _settings_in(json.loads(_read(archive, "data")))
            with zipfile.ZipFile(io.BytesIO(_read(archive, "policy.pth"))) as policy:
                weights, biases = _layers_in(_TensorReader(policy).load())
    except (FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:  # A damaged archive or pickle may raise nearly anything.
        raise _core.InputError(f"cannot import {origin} as a DQN: {error}") from error

    task = task_of(env)
    if task.supplied is not None:
        settings["external.reward_unit"] = 1
    hidden = [len(bias) for bias in biases[:-1]]
    given = task.settings_with(_core.Settings({**settings, "dqn.hidden": hidden}))
    data = _core.policy_of_layers(given, [layer.ravel() for layer in weights], biases)
    return DQN._of_policy(data, origin, task, out, None)


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _MAX_BYTES:
        raise ValueError(f"its {name} has over {_MAX_BYTES >> 20} MiB")
    return archive.read(name)


def _settings_in(data: dict[str, Any]) -> dict[str, Any]:
    """Beside each pickled object, the file has its attributes as text. Only those are read."""
    space, options = data["observation_space"], data["policy_kwargs"]
    if space.get("dtype") == "uint8" and len(space["_shape"]) == 3:
        raise ValueError("it takes images")
    if "FlattenExtractor" not in options.get("features_extractor_class", "FlattenExtractor"):
        raise ValueError("it has a features extractor of its own")
    activation = options.get("activation_fn", next(iter(_ACTIVATIONS)))
    if activation not in _ACTIVATIONS:
        raise ValueError(f"its activation is {activation}, and not ReLU, ELU or Tanh")
    return {
        "algo": "dqn",
        "dqn.activation": _ACTIVATIONS[activation],
        "episode.past_actions": 0,
        # Its values are plain sums of rewards, and further learning must take them as such.
        "learn.discount": data["gamma"],
        "learn.scale_values": False,
    }


def _layers_in(tensors: Tensors) -> tuple[list[NDArray[np.float32]], list[NDArray[np.float32]]]:
    online = {name: tensor for name, tensor in tensors.items() if name.startswith("q_net.")}
    # A linear layer and an activation take turns.
    layers = [f"q_net.q_net.{index}" for index in range(0, len(online), 2)]
    if not layers or set(online) != {
        f"{layer}.{part}" for layer in layers for part in ("weight", "bias")
    }:
        raise ValueError("its policy is not the plain Q-network of an MlpPolicy")
    return [online[f"{layer}.weight"] for layer in layers], [
        online[f"{layer}.bias"] for layer in layers
    ]


class _TensorReader(pickle.Unpickler):
    """Reads what torch.save() writes for a dictionary of floats, and can call nothing else."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        (name,) = (name for name in archive.namelist() if name.endswith("/data.pkl"))
        super().__init__(io.BytesIO(_read(archive, name)))
        self._archive = archive
        self._folder = name.removesuffix("data.pkl")

    def find_class(self, module: str, name: str) -> Any:
        def rebuild(storage: Any, offset: int, shape: Any, strides: Any, *_: Any) -> Any:
            tensor = np.ndarray(shape, "<f4", storage, 4 * offset, [4 * step for step in strides])
            if tensor.nbytes > len(storage):
                raise ValueError("a tensor is larger than its data")
            return np.array(tensor, np.float32, order="C")

        allowed = {
            "collections.OrderedDict": OrderedDict,
            "torch._utils._rebuild_tensor_v2": rebuild,
            "torch.FloatStorage": None,
        }
        if f"{module}.{name}" not in allowed:
            raise ValueError(f"it refers to {module}.{name}, which is no part of a plain network")
        return allowed[f"{module}.{name}"]

    def persistent_load(self, pid: Any) -> bytes:
        return _read(self._archive, f"{self._folder}data/{pid[2]}")
