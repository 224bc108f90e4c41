"""Inputs that once crashed a reader or were undefined behaviour in it."""

import json
import shutil
import zlib
from pathlib import Path

import pytest

STORED = Path(__file__).parent.parent / "stored" / "sarsa"


def header_and_data(path):
    stored = path.read_bytes()
    end = 8 + int.from_bytes(stored[:8], "little")
    return json.loads(stored[8:end]), bytearray(stored[end:])


def framed(header_text, data):
    return len(header_text).to_bytes(8, "little") + header_text.encode() + data


@pytest.mark.parametrize("field", ["shape", "data_offsets"])
@pytest.mark.parametrize(
    "value", ["1e308", "0.5", "-1", pytest.param("[" * 200_000 + "]" * 200_000, id="nested")]
)
def test_a_tensors_sizes_are_counts(poise, tmp_path, field, value):
    header, data = header_and_data(STORED / "policy.safetensors")
    header[list(header)[-1]][field][0] = "VALUE"
    (tmp_path / "policy").write_bytes(framed(json.dumps(header).replace('"VALUE"', value), data))
    assert "its header is damaged" in poise.refusal("eval", "policy")


def test_a_checkpoint_cannot_ask_for_more_memory_than_its_size(poise, tmp_path):
    path = shutil.copytree(STORED, tmp_path / "run") / "checkpoint.safetensors"
    header, data = header_and_data(path)
    data[slice(*header["best.policy_bytes"]["data_offsets"])] = (1 << 60).to_bytes(8, "little")
    covered = framed(json.dumps(header), data[:-4])
    path.write_bytes(covered + zlib.crc32(covered).to_bytes(4, "little"))
    assert "larger than the file" in poise.refusal("train", "--resume", "run")


@pytest.mark.parametrize(
    ("pattern", "key", "value"),
    [
        ("plan.json", "eval_episodes", 2**63 - 1),
        ("plan.json", "seeds", 1.5),
        ("*.jsonl", "member", 0.5),
        ("*.jsonl", "steps", 1e308),
        ("*.jsonl", "eval_successes", 1e308),
    ],
)
def test_a_sweeps_counts_are_counts(poise, tmp_path, pattern, key, value):
    brief = ["--set=train.max_steps=10", "--set=tabular.buckets=2", "--set=train.validate_every=0"]
    poise.run("sweep", "CartPole-v1", "--algo=q", "--seeds=1", *brief, "--out=sweep")
    (path,) = (tmp_path / "sweep").glob(pattern)
    path.write_text(json.dumps(json.loads(path.read_text()) | {key: value}) + "\n")
    assert "is damaged" in poise.refusal("sweep", "--merge", "sweep", "--out=merged")


def test_a_format_too_large_for_an_integer(poise, tmp_path):
    path = shutil.copytree(STORED, tmp_path / "run") / "config.toml"
    path.write_text(path.read_text().replace("format = 1", "format = 1e38"))
    assert "is not in format 1" in poise.refusal("train", "--resume", "run")


def test_deep_nesting_is_damage(poise, tmp_path):
    nested = '{"extra": ' + "[" * 300_000 + "]" * 300_000 + ","
    path = shutil.copytree(STORED, tmp_path / "run") / "summary.json"
    path.write_text(path.read_text().replace("{", nested, 1))
    assert "is damaged" in poise.refusal("train", "--resume", "run")
    assert "summary.json" in poise.refusal("report", "run", "--out=run.html")
    (tmp_path / "deep.toml").write_text("a." * 300_000 + "a = 1")
    assert "over 1000 dots" in poise.refusal("train", "rig", "--config=deep.toml")


def test_a_line_of_a_fio_log_may_have_no_words(poise, tmp_path):
    (tmp_path / "log").write_text('fio version 3 iolog\n""\n')
    assert "line 2: expected a file" in poise.refusal("power", "simulate", "log", "--device=nas")
