"""`poise power registers`: a device's figures for the hardware block."""

import subprocess
from pathlib import Path

import pytest

REGISTERS = ("power", "registers", "--clock", "24e6", "--device")
SAMPLE = Path(__file__).parents[2] / "examples/power/home-nas.csv"


@pytest.fixture
def device(tmp_path):
    def write(wake_j, top="", state=""):
        states = f"[[states]]\npower_w = 2\n[[states]]\npower_w = 0\nwake_j = {wake_j}\n{state}"
        (tmp_path / "device.toml").write_text(f"active_w = 3\n{top}\n{states}")
        return "device.toml"

    return write


def test_a_tick_is_a_4096th_of_break_even(poise, device):
    values = poise.json(*REGISTERS, device(8.192))
    assert (values["tick_clocks"], values["min_timeout_ticks"]) == (24_000, 0)
    assert values["energy_unit_j"] == pytest.approx(0.002)
    assert "TICK           0x08  24000" in poise.run(*REGISTERS, "device.toml").stdout


@pytest.mark.parametrize("cycles", [6, 7, 27, 328, 5000])
def test_the_budget_bounds_the_sleeps_of_a_day(poise, device, cycles):
    values = poise.json(*REGISTERS, device(8.192, f"cycles_per_day = {cycles}"))
    assert (values["cycles_per_day"], values["min_timeout_ticks"]) == (cycles, 0)
    limit_log, price = divmod(values["budget"], 2**19)
    span_s = 32 * (cycles * price - 2**limit_log) * values["tick_s"]
    assert 86_400 < span_s < 1.02 * 86_400
    assert f"allows {cycles} sleeps in any day" in poise.run(*REGISTERS, "device.toml").stdout


def test_a_device_that_does_not_wear_has_no_budget(poise, device):
    assert poise.json(*REGISTERS, "nas", "--cycles-per-day", "inf")["budget"] == 0
    values = poise.json(*REGISTERS, device(8.192, "cycles_per_day = 7", "wears = false"))
    assert (values["budget"], values["cycles_per_day"]) == (0, None)


@pytest.mark.parametrize("disk", ["fujitsu", "hp", "ibm", "nas"])
def test_a_disk_saves_nearly_what_learn_does_by_default(poise, disk):
    values = poise.json(*REGISTERS, disk, "--trace", SAMPLE)
    block, learn = (values["simulation"]["policies"][name] for name in ("learn-small", "learn"))
    assert block["energy_j"] < 1.2 * learn["energy_j"]
    assert block["most_cycles_in_a_day"] <= values["cycles_per_day"]


def test_learn_small_is_the_block_even_if_its_state_is_not_the_first(poise, device, tmp_path):
    (tmp_path / "deep.toml").write_text(
        "active_w = 3\ncycles_per_day = 20\n[[states]]\npower_w = 2\n"
        "[[states]]\npower_w = 1.7\nwake_j = 1\n"
        "[[states]]\npower_w = 0.2\nwake_j = 40\nwake_s = 3\nwears = false\n"
        "[[states]]\npower_w = 0.1\nwake_j = 90\n"
    )
    block = poise.json(*REGISTERS, "deep.toml", "--trace", SAMPLE)["simulation"]
    shown = poise.json(
        "power", "simulate", SAMPLE, "--device", "deep.toml", "--policy", "learn-small"
    )
    for key in ("energy_j", "wakeups", "most_cycles_in_a_day"):
        assert block["policies"]["learn-small"][key] == shown["policies"]["learn-small"][key]


def test_a_trace_is_tried_with_the_minimum_timeout(poise, device, tmp_path):
    (tmp_path / "trace.csv").write_text("time\n0\n100000\n130000\n")
    arguments = (*REGISTERS, device(8.192), "--min-timeout", 60, "--trace", "trace.csv")
    arguments += ("--time-unit", "ms")
    values = poise.json(*arguments, "--timeline", "out.csv")
    assert values["min_timeout_ticks"] == 60_000
    block = values["simulation"]["policies"]["learn-small"]
    assert block["energy_j"] == pytest.approx(2 * 60 + 8.192 + 2 * 30)
    assert (tmp_path / "out.csv").read_text().count(",60,") == 2
    assert "learn-small is the block" in poise.run(*arguments).stdout
    assert "would replace trace.csv" in poise.refusal(*arguments, "--timeline", "./trace.csv")
    assert "absent.csv" in poise.refusal(*REGISTERS, "nas", "--trace", "absent.csv")
    assert "--trace" in poise.refusal(*REGISTERS, "nas", "--timeline", "out.csv")


