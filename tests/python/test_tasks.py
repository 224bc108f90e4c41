"""Poise's own environments, the power simulator and the meter."""

import pickle
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

poise = pytest.importorskip("poise", reason="this build has no Python module")
TRACE = Path(__file__).parents[2] / "examples/power/home-nas.csv"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Rig", "RigStudy", "Sleep"])
def test_each_environment_passes_gymnasiums_checks(name):
    env = gym.make(f"poise/{name}-v0").unwrapped
    check_env(env)
    assert (pickle.loads(pickle.dumps(env)).reset(seed=1)[0] == env.reset(seed=1)[0]).all()


@pytest.mark.parametrize(
    ("timeout", "policy"), [(0, "greedy"), (1, "timeout"), (np.inf, "always-on")]
)
def test_a_fixed_action_uses_the_energy_of_that_policy(timeout, policy):
    env = gym.make("poise/Sleep-v0", trace=TRACE, device="nas", periods=10**9)
    env.reset(seed=0)
    rewards, over = [], False
    while not over:
        _, reward, _, over, totals = env.step(poise.envs.SleepEnv.TIMEOUTS.index(timeout))
        rewards.append(reward)
    expected = poise.power.simulate(TRACE, "nas", policy)["policies"][policy]
    assert totals["energy_j"] == pytest.approx(expected["energy_j"])
    assert totals["wakeups"] == expected["wakeups"]
    assert -sum(rewards) == pytest.approx(expected["energy_j"], rel=1e-3)


def test_arrays_and_files_give_the_programs_figures(program):
    times = np.cumsum(np.random.default_rng(0).integers(1, 80, 500)) / 4
    Path("trace.csv").write_text("time_s,duration_s\n" + "".join(f"{t},0.125\n" for t in times))
    expected = program.json("power", "simulate", "trace.csv", "--device", "hp", "--timeout", 3)
    assert poise.power.simulate("trace.csv", "hp", timeout_s=3) == expected
    from_arrays = poise.power.simulate(times, "hp", durations_s=0.125, timeout_s=3)
    assert from_arrays["policies"] == expected["policies"]
    with pytest.raises(ValueError, match="request 1: it is not finite"):
        poise.power.simulate([0, np.nan], "hp")


def test_the_meter_measures_a_block(jetson):
    with poise.Meter(interval_s=0.01, gpus=False, telemetry="samples.csv") as meter:
        time.sleep(0.2)
        so_far = meter.seconds
    assert 0.2 <= so_far <= meter.seconds
    assert meter.cost["mean_power_w"] == pytest.approx(5)
    assert len(Path("samples.csv").read_text().splitlines()) > 2


def test_without_sensors_energy_is_unknown(no_sensors):
    with poise.Meter(gpus=False) as meter:
        pass
    assert meter.energy_j is None
