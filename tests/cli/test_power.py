import csv
import math
import signal
import time
from pathlib import Path
from statistics import geometric_mean

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "examples" / "power" / "home-nas.csv"
SIMULATE = ["power", "simulate"]
POLICIES = [
    "always-on",
    "greedy",
    "timeout",
    "adaptive-timeout",
    "predictive",
    "probabilistic",
    "stochastic",
    "tree",
    "share",
    "sarsa",
    "learn",
    "best-timeout",
    "oracle",
]
IDLE = 'active_w = 2\n[[states]]\nname = "idle"\npower_w = 1\n'


def test_the_sample_on_a_disk_keeps_its_budget_and_learn_wins(poise):
    result = poise.json(*SIMULATE, SAMPLE, "--device", "nas")
    policies = result["policies"]
    assert list(policies) == POLICIES
    assert policies.pop("oracle")["mean_delay_s"] == 0
    assert all(policy["most_cycles_in_a_day"] <= 27 for policy in policies.values())
    assert min(policies, key=lambda name: policies[name]["energy_j"]) == "learn"
    assert sum(octave["periods"] for octave in result["idle_histogram"]) == result["idle_periods"]


def test_the_table_shows_the_json_figures_against_the_named_baseline(poise):
    command = [*SIMULATE, SAMPLE, "--device", "nas", "--baseline", "timeout", "--timeout", 600]
    policies = poise.json(*command)["policies"]
    saved = 100 * (1 - policies["learn"]["energy_j"] / policies["timeout"]["energy_j"])
    text = poise.run(*command).stdout
    (row,) = [line.split() for line in text.splitlines() if line.startswith("learn")]
    assert "saved vs timeout" in text
    assert row[2] == f"{saved:.1f}%"
    assert int(row[4]) == policies["learn"]["wakeups"]


def test_many_traces_and_devices_give_each_run_and_a_table_of_savings(poise, tmp_path):
    (tmp_path / "short.csv").write_text("time_s\n0\n500\n")
    command = [*SIMULATE, "--device", "ibm,fujitsu", SAMPLE, "short.csv", "--device", "wlan"]
    result = poise.json(*command)
    alone = poise.json(*SIMULATE, "short.csv", "--device", "fujitsu")
    assert result["runs"][4]["policies"] == alone["policies"]
    total = sum(run["policies"]["learn"]["energy_j"] for run in result["runs"])
    assert result["policies"]["learn"]["energy_j"] == pytest.approx(total)
    last = poise.run(*command).stdout.splitlines()[-1].split()
    assert last[0] == "short.csv"
    assert last[2] == f"{alone['policies']['learn']['savings_percent']:.1f}%"


def test_the_timeline_has_each_winner_and_reward(poise, tmp_path):
    (tmp_path / "=a.csv").write_text("time_s\n" + "".join(f"{at * 100}\n" for at in range(6)))
    poise.run(*SIMULATE, "=a.csv", "--device", "wlan", "--timeline", "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    sarsa = [(row["winner"], row["reward"]) for row in rows if row["policy"] == "sarsa"]
    assert sarsa == [("timeout", "-1")] * 3 + [("greedy", "1")] * 2
    assert {(row["trace"], row["state"]) for row in rows} == {("'=a.csv", "off")}
    assert "replace" in poise.refusal(*SIMULATE, "=a.csv", "--device", "hp", "--timeline", "=a.csv")


def test_a_policy_below_the_oracle_is_explained(poise, tmp_path):
    (tmp_path / "bursts.csv").write_text("time_s\n0\n10\n10.2\n20\n20.2\n")
    assert "serving them together" in poise.run(*SIMULATE, "bursts.csv", "--device", "lte").stdout


@pytest.mark.parametrize(
    ("name", "break_even_s"),
    [("ibm", 17.6), ("fujitsu", 2.40), ("wlan", 1.0), ("nas", 139), ("lte", 0.30)],
)
def test_shipped_devices_have_their_sources_break_even(poise, tmp_path, name, break_even_s):
    (tmp_path / "copy.toml").write_text(poise.run("power", "devices", name).stdout)
    assert name in poise.run("power", "devices").stdout
    result = poise.json(*SIMULATE, SAMPLE, "--device", "copy.toml", "--policy", "timeout")
    assert next(iter(result["break_even_s"].values())) == pytest.approx(break_even_s, rel=0.01)
    assert poise.json("power", "devices")["devices"][name]["break_even_s"] == result["break_even_s"]


def test_a_table_says_where_the_governor_would_differ(poise):
    def notes(*options):
        text = poise.run(*SIMULATE, SAMPLE, "--policy=timeout", *options).stdout
        return "--interval 1" in text, "no cycles_per_day" in text

    (poise.folder / "disk.toml").write_text(
        IDLE + "[[states]]\npower_w = 0\nwake_s = 5\nwake_j = 100\n"
    )
    assert notes("--device=nas") == notes("--device=wlan", "--interval=1") == (False, False)
    assert notes("--device=wlan") == (True, False)
    assert notes("--device=disk.toml") == (False, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("active_w = \n", "line 1"),
        ("[[states]]\npower_w = 1\n", "active_w is missing"),
        ("active_w = 1\n", "list the states"),
        ("version = 2\n" + IDLE, "later release"),
        (IDLE.replace("= 2", "= 0.5"), "line 4: idle power is above active_w"),
        (IDLE + "wake_s = 1\n", "line 2: the first state is the idle one"),
        (IDLE + "[[states]]\npower_w = 1.5\n", "line 6: 'state 2' draws no less than 'idle'"),
        (IDLE + "[[states]]\npower_w = 0\nwake_j = -1\n", "line 7: wake_j is -1"),
        (IDLE + "[[states]]\npower_w = nan\n", "line 6: power_w is nan"),
        (IDLE + '[[states]]\npower_w = "low"\n', "line 6: power_w must be a number"),
        (IDLE + "[[states]]\npower_w = 0\nwake_ms = 1\n", "line 7: unknown key 'wake_ms'"),
    ],
)
def test_impossible_devices_are_refused(poise, tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    assert cause in poise.refusal(*SIMULATE, SAMPLE, "--device", "bad.toml")


@pytest.mark.parametrize("states", ["", "[[states]]\npower_w = 0\n"])
def test_a_device_may_have_no_sleep_state_or_a_free_one(poise, tmp_path, states):
    (tmp_path / "odd.toml").write_text(IDLE + states)
    policies = poise.json(*SIMULATE, SAMPLE, "--device", "odd.toml")["policies"]
    assert policies["learn"]["oracle_ratio"] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("option", "value"),
    [("--policy", "lern"), ("--device", "fujistu"), ("--timeout", "nan"), ("--max-latency", "1s")],
)
def test_bad_options_are_refused(poise, option, value):
    assert value in poise.refusal(*SIMULATE, SAMPLE, "--device", "nas", option, value)


