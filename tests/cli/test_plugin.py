"""A user's own environment as a shared library."""

import json
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ROOM = (ROOT / "examples/own_environment/room.c").read_text()
pytestmark = pytest.mark.native("the static program loads no library")
QUICK = ["--algo", "sarsa", "--set", "train.validation_episodes=20"]


@pytest.fixture
def room(tmp_path):
    """Builds the example, with some of its text replaced."""

    def build(old="", new="", name="libroom.so"):
        assert old in ROOM
        compiler = ["cc", "-std=c99", "-shared", "-fPIC", "-I", ROOT / "include", "-xc", "-"]
        subprocess.run(
            [*compiler, "-o", tmp_path / name], input=ROOM.replace(old, new), text=True, check=True
        )
        return name

    return build


def test_it_is_trained_scored_and_exported(poise, room, tmp_path):
    library = room()
    assert poise.json("train", library, *QUICK, "--out", "run")["solved"]
    score = poise.json("eval", "run", "--env", library)
    assert score["mean_return"] > -50
    assert score["mean_episode_s"] == 6000
    report = poise.json("export", "run", "--env", library, "--precision", "int8", "--out", "c")
    assert report["closed_loop"]
    assert report["keeps_skill"]
    assert "radiator_c" in (tmp_path / "c/policy.h").read_text()
    assert poise.json("train", library, "--from", "run", *QUICK)["env"] == "room"

    # No stored file makes the program load code.
    for command in (
        ["eval", "run"],
        ["train", "--resume", "run"],
        ["watch", "run", "--gif", "a.gif"],
    ):
        assert "room is external" in poise.refusal(*command)
    other = room(".actions = 2", ".actions = 3", "other.so")
    assert "3 actions, but the policy" in poise.refusal("eval", "run", "--env", other)


def test_a_failure_is_reported_and_the_run_goes_on(poise, room, tmp_path):
    failing = room(
        "  room->radiator +=",
        '  static int n;\n if (++n == 2500) return "no power";\n  room->radiator +=',
        "bad.so",
    )
    assert (
        "room failed: no power"
        in poise.run("train", failing, *QUICK, "--out", "run", status=1).stderr
    )
    # The first 2,000 steps measured its ranges.
    assert json.loads((tmp_path / "run/summary.json").read_text())["steps"] == 499
    assert poise.json("train", room(), "--resume", "run")["solved"]


def test_a_sweep_is_the_same_on_any_threads(poise, room, tmp_path):
    for threads in (1, 3):
        poise.run("sweep", room(), *QUICK, "--seeds", 4, "--threads", threads, "--out", threads)
    assert (tmp_path / "1/results.csv").read_text() == (tmp_path / "3/results.csv").read_text()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("poise_environment", "other", "has no poise_environment"),
        (".version = POISE_PLUGIN_VERSION", ".version = 9", "version 1"),
        (".step = step,", "", "reset and step"),
        (".actions = 2", ".actions = 0", "libroom.so: external.actions"),
        ("observation[1] = room->radiator", "observation[1] = 1e30F * 1e30F", "value 1"),
    ],
)
def test_an_unfit_library_is_refused(poise, room, tmp_path, old, new, words):
    assert words in poise.refusal("train", room(old, new))
    assert not (tmp_path / "runs").exists()


def test_a_missing_library_is_refused(poise):
    assert "cannot load" in poise.refusal("train", "./absent.so")
