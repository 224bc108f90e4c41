import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

poise = pytest.importorskip("poise", reason="this build has no Python module")


def results(folder):
    return Path(folder, "results.csv").read_text()


def test_a_sweep_is_the_programs(program):
    flags = ["--seeds", 3, "--set", "train.max_steps=500", "--eval-episodes", 5]
    program.run("sweep", "rig", "--grid", "dqn.hidden=[4],[8,4]", *flags, "--out", "theirs")
    grid = {"hidden": [[4], (8, 4)]}
    summary = poise.sweep("rig", grid, seeds=3, max_steps=500, eval_episodes=5, out="ours")
    assert summary["complete"]
    assert results("ours") == results("theirs")
    assert Path("ours/plan.json").read_text() == Path("theirs/plan.json").read_text()


def test_ray_gives_the_same_results_though_a_worker_dies(tmp_path):
    # The cluster gets a network of its own, with nothing but loopback.
    alone = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
    ]
    if subprocess.run([*alone, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user cannot make a network namespace")
    # Without this file, Ray asks the cloud providers' metadata servers where it is.
    Path("ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        settings = {
            "HOME": str(tmp_path),
            "RAY_TMPDIR": sockets,
            "RAY_USAGE_STATS_ENABLED": "0",
            # Whatever its name says, this has Ray use 127.0.0.1 and not look for its address.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        script = Path(__file__).with_name("ray_cluster.py")
        subprocess.run([*alone, sys.executable, script], env=os.environ | settings, check=True)
    assert Path("killed").exists()
    for task in ("rig", "gym"):
        assert len(results(f"{task}-ray").splitlines()) == 7
        assert results(f"{task}-ray") == results(f"{task}-local")
