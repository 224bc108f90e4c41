import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name an environment"),
        ("CartPole", "did you mean 'CartPole-v1'"),
        ("rig --set dqn.bacth=3", "did you mean 'dqn.batch'"),
        ("rig --set max_steps=3", "did you mean 'train.max_steps'"),
        ("rig --set dqn.batch", "KEY=VALUE"),
        ("rig --set dqn.batch=0", "dqn.batch must be a whole number from 1"),
        ("rig --set dqn.batch=2.5", "whole number"),
        ("rig --set learn.discount=nan", "learn.discount must be a number"),
        ("rig --set learn.discount=1", "learn.scale_values=false"),
        ("rig --set dqn.hidden=[64,-1]", "dqn.hidden must be"),
        ("rig --set dqn.hidden=[64", "dqn.hidden=[64"),
        ("rig --set dqn.activation=gelu", "choices: relu, elu, tanh"),
        ("rig --set rig.rod_length_m=[2,1]", "low first"),
        ("rig --set rig.delay_s=1", "at most 14 times"),
        ("rig --set learn.ranges=[[0,1]]", "observes 4 values"),
        ("rig --seed -1", "seed must be"),
        ("rig --preset study", "unknown preset"),
        ("rig --config absent.toml", "No such file"),
        ("rig --backend cuda --algo q", "only dqn trains on a GPU"),
        ("CartPole-v1 --set rig.force_n=1", "does not apply to CartPole-v1"),
        ("rig --algo q --set tabular.tilings=6", "power of two"),
        ("rig --algo q --set tabular.buckets=100000", "too large for memory"),
        ("rig --set dqn.replay=2e9 --set rig.force_levels=64", "GB of memory"),
    ],
)
@pytest.mark.parametrize("command", ["train", "sweep"])
def test_bad_settings_are_refused_before_anything_is_written(poise, command, arguments, cause):
    assert cause in poise.refusal(command, *arguments.split(), "--out", "run")
    assert not list(poise.folder.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[dqn]\n\nbatchsize = 3\n", "line 3: unknown setting 'dqn.batchsize'"),
        ("[rig]\ndelay_s = 0,02\n", "line 2"),
        ("format = 2\n", "a later Poise"),
    ],
)
def test_a_bad_file_is_named_with_its_line(poise, tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    line = poise.refusal("train", "rig", "--config", "mine.toml")
    assert "mine.toml" in line
    assert cause in line


@pytest.fixture
def policy(poise):
    poise.run("train", "rig", "--set", "train.max_steps=50", "--out", "run")
    return poise.folder / "run/policy.safetensors"


def test_a_run_never_overwrites_another(poise, policy):
    before = {path: path.read_bytes() for path in policy.parent.iterdir()}
    assert "not empty" in poise.refusal("train", "rig", "--out", "run")
    assert "not empty" in poise.refusal("sweep", "rig", "--out", "run")
    assert {path: path.read_bytes() for path in policy.parent.iterdir()} == before


@pytest.mark.parametrize("length", [0, 5, 100, -1])
def test_a_truncated_policy_is_refused(poise, policy, length):
    policy.write_bytes(policy.read_bytes()[:length])
    assert "truncated" in poise.refusal("eval", "run")


@pytest.mark.parametrize(
    ("tensors", "metadata", "cause"),
    [
        ({"layers.1.weight": np.zeros((64, 63), "f")}, {}, "is F32 [64, 63], where F32 [64, 64]"),
        ({"layers.0.bias": np.zeros(64)}, {}, "is F64"),
        ({"layers.0.bias": np.full(64, np.nan, "f")}, {}, "not finite"),
        ({"layers.3.bias": np.zeros(2, "f")}, {}, "9 tensors"),
        ({}, {"format": "pt"}, "not a poise-policy"),
        ({}, {"version": "99"}, "version 99"),
    ],
)
def test_a_mismatched_policy_is_refused(poise, policy, tensors, metadata, cause):
    with safe_open(policy, "numpy") as file:
        metadata = file.metadata() | metadata
    save_file(load_file(policy) | tensors, poise.folder / "other.safetensors", metadata)
    assert cause in poise.refusal("eval", "other.safetensors")


def test_eval_refuses_other_files_and_changes_to_the_policy(poise, policy):
    assert "not a safetensors file" in poise.refusal("eval", "run/config.toml")
    assert "not a poise-policy" in poise.refusal("eval", "run/checkpoint.safetensors")
    assert "rig.force_levels" in poise.refusal("eval", policy, "--set", "rig.force_levels=3")


def test_a_flag_for_another_learner_is_not_dropped_silently(poise):
    refusal = poise.refusal("train", "CartPole-v1", "--set=tabular.buckets=9")
    assert "tabular.buckets does not apply to dqn" in refusal
