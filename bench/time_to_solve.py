"""Whole `poise train` processes with default settings, on seeds that nothing was tuned on.

Each policy is then scored on 100 new starts. With --sb3, Stable-Baselines3 runs RL Zoo's whole
schedule on the same task, once; its final evaluation is left out of its time.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from harness import poise, print_row, run_json

ENVS = ["rig", "rig-study", "CartPole-v1", "MountainCar-v0", "Acrobot-v1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--envs", nargs="+", default=ENVS)
    parser.add_argument("--algos", nargs="+", default=["dqn", "q", "sarsa"])
    parser.add_argument("--first-seed", type=int, default=7000)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--sb3", type=int, metavar="THREADS")
    arguments = parser.parse_args()

    header = ["Task", "Learner", "Solved", "Steps", "Seconds", "Return", "Worst", "Fewest of 100"]
    print_row(header + (["SB3 s", "SB3 return", "Ratio"] if arguments.sb3 else []), header=True)
    for env in arguments.envs:
        for algo in arguments.algos:
            runs, scores = [], []
            for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
                with tempfile.TemporaryDirectory() as out:
                    runs.append(poise("train", env, "--algo", algo, "--seed", seed, "--out", out))
                    scores.append(poise("eval", out, "--seed", seed).output)
            seconds = median(run.seconds for run in runs)
            row = [
                env,
                algo,
                f"{sum(run.output['solved'] for run in runs)}/{len(runs)}",
                f"{median(run.output['steps'] for run in runs):,.0f}",
                f"{seconds:.3f}",
                f"{median(score['mean_return'] for score in scores):.1f}",
                f"{min(score['mean_return'] for score in scores):.1f}",
                min(score["successes"] for score in scores),
            ]
            if arguments.sb3 and algo == "dqn" and not env.startswith("rig"):
                script = Path(__file__).with_name("sb3_dqn.py")
                peer = run_json([sys.executable, script, env, "--threads", arguments.sb3])
                theirs = peer.seconds - peer.output["eval_seconds"]
                row += [
                    f"{theirs:.1f}",
                    f"{peer.output['mean_return']:.1f}",
                    round(theirs / seconds),
                ]
            print_row(row)


if __name__ == "__main__":
    main()
