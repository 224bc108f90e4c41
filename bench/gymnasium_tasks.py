"""Solves Gymnasium's tasks through Python with default settings, and scores them in a plain loop.

Needs the package: PYTHONPATH=build/python after `make test`.
"""

import argparse
import json
import statistics
import tempfile
import time

import gymnasium as gym
import poise
from harness import print_row

# With the episodes that score each policy. The defaults were tuned on seeds below 100.
TASKS = {
    "LunarLander-v3": (["DQN"], 100),
    "FrozenLake-v1": (["DQN", "QLearning"], 2000),
    "Taxi-v4": (["DQN", "QLearning"], 2000),
    "CartPole-v1": (["DQN"], 50),
    "Acrobot-v1": (["DQN"], 100),
    "MountainCar-v0": (["DQN"], 100),
}


def mean_return(model: poise.Learner, task: str, episodes: int) -> float:
    env = gym.make(task)
    env.reset(seed=0)
    total = 0.0
    for _ in range(episodes):
        (observation, _), ended = env.reset(), [False]
        while not any(ended):
            observation, reward, *ended, _ = env.step(model.predict(observation)[0])
            total += float(reward)
    return total / episodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=TASKS)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(100, 105))
    parser.add_argument("--learner", help="only this one")
    parser.add_argument("--settings", type=json.loads, default={}, metavar="JSON")
    arguments = parser.parse_args()

    print_row(
        ["Task", "Learner", "Solved", "Median return", "Returns", "Median steps", "Median CPU s"],
        header=True,
    )
    for task in arguments.tasks:
        learners, episodes = TASKS[task]
        for learner in [arguments.learner] if arguments.learner else learners:
            solved, returns, steps, seconds = 0, [], [], []
            for seed in arguments.seeds:
                with tempfile.TemporaryDirectory() as out:
                    start = time.process_time()
                    model = getattr(poise, learner)(
                        gym.make(task), seed=seed, out=out, **arguments.settings
                    )
                    solved += model.learn().summary["solved"]
                    seconds.append(time.process_time() - start)
                    steps.append(model.num_timesteps)
                    returns.append(mean_return(model, task, episodes))
            print_row(
                [
                    task,
                    learner,
                    f"{solved} of {len(returns)}",
                    f"{statistics.median(returns):.3g}",
                    ", ".join(f"{value:.3g}" for value in returns),
                    f"{statistics.median(steps):,.0f}",
                    f"{statistics.median(seconds):.1f}",
                ]
            )


if __name__ == "__main__":
    main()
