import csv
import json
import os
import pty

import numpy as np
import pytest
import tomllib
from safetensors import safe_open

SHORT = ["--set", "train.max_steps=300"]
BRIEF_VALIDATION = ["--set", "train.validation_episodes=40"]


@pytest.mark.parametrize("algo", ["q", "sarsa", "dqn"])
def test_each_learner_balances_the_rig(poise, algo):
    summary = poise.json("train", "rig", "--algo", algo, *BRIEF_VALIDATION, "--out", "run")
    assert summary["solved"] is True
    assert summary["validation_steps"] >= 40 * 3000
    score = poise.json("eval", "run", "--episodes", 20)
    assert (score["episodes"], score["mean_episode_s"]) == (20, pytest.approx(60, abs=4))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env", "algo", "threshold"),
    [
        ("CartPole-v1", "dqn", 475),
        ("MountainCar-v0", "dqn", -110),
        ("MountainCar-v0", "sarsa", -110),
        ("Acrobot-v1", "q", -100),
    ],
)
def test_defaults_pass_gymnasiums_thresholds(poise, env, algo, threshold):
    poise.run("train", env, "--algo", algo, "--out", "run")
    assert poise.json("eval", "run/policy.safetensors")["mean_return"] >= threshold


def test_a_run_folder_tells_the_whole_story(poise, tmp_path):
    printed = poise.json("train", "rig", *SHORT, "--seed", 3)
    folder = tmp_path / printed.pop("run")
    assert json.loads((folder / "summary.json").read_text()) == printed
    assert (printed["solved"], printed["steps"], printed["backend"]) == (False, 300, "simd")

    episodes = list(csv.DictReader((folder / "episodes.csv").read_text().splitlines()))
    assert len(episodes) == printed["episodes"]
    assert sum(int(row["length"]) for row in episodes) == int(episodes[-1]["step"])

    config = tomllib.loads((folder / "config.toml").read_text())
    assert (config["seed"], config["dqn"]["hidden"]) == (3, [64, 64])
    again = tmp_path / poise.json("train", "--config", folder / "config.toml")["run"]
    assert again != folder
    for name in ["config.toml", "policy.safetensors", "episodes.csv", "checkpoint.safetensors"]:
        assert (again / name).read_bytes() == (folder / name).read_bytes()


def test_flags_override_the_file_which_overrides_the_preset(poise, tmp_path):
    (tmp_path / "mine.toml").write_text("\ufeffseed = 5\r\n[DQN]\r\nbatch = 7\r\nfits = 2\r\n")
    flags = ["--set", "dqn.fits=3", "--config", "mine.toml", "--preset", "study-dqn"]
    config = tomllib.loads(poise.run("info", "--settings", "rig", *flags).stdout)
    assert [config["dqn"][key] for key in ("replay", "batch", "fits")] == [300, 7, 3]


def test_numpy_alone_can_run_a_policy_file(poise, tmp_path):
    poise.run("train", "CartPole-v1", "--set", "dqn.hidden=[37,20]", "--out", "run")
    with safe_open(tmp_path / "run/policy.safetensors", "numpy") as file:
        tensor, metadata = file.get_tensor, file.metadata()
        x, speed, angle, spin = 0.03, 0.0, -0.04, 0.0
        for _ in range(500):
            values = (np.array([x, speed, angle, spin]) - tensor("input.offset")) * tensor(
                "input.gain"
            )
            for i in range(3):
                inputs = np.maximum(values, 0) if i > 0 else values
                values = tensor(f"layers.{i}.weight") @ inputs + tensor(f"layers.{i}.bias")
            force = json.loads(metadata["action_values"])[values.argmax()]
            push = (force + 0.05 * spin**2 * np.sin(angle)) / 1.1
            turn = (9.8 * np.sin(angle) - np.cos(angle) * push) / (2 / 3 - np.cos(angle) ** 2 / 22)
            dt = float(metadata["period_s"])
            x, speed = x + dt * speed, speed + dt * (push - turn * np.cos(angle) / 22)
            angle, spin = angle + dt * spin, spin + dt * turn
            assert abs(angle) < 0.21


def test_threads_change_no_bit(poise, tmp_path):
    wide = ["--set=dqn.hidden=[200,200]", "--set=train.max_steps=60"]
    runs = [poise.json("train", "rig", *wide, "--threads", n, "--out", n) for n in (1, 2)]
    assert [run["threads"] for run in runs] == [1, 2]
    one, two = ((tmp_path / n / "checkpoint.safetensors").read_bytes() for n in "12")
    assert one == two
    scores = [poise.json("eval", "1", "--episodes", 200, "--threads", n) for n in (1, 3)]
    assert scores[0]["mean_return"] == scores[1]["mean_return"]


def test_threads_that_share_a_validation_change_no_bit(poise, tmp_path):
    brief = ["--set=episode.time_limit=1000", "--set=train.validation_episodes=330"]
    for threads in (1, 3):
        assert poise.json("train", "rig", *brief, "--threads", threads, "--out", threads)["solved"]
    one, three = ((tmp_path / n / "checkpoint.safetensors").read_bytes() for n in "13")
    assert one == three


def test_unsolved_unvalidated_and_diverged_runs_say_so(poise):
    assert poise.run("train", "rig", *SHORT).stdout.startswith("Did not solve rig")

    blind = poise.json("train", "rig", *SHORT, "--set", "train.stop_when_solved=false")
    assert (blind["solved"], blind["validation_steps"]) == (None, 0)

    wild = ["--set=dqn.optimizer=sgd", "--set=dqn.learning_rate=1e4", "--set=dqn.activation=elu"]
    assert poise.run("train", "rig", *wild).stdout.startswith("Diverged")
    diverged = poise.json("train", "rig", *wild)
    assert (diverged["status"], diverged["solved"]) == ("diverged", False)


def test_eval_can_change_the_rig(poise):
    poise.run("train", "rig", *BRIEF_VALIDATION, "--out", "run")
    assert poise.json("eval", "run", "--set", "rig.force_n=0.01")["successes"] == 0
    assert poise.json("eval", "run", "--set", "episode.time_limit=10")["steps"] == 1000


def test_progress_shows_only_on_a_terminal(poise):
    assert poise.run("train", "rig", *SHORT).stderr == ""
    ours, theirs = pty.openpty()
    endless = ["--set=train.stop_when_solved=false", "--set=train.max_steps=1e12"]
    process = poise.start("train", "rig", *endless, stderr=theirs)
    os.close(theirs)
    drawn = os.read(ours, 1000)
    process.terminate()
    process.communicate()
    os.close(ours)
    assert b"] step " in drawn


def test_bench_times_the_three_standard_shapes(poise):
    results = poise.json("bench", "--steps", 5)["results"]
    assert [(r["hidden"], r["batch"], r["steps"]) for r in results] == [
        ([64, 64], 32, 5),
        ([128, 64], 100, 5),
        ([256, 256], 64, 5),
    ]
