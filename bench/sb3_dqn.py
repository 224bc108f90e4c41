"""Trains Stable-Baselines3's DQN with RL Zoo's tuned settings, as of rl_zoo3 2.9.

It prints the final policy's mean return, and how long finding that took.
"""

import argparse
import json
import time
from typing import Any

import torch
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy

NAMES = (
    "learning_rate batch_size buffer_size learning_starts gamma target_update_interval "
    "train_freq gradient_steps exploration_fraction exploration_final_eps"
)
STEPS_AND_SETTINGS: dict[str, tuple[int, tuple[Any, ...]]] = {
    "CartPole-v1": (50_000, (2.3e-3, 64, 100_000, 1000, 0.99, 10, 256, 128, 0.16, 0.04)),
    "MountainCar-v0": (120_000, (4e-3, 128, 10_000, 1000, 0.98, 600, 16, 8, 0.2, 0.07)),
    "Acrobot-v1": (100_000, (6.3e-4, 128, 50_000, 0, 0.99, 250, 4, -1, 0.12, 0.1)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env", choices=STEPS_AND_SETTINGS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    steps, values = STEPS_AND_SETTINGS[arguments.env]
    settings = dict(zip(NAMES.split(), values, strict=True))
    settings["policy_kwargs"] = {"net_arch": [256, 256]}
    model = DQN("MlpPolicy", arguments.env, seed=arguments.seed, device="cpu", **settings)
    model.learn(steps)

    start = time.perf_counter()
    mean_return, _ = evaluate_policy(model, model.get_env(), n_eval_episodes=30)
    print(json.dumps({"mean_return": mean_return, "eval_seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
