"""A tabular sweep on one core, beside the same loop compiled whole with Numba.

Our time is that of the whole process, files included. Numba's is its loop's alone. The mean
training returns show that the two do the same work.
"""

import csv
import sys
import tempfile
from pathlib import Path
from statistics import mean

from harness import poise, print_row, run_json, sets

SEEDS, STEPS, ROUNDS = 16, 1_000_000, 2
# Buckets and tilings: our default, the study's grid, and two more.
TABLES = [(6, 16), (30, 1), (10, 1), (8, 4)]


def our_sweep(buckets: int, tilings: int) -> tuple[float, float]:
    settings: dict[str, object] = {
        "tabular.buckets": buckets,
        "tabular.tilings": tilings,
        "tabular.trace_decay": 0,
        "train.max_steps": STEPS,
        "train.stop_when_solved": "false",
        "train.start_spread": 0,
        "train.episode_steps": 0,
    }
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--algo=q", f"--seeds={SEEDS}", "--eval-episodes=0", f"--out={folder}"]
        sweep = poise("sweep", "rig", *flags, *sets(settings), cores=1)
        rows = csv.DictReader((Path(folder) / "results.csv").read_text().splitlines())
        training_return = mean(float(row["training_return"]) for row in rows)
    return sweep.output["steps"] / sweep.seconds, training_return


def main() -> None:
    print_row(["Buckets, tilings", "Numba M/s", "Poise M/s", "Ratio", "Returns"], header=True)
    for buckets, tilings in TABLES:
        peer = [sys.executable, Path(__file__).with_name("numba_tabular.py")]
        theirs, ours = [], []
        for _ in range(ROUNDS):
            output = run_json([*peer, buckets, tilings, SEEDS, STEPS], cores=1).output
            theirs.append((output["steps_per_second"], output["training_return"]))
            ours.append(our_sweep(buckets, tilings))
        (their_rate, their_return), (our_rate, our_return) = max(theirs), max(ours)
        print_row(
            [
                f"{buckets}, {tilings}",
                f"{their_rate / 1e6:.1f}",
                f"{our_rate / 1e6:.1f}",
                f"{our_rate / their_rate:.2f}",
                f"{their_return:.0f}, {our_return:.0f}",
            ]
        )


if __name__ == "__main__":
    main()
