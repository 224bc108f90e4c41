"""DQN on a GPU beside a JAX loop that is compiled whole, and a sweep of the rig beside the CPU.

This has never run on a GPU. The peer, jax_dqn.py, is not ours to ship; give its path. It keeps its
default TF32. Its compile time is left out; our agents' set-up time is not. Each figure is its
side's best of three.
"""

import argparse
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness import poise, print_row, run_json, sets

# Hidden layers, batch and activation.
SHAPES = [([128, 64], 100, "elu"), ([64, 64], 32, "relu")]


def sweep(*arguments: object) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        return poise("sweep", *arguments, "--out", folder).output


def flops_per_update(hidden: list[int], batch: int) -> int:
    """Of the fitted batch alone. Leaving out acting and the target network understates our work."""
    layers = [2 * inputs * outputs for inputs, outputs in pairwise([4, *hidden, 2])]
    # No error flows back through the first layer.
    return batch * (3 * sum(layers) - layers[0])


def compare_speeds(arguments: argparse.Namespace) -> None:
    columns = ["Hidden, batch", "Agents", "JAX on", "JAX updates/s", "Poise updates/s", "Ratio"]
    print_row([*columns, "Of fp32 peak"], header=True)
    for hidden, batch, activation in SHAPES:
        peer = [sys.executable, arguments.peer, "--hidden", *hidden, "--batch", batch]
        peer += ["--activation", activation, "--steps", arguments.steps]
        settings: dict[str, object] = {
            "dqn.hidden": hidden,
            "dqn.batch": batch,
            "dqn.activation": activation,
            "train.max_steps": arguments.steps,
            "train.stop_when_solved": "false",
        }
        plain = ["CartPole-v1", "--preset=plain-dqn", "--backend=cuda", "--eval-episodes=0"]
        for agents in arguments.agents:
            theirs = run_json([*peer, "--agents", agents]).output
            sweeps = [sweep(*plain, *sets(settings), "--seeds", agents) for _ in range(3)]
            # This preset makes one update at every step.
            ours = max(done["steps"] / done["seconds"] for done in sweeps)
            print_row(
                [
                    f"{'-'.join(map(str, hidden))}, {batch}",
                    agents,
                    theirs["device"],
                    theirs["updates_per_second"],
                    round(ours),
                    f"{ours / theirs['updates_per_second']:.2f}",
                    f"{ours * flops_per_update(hidden, batch) / arguments.peak_tflops / 1e12:.1%}",
                ]
            )


def compare_solving(seeds: int) -> None:
    print_row(["Back end", "Solved", "95% interval", "Seconds", "J a solved agent"], header=True)
    for backend in ["cuda", "simd"]:
        done = sweep("rig", "--backend", backend, "--seeds", seeds)
        point, cost = done["points"][0], done["cost"]
        energies = [
            f"{name}: {rail['energy_to_solved_j']:.3g}"
            for name, rail in cost["rails"].items()
            if rail["energy_to_solved_j"] is not None
        ]
        print_row(
            [
                backend,
                f"{point['solved']} of {seeds}",
                f"{point['solved_share']['low']:.1%} to {point['solved_share']['high']:.1%}",
                f"{done['seconds']:.1f}",
                ", ".join(energies) or "no sensor",
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peak-tflops", type=float, required=True, help="the card's, for fp32")
    parser.add_argument("--peer", type=Path, default=Path("../shared/peers/jax_dqn.py"))
    parser.add_argument("--agents", type=int, nargs="+", default=[1, 128, 1024, 4096])
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, default=1024, help="for the sweep of the rig")
    arguments = parser.parse_args()
    compare_speeds(arguments)
    print()
    compare_solving(arguments.seeds)


if __name__ == "__main__":
    main()
