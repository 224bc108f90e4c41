"""The C and the ONNX of a policy decide as the policy does."""

import ctypes
import itertools
import re
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
import tomllib
from safetensors import safe_open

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
