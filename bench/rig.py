"""The figures in docs/rig.md, all on virtual rigs and fake sysfs trees.

Usage: bench/rig.py hold|identify|learn|stop|timing [COUNT]
"""

import csv
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import POISE, print_row, sets

PERIOD_S = 0.02
MASSES = {"cart_mass_kg": 0.17, "rod_mass_kg": 0.17, "weight_mass_kg": 0.09}
RIG = "--rig=rig.toml"


def start(folder: Path, *arguments: object) -> subprocess.Popen[str]:
    command = [str(POISE), *map(str, arguments), "--json"]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, text=True)


def run(folder: Path, *arguments: object) -> Any:
    """Presses Enter at every prompt. A fall is a result like any other."""
    stdout, stderr = start(folder, *arguments).communicate("\n" * 5)
    if not stdout:
        raise SystemExit(stderr)
    return json.loads(stdout)


def await_line(process: subprocess.Popen[str], text: str) -> None:
    if not any(text in line for line in process.stderr or []):
        raise SystemExit(f"{process.args!r} ended before it said '{text}'")


class Rig:
    """A 20 ms delay, 12-bit sensors, friction, and each mass 30% above or below the model's."""

    def __init__(self, folder: Path, seed: int, flags: tuple[str, ...]) -> None:
        self.folder = folder
        (folder / "model.toml").write_text("")
        (folder / "rig.toml").write_text(
            'model = "model.toml"\nserial.port = "port"\nangle.counts_per_turn = 4096'
        )
        signs = random.Random(seed)
        real: dict[str, object] = {
            "delay_s": 0.02,
            "cart_friction_n": [0.1, 0.3],
            "cart_damping_n_s_m": [0.2, 1],
            "pivot_damping_n_m_s": [0, 0.001],
            "angle_noise_rad": 0.0005,
            "position_noise_m": 0.00005,
        }
        real |= {name: mass * signs.choice([0.7, 1.3]) for name, mass in MASSES.items()}
        settings = sets({f"rig.{name}": value for name, value in real.items()})
        files = ["--port=port", "--calibration=rig.calibration.toml"]
        self.server = start(folder, "rig", "virtual", f"--seed={seed}", *files, *settings, *flags)
        await_line(self.server, "virtual rig is on")

    def holds(self, controller: object) -> bool:
        return bool(run(self.folder, "drive", controller, RIG, "--seconds=60")["outcome"] == "held")

    def truth(self) -> Any:
        self.server.terminate()
        return json.loads(self.server.communicate()[0])


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def virtual_rig(seed: int, *flags: str) -> Iterator[Rig]:
    with scratch() as folder:
        rig = Rig(folder, seed, flags)
        try:
            yield rig
        finally:
            rig.server.kill()
            rig.server.wait()


def hold(count: int = 100) -> None:
    """With the exact calibration, so that the error in the masses is met in full."""
    with scratch() as folder:
        controllers: dict[str, object] = {"LQR": "--lqr"}
        for name, flags in {"default": [], "robust": ["--preset=robust"]}.items():
            for seed in range(1, 6 if flags else 2):
                out = folder / f"{name}{seed}"
                run(folder, "train", "rig", *flags, f"--seed={seed}", f"--out={out}")
                controllers[f"{name}, seed {seed}"] = out
        held = dict.fromkeys(controllers, 0)
        for seed in range(count):
            with virtual_rig(seed, "--stepped") as rig:
                for name, controller in controllers.items():
                    held[name] += rig.holds(controller)
    print_row(["Controller", f"Rigs of {count} held for 60 s"], header=True)
    for row in held.items():
        print_row(row)


def identify(count: int = 20) -> None:
    errors: dict[str, list[float]] = {}
    predictions = []
    for seed in range(count):
        with virtual_rig(seed, "--stepped") as rig:
            for log in ["fit.csv", "check.csv"]:
                run(rig.folder, "drive", "--lqr", "--shake", RIG, "--seconds=60", f"--log={log}")
            report = run(rig.folder, "rig", "identify", "fit.csv", RIG, "--check=check.csv")
            predictions.append(report["prediction"])
            for name, value in rig.truth().items():
                error = abs(report["estimates"][name]["value"] / value - 1)
                errors.setdefault(name, []).append(error)
    print_row(["Quantity", "Median error", "Worst"], header=True)
    for name, shares in errors.items():
        print_row([name, f"{statistics.median(shares):.1%}", f"{max(shares):.1%}"])
    for model in ["before", "after"]:
        for name in ["angle_rad", "position_m"]:
            misses = [prediction[model][name] for prediction in predictions]
            print_row([f"{name} {model}", f"{statistics.median(misses):.5f}", f"{max(misses):.5f}"])