def test_learn_meets_its_score_on_the_reference_traces(poise, shared, tmp_path):
    logs = {"share": 0.0, "learn": 0.0}
    pairs = 0
    for trace in (shared / "power" / "traces").iterdir():
        disk = trace.name.startswith(("hp", "msr", "nexus5_idle"))
        times = (2.4, 17.6, 64) if disk else (0.3, 1 if trace.suffix == ".pcap" else 2.4)
        for seconds in times:
            device = IDLE.replace("= 2", "= 1") + f"[[states]]\npower_w = 0\nwake_j = {seconds}\n"
            (tmp_path / f"{seconds}.toml").write_text(device)
        devices = ",".join(f"{seconds}.toml" for seconds in times)
        chosen = ["--policy", "timeout,share,learn,learn-small"]
        small_over_full = []
        for run in poise.json(*SIMULATE, trace, "--device", devices, *chosen)["runs"]:
            idle_j = {name: p["energy_j"] - p["active_s"] for name, p in run["policies"].items()}
            assert idle_j["learn"] < 1.03 * idle_j["timeout"]
            small_over_full.append(idle_j["learn-small"] / idle_j["learn"])
            pairs += 1
            for name in logs:
                logs[name] += math.log(idle_j[name] / idle_j["oracle"])
        assert geometric_mean(small_over_full) < 1.05
    assert math.expm1(logs["learn"] / pairs) <= 0.8 * math.expm1(logs["share"] / pairs)


class FakeDisk:
    """A sysfs tree with one disk and one interface, whose counters the test moves."""

    def __init__(self, root):
        self.disk = root / "class" / "block" / "sdz"
        self.net = root / "class" / "net" / "wlan9" / "statistics"
        for folder in (self.disk / "queue", self.net):
            folder.mkdir(parents=True)
        for file in (self.disk / "stat", self.net / "rx_packets", self.net / "tx_packets"):
            file.touch()
        self.set(0, 0)

    def set(self, completed, in_flight):
        # In place and in one write, as the open files must never look empty.
        fields = [0, 0, 0, 0, completed, 0, 0, 0, in_flight, 0, 0]
        for path, text in (
            (self.disk / "stat", " ".join(f"{field:8}" for field in fields)),
            (self.net / "rx_packets", "7"),
            (self.net / "tx_packets", str(completed)),
        ):
            with path.open("r+") as file:
                file.write(text + "\n")


@pytest.mark.parametrize("device", ["sdz", "wlan9"])
def test_capture_records_activity_until_it_is_interrupted(poise, tmp_path, device):
    fake = FakeDisk(tmp_path)
    process = poise.start("power", "capture", device, "--sysfs", tmp_path, "--interval", 0.002)
    lines = [process.stdout.readline()]
    for completed in (1, 2):
        fake.set(completed - 1, in_flight=1)
        time.sleep(0.2)
        fake.set(completed, in_flight=0)
        lines.append(process.stdout.readline())
    process.send_signal(signal.SIGINT)
    rest, message = process.communicate()
    assert (process.returncode, rest) == (0, "")
    assert "busy 2 times" in message
    (tmp_path / "trace.csv").write_text("".join(lines))
    result = poise.json(*SIMULATE, "trace.csv", "--device", "nas")
    assert result["requests"] == 2
    assert (result["policies"]["oracle"]["active_s"] > 0) == (device == "sdz")


def test_capture_refuses_what_would_lose_data_or_mislead(poise, tmp_path):
    fake = FakeDisk(tmp_path)
    capture = ["power", "capture", "--sysfs", tmp_path, "--duration", 0.01]
    poise.run(*capture, "sdz", "--out", "trace.csv")
    assert (tmp_path / "trace.csv").read_text() == "time_s,duration_s\n"
    assert "exists" in poise.refusal(*capture, "sdz", "--out", "trace.csv")
    assert "no disk or network interface" in poise.refusal(*capture, "sdy")
    (fake.disk / "queue" / "iostats").write_text("0\n")
    assert "iostats" in poise.refusal(*capture, "sdz")
