"""Sweeps over settings and seeds, on this machine's cores or on a Ray cluster."""

import json
import tempfile
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._settings import StrPath, full_name, layered, thread_count
from ._tasks import EnvLike, task_of
from .progress import make_bar

_PLAN = "plan.json"


def sweep(
    env: EnvLike,
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    algo: str = "dqn",
    seeds: int = 10,
    eval_episodes: int = 100,
    out: StrPath | None = None,
    ray: bool = False,
    preset: str | None = None,
    config: StrPath | None = None,
    threads: int | None = None,
    progress_bar: bool | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Train each point of a grid with each seed, and return what `poise sweep --json` prints.

    The folder is the program's too. Calling this again with the same `out` does what is left.

    Args:
        env: As for a learner. On Ray, each worker makes or unpickles its own.
        grid: The values to try for each setting, such as `{"learning_rate": [1e-3, 3e-4]}`.
        algo: "dqn", "q" or "sarsa".
        seeds: How many, counting up from `seed`.
        eval_episodes: For each run's policy.
        out: The sweep's folder; by default a new one under runs/.
        ray: Run on the cluster that ray.init() has joined, with the same results. The machines
            need Poise, but no shared folder.
        threads: The most to use without Ray. A Python environment takes only one.
        preset, config, settings: As for a learner.
        progress_bar: By default there is one on a terminal or in a notebook.
    """
    if ray and not _ray().is_initialized():
        raise RuntimeError("join or start a cluster with ray.init() first")
    task = task_of(env)
    given = task.settings_with(layered(preset, config, settings, algo))
    axes = [_axis(full_name(name, algo), values) for name, values in (grid or {}).items()]
    folder = _core.plan_sweep(out or "", given, axes, seeds, eval_episodes)
    finished = _core.finished_members(folder)
    with make_bar(progress_bar, len(finished), "run", sum(finished)) as bar:
        if ray:
            _run_on_ray(folder, env, finished, bar.update)
        else:
            _core.run_sweep(folder, task.supplied, 0, 1, thread_count(threads), bar.update)
    return {**_core.summarise_sweep(folder), "sweep": str(folder)}


def _axis(key: str, values: Iterable[Any]) -> str:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"the grid needs a list of values for {key}")
    return f"{key}={','.join(json.dumps(np.asarray(value).tolist()) for value in values)}"


def _ray() -> Any:
    import ray

    return ray


def _run_shard(plan: bytes, env: EnvLike, index: int, count: int) -> bytes:
    """A worker's task. It keeps nothing, so Ray can run it again if the worker dies."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, _PLAN).write_bytes(plan)
        _core.run_sweep(scratch, task_of(env).supplied, index, count, 1, lambda: None)
        return b"".join(journal.read_bytes() for journal in Path(scratch).glob("*.jsonl"))


def _run_on_ray(
    folder: Path, env: EnvLike, finished: list[bool], on_runs: Callable[[int], object]
) -> None:
    # Enough shards to even out their lengths, and few enough that short runs repay their sending.
    ray = _ray()
    count = min(len(finished), max(64, 8 * int(ray.cluster_resources().get("CPU", 1))))
    plan, shared_env = ray.put((folder / _PLAN).read_bytes()), ray.put(env)
    run_shard = ray.remote(_run_shard)
    pending = {
        run_shard.remote(plan, shared_env, index, count): finished[index::count].count(False)
        for index in range(count)
        if not all(finished[index::count])
    }
    try:
        while pending:
            (done,), _ = ray.wait(list(pending))
            _core.write_file(folder / f"ray-{uuid.uuid4().hex}.jsonl", ray.get(done))
            on_runs(pending.pop(done))
    finally:
        for shard in pending:
            ray.cancel(shard, force=True)
