"""Simulates the hardware block under GHDL, and draws the waveform of docs/hardware.md.

Run it after `make rtl bench-tools`:

    .venv-bench/bin/python bench/hardware_waveform.py docs/images/hardware.png
"""

import os
import subprocess
import sys
import tempfile
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from vcdvcd import VCDVCD

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("POISE_BUILD", ROOT / "build")).resolve()
CLOCK_FS = 11_000_000
# In clocks, with a break-even of 16,384: a long gap and a short one in turn, with work between.
HOLDS = [40_000, 5_000, 7_000, 5_000] * 5
OVERVIEW = ["active", "sleep", "actual", "reward"]
DETAIL = ["clk", "active", "idle", "decided", "sleep", "updating", "cost", "reward"]
LABELS = {"actual": "TIMEOUT", "reward": "REWARD"}
Changes = list[tuple[float, str]]


def simulate(folder: Path) -> dict[str, Changes]:
    names = sorted({*OVERVIEW, *DETAIL})
    (folder / "signals").write_text(
        "$ version 1.1\n" + "".join(f"/poise_bench/manager/{name}\n" for name in names)
    )
    sources = [ROOT / "rtl" / name for name in (ROOT / "rtl/sources.txt").read_text().split()]
    sources.append(ROOT / "tests/rtl/poise_bench.vhd")
    run = "-gpolicy=learn -gstem=run --read-wave-opt=signals --vcd=run.vcd"
    commands: list[list[str | Path]] = [
        [BUILD / "tests/rtl/rtl_vectors", "run", "learn", "holds", *map(str, HOLDS)],
        ["ghdl-llvm", "-c", "--std=08", *sources, "-e", "poise_bench"],
        ["./poise_bench", *run.split()],
    ]
    for command in commands:
        subprocess.run(command, cwd=folder, check=True)
    dump = VCDVCD(str(folder / "run.vcd"))
    return {
        path.split(".")[-1].split("[")[0]: [(time / CLOCK_FS, bits) for time, bits in dump[path].tv]
        for path in dump.signals
    }


def draw_signal(axes: Axes, changes: Changes, row: float, span: tuple[float, float]) -> None:
    start, end = span
    first = max(bisect_right(changes, start, key=lambda change: change[0]) - 1, 0)
    shown = [(max(time, start) - start, bits) for time, bits in changes[first:] if time < end]
    shown.append((end - start, shown[-1][1]))
    style = {"color": "#1f5fa8", "linewidth": 1.1}
    if len(shown[0][1]) == 1:
        levels = [row + 0.6 * (bits == "1") for _, bits in shown]
        axes.step([time for time, _ in shown], levels, where="post", **style)
        return
    for (since, bits), (until, _) in pairwise(shown):
        axes.fill_between([since, until], row, row + 0.6, facecolor="#e8f0fa", edgecolor="#1f5fa8")
        if set(bits) <= {"0", "1"} and until - since > (end - start) / 30:
            axes.text(
                (since + until) / 2, row + 0.28, str(int(bits, 2)), ha="center", va="center", size=8
            )


def draw(
    axes: Axes, waves: dict[str, Changes], names: list[str], span: tuple[float, float]
) -> None:
    for row, name in enumerate(names):
        draw_signal(axes, waves[name], -row, span)
    axes.set_yticks([0.3 - row for row in range(len(names))], [LABELS.get(n, n) for n in names])
    axes.set(xlim=(0, span[1] - span[0]), xlabel="clocks")
    axes.tick_params(left=False)
    axes.spines[["left", "top", "right"]].set_visible(False)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        waves = simulate(Path(folder))
    figure = Figure(figsize=(11, 6), layout="constrained")
    overview, detail = figure.subplots(2, height_ratios=[len(OVERVIEW), len(DETAIL)])
    draw(overview, waves, OVERVIEW, (0, sum(HOLDS)))
    overview.set_title("Long and short gaps in turn; break-even is 16,384 clocks", loc="left")
    woke = max(time for time, bits in waves["sleep"] if bits == "0")
    draw(detail, waves, DETAIL, (woke - 4, woke + 13))
    detail.set_xticks(range(18))
    detail.set_title("The last wake-up, and its update", loc="left")
    figure.savefig(sys.argv[1], dpi=110)


if __name__ == "__main__":
    main()
