"""Compression keeps a policy's skill or says that it has not."""

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

EPISODES = "--episodes=200"


@pytest.fixture
def export(poise, trained):
    return lambda name, *flags: poise.json("export", trained(name), "--out=out", EPISODES, *flags)


@pytest.mark.parametrize("name", ["rig", "rig table"])
def test_the_rig_is_held_at_every_precision(name, precision, export, poise):
    report = export(name, "--precision", precision)
    assert report["successes"] >= 198
    if precision != "f32":
        assert report["weight_bytes"] < report["original"]["weight_bytes"] * 0.6
        scored = poise.json("eval", f"out/policy.{precision}.safetensors", EPISODES)
        assert (scored["successes"], scored["mean_return"]) == (
            report["successes"],
            report["mean_return"],
        )


def test_pruning_shrinks_the_code(export):
    whole, pruned = export("rig"), export("rig", "--prune=0.75")
    assert pruned["shape"] == "4-8-4-2 network"
    assert pruned["constant_bytes"] < whole["constant_bytes"] / 5
    assert pruned["successes"] >= 198


@pytest.mark.parametrize("widths", ["8,4", "[8, 4]", "8x4"])
def test_a_table_is_distilled_into_an_ordinary_network(widths, export, poise):
    report = export("rig table", "--distil", widths)
    assert (report["shape"], report["keeps_skill"]) == ("4-8-4-2 network", True)
    poise.run(
        "train",
        "rig",
        "--from=out/policy.f32.safetensors",
        "--set=train.max_steps=50",
        "--set=train.stop_when_solved=false",
    )


def test_a_budget_changes_no_more_than_it_must(export):
    whole = export("rig")
    assert export("rig", "--flash", whole["flash_bytes"])["precision"] == "f32"
    tighter = export("rig", "--flash", whole["flash_bytes"] - 1)
    assert (tighter["shape"], tighter["precision"]) == (whole["shape"], "int16")


@pytest.mark.slow
def test_a_kilobyte_holds_the_rig(export):
    report = export("rig", "--flash=1KB")
    assert report["flash_bytes"] <= 1024
    assert report["successes"] >= 198
    assert len(report["tried"]) > 1


def test_a_lost_skill_is_refused_unless_forced(poise, trained, tmp_path):
    command = ["export", trained("rig"), "--out=out", EPISODES, "--prune=0.99", "--no-fine-tune"]
    assert "has lost its skill" in poise.refusal(*command)
    assert not (tmp_path / "out").exists()
    assert "lost its skill" in poise.run(*command, "--force").stdout
    assert (tmp_path / "out/policy.c").exists()


@pytest.mark.parametrize("name", ["linear", "elu"])
def test_an_original_that_fails_its_task_is_named(name, export, poise, trained, tmp_path):
    assert "does not do its task" in poise.run("export", trained(name), "--out=out").stdout
    assert "DOES NOT DO ITS TASK" in (tmp_path / "out/policy.h").read_text()
    assert export(name, "--format=onnx")["original_does_task"] is False


def test_a_solved_original_is_not(export, tmp_path):
    assert export("rig")["original_does_task"] is True
    assert "DOES NOT" not in (tmp_path / "out/policy.h").read_text()


@pytest.mark.slow
def test_threads_change_no_byte(export, tmp_path):
    files = []
    for threads in (1, 3):
        export("rig", "--distil=6", "--precision=int8", "--threads", threads)
        files.append({path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()})
    assert files[0] == files[1]


def test_a_quantised_policy_exports_again_as_it_is(export, poise, tmp_path):
    export("rig", "--precision=int8")
    policy = "out/policy.int8.safetensors"
    poise.run("export", policy, "--out=again", EPISODES)
    assert (tmp_path / "again/policy.c").read_text() == (tmp_path / "out/policy.c").read_text()
    assert "already int8" in poise.refusal("export", policy, "--out=x", "--precision=int16")
    assert "has int8 weights" in poise.refusal("train", "rig", "--from", policy)
    again = ["export", policy, "--out=out", EPISODES, "--distil=8"]
    assert "its own original" in poise.refusal(*again)


@pytest.mark.parametrize(
    ("tensor", "value"),
    [
        ("layers.0.shift", 32),
        ("layers.1.weight", 128),
        ("layers.1.bias", 2**31 - 1),
        ("input.high", 2**20),
    ],
)
def test_integers_that_could_overflow_are_refused(tensor, value, translate, poise, tmp_path):
    translate("relu", "int8")
    with safe_open(tmp_path / "out/policy.int8.safetensors", "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in list(file.keys())}
        tensors[tensor] = np.full_like(tensors[tensor], value)
        save_file(tensors, tmp_path / "damaged", file.metadata())
    assert "out of range" in poise.refusal("eval", "damaged")


def test_a_source_file_of_the_users_is_never_replaced(poise, trained, tmp_path):
    (tmp_path / "main.c").write_text("int main;")
    assert "main.c is not from an export" in poise.refusal(
        "export", trained("linear"), "--out=.", "--name=main"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["main.c"]
    assert (tmp_path / "main.c").read_text() == "int main;"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--precision=int4", "unknown precision"),
        ("--format=rust", "unknown format"),
        ("--prune=0.5", "has none"),
        ("--prune=nan", "must be a share"),
        ("--distil=wide", "widths"),
        ("--distil=0", "--distil"),
        ("--flash=100", "nothing fits in 100 bytes"),
        ("--flash=1KB --format=onnx", "only to --format c"),
        ("--fallback=3", "from 0 to 2"),
        ("--name=__", "letter or digit"),
        ("--cc=no-such-compiler", "no-such-compiler"),
    ],
)
def test_bad_input_names_its_cause(flags, cause, poise, trained):
    assert cause in poise.refusal(
        "export", trained("tiles"), "--out=out", "--episodes=1", *flags.split()
    )
