"""The C and the ONNX of a policy decide as the policy does."""

import ctypes
import itertools
import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import tomllib
from safetensors import safe_open

INCLUDE = Path(__file__).resolve().parents[2] / "include"
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
TRAPS = ["-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"]


class Compiled:
    def __init__(self, folder, *flags, name="policy"):
        sources = [f"{name}.c", f"{name}_check.c"]
        command = ["gcc", *STRICT, *flags, "-shared", "-fPIC", *sources, "-o", "policy.so"]
        subprocess.run(command, cwd=folder, check=True)
        self.library = ctypes.CDLL(str(folder / "policy.so"))
        self.header = (folder / f"{name}.h").read_text()

    def macro(self, name):
        return re.search(rf"#define POLICY_{name} (.*)", self.header)[1]

    def actions(self, rows, suffix=""):
        """The rows are one episode's, in order."""
        pointers = [row.ctypes.data_as(ctypes.c_void_p) for row in rows]
        if "policy_step" not in self.header:
            return np.array([self.library["policy_act" + suffix](row) for row in pointers])
        state = ctypes.create_string_buffer(b"\xff" * 16)
        self.library.policy_reset(state)
        return np.array([self.library["policy_step" + suffix](state, row) for row in pointers])


class Stored:
    """An f32 policy file, computed from its documented layout."""

    def __init__(self, run):
        with safe_open(run / "policy.safetensors", "numpy") as file:
            self.tensors = {name: file.get_tensor(name) for name in list(file.keys())}
            self.config = tomllib.loads(file.metadata()["config"])
            self.actions = len(file.metadata()["action_values"].split(","))
        self.ranges = np.array(self.config["learn"]["ranges"], np.float32)
        self.past = self.config["episode"]["past_actions"]

    def readings(self, count, reach=1.0):
        spread = np.random.default_rng(1).uniform(-reach, reach, (count, len(self.ranges)))
        return (self.ranges.mean(1) + spread * np.ptp(self.ranges, axis=1) / 2).astype(np.float32)

    def history(self, actions):
        """The past actions that each step of an episode sees."""
        spread = np.concatenate([np.zeros(self.past), np.linspace(-1, 1, self.actions)[actions]])
        ages = np.arange(len(actions))[:, None] + np.arange(self.past)[::-1]
        return spread[ages].astype(np.float32)

    def values(self, inputs):
        if "table.values" in self.tensors:
            return self.table_values(inputs)
        level = (inputs - self.tensors["input.offset"]) * self.tensors["input.gain"]
        dqn = self.config["dqn"]
        activate = {"relu": lambda x: np.maximum(x, 0), "tanh": np.tanh}
        activate["elu"] = lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0)))
        for layer in range(len(dqn["hidden"]) + 1):
            level = activate[dqn["activation"]](level) if layer > 0 else level
            level = level @ self.tensors[f"layers.{layer}.weight"].T
            level += self.tensors[f"layers.{layer}.bias"]
        return level

    def table_values(self, inputs):
        tilings = self.config["tabular"]["tilings"]
        buckets = np.broadcast_to(self.config["tabular"]["buckets"], len(self.ranges))
        buckets = np.array([*buckets, *[2] * self.past])
        low, high = np.array([*self.ranges, *[(-1, 1)] * self.past]).T
        steps = np.clip((inputs - low) / (high - low) * buckets * tilings, 0, buckets * tilings - 1)
        grids = self.tensors["table.values"].reshape(*(buckets + (tilings > 1)), tilings, -1)
        odd = 2 * np.arange(len(buckets)) + 1
        places = [(steps.astype(int) + t * odd % tilings) // tilings for t in range(tilings)]
        return sum(grids[(*place.T, t)] for t, place in enumerate(places))


def run_onnx(path, stored, readings, actions):
    onnx.checker.check_model(str(path), full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    past = {"past_actions": stored.history(actions)} if stored.past else {}
    return session.run(None, {"observation": readings} | past)


def test_c_and_onnx_decide_as_the_policy_does(form, precision, trained, translate, tmp_path):
    stored = Stored(trained(form))
    fallback = stored.actions - 1
    translate(form, precision, "--fallback", fallback)
    translate(form, precision, "--fallback", fallback, "--format=onnx")
    compiled = Compiled(tmp_path / "out", "-O1", *TRAPS)
    assert compiled.library.policy_self_check() == 0

    usual = stored.readings(1000)
    extremes = itertools.product([3e38, -3e38, 1e-45, 0], repeat=2)
    wild = [stored.readings(300, 30), *(np.resize(pair, (1, usual.shape[1])) for pair in extremes)]
    broken = stored.readings(3)
    broken[:, -1] = np.nan, np.inf, -np.inf
    readings = np.concatenate([usual, *wild, broken], dtype=np.float32)
    actions = compiled.actions(readings)
    assert list(actions[-3:]) == [fallback] * 3

    chosen, values, *past = run_onnx(tmp_path / "out/policy.onnx", stored, readings, actions)
    np.testing.assert_array_equal(chosen, actions)
    if stored.past:
        np.testing.assert_allclose(past[0][:-1], stored.history(actions)[1:], atol=1e-6)

    expected = stored.values(np.hstack([usual, stored.history(actions)[: len(usual)]]))
    if precision == "f32":
        np.testing.assert_allclose(values[: len(usual)], expected, atol=1e-5)
    else:
        bits = [int(bits) for bits in re.findall(r"-?\d+", compiled.macro("FRACTION_BITS"))]
        fixed = np.ldexp(readings[:-3].astype(float), bits).clip(-(2**31), 2**31 - 1)
        np.testing.assert_array_equal(
            compiled.actions(fixed.astype(np.int32), "_fixed"), chosen[:-3]
        )
    agreement = np.mean(actions[: len(usual)] == expected.argmax(1))
    least = {"f32": 1, "int16": 0.99, "int8": 0.9, "binary": 0}[precision]
    assert agreement >= (0.99 if form == "grid" else least)


def test_the_self_check_notices_one_wrong_bias(translate, tmp_path):
    translate("rig", "int8")
    source = tmp_path / "out/policy.c"
    source.write_text(source.read_text().replace("bias2[1] = {\n", "bias2[1] = { 1000 +\n"))
    assert Compiled(tmp_path / "out").library.policy_self_check() > 0


def test_fast_maths_keeps_the_fallback(translate, tmp_path):
    translate("rig", "f32", "--fallback=1")
    compiled = Compiled(tmp_path / "out", "-O3", "-ffinite-math-only", "-fassociative-math", "-w")
    assert compiled.library.policy_self_check() == 0


def test_velocities_are_estimated_as_in_training(translate, tmp_path):
    translate("history", "int8")
    program = """#include <stdio.h>
    #include "out/policy.h"
    int main() {
      float seen[] = {0.1f, 1, 0, -1};
      policy_track(seen, 0.12f, 0.04f);
      for (float value : seen) printf("%f ", value);
      policy_state state;
      policy_reset(&state);
      return policy_step(&state, seen) >= POLICY_ACTIONS;
    }"""
    (tmp_path / "main.cpp").write_text(program)
    subprocess.run(["gcc", "main.cpp", "out/policy.c"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "a.out").split()
    assert [float(value) for value in printed] == pytest.approx([0.12, 1, 0.04, 1.1], abs=1e-5)


@pytest.mark.parametrize(
    ("form", "period_s", "smoothing"),
    [("history", 0.02, 0.3), ("history", 0.002, 0), ("history", 0.01, 0.98), ("grid", 0.5, 0.3)],
)
def test_integers_track_as_floats_do(form, period_s, smoothing, translate, tmp_path):
    rig = [f"--set=rig.period_s={period_s}", f"--set=rig.velocity_smoothing={smoothing}"]
    translate(form, "int8", *rig)
    wrapper = "void track(int32_t *t, int a, int p, int32_t *o) { policy_track_fixed(t, a, p, o); }"
    with (tmp_path / "out/policy_check.c").open("a") as file:
        print(wrapper, file=file)
    compiled = Compiled(tmp_path / "out", "-O1", *TRAPS)
    bits = [int(bits) for bits in re.findall(r"-?\d+", compiled.macro("FRACTION_BITS"))]
    tracked, seen = (ctypes.c_int32 * 4)(), (ctypes.c_int32 * 4)()

    # From less than a count a step, as from a fine encoder, to a metre or a radian a second.
    speeds = np.geomspace(1e-3, 1, 300)[:, None] * np.random.default_rng(0).uniform(-1, 1, (300, 2))
    places = np.cumsum(speeds * period_s * 1e6, axis=0).astype(int)
    expected = np.zeros(4)
    for place in places:
        compiled.library.track(tracked, *place.tolist(), seen)
        expected[1::2] += (1 - smoothing) * (
            (place / 1e6 - expected[::2]) / period_s - expected[1::2]
        )
        expected[::2] = place / 1e6
        np.testing.assert_allclose(seen, np.ldexp(expected, bits), atol=1.1, rtol=0)

    for extreme in [2**31 - 1, -(2**31)] * 3:
        compiled.library.track(tracked, extreme, extreme, seen)
        assert np.all(np.sign(seen[::2]) == np.sign(extreme))
        assert smoothing > 0.5 or np.all(np.sign(seen[1::2]) == np.sign(extreme))


@pytest.mark.parametrize("env", ["rig", "rig-study"])
def test_the_header_holds_the_whole_rig(env, poise, tmp_path):
    rig = ["rig.rod_length_m=0.123456789", "rig.force_n=[5,7]", "rig.tolerance=0.2"]
    poise.run("train", env, "--out=run", *(f"--set={s}" for s in [*rig, "train.max_steps=50"]))
    poise.run("export", "run", "--out=.", "--episodes=1")
    settings = Stored(tmp_path / "run").config["rig"]
    del settings["tolerance"]
    checks = [f"(rig.model == poise::RigModel::kStudy) == {int(env == 'rig-study')}"]
    for key, value in settings.items():
        low, high = np.broadcast_to(value, 2)
        checks.append(f"poise::Range(rig.{key}) == poise::Range({low}, {high})")
    program = '#include "poise/env/rig_settings.hpp"\n#include "policy.h"\n'
    program += "constexpr poise::RigSettings rig = POLICY_RIG;\n"
    (tmp_path / "main.cpp").write_text(program + "".join(f"static_assert({c});" for c in checks))
    command = ["g++", "-std=c++20", "-fsyntax-only", "-I", INCLUDE, "main.cpp"]
    subprocess.run(command, cwd=tmp_path, check=True)
    header = (tmp_path / "policy.h").read_text()
    assert "radians from upright" in header
    assert "a positive force" in header


@pytest.mark.parametrize(
    ("form", "flags", "caution"),
    [
        ("relu", [], "NOT SAFE:\n * its force_n is -2.3, the full force. Stop the motor"),
        ("history", [], "whose force_n is 0."),
        ("history", ["--fallback=10"], "NOT SAFE"),
    ],
)
def test_the_function_says_what_its_fallback_does(form, flags, caution, translate, tmp_path):
    translate(form, "f32", *flags)
    header = (tmp_path / "out/policy.h").read_text()
    assert caution in re.search(r"/\* The action to take.*?\*/\nint policy_", header, re.S)[0]


def test_fast_maths_still_finds_a_broken_reading(translate, tmp_path):
    translate("relu", "f32")
    with (tmp_path / "out/policy_check.c").open("a") as file:
        print("int sound(const float *seen) { return policy_finite(seen); }", file=file)
    sound = Compiled(tmp_path / "out", "-O3", "-ffinite-math-only").library.sound
    for index, value in itertools.product(range(4), [3e38, 0, np.nan, np.inf, -np.inf]):
        seen = (ctypes.c_float * 4)()
        seen[index] = value
        assert sound(seen) == np.isfinite(value)


@pytest.mark.parametrize(
    ("name", "identifier"),
    [
        ("2 Poles */ #error\n", "policy_2_Poles_error"),
        ("../__Größe $x@", "Gr_e_x"),
        ("int", "int"),
        ("stdint", "policy_stdint"),
    ],
)
def test_any_name_makes_valid_c(name, identifier, translate, tmp_path):
    assert translate("linear", "int8", "--name", name)["name"] == identifier
    compiled = Compiled(tmp_path / "out", "-I.", name=identifier)
    assert compiled.library[f"{identifier}_self_check"]() == 0
