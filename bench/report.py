"""Times reports, GIFs and the terminal view, beside pandas and Matplotlib doing less.

    python bench/report.py      # needs pandas and matplotlib

The peers' times leave out starting Python and importing them; Poise's include its whole process.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from harness import POISE
from matplotlib.animation import PillowWriter

GIF_SECONDS = 10


def poise(*arguments: object) -> None:
    subprocess.run([POISE, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)


def best_seconds(work: Callable[[], object], tries: int = 3) -> float:
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def show(what: str, seconds: float, output: str, memory: str = "") -> None:
    print(f"{what:44}{seconds:8.3f} s{Path(output).stat().st_size / 1e6:7.2f} MB{memory}")


def time_poise(what: str, *arguments: object) -> None:
    """The last argument is the file that it writes."""
    seconds = best_seconds(lambda: poise(*arguments))
    poise("measure", "--out", "cost.json", "--", POISE, *arguments)
    peak = pd.read_json("cost.json", typ="series")["peak_memory_bytes"] / 2**20
    show(what, seconds, str(arguments[-1]), f"{peak:7.1f} MiB at peak")


def plot_with_peer() -> None:
    episodes = pd.read_csv("long/episodes.csv")
    figure, (returns, epsilons, losses) = plt.subplots(3)
    returns.plot(episodes["episode"], episodes["return"])
    returns.plot(episodes["episode"], episodes["return"].rolling(10_000).mean())
    epsilons.plot(episodes["episode"], episodes["epsilon"])
    losses.semilogy(episodes["episode"], episodes["loss"])
    figure.savefig("peer.png")
    plt.close(figure)


def animate_with_peer() -> None:
    """Only a swaying line with a clock, at the same size and rate."""
    figure = plt.figure(figsize=(6, 3.54))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1, 1), ylim=(0, 1.2))
    axes.set_axis_off()
    (pole,) = axes.plot([], [], linewidth=5)
    clock = axes.text(0.8, 1.1, "")
    writer = PillowWriter(fps=50)
    with writer.saving(figure, "peer.gif", dpi=100):
        for now in np.arange(0, GIF_SECONDS, 0.02):
            pole.set_data([0, 0.1 * np.sin(5 * now)], [0, 1])
            clock.set_text(f"{now:.1f} s")
            writer.grab_frame()


def watch_in_terminal(seconds: float = 3) -> None:
    master, slave = os.openpty()
    with subprocess.Popen([POISE, "watch", "short"], stdin=slave, stdout=slave) as process:
        start, sent = time.perf_counter(), 0
        while time.perf_counter() - start < seconds:
            sent += len(os.read(master, 1 << 16))
        busy_ns = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0])
        os.write(master, b"q")
    print(
        f"watch, 80 x 24: {sent / seconds / 1e3:.1f} kB/s, {busy_ns / seconds / 1e9:.1%} of a core"
    )


def main() -> None:
    poise("train", "rig", "--out", "short")
    never_stop = ["--algo", "q", "--set", "train.stop_when_solved=false"]
    million = ["train.max_episodes=1000000", "train.max_steps=100000000", "train.episode_steps=12"]
    poise(
        "train", "rig", *never_stop, *(f"--set={setting}" for setting in million), "--out", "long"
    )
    brief = ["--set", "train.max_steps=2000", "--set", "tabular.tilings=1", "--eval-episodes", 0]
    poise("sweep", "rig", *never_stop, *brief, "--seeds", 10_000, "--out", "sweep")
    times = np.random.default_rng(1).lognormal(0, 2, 1_000_000).cumsum()
    np.savetxt("trace.csv", times, fmt="%.3f", header="time_s", comments="")

    time_poise("report: the default run", "report", "short", "--out", "r.html")
    time_poise("report: 1,000,000 episodes", "report", "long", "--out", "r.html")
    show("  pandas and Matplotlib, three charts", best_seconds(plot_with_peer), "peer.png")
    time_poise("report: a sweep of 10,000 runs", "report", "sweep", "--out", "r.html")
    simulate = ["power", "simulate", "trace.csv", "--device", "fujitsu"]
    time_poise("power simulate --report: 1,000,000 requests", *simulate, "--report", "r.html")
    print(f"{'  with no report':44}{best_seconds(lambda: poise(*simulate)):8.3f} s")
    time_poise(
        f"GIF: {GIF_SECONDS} s", "watch", "short", "--seconds", GIF_SECONDS, "--gif", "a.gif"
    )
    show("  Matplotlib and Pillow", best_seconds(animate_with_peer, 1), "peer.gif")
    watch_in_terminal()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
