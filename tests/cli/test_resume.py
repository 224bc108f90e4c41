import json
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest
import tomllib
from safetensors.numpy import load_file

RESULTS = ["policy.safetensors", "checkpoint.safetensors", "episodes.csv", "validations.csv"]
RUN = [
    *["train", "CartPole-v1", "--set=dqn.hidden=[24,24]", "--set=train.max_steps=1e12"],
    *["--set=train.stop_when_solved=false", "--set=train.validate_every=3000"],
    *["--set=train.validation_episodes=4", "--set=train.checkpoint_s=0.001"],
]


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.001)


def assert_resumes_to_the_unbroken_bits(poise):
    checkpoint = poise.folder / "broken/checkpoint.safetensors"
    steps = 4000 + (int(load_file(checkpoint)["explore.steps"]) if checkpoint.exists() else 0)
    limit = [f"--set=train.max_steps={steps}", "--set=train.checkpoint_s=1000"]
    poise.run(*RUN, *limit, "--out", "unbroken")
    assert poise.json("train", "CartPole-v1", "--resume", "broken", *limit)["steps"] == steps
    for name in RESULTS:
        broken, unbroken = (poise.folder / run / name for run in ("broken", "unbroken"))
        assert broken.read_bytes() == unbroken.read_bytes(), name
    assert not list((poise.folder / "broken").glob(".*"))


@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
@pytest.mark.parametrize("once_there_is", ["config.toml", "summary.json"])
def test_a_signal_loses_nothing(poise, sent, status, once_there_is):
    process = poise.start(*RUN, "--out", "broken")
    wait_for(poise.folder / "broken" / once_there_is, process)
    process.send_signal(sent)
    process.communicate()
    assert process.returncode == status
    assert_resumes_to_the_unbroken_bits(poise)


@pytest.mark.parametrize("room", [10_000, 150_000])
def test_a_failed_write_loses_nothing(poise, room):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    failed = poise.run(*RUN, "--out", "broken", status=1, preexec_fn=limit_file_size)
    assert "cannot write broken/" in failed.stderr
    assert_resumes_to_the_unbroken_bits(poise)


def test_a_finished_run_can_be_extended_and_not_otherwise_changed(poise):
    poise.run(*RUN, "--set=train.max_steps=6000", "--out", "broken")
    assert "cannot change dqn.batch" in poise.refusal(
        "train", "--resume=broken", "--set=dqn.batch=9"
    )
    assert "is a run on CartPole-v1" in poise.refusal("train", "rig", "--resume=broken")
    poise.run(*RUN, "--set=train.max_steps=6000", "--resume", "broken")
    assert_resumes_to_the_unbroken_bits(poise)


def test_a_damaged_or_missing_checkpoint_is_refused_and_the_policy_kept(poise):
    poise.run(*RUN, "--set=train.max_steps=100", "--out", "run")
    policy = (poise.folder / "run/policy.safetensors").read_bytes()
    checkpoint = poise.folder / "run/checkpoint.safetensors"
    damaged = bytearray(checkpoint.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    checkpoint.write_bytes(damaged)
    assert "checksum" in poise.refusal("train", "--resume", "run")
    checkpoint.unlink()
    assert "--from" in poise.refusal("train", "--resume", "run")
    assert (poise.folder / "run/policy.safetensors").read_bytes() == policy


def test_a_live_run_cannot_be_resumed_twice(poise):
    process = poise.start(*RUN, "--out", "run")
    wait_for(poise.folder / "run/config.toml", process)
    try:
        assert "another process" in poise.refusal("train", "--resume", "run")
    finally:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("algo", ["dqn", "q"])
def test_training_can_start_from_another_policy(poise, algo):
    brief = ["--set=train.validation_episodes=10", "--set=episode.time_limit=500"]
    poise.run("train", "rig", "--algo", algo, *brief, "--out", "first")
    changed = ["--set=rig.rod_length_m=0.31", "--from", "first"]
    adapted = poise.json("train", "rig", *brief, *changed)
    assert (adapted["algo"], adapted["solved"], adapted["steps"]) == (algo, True, 0)
    assert "is for rig" in poise.refusal("train", "CartPole-v1", "--from", "first")
    assert "rig.force_levels" in poise.refusal("train", "rig", *changed, "--set=rig.force_levels=3")


def test_another_period_keeps_the_seconds_of_an_episode_and_of_foresight(poise):
    brief = ["--set=train.validation_episodes=10", "--set=episode.time_limit=500"]
    poise.run("train", "rig", *brief, "--out", "first")
    faster = "--set=rig.period_s=0.005"
    score = poise.json("eval", "first", faster, "--episodes=4")
    assert (score["successes"], score["mean_episode_s"]) == (4, pytest.approx(10))
    poise.run("train", "rig", "--from=first", faster, brief[0], "--out=second")
    config = tomllib.loads((poise.folder / "second/config.toml").read_text())
    assert config["episode"]["time_limit"] == 2000
    assert config["learn"]["discount"] ** 4 == pytest.approx(0.98)


def test_a_run_with_no_validation_can_go_on_until_it_is_solved(poise):
    endless = ["--set=train.stop_when_solved=false", "--set=train.max_steps=300"]
    poise.run("train", "CartPole-v1", *endless, "--out=run")
    until_solved = ["--set=train.stop_when_solved=true", "--set=train.max_steps=100000"]
    assert poise.json("train", "--resume=run", *until_solved)["solved"]


@pytest.mark.parametrize("name", ["dqn", "sarsa"])
def test_runs_in_the_first_format_still_open_whole(poise, name):
    """tests/stored holds what format 1 wrote, and what the portable kernels made of it next."""
    stored = Path(__file__).parent.parent / "stored"
    expected = json.loads((stored / "expected.json").read_text())[name]
    shutil.copytree(stored / name, poise.folder / "run")
    assert poise.json("eval", "run", "--backend=scalar")["steps"] == expected["eval_steps"]
    poise.run("train", "--resume", "run", "--set=train.max_steps=400")
    last_row = (poise.folder / "run/episodes.csv").read_text().splitlines()[-1]
    assert last_row.split(",")[:3] == expected["last_episode"]
