#!/usr/bin/env python3
"""What measuring costs, and how fast logs are read, beside pandas where that is installed."""

import argparse
import importlib.util
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


def write_orin(root: Path) -> None:
    """The files of an AGX Orin: four rails, nine zones and the GPU's load."""
    files = {"sys/devices/platform/gpu.0/load": "420"}
    rails = [["VDD_GPU_SOC", "VDD_CPU_CV", "VIN_SYS_5V0"], ["NC", "VDDQ_VDD2_1V8AO", "NC"]]
    for chip, labels in enumerate(rails):
        folder = f"sys/class/hwmon/hwmon{chip}"
        files[f"{folder}/name"] = "ina3221"
        for k, label in enumerate(labels, 1):
            files[f"{folder}/in{k}_label"] = label
            files[f"{folder}/in{k}_input"] = "5000"
            files[f"{folder}/curr{k}_input"] = "600"
    for zone in range(9):
        files[f"sys/class/thermal/thermal_zone{zone}/type"] = f"zone{zone}"
        files[f"sys/class/thermal/thermal_zone{zone}/temp"] = "45000"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    (root / "proc").symlink_to("/proc")


def run(command: list[str]) -> tuple[float, float]:
    """Wall and CPU seconds."""
    start = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(
        os.posix_spawnp(command[0], command, os.environ, file_actions=quiet), 0
    )
    if status != 0:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def time_sampling(poise: str, folder: Path) -> None:
    write_orin(folder)
    os.environ["POISE_SYSTEM_ROOT"] = str(folder)
    measure = [poise, "measure", "--telemetry", str(folder / "telemetry.csv"), "--"]
    commands = [["true"], [poise, "--version"], [*measure, "true"]]
    rounds = [[run(command)[0] for command in commands] for _ in range(200)]
    bare, start_up, measured = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"measuring a run: {(measured - bare - start_up) * 1e3:.2f} ms")
    print(f"starting the program: {start_up * 1e3:.2f} ms")
    seconds = 10
    cpu = run([*measure, "sleep", str(seconds)])[1] - run([*measure, "sleep", "0"])[1]
    print(f"sampling at 10 Hz: {100 * cpu / seconds:.3f}% of a core")


@dataclass
class Format:
    """A log is many copies of one hour, whose stamps have ~ for what changes between copies."""

    header: str
    row: Callable[[int, str], str]
    hour: Callable[[int], str]
    pandas: str = ""


def between(low: float, high: float, decimals: int = 0) -> str:
    return f"{random.uniform(low, high):.{decimals}f}"


def tegrastats_row(_: int, clock: str) -> str:
    cores = ",".join(f"{between(0, 100)}%@729" for _ in range(12))
    zones = " ".join(
        f"{name}@{between(30, 70, 3)}C" for name in ["cpu", "gpu", "tj", "soc0", "soc1"]
    )
    rails = " ".join(
        f"{name} {between(400, 9000)}mW/3000mW" for name in ["VDD_IN", "VDD_CPU", "VDD_SOC"]
    )
    return (
        f"~:{clock} RAM {between(999, 9999)}/62841MB (lfb 3x4MB) SWAP 0/31421MB (cached 0MB) "
        f"CPU [{cores}] EMC_FREQ 1%@2133 GR3D_FREQ {between(0, 99)}%@[305,305] NVENC off NVDEC off "
        f"APE 174 {zones} {rails}"
    )


def dated(pattern: str) -> Callable[[int], str]:
    return lambda hour: time.strftime(pattern, time.gmtime(1_700_002_800 + 3600 * hour))


FORMATS = {
    "tegrastats": Format("", tegrastats_row, dated("%m-%d-%Y %H")),
    "nvidia-smi": Format(
        "timestamp, utilization.gpu [%], temperature.gpu, power.draw [W]\n",
        lambda _,
        clock: f"~:{clock}.250, {between(0, 99)} %, {between(30, 80)}, {between(50, 400, 2)} W",
        dated("%Y/%m/%d %H"),
    ),
    "study": Format(
        "Time,CPU Util,GPU Util,MEM Util,CPU Temp,GPU Temp,"
        "CPU Power Consumption,GPU Power Consumption\n",
        lambda _, clock: f"~:{clock},{between(5, 30, 2)},0.0,0.43,"
        f"{between(40, 50, 1)},46.5,{between(1, 2, 2)},0.0",
        dated("%H"),
    ),
    "usb-meter": Format(
        "time_ms,voltage_v,current_a\n",
        lambda i, _: f"~{i:04},{between(4.9, 5.1, 5)},{between(0, 2, 6)}",
        str,
        "import numpy, pandas, sys; t = pandas.read_csv(sys.argv[1]);"
        "print(numpy.trapezoid(t.voltage_v * t.current_a, t.time_ms / 1000))",
    ),
}


def measured(poise: str, *command: str) -> tuple[float, float]:
    """Seconds and peak MiB. Started from here, a program would inherit this script's peak."""
    result = subprocess.run(
        [poise, "measure", "--json", "--", *command], capture_output=True, check=True
    )
    cost = json.loads(result.stdout)
    return cost["seconds"], cost["peak_memory_bytes"] / 2**20


def write_log(log: Path, layout: Format, megabytes: int) -> None:
    hour = "".join(layout.row(i, f"{i // 60:02}:{i % 60:02}") + "\n" for i in range(3600)).encode()
    with log.open("wb") as file:
        file.write(layout.header.encode())
        hours = 0
        while file.tell() < megabytes * 1e6:
            file.write(hour.replace(b"~", layout.hour(hours).encode()))
            hours += 1


def time_log(poise: str, log: Path, name: str, megabytes: int) -> None:
    layout = FORMATS[name]
    write_log(log, layout, megabytes)
    commands = {"poise": [poise, "measure", "--log", str(log)]}
    if layout.pandas and importlib.util.find_spec("pandas"):
        commands["pandas"] = [sys.executable, "-c", layout.pandas, str(log)]
    for tool, command in commands.items():
        seconds, peak = measured(poise, *command)
        print(f"{name:11}{tool:7}{log.stat().st_size / 1e6 / seconds:6.0f} MB/s{peak:8.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["sampling", *FORMATS], action="append")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--poise", default=str(Path(__file__).parent.parent / "build/poise"))
    arguments = parser.parse_args()
    random.seed(1)
    for part in arguments.only or ["sampling", *FORMATS]:
        with tempfile.TemporaryDirectory() as folder:
            if part == "sampling":
                time_sampling(arguments.poise, Path(folder))
            else:
                time_log(arguments.poise, Path(folder) / "log", part, arguments.megabytes)


if __name__ == "__main__":
    main()
