"""--backend cuda through the program: on a GPU, and with a host thread standing in for one."""

import csv
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from safetensors.numpy import load_file

RESULTS = ["policy.safetensors", "checkpoint.safetensors", "episodes.csv", "validations.csv"]
SMALL = [
    *["--set=dqn.hidden=[12,8]", "--set=episode.time_limit=150", "--set=train.validate_every=250"],
    *["--set=train.validation_episodes=9", "--set=train.stop_when_solved=false"],
]


def steps(count):
    return f"--set=train.max_steps={count}"


def installed_with(poise, module):
    """The program, moved to a folder where `module` is its only CUDA module."""
    folder = poise.folder / "bin"
    folder.mkdir()
    if module:
        if not (poise.path.parent / module).exists():
            pytest.skip("needs `make cuda-test`")
        shutil.copy(poise.path.parent / module, folder / "poise-cuda.so")
    poise.path = Path(shutil.copy(poise.path, folder))
    return poise


@pytest.fixture
def stand_in(poise):
    """It rounds as --backend scalar does, so the two must give the same bits."""
    return installed_with(poise, "tests/gpu/stand-in.so")


@pytest.fixture
def gpu(poise):
    trial = poise.start("train", "rig", "--backend=cuda", steps(1), "--out=trial")
    problem = trial.communicate()[1]
    # A GPU that is there but cannot be used is what these tests are to find.
    if re.search("no CUDA module|is not installed|no CUDA-capable device", problem):
        pytest.skip(problem.strip())
    assert trial.returncode == 0, problem
    return poise


@pytest.fixture(params=["stand_in", "gpu"])
def either(request):
    return request.getfixturevalue(request.param)


def assert_same_run(poise, first, second):
    for name in RESULTS:
        files = [(poise.folder / run / name).read_bytes() for run in (first, second)]
        assert files[0] == files[1], name


def untimed_results(poise, folder):
    rows = csv.DictReader((poise.folder / folder / "results.csv").read_text().splitlines())
    return [row | {"seconds": None} for row in rows]


@pytest.mark.native("a copy of the program would not start")
@pytest.mark.parametrize("command", ["train", "sweep"])
@pytest.mark.parametrize(
    ("module", "cause"), [(None, "run `make cuda`"), ("poise-cuda.so", "cannot use a GPU")]
)
def test_a_missing_module_or_gpu_is_named_and_nothing_is_written(
    poise, monkeypatch, command, module, cause
):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert cause in installed_with(poise, module).refusal(command, "rig", "--backend=cuda")
    assert not (poise.folder / "runs").exists()


def test_auto_never_chooses_it_and_asking_for_it_warns(either):
    assert either.json("train", "rig", steps(10))["backend"] == "simd"
    assert "never run on a GPU" in either.run("train", "rig", "--backend=cuda", steps(10)).stderr


@pytest.mark.parametrize(
    "task",
    [
        *[[env] for env in ["rig", "rig-study", "CartPole-v1", "MountainCar-v0", "Acrobot-v1"]],
        *[["rig", "--preset", name] for name in ["study-dqn", "study-dqn-target", "plain-dqn"]],
        ["rig", "--preset=study-linear", "--set=dqn.hidden=[]", "--set=train.max_episodes=7"],
    ],
    ids=" ".join,
)
def test_a_run_is_the_cpus(stand_in, task):
    for backend in ["scalar", "cuda"]:
        summary = stand_in.json(
            "train", *SMALL, *task, steps(600), "--backend", backend, "--out", backend
        )
    assert summary["kernels"] == "stand-in"
    assert_same_run(stand_in, "scalar", "cuda")


def test_checkpoints_and_policies_move_both_ways(stand_in):
    stand_in.run("train", "rig", *SMALL, steps(1000), "--backend=scalar", "--out=stayed")
    stand_in.run("train", "rig", *SMALL, steps(250), "--backend=scalar", "--out=moved")
    stand_in.run("train", "--resume=moved", steps(750), "--backend=cuda")
    stand_in.run("train", "--resume=moved", steps(1000), "--backend=scalar")
    assert_same_run(stand_in, "stayed", "moved")

    for backend in ["scalar", "cuda"]:
        stand_in.run(
            "train",
            "rig",
            "--from=moved",
            *SMALL,
            steps(300),
            "--backend",
            backend,
            "--out",
            backend,
        )
    assert_same_run(stand_in, "scalar", "cuda")


@pytest.mark.parametrize("keep", [[], ["--keep-runs"]])
def test_a_sweep_of_unlike_members_in_waves_is_the_cpus(stand_in, keep):
    sweep = ["sweep", "--grid=env=rig,CartPole-v1", "--grid=dqn.batch=5,32", "--seeds=3", *keep]
    sweep += [*SMALL, steps(300), "--eval-episodes=20"]
    stand_in.run(*sweep, "--backend=scalar", "--out=cpu")
    summary = stand_in.json(*sweep, "--backend=cuda", "--out=gpu")
    assert 1 < summary["threads"] < summary["runs"]
    assert untimed_results(stand_in, "gpu") == untimed_results(stand_in, "cpu")


def test_an_interrupted_run_resumes_to_the_same_bits(either):
    run = ["train", "CartPole-v1", *SMALL, "--backend=cuda"]
    process = either.start(*run, steps(1e12), "--set=train.checkpoint_s=0.001", "--out=broken")
    while not (either.folder / "broken/summary.json").exists():
        assert process.poll() is None
        time.sleep(0.001)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 130

    done = int(load_file(either.folder / "broken/checkpoint.safetensors")["explore.steps"])
    either.run("train", "--resume=broken", steps(done + 500))
    either.run(*run, steps(done + 500), "--out=unbroken")
    assert_same_run(either, "broken", "unbroken")


def test_a_gpu_solves_the_rig_with_policies_that_hold_on_the_cpu(gpu):
    summary = gpu.json("sweep", "rig", "--backend=cuda", "--seeds=16", "--keep-runs", "--out=sweep")
    assert summary["points"][0]["solved"] >= 15
    successes = [gpu.json("eval", f"sweep/runs/{run}")["successes"] for run in range(16)]
    assert sorted(successes)[8] >= 99


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "synccheck"])
def test_compute_sanitizer_finds_nothing(gpu, tool):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("needs the CUDA toolkit's compute-sanitizer")
    tests = [gpu.path.with_name("gpu_test"), "--gtest_filter=*/gpu"]
    subprocess.run(["compute-sanitizer", "--tool", tool, "--error-exitcode=1", *tests], check=True)
