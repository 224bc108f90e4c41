"""Device files as people first write them from a data sheet."""

from pathlib import Path

import pytest

SAMPLE = Path(__file__).resolve().parents[2] / "examples" / "power" / "home-nas.csv"
SIMULATE = ["power", "simulate", SAMPLE, "--device", "disk.toml"]
IDLE = 'active_w = 2\n[[states]]\nname = "idle"\npower_w = 1\n'


@pytest.mark.parametrize(
    ("figures", "doubted"),
    [
        ("wake_s = 8000\nwake_j = 240", "wake_s = 8000"),
        ("wake_s = 8", "wake_j = 0"),
        ("enter_s = 10000\nenter_j = 120\nwake_s = 8\nwake_j = 240", "enter_s = 10000"),
        ("enter_s = 10\nwake_j = 240", "enter_j = 0"),
        ("enter_s = 0.4\nenter_j = 0.001\nwake_s = 1.2\nwake_j = 2", ""),
    ],
)
def test_a_transition_that_is_cheaper_than_sleep_is_doubted(poise, tmp_path, figures, doubted):
    (tmp_path / "disk.toml").write_text(f"{IDLE}[[states]]\npower_w = 0.25\n{figures}\n")
    warning = poise.run(*SIMULATE, "--policy", "greedy").stderr
    assert doubted in warning and bool(warning) == bool(doubted)


def test_a_device_file_may_give_a_rating_for_a_budget(poise, tmp_path):
    (tmp_path / "disk.toml").write_text(f"rated_cycles = 10000\n{IDLE}[[states]]\npower_w = 0\n")
    policies = poise.json(*SIMULATE)["policies"]
    assert policies["greedy"]["most_cycles_in_a_day"] == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (IDLE + "cycles_per_day = 5\n", "line 5: cycles_per_day belongs to the device; move it"),
        ("rated_cycles = 600\n" + IDLE, "line 1: 600 cycles in five years are under one a day"),
    ],
)
def test_a_budget_that_cannot_be_meant_is_refused(poise, tmp_path, text, cause):
    (tmp_path / "disk.toml").write_text(text)
    assert cause in poise.refusal(*SIMULATE)
