"""learn() and predict() on Gymnasium's CartPole beside Stable-Baselines3, with equal settings.

Both run on one thread, take turns, and count their best round. learn() includes making the model.
Needs the package: PYTHONPATH=build/python after `make test`.
"""

import argparse
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import poise
import stable_baselines3
import torch
from harness import print_row

# Hidden layers, batch and steps between updates. The first is Stable-Baselines3's default.
SHAPES = [([64, 64], 32, 4), ([64, 64], 32, 1), ([256, 256], 64, 4)]


def theirs(steps: int, hidden: list[int], batch: int, every: int) -> Any:
    return stable_baselines3.DQN(
        "MlpPolicy",
        gym.make("CartPole-v1"),
        batch_size=batch,
        train_freq=every,
        policy_kwargs={"net_arch": hidden},
        device="cpu",
        seed=0,
    ).learn(steps)


def ours(out: str, steps: int, hidden: list[int], batch: int, every: int) -> Any:
    return poise.DQN(
        gym.make("CartPole-v1"),
        out=tempfile.mkdtemp(dir=out),
        threads=1,
        preset="plain-dqn",
        stop_when_solved=False,
        explore={"start": 1, "end": 0.05, "steps": steps // 10, "warmup_steps": 100},
        dqn={"loss": "huber", "learning_rate": 1e-4, "replay": 10**6, "start_after": 100},
        hidden=hidden,
        batch=batch,
        train_every=every,
        target_period=10_000 // every,
    ).learn(steps)


def compare(
    label: str, calls: list[Callable[[], Any]], number: int, rounds: int, per: int = 1
) -> None:
    times = [[timeit.timeit(call, number=number) for call in calls] for _ in range(rounds)]
    slow, fast = np.min(times, axis=0) / number / per
    print_row([label, f"{1e6 * slow:.1f}", f"{1e6 * fast:.2f}", f"{slow / fast:.1f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    print_row(["Call", "Stable-Baselines3 µs", "Poise µs", "Ratio"], header=True)
    with tempfile.TemporaryDirectory() as out:
        learners: list[Callable[..., Any]] = [theirs, partial(ours, out)]
        models = [learn(500, *SHAPES[0]) for learn in learners]
        for hidden, batch, every in SHAPES:
            label = f"a step of learn(): {hidden}, batch {batch} every {every}"
            calls = [partial(learn, arguments.steps, hidden, batch, every) for learn in learners]
            compare(label, list(calls), 1, arguments.rounds, arguments.steps)
        for shape, number in [((4,), 2000), ((1000, 4), 200)]:
            observations = np.random.default_rng(0).normal(0, 0.1, shape).astype(np.float32)
            calls = [partial(model.predict, observations, deterministic=True) for model in models]
            compare(f"predict() of shape {shape}", list(calls), number, 5)


if __name__ == "__main__":
    main()