def learn(count: int = 40) -> None:
    runs = []
    held = 0
    for seed in range(count):
        with virtual_rig(seed, "--stepped") as rig:
            runs.append(run(rig.folder, "rig", "learn", RIG, f"--seed={seed}", "--out=run"))
            held += rig.holds("run")
    print_row(["", "Median", "Worst"], header=True)
    for name in ["seconds", "learning_s", "validation_s", "episodes"]:
        values = [(summary | summary["rig"])[name] for summary in runs]
        print_row([name, round(statistics.median(values)), round(max(values))])
    quick = sum(summary["solved"] and summary["rig"]["seconds"] < 300 for summary in runs)
    print(f"{quick} of {count} were solved within 5 minutes; {held} then held for another 60 s.")


def serial_stop_s(cause: str, seed: int) -> float:
    """The trace's clock is time.monotonic()'s."""
    delay = 0.3 + random.Random(seed).random() * PERIOD_S
    signalled = cause.startswith("SIG")
    fault = [] if signalled else [f"--fault={cause}", f"--fault-after={delay}"]
    with virtual_rig(seed, "--trace=trace.csv", *fault) as rig:
        drive = start(rig.folder, "drive", "--lqr", RIG, "--seconds=3")
        await_line(drive, "Let go")
        time.sleep(delay)
        struck = time.monotonic()
        if signalled:
            drive.send_signal(getattr(signal, cause))
        time.sleep(0.1)
        drive.send_signal(signal.SIGCONT)
        drive.communicate()
        rig.truth()
        with (rig.folder / "trace.csv").open() as file:
            trace = list(csv.DictReader(file))
    if not signalled:
        struck = next(float(row["time_s"]) for row in trace if row["faulty"] == "1")
    if float(trace[-1]["duty"]) != 0 or float(trace[-1]["time_s"]) < struck:
        raise SystemExit(f"after {cause}, the motor ran on, or had stopped before")
    return float(trace[-1]["time_s"]) - struck


def linux_stop_s(cause: str, seed: int) -> float:
    files = {"model.toml": "", "angle_raw": "20\n", "position_raw": "0\n"}
    files |= {f"pwm0/{name}": "0\n" for name in ["period", "duty_cycle", "enable"]}
    files |= {"gpio0/direction": "", "gpio0/value": ""}
    files["rig.toml"] = """model = "model.toml"
        angle.iio = "angle_raw"
        position.iio = "position_raw"
        motor = { pwm = "pwm0", direction = "gpio0" }
        safety.stuck_s = 10"""
    files["rig.calibration.toml"] = """angle = { zero = 0, scale = 0.001 }
        position = { zero = 0, scale = 0.001 }
        motor = { zero = 0.1, scale = 0.5 }"""
    with scratch() as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        drive = start(folder, "drive", "--lqr", RIG, "--seconds=3")
        await_line(drive, "Let go")
        time.sleep(0.1 + random.Random(seed).random() * PERIOD_S)
        with (
            (folder / "pwm0/duty_cycle").open() as duty,
            (folder / "angle_raw").open("r+") as angle,
        ):
            if os.pread(duty.fileno(), 2, 0) == b"0\n":
                raise SystemExit(f"the motor had stopped before {cause}")
            struck = time.monotonic()
            if cause.startswith("SIG"):
                drive.send_signal(getattr(signal, cause))
            else:
                os.pwrite(angle.fileno(), {"lost": b"\n", "jump": b"1500\n"}[cause], 0)
            while os.pread(duty.fileno(), 2, 0) != b"0\n":
                time.sleep(0.0002)
            stopped = time.monotonic()
        drive.kill()
        drive.communicate()
    return stopped - struck


def stop(count: int = 5) -> None:
    """In real time, from each fault until the duty is 0."""
    signals = ["SIGINT", "SIGKILL", "SIGSTOP"]
    print_row(["Link", "Fault", f"Slowest of {count} stops, in periods"], header=True)
    for link, measure, faults in [
        ("serial", serial_stop_s, ["silence", "unplug", "garble", "stale", "jump"]),
        ("Linux", linux_stop_s, ["lost", "jump"]),
    ]:
        for cause in signals + faults:
            slowest = max(measure(cause, seed) for seed in range(count))
            print_row([link, cause, f"{slowest / PERIOD_S:.2f}"])


def timing(seconds: int = 60) -> None:
    with virtual_rig(0) as rig:
        run(rig.folder, "train", "rig", "--preset=robust", "--out=run")
        print(json.dumps(run(rig.folder, "drive", "run", RIG, f"--seconds={seconds}"), indent=2))


if __name__ == "__main__":
    parts = {part.__name__: part for part in [hold, identify, learn, stop, timing]}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        raise SystemExit(__doc__)
    parts[sys.argv[1]](*map(int, sys.argv[2:]))
