"""What `make firmware` built and ran, against the desktop program."""

import csv
import os
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parents[2]
IMAGES = Path(os.environ.get("POISE_FIRMWARE", "")).resolve()
CORES = {
    "m0": "-mcpu=cortex-m0",
    "m3": "-mcpu=cortex-m3",
    "m4f": "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
}

pytestmark = pytest.mark.skipif(
    "POISE_FIRMWARE" not in os.environ, reason="`make firmware` runs these"
)


def printed(run, key):
    lines = (IMAGES / f"{run}.txt").read_text().splitlines()
    return [int(line.split()[1]) for line in lines if line.split()[0] == key]


@pytest.mark.parametrize("core", ["m4f", "m3"])
def test_a_table_earns_the_same_rewards_as_on_a_cortex_m(core, poise, tmp_path):
    poise.run("train", "--config", ROOT / "firmware/table.toml", "--out=run")
    with (tmp_path / "run/episodes.csv").open() as file:
        returns = np.array([row["return"] for row in csv.DictReader(file)], np.float32)
    assert len(set(returns)) > 250
    assert list(returns.view(np.uint32)) == printed(f"{core}/table", "return_bits")


def test_dqn_learns_the_same_weights_as_on_a_cortex_m(poise, tmp_path):
    (steps,) = printed("m4f/learn", "steps")
    limits = [f"--set=train.max_steps={steps}", "--set=train.validate_every=0"]
    poise.run("train", "--config", ROOT / "firmware/dqn.toml", *limits, "--out=run")
    tensors = load_file(tmp_path / "run/policy.safetensors").values()
    checksum = sum(int(tensor.view(np.uint32).sum()) for tensor in tensors) % 2**32
    assert [checksum] == printed("m4f/learn", "weights_checksum")
    assert poise.json("eval", "run")["successes"] >= 99


def test_the_desktop_policy_had_to_adapt():
    assert printed("m4f/adapt", "starts_held_at_first")[0] < 10
    assert printed("m4f/adapt", "steps") < printed("m4f/learn", "steps")


def test_stated_sizes_hold_and_integers_need_no_library(form, precision, translate, tmp_path):
    report = translate(form, precision)
    for core in ["m4f"] if precision == "f32" else CORES:
        compiler = ["arm-none-eabi-gcc", "-mthumb", "-Os", *CORES[core].split()]
        subprocess.run([*compiler, "-c", "out/policy.c"], cwd=tmp_path, check=True)
        sizes = subprocess.check_output(["arm-none-eabi-size", tmp_path / "policy.o"], text=True)
        flash, data, zeroed = map(int, sizes.splitlines()[1].split()[:3])
        assert report["flash_bytes"] - 400 < flash <= report["flash_bytes"]
        assert data == zeroed == 0
        assert subprocess.check_output(["arm-none-eabi-nm", "-u", tmp_path / "policy.o"]) == b""


def test_a_compiler_measures_all_that_a_call_needs(translate):
    def flash(precision, core):
        report = translate("rig", precision, "--cc", f"arm-none-eabi-gcc -mthumb -Os {CORES[core]}")
        assert report["flash_measured"]
        return report["flash_bytes"]

    bound = translate("rig", "int8")
    assert bound["constant_bytes"] < flash("int8", "m3") < bound["flash_bytes"]
    # Without an FPU, floats bring their library.
    assert flash("f32", "m3") > flash("f32", "m4f") + 1000


def test_the_arduino_library_is_whole(tmp_path):
    zipfile.ZipFile(IMAGES / "Poise.zip").extractall(tmp_path)
    assert (tmp_path / "Poise/examples/Balance/Balance.ino").exists()
    command = ["arm-none-eabi-g++", "-std=gnu++20", "-M", "-xc++", tmp_path / "Poise/src/Poise.h"]
    subprocess.run([*command, "-I", tmp_path / "Poise/src"], check=True, capture_output=True)


def test_the_manifests_have_the_programs_version(poise):
    version = poise.run("--version").stdout.split()[1]
    assert f"version={version}\n" in (ROOT / "firmware/arduino/library.properties").read_text()
    assert f'"version": "{version}"' in (ROOT / "library.json").read_text()
