"""Every Python call's time, on a usual input and on ten times that.

Needs the package: PYTHONPATH=build/python after `make test`.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import poise
from harness import print_row

TASK = "Acrobot-v1"
SB3_MODEL = Path(__file__).resolve().parent.parent / "tests/stored/sb3/cartpole.zip"
Call = Callable[[], Any]


def play(name: str, steps: int) -> None:
    env = gym.make(name)
    env.reset(seed=31)
    for step in range(steps):
        if any(env.step(step % 2)[2:4]):
            env.reset()


def learner(**settings: Any) -> poise.DQN:
    return poise.DQN(gym.make(TASK), seed=31, **settings)


def meter() -> None:
    with poise.Meter():
        pass


def row(label: str, call_for: Callable[[int], Call], usual: int = 0) -> None:
    cells = [label, f"{usual:,}" if usual else ""]
    for size in [usual, 10 * usual] if usual else [1]:
        call = call_for(size)
        start = time.perf_counter()
        call()
        cells.append(f"{1e3 * (time.perf_counter() - start):,.1f}")
    print_row([*cells, ""][:4])


def main() -> None:
    print_row(["Call, and what grows", "Usual", "ms", "Ten times: ms"], header=True)
    for module in ["gymnasium", "poise"]:
        command = [sys.executable, "-c", f"import {module}"]
        row(f"starting Python with `{module}`", lambda _, run=command: partial(subprocess.run, run))  # type: ignore[misc]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        rng = np.random.default_rng(31)
        model = learner().learn()
        row(f"Gymnasium's `{TASK}` alone, steps", lambda n: partial(play, TASK, n), 5000)
        row("`DQN(env)`", lambda _: learner)
        row("`learn`, steps", lambda n: partial(learner(stop_when_solved=False).learn, n), 5000)
        row("`learn`, validated", lambda n: partial(learner().learn, n), 5000)
        row("`learn`, built in", lambda n: partial(poise.DQN(TASK).learn, n), 5000)
        row("`predict`, rows", lambda n: partial(model.predict, rng.normal(size=(n, 6))), 10_000)
        row("`evaluate`, episodes", lambda n: partial(model.evaluate, n), 100)
        row("`save`", lambda _: partial(model.save, "saved"))
        row("`load`", lambda _: partial(poise.load, "saved"))
        row("`from_sb3`", lambda _: partial(poise.from_sb3, SB3_MODEL, "CartPole-v1"))
        row("`export`", lambda _: partial(model.export, "c"))
        row("`export` int8", lambda _: partial(model.export, "c", precision="int8", force=True))
        row("`sweep`, runs", lambda n: partial(poise.sweep, TASK, algo="q", seeds=n), 4)
        row(
            "`power.simulate`, requests",
            lambda n: partial(poise.power.simulate, rng.lognormal(0, 2, n).cumsum(), "fujitsu"),
            50_000,
        )
        row("`Meter`", lambda _: meter)
        for name in ["poise/Rig-v0", "poise/Sleep-v0"]:
            row(f"`{name}`, steps", lambda n, env=name: partial(play, env, n), 10_000)  # type: ignore[misc]


if __name__ == "__main__":
    main()
