"""What the learning benchmarks share: running programs on chosen cores, and printing tables."""

import json
import os
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

POISE = os.environ.get("POISE", "build/poise")
CORES = sorted(os.sched_getaffinity(0))


@dataclass
class Finished:
    output: Any
    seconds: float


def run_json(command: Iterable[object], cores: int = len(CORES)) -> Finished:
    """Times a whole process on the first `cores` cores, and reads the JSON that it prints."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, CORES[:cores])), *map(str, command)]
    start = time.perf_counter()
    output = subprocess.run(pinned, check=True, stdout=subprocess.PIPE).stdout
    return Finished(json.loads(output), time.perf_counter() - start)


def poise(*arguments: object, cores: int = len(CORES)) -> Finished:
    return run_json([POISE, *arguments, "--json"], cores)


def sets(settings: dict[str, object]) -> list[str]:
    return [f"--set={key}={value}" for key, value in settings.items()]


def print_row(cells: Sequence[object], header: bool = False) -> None:
    """One row of a Markdown table, at once, since the next may take minutes."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))
