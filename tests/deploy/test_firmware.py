"""What `make firmware` built and ran, against the desktop program."""

import csv
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parents[2]
IMAGES = Path(os.environ.get("POISE_FIRMWARE", "")).resolve()
SKETCHES = ROOT / "firmware/arduino/examples"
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


@pytest.fixture
def make(poise, tmp_path):
    """Runs a copy of firmware/, which a test may edit, and gives the status and the output."""
    shutil.copytree(ROOT / "firmware", tmp_path / "firmware")
    (tmp_path / "include").symlink_to(ROOT / "include")

    def run(*arguments):
        command = ["make", "-sC", tmp_path / "firmware", f"POISE={poise.path}", *arguments]
        outside = {key: value for key, value in os.environ.items() if key != "MAKEFLAGS"}
        done = subprocess.run(command, env=outside, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_older_export_is_not_taken_for_the_last(make, translate, tmp_path):
    for form in ("relu", "rig"):
        translate(form, "int8")
        (tmp_path / "out").rename(tmp_path / form)
    target = "../build-firmware/host/exported.txt"
    assert make("EXPORT=../rig", target)[0] == 0
    status, output = make("EXPORT=../relu", target)
    assert status != 0
    assert "starts_held 0" in output
    assert not (tmp_path / "firmware" / target).exists()


@pytest.mark.parametrize(
    ("sensors", "flags"),
    [
        ([], "--name pole"),
        ([], "--precision int8 --set episode.time_limit=500"),
        (["--set=episode.past_actions=0", "--set=rig.delay_s=0"], "--precision int16"),
        (["--set=rig.angle_resolution_rad=0", "--set=rig.position_resolution_m=0"], ""),
    ],
)
def test_a_run_is_played_on_its_own_rig(sensors, flags, make, poise, tmp_path):
    run = IMAGES / "pole/run"
    if sensors:
        run = tmp_path / "my run"
        poise.run("train", "--config", SKETCHES / "RunExport/rig.toml", *sensors, "--out", run)
    status, output = make(
        "check", f"POLICY={run}", f"EXPORT_FLAGS=--episodes 9 {flags}", "STARTS=2"
    )
    assert (status, "starts_held 2\n" in output) == (0, True), output


def test_a_check_fails_on_a_rig_that_the_policy_cannot_hold(make):
    weak = "EXPORT_FLAGS=--episodes 9 --set rig.force_n=0.1"
    status, output = make("check", f"POLICY={IMAGES}/pole/run", weak, "CORE=host")
    assert status != 0
    assert "starts_held 0" in output


def test_a_check_says_what_it_lacks(make, translate):
    assert "Give either POLICY" in make("check")[1]
    assert "must hold one C export" in make("check", "EXPORT=../nowhere")[1]
    translate("linear", "int8")
    assert "describes no rig" in make("check", "EXPORT=../out")[1]
    translate("rig", "int8", "--name=pole")
    assert "it has: pole policy" in make("check", "EXPORT=../out")[1]
    assert make("check", "EXPORT=../out", "NAME=pole", "CORE=host")[0] == 0


def test_adapt_says_why_it_refuses_a_policy(make, tmp_path):
    edit(tmp_path / "firmware/dqn.toml", "[learn]", "[episode]\npast_actions = 2\n[learn]")
    status, output = make("../build-firmware/m4f/adapt.txt")
    assert status != 0
    assert "one range more for each past action.\nin_file 6\nin_learner 4" in output


def test_the_sketchs_learner_sees_its_past_actions(make, tmp_path):
    sketch = tmp_path / "firmware/arduino/examples/Balance/Balance.ino"
    edit(sketch, "{.period_s = 0.02f}", "{.delay_s = 0.04f}")
    edit(sketch, ".past_actions = 0", ".past_actions = 2")
    assert make("../build-firmware/host/sketch.txt") == (0, "")
    assert "inputs 6" in (tmp_path / "build-firmware/host/sketch.txt").read_text()


@pytest.mark.parametrize("core", ["m0", "m3"])
def test_integer_tracking_needs_no_floats(core, tmp_path):
    (tmp_path / "main.c").write_text(
        '#include "pole.h"\n'
        "void track(int32_t *t, int a, int p, int32_t *o) { pole_track_fixed(t, a, p, o); }"
    )
    command = ["arm-none-eabi-gcc", "-mthumb", "-Os", CORES[core], "-I", IMAGES / "pole"]
    subprocess.run([*command, "-c", "main.c"], cwd=tmp_path, check=True)
    needed = subprocess.check_output(["arm-none-eabi-nm", "-uj", tmp_path / "main.o"], text=True)
    assert set(needed.split()) <= ({"__aeabi_lmul", "__aeabi_lasr"} if core == "m0" else set())


def test_the_arduino_library_is_whole(tmp_path):
    zipfile.ZipFile(IMAGES / "Poise.zip").extractall(tmp_path)
    assert (tmp_path / "Poise/examples/Balance/Balance.ino").exists()
    command = ["arm-none-eabi-g++", "-std=gnu++20", "-M", "-xc++", tmp_path / "Poise/src/Poise.h"]
    subprocess.run([*command, "-I", tmp_path / "Poise/src"], check=True, capture_output=True)


def test_the_manifests_have_the_programs_version(poise):
    version = poise.run("--version").stdout.split()[1]
    assert f"version={version}\n" in (ROOT / "firmware/arduino/library.properties").read_text()
    assert f'"version": "{version}"' in (ROOT / "library.json").read_text()
