"""Every command's time and peak memory: on a tiny input, a usual one and ten times that.

Usage: bench/scaling.py [WORD that a row must contain]...
"""

import os
import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import poise, print_row
from power_workloads import as_csv, home_nas
from rig import RIG, run, virtual_rig

from measure import FORMATS, write_log

ENDLESS = "--set=train.stop_when_solved=false"
OWN_RIG = "rig --set=rig.rod_length_m=0.4 --set=rig.cart_mass_kg=0.6 --set=rig.force_n=8"


@dataclass
class Job:
    label: str
    tiny: int
    usual: int
    #: The command for a size. It makes the inputs, which is not timed.
    command: Callable[[int], str]


def made(command: str, *names: object) -> str:
    """Runs a command that takes --out, unless that has been done."""
    out = "-".join(map(str, names))
    if not Path(out).exists():
        poise(*command.split(), "--out", out)
    return out


def policy(width: int = 64) -> str:
    return made(f"train {OWN_RIG} --seed=31 --set=dqn.hidden=[{width},64]", "rig", width)


def long_run(steps: int) -> str:
    return made(f"train Acrobot-v1 --algo=sarsa {ENDLESS} --set=train.max_steps={steps}", steps)


def sweep(seeds: int) -> str:
    return f"sweep MountainCar-v0 --algo=sarsa --seed=500 --seeds={seeds}"


def kept_runs(seeds: int) -> str:
    return made(f"{sweep(seeds)} --keep-runs", "kept", seeds) + "/runs"


def trace(days: int) -> str:
    Path("trace.csv").write_text(as_csv(home_nas(random.Random(31), days)))
    return "trace.csv"


def log(megabytes: int) -> str:
    write_log(Path("log"), FORMATS["tegrastats"], megabytes)
    return "log"


def shaken(seconds: int) -> str:
    with virtual_rig(31, "--stepped") as rig:
        run(rig.folder, "drive", "--lqr", "--shake", RIG, f"--seconds={seconds}", "--log=shake.csv")
        for name in ["shake.csv", "rig.toml", "model.toml"]:
            Path(name).write_bytes((rig.folder / name).read_bytes())
    return "shake.csv"


def steps(task: str) -> Callable[[int], str]:
    return lambda n: f"train {task} {ENDLESS} --set=train.max_steps={n}"


def export(flags: str) -> Callable[[int], str]:
    return lambda n: f"export {policy(n)} {flags} --force --out=exported"


JOBS = [
    Job("`train`, DQN steps", 1, 30_000, steps("CartPole-v1")),
    Job("`train`, tabular steps", 1, 10**6, steps(f"{OWN_RIG} --algo=q")),
    Job(
        "`train`, replay filled",
        100,
        500_000,
        lambda n: steps(f"CartPole-v1 --set=dqn.replay={n} --set=dqn.train_every=50")(n),
    ),
    Job("`train --resume`, steps done", 1, 10**6, lambda n: f"train --resume {long_run(n)}"),
    Job("`eval`, episodes", 1, 100, lambda n: f"eval {policy()} --episodes={n}"),
    Job(
        "`eval` of int8, episodes",
        1,
        100,
        lambda n: f"eval {made(f'export {policy()} --precision=int8', 'int8')}"
        f"/policy.int8.safetensors --episodes={n}",
    ),
    Job("`sweep`, runs", 1, 50, sweep),
    Job("`sweep --merge`, runs", 1, 50, lambda n: f"sweep --merge {made(sweep(n), 'sweep', n)}"),
    Job("`bench`, steps", 100, 5000, lambda n: f"bench Acrobot-v1 --steps={n}"),
    Job("`export`, first layer", 8, 64, export("")),
    Job("`export` int8", 8, 64, export("--precision=int8")),
    Job("`export` binary", 8, 64, export("--precision=binary")),
    Job("`export` to ONNX", 8, 64, export("--format=onnx")),
    Job("`export --flash 1KB`", 8, 64, export("--flash=1KB")),
    Job("`report`, steps", 1, 10**6, lambda n: f"report {long_run(n)} --out=page.html"),
    Job("`report`, runs", 2, 20, lambda n: f"report {kept_runs(n)} --out=page.html"),
    Job("`watch --gif`, seconds", 1, 6, lambda n: f"watch {policy()} --gif=a.gif --seconds={n}"),
    Job("`measure --log`, MB", 1, 50, lambda n: f"measure --log={log(n)}"),
    Job("`power simulate`, days", 1, 365, lambda n: f"power simulate {trace(n)} --device=nas"),
    Job("`rig identify`, seconds", 10, 60, lambda n: f"rig identify {shaken(n)} {RIG}"),
]
OF_ONE_SIZE = ["info", "power devices", "power registers --device=nas --clock=24MHz"]


def wanted(label: str) -> bool:
    return any(word in label for word in sys.argv[1:] or [""])


def main() -> None:
    titles = ["Command, and what grows", "Tiny", "s", "Usual", "s", "MB", "Ten times: s", "MB"]
    print_row(titles, header=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for command in filter(wanted, OF_ONE_SIZE):
            seconds = poise(*command.split()).seconds
            print_row([f"`{command.split(' --')[0]}`", "", f"{seconds:.3f}", *[""] * 5])
        for job in JOBS:
            if not wanted(job.label):
                continue
            sizes = job.tiny, job.usual, 10 * job.usual
            tiny, *runs = (poise(*job.command(size).split()) for size in sizes)
            cells = [job.label, f"{job.tiny:,}", f"{tiny.seconds:.3f}", f"{job.usual:,}"]
            for done in runs:
                cells += [f"{done.seconds:.2f}", f"{done.peak_bytes / 1e6:.0f}"]
            print_row(cells)


if __name__ == "__main__":
    main()
