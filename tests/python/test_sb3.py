"""The models come from tests/reference/record_sb3.py."""

import io
import json
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

poise = pytest.importorskip("poise", reason="this build has no Python module")
STORED = Path(__file__).parents[1] / "stored/sb3"


def changed(member, content):
    with zipfile.ZipFile(STORED / "cartpole.zip") as old, zipfile.ZipFile("new.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, content(old.read(name)) if name == member else old.read(name))
    return "new.zip"


@pytest.mark.parametrize("make", [str, gym.make])
@pytest.mark.filterwarnings("ignore:the exported policy does not do its task")
def test_an_import_and_its_export_take_the_same_actions(make, c_actions):
    recorded = np.load(STORED / "cartpole.npz")
    model = poise.from_sb3(STORED / "cartpole", make("CartPole-v1"))
    assert model.predict(recorded["observations"])[0].tolist() == recorded["actions"].tolist()
    assert model.evaluate(30)["mean_return"] == pytest.approx(recorded["mean_return"], rel=0.25)
    model.export("f32", episodes=10)
    assert c_actions("f32", recorded["observations"]) == recorded["actions"].tolist()
    assert model.export("int8", precision="int8", episodes=20)["keeps_skill"]
    assert np.mean(c_actions("int8", recorded["observations"]) == recorded["actions"]) > 0.9
    assert model.learn(100).num_timesteps == 100


def test_numbered_states_and_tanh():
    recorded = np.load(STORED / "lake.npz")
    model = poise.from_sb3(STORED / "lake.zip", "FrozenLake-v1")
    assert model.predict(recorded["observations"])[0].tolist() == recorded["actions"].tolist()
    with pytest.raises(ValueError, match="needs 4 inputs"):
        poise.from_sb3(STORED / "lake.zip", "CartPole-v1")


def test_no_code_from_the_file_is_run():
    policy = io.BytesIO()
    with zipfile.ZipFile(policy, "w") as archive:
        archive.writestr("archive/data.pkl", b"cos\nmkdir\n(Vran\ntR.")
    with pytest.raises(ValueError, match=r"refers to os\.mkdir"):
        poise.from_sb3(changed("policy.pth", lambda _: policy.getvalue()), "CartPole-v1")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"observation_space": {"dtype": "uint8", "_shape": [3, 8, 8]}}, "images"),
        ({"policy_kwargs": {"activation_fn": "<class 'GELU'>"}}, "GELU"),
    ],
)
def test_what_would_act_differently_is_refused(change, words):
    file = changed("data", lambda data: json.dumps(json.loads(data) | change))
    with pytest.raises(ValueError, match=words):
        poise.from_sb3(file, "CartPole-v1")