def test_the_simulators_names_for_the_policies_work_too(poise):
    for name, other in (("learn", "learn-small"), ("sarsa", "Sarsa-Fixed")):
        first, second = (poise.json(*REGISTERS, "ibm", "--policy", it) for it in (name, other))
        assert first == second


def test_it_says_when_the_minimum_leaves_nothing_to_learn(poise, device):
    for seconds, decides in ((16.38, False), (16.39, True)):
        arguments = (*REGISTERS, device(8.192), "--min-timeout", seconds)
        assert poise.json(*arguments)["minimum_decides"] == decides
        assert ("fixed timeout" in poise.run(*arguments).stdout) == decides


@pytest.mark.parametrize("clock", ["24MHz", "24 mhz", "24000kHz", "24000000"])
def test_a_clock_may_have_a_unit(poise, device, clock):
    values = poise.json("power", "registers", "--device", device(8.192), "--clock", clock)
    assert values["tick_clocks"] == 24_000


def test_each_policy_gets_the_break_even_that_it_weighs(poise):
    learn, sarsa = (poise.json(*REGISTERS, "ibm", "--policy", name) for name in ("learn", "sarsa"))
    assert sarsa["break_even_s"] == pytest.approx(17.6, abs=0.05)
    assert learn["break_even_s"] < sarsa["break_even_s"]


def test_one_sleep_state_is_chosen(poise):
    assert poise.json(*REGISTERS, "fujitsu")["state"] == "standby"
    assert poise.json(*REGISTERS, "fujitsu", "--state", "Sleep")["state"] == "sleep"
    assert "unknown sleep state 'idle'" in poise.refusal(*REGISTERS, "fujitsu", "--state", "idle")
    limited = (*REGISTERS, "fujitsu", "--max-latency")
    assert "not within the limits" in poise.refusal(*limited, 2, "--state", "sleep")
    assert "no sleep state within the limits" in poise.refusal(*limited, 0.1)


def test_every_shipped_device_fits(poise):
    for path in (Path(__file__).parents[2] / "devices").glob("*.toml"):
        assert 4 <= poise.json(*REGISTERS, path.stem)["tick_clocks"] < 2**24


def test_what_does_not_fit_is_refused(poise, device):
    assert "needs a clock of 32768000 to" in poise.refusal(*REGISTERS, device(0.001))
    assert "to 6871947 Hz" in poise.refusal(*REGISTERS, device(20_000))
    assert "from the cycle budget" in poise.refusal(*REGISTERS, device(1, "cycles_per_day = 7"))
    assert "no cycles" in poise.refusal(*REGISTERS, device(1), "--cycles-per-day", 0)
    assert "minimum timeout" in poise.refusal(*REGISTERS, device(1), "--min-timeout", 3000)
    for clock in ("nan", "MHz", "24ms", "0"):
        assert "--clock" in poise.refusal("power", "registers", "--device", "nas", "--clock", clock)


def test_the_header_is_c99_and_starts_the_block(tmp_path):
    (tmp_path / "main.c").write_text("""
        #include "poise_power.h"
        int main(void) {
          uint32_t block[8] = {0};
          if (!poise_power_start_with_budget(block, 4, 0, 99)) return 1;
          poise_power_start(block, 5859, 7);
          return !(block[1] == 7 && block[2] == 5859 && poise_power_read(block, 12) == 7 &&
                   block[7] == 99);
        }""")
    flags = ["-std=c99", "-Wall", "-Wpedantic", "-Werror", f"-I{Path(__file__).parents[2]}/rtl"]
    subprocess.run(["cc", *flags, "main.c"], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "a.out"], check=True)
