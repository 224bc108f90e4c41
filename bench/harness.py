"""What the learning benchmarks share: running programs on chosen cores, and printing tables."""

import json
import os
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

POISE = Path(os.environ.get("POISE", "build/poise")).resolve()
CORES = sorted(os.sched_getaffinity(0))


@dataclass
class Finished:
    output: Any
    seconds: float
    peak_bytes: int


def run_json(command: Iterable[object], cores: int = len(CORES)) -> Finished:
    """Times a whole process on the first `cores` cores, and reads the JSON that it prints."""
    # GNU time, since a child of ours would inherit this process's peak memory.
    pinned = ["taskset", "--cpu-list", ",".join(map(str, CORES[:cores])), "time", "--format=%M"]
    start = time.perf_counter()
    done = subprocess.run([*pinned, *map(str, command)], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return Finished(json.loads(done.stdout), seconds, 1024 * int(done.stderr.split()[-1]))


def poise(*arguments: object, cores: int = len(CORES)) -> Finished:
    return run_json([POISE, *arguments, "--json"], cores)


def sets(settings: dict[str, object]) -> list[str]:
    return [f"--set={key}={value}" for key, value in settings.items()]


def print_row(cells: Sequence[object], header: bool = False) -> None:
    """One row of a Markdown table, at once, since the next may take minutes."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))
