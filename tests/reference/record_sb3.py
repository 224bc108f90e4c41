"""Trains the Stable-Baselines3 DQNs that test_sb3.py imports, and records their actions."""

import zipfile
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy

STORED = Path(__file__).parents[1] / "stored/sb3"


def record(name, env, steps, observations, **network):
    model = DQN(
        "MlpPolicy", env, 3e-3, seed=0, target_update_interval=200, policy_kwargs=network
    ).learn(steps)
    model.save(STORED / "whole.zip")
    # The optimiser and the description of this machine are left out.
    with (
        zipfile.ZipFile(STORED / "whole.zip") as whole,
        zipfile.ZipFile(STORED / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as kept,
    ):
        for member in ("data", "policy.pth", "_stable_baselines3_version"):
            kept.writestr(member, whole.read(member))
    (STORED / "whole.zip").unlink()
    actions, _ = model.predict(observations, deterministic=True)
    mean_return, _ = evaluate_policy(model, model.get_env(), 30)
    np.savez_compressed(
        STORED / name, observations=observations, actions=actions, mean_return=mean_return
    )


torch.set_num_threads(1)
STORED.mkdir(exist_ok=True)
states = np.random.default_rng(0).normal(0, [0.5, 0.5, 0.08, 0.5], (500, 4)).astype(np.float32)
record("cartpole", "CartPole-v1", 15_000, states, net_arch=[24, 16])
record("lake", "FrozenLake-v1", 500, np.arange(16), net_arch=[8], activation_fn=torch.nn.Tanh)
