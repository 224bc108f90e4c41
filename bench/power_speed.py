"""Times `poise power simulate` from reading to printing, and its peak memory.

    python bench/power_speed.py [MILLIONS of requests for the memory test; default 100]

Every request here ends an idle period that is long enough to need a decision, which is the worst
case: in real traces most do not.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from harness import POISE

REQUESTS = 1_000_000
CLASSICAL = [
    "timeout",
    "adaptive-timeout",
    "predictive",
    "probabilistic",
    "stochastic",
    "tree",
    "share",
    "sarsa",
]


def rate(trace: Path, device: str, policy: str) -> float:
    """Millions of requests a second: the best of three."""
    command = [str(POISE), "power", "simulate", str(trace), "--device", device, "--policy", policy]
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        seconds.append(time.perf_counter() - start)
    return REQUESTS / min(seconds) / 1e6


def peak_megabytes(millions: int) -> float:
    command = [
        str(POISE),
        "power",
        "simulate",
        "-",
        "--device",
        "wlan",
        "--policy",
        "timeout,learn",
    ]
    # A request every 2 ms, with 1 s of rest after every 500.
    second = "".join(f"@{at:03}\n" for at in range(0, 1000, 2)).encode()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.stdin
        process.stdin.write(b"time_ms\n")
        for at in range(millions * 2000):
            process.stdin.write(second.replace(b"@", b"%d" % (2 * at)))
        status = Path(f"/proc/{process.pid}/status").read_text()
    assert process.returncode == 0
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def main() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    rng = random.Random(1)
    times = accumulate(0.32 + rng.lognormvariate(-1, 1.5) for _ in range(REQUESTS))
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace.csv"
        trace.write_text("time_s,duration_s\n" + "".join(f"{t:.6f},0.004000\n" for t in times))
        print("million requests a second, with one sleep state (wlan) and two (nvme)")
        for policy in [*CLASSICAL, "learn", "learn-small"]:
            print(
                f"{policy:17}{rate(trace, 'wlan', policy):6.1f}{rate(trace, 'nvme', policy):6.1f}"
            )
    for millions in (1, int(sys.argv[1]) if len(sys.argv) > 1 else 100):
        print(f"peak memory at {millions} million requests: {peak_megabytes(millions):.1f} MB")


if __name__ == "__main__":
    main()
