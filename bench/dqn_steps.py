"""Whole DQN training steps beside a JAX loop that is compiled whole, on the same cores.

The peer, jax_dqn.py, is not ours to ship; give its path. The two sides take turns, and each
figure is its side's best. The peer's compile time is left out; our set-up time is not.
"""

import argparse
import sys
from pathlib import Path

from harness import poise, print_row, run_json, sets

# Hidden layers, batch, activation and cores. The kernels were tuned on the first three shapes.
SHAPES = [
    ([64, 64], 32, "relu", 1),
    ([128, 64], 100, "elu", 1),
    ([256, 256], 64, "relu", 1),
    ([256, 256], 64, "relu", 2),
    ([32, 32], 16, "relu", 1),
    ([100, 37], 37, "elu", 1),
    ([200], 128, "relu", 1),
    ([96, 96, 96], 50, "relu", 1),
    ([400, 300], 48, "relu", 2),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, default=Path("../shared/peers/jax_dqn.py"))
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--shapes", type=int, nargs="+", default=range(len(SHAPES)))
    arguments = parser.parse_args()

    print_row(["Hidden, batch", "Cores", "JAX µs", "Poise µs", "Ratio", "Of FMA peak"], header=True)
    for hidden, batch, activation, cores in (SHAPES[i] for i in arguments.shapes):
        settings: dict[str, object] = {
            "dqn.hidden": hidden,
            "dqn.batch": batch,
            "dqn.activation": activation,
        }
        peer = [sys.executable, arguments.peer, "--hidden", *hidden]
        peer += ["--batch", batch, "--activation", activation]
        theirs, ours = [], []
        for _ in range(arguments.rounds):
            theirs.append(run_json(peer, cores).output["updates_per_second"])
            bench = poise("bench", *sets(settings), "--threads", cores, cores=cores)
            ours.append(bench.output["results"][0])
        best = max(ours, key=lambda result: result["steps_per_second"])
        print_row(
            [
                f"{'-'.join(map(str, hidden))}, {batch}, {activation}",
                cores,
                f"{1e6 / max(theirs):.1f}",
                f"{1e6 / best['steps_per_second']:.2f}",
                f"{best['steps_per_second'] / max(theirs):.2f}",
                f"{best['share_of_peak']:.0%}",
            ]
        )


if __name__ == "__main__":
    main()
