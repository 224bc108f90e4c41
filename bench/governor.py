"""What `poise power govern` saves and what it costs, for docs/governor.md.

    python bench/governor.py energy TRACE...   against hd-idle's default, and by polling interval
    python bench/governor.py load [SECONDS]    CPU and memory with 24 disks, on the real clock
    python bench/governor.py year              after `cmake --build build --target governor_year`

The disks are folders of a fake sysfs with no device nodes, so no command can reach a real one.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from harness import POISE, poise, print_row, run_json

MODELS = ["nas", "ibm", "fujitsu", "hp"]
DISKS = [f"sd{letter}" for letter in "abcdefghijklmnopqrstuvwx"]
MEMORY = "/dev/shm"  # As /run is.


def simulate(trace: str, model: str, policy: str, *options: object) -> Any:
    # No method takes a disk past its first standby, which is each of these models' second state.
    sheet = subprocess.check_output([POISE, "power", "devices", model], text=True)
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as device:
        device.write("[[states]]".join(sheet.split("[[states]]")[:3]))
        device.flush()
        run = poise(
            "power", "simulate", trace, "--device", device.name, "--policy", policy, *options
        )
    return run.output["policies"][policy]


def compare_energy(traces: list[str]) -> None:
    # hd-idle has no budget, and polls at a tenth of its timeout.
    hd_idle = ["timeout", "--timeout", "600", "--interval", "60", "--cycles-per-day", "inf"]
    columns = ["kJ", "cycles", "worst day", "saved", "saved at hd-idle's worst day"]
    print_row(["model", "trace", *columns], header=True)
    for model, trace in product(MODELS, traces):
        theirs = simulate(trace, model, *hd_idle)
        ours = simulate(trace, model, "learn", "--interval=1")
        same_wear = f"--cycles-per-day={theirs['most_cycles_in_a_day']}"
        matched = simulate(trace, model, "learn", "--interval=1", same_wear)
        units = {"energy_j": 1000, "wakeups": 1, "most_cycles_in_a_day": 1}
        pairs = [
            f"{theirs[key] / unit:.0f} / {ours[key] / unit:.0f}" for key, unit in units.items()
        ]
        saved = [f"{1 - run['energy_j'] / theirs['energy_j']:.0%}" for run in (ours, matched)]
        print_row([model, Path(trace).stem, *pairs, *saved])

    def energies(*options: object) -> list[float]:
        return [simulate(t, m, "learn", *options)["energy_j"] for t in traces for m in MODELS]

    print()
    print_row(["interval", "extra energy", "at worst"], header=True)
    exact = energies()
    for interval in (0.1, 1, 5, 10, 60):
        ratios = [a / b for a, b in zip(energies("--interval", interval), exact, strict=True)]
        print_row([f"{interval} s", f"{geometric_mean(ratios) - 1:.1%}", f"{max(ratios) - 1:.1%}"])


def start_governor(root: Path, options: list[str]) -> subprocess.Popen[bytes]:
    # Real counters, for the kernel's share of the work: those of this machine's least used disk.
    counters = min(Path("/sys/block").glob("*/stat"), key=lambda s: int(s.read_text().split()[0]))
    for name in DISKS:
        folder = root / "sys/class/block" / name
        (folder / "device/power").mkdir(parents=True)
        (folder / "stat").symlink_to(counters)
        files = {"diskseq": name, "device/vendor": "ATA", "device/power/control": "auto"}
        files["device/power/autosuspend_delay_ms"] = "15000"
        files["device/power/runtime_status"] = "suspended"
        files["device/scsi_disk/0/manage_start_stop"] = "1"
        for file, value in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(value)
    command = [str(POISE), "power", "govern", "--prometheus", str(root / "poise.prom"), *options]
    environment = os.environ | {"POISE_SYSTEM_ROOT": str(root)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)


def cpu_seconds(pid: int) -> float:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def measure_load(seconds: float) -> None:
    cases = {
        "observed": [],
        "awake": [*DISKS, "--timeout=100000"],
        "asleep": [*DISKS, "--timeout=1"],
        "asleep by runtime PM": [*DISKS, "--timeout=1", "--method=runtime-pm"],
    }
    print_row(["24 disks", "of a core", "peak memory"], header=True)
    for name, options in cases.items():
        with ExitStack() as stack:
            root = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=MEMORY)))
            process = stack.enter_context(start_governor(root, options))
            stack.callback(process.terminate)
            time.sleep(5)
            before = cpu_seconds(process.pid)
            time.sleep(seconds)
            share = (cpu_seconds(process.pid) - before) / seconds
            peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        print_row([name, f"{share:.3%}", f"{int(peak) * 1024 / 1e6:.1f} MB"])


def measure_year() -> None:
    days = run_json([POISE.parent / "tests/govern/governor_year"]).output
    print_row(list(days[0]), header=True)
    for day in days:
        print_row(list(day.values()))


def main() -> None:
    match sys.argv[1:]:
        case ["energy", *traces] if traces:
            compare_energy(traces)
        case ["load", *seconds]:
            measure_load(float(seconds[0]) if seconds else 120)
        case ["year"]:
            measure_year()
        case _:
            raise SystemExit(__doc__)


if __name__ == "__main__":
    main()
