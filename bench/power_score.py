"""Scores the sleep policies.

    python bench/power_score.py                      # short synthetic traces, 20 seeds of each kind
    python bench/power_score.py --break-even 0.3,1 capture.pcap ... [--break-even 64 disk.csv ...]
    python bench/power_score.py --device nas,ibm [--max-latency S] [--cycles-per-day N] TRACE...

With break-evens, the device idles at 1 W, sleeps at 0 W and switches at once. A ratio is a policy's
idle energy over the oracle's, and waste is the geometric mean of the ratios, minus 1. With devices,
learn's whole energy is compared with that of each fixed rule under the same limits.
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from harness import POISE
from power_workloads import SHORT, as_csv

POLICIES = (
    "always-on,greedy,timeout,adaptive-timeout,predictive,probabilistic,stochastic,tree,share,"
    "sarsa,sarsa-fixed,learn,learn-small,best-timeout"
)
Run = dict[str, Any]


def simulate(*arguments: str) -> list[Run]:
    command = [str(POISE), "power", "simulate", "--json", "--policy", POLICIES, *arguments]
    result = json.loads(subprocess.check_output(command))
    return [run["policies"] for run in result.get("runs", [result])]


def ideal_device(folder: Path, break_even_s: str) -> str:
    path = folder / f"{break_even_s}.toml"
    states = f"[[states]]\npower_w = 1\n[[states]]\npower_w = 0\nwake_j = {float(break_even_s)}\n"
    path.write_text("active_w = 1\n" + states)
    return str(path)


def synthetic_traces(folder: Path) -> list[str]:
    for name, make in SHORT.items():
        for seed in range(100, 120):
            (folder / f"{name}{seed}.csv").write_text(as_csv(make(random.Random(seed))))
    return [str(path) for path in folder.glob("*.csv")]


def print_waste(runs: list[Run]) -> None:
    def ratios(name: str, other: str) -> list[float]:
        idle_j = [{n: p["energy_j"] - p["active_s"] for n, p in run.items()} for run in runs]
        return [energies[name] / energies[other] for energies in idle_j]

    waste = {name: geometric_mean(ratios(name, "oracle")) - 1 for name in POLICIES.split(",")}
    print(f"{len(runs)} pairs\n{'policy':17}  waste  of share's  worst vs timeout  worst vs learn")
    for name, value in waste.items():
        worst = [max(ratios(name, other)) for other in ("timeout", "learn")]
        print(
            f"{name:17}{value:7.3f}{value / waste['share']:12.3f}{worst[0]:18.3f}{worst[1]:16.3f}"
        )


def print_against_fixed_rules(arguments: list[str]) -> None:
    runs = simulate(*arguments)
    rivals = {name: [run[name] for run in runs] for name in ("greedy", "timeout", "best-timeout")}
    rivals["timeout of 600 s"] = [
        run["timeout"] for run in simulate(*arguments, "--timeout", "600")
    ]
    print(f"{len(runs)} pairs\n{'learn over':17}   mean   worst  wins  losses")
    for name, outcomes in rivals.items():
        pairs = zip(runs, outcomes, strict=True)
        ratios = [run["learn"]["energy_j"] / rival["energy_j"] for run, rival in pairs]
        wins, losses = sum(r < 0.999 for r in ratios), sum(r > 1.001 for r in ratios)
        print(f"{name:17}{geometric_mean(ratios):7.3f}{max(ratios):8.3f}{wins:6}{losses:8}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--break-even", nargs="+", action="append", metavar="SECONDS,... TRACE")
    options, for_poise = parser.parse_known_args()
    if for_poise:
        print_against_fixed_rules(for_poise)
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs = []
        for seconds, *traces in options.break_even or [["1,2.4", *synthetic_traces(folder)]]:
            devices = ",".join(ideal_device(folder, value) for value in seconds.split(","))
            runs += simulate(*traces, "--device", devices)
        print_waste(runs)


if __name__ == "__main__":
    main()
