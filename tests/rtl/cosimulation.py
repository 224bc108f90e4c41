"""The hardware block against the core. `make rtl` builds what these need, and runs them."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("POISE_BUILD", ROOT / "build")).resolve()
SAMPLE = ROOT / "examples/power/home-nas.csv"
POLICIES = pytest.mark.parametrize("policy", ["learn", "sarsa"])


def build_bench(rtl, folder):
    sources = [rtl / name for name in (rtl / "sources.txt").read_text().split()]
    for step in (["-a", "-O2", *sources, HERE / "poise_bench.vhd"], ["-e", "poise_bench"]):
        subprocess.run(["ghdl-llvm", step[0], "--std=08", *step[1:]], cwd=folder, check=True)
    return folder / "poise_bench"


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout


def run_vhdl(bench, policy, stem, *generics, stop_at="warning"):
    # Any warning stops it, such as numeric_std's about a register that holds nothing yet.
    return output(
        bench, f"-gpolicy={policy}", f"-gstem={stem}", *generics, f"--assert-level={stop_at}"
    )


def run_verilog(policy, stem):
    return output(BUILD / f"rtl/verilated_{policy}/bench", stem)


def power(*arguments):
    command = [BUILD / "poise", "power", *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command))


def write_vectors(stem, policy, *scenario):
    command = [BUILD / "tests/rtl/rtl_vectors", stem, policy, *map(str, scenario)]
    return json.loads(subprocess.check_output(command))


@pytest.fixture(scope="session")
def vhdl_bench(tmp_path_factory):
    return build_bench(ROOT / "rtl", tmp_path_factory.mktemp("bench"))


@pytest.fixture
def cosimulate(vhdl_bench, tmp_path, record_property):
    """Holds the Verilog, and unless told otherwise the VHDL, to a scenario's events."""

    def run(policy, *scenario, vhdl=True):
        stem = tmp_path / "vectors"
        summary = write_vectors(stem, policy, *scenario)
        assert run_verilog(policy, stem) == "matched\n"
        if vhdl:
            assert run_vhdl(vhdl_bench, policy, stem).endswith(": matched\n")
        for suffix in (".script", ".events"):
            stem.with_suffix(suffix).unlink()
        record_property("matched", summary | {"policy": policy, "vhdl": vhdl})
        return summary

    return run


@pytest.fixture
def follow(cosimulate, tmp_path):
    """Holds the block, as `registers` sets it, to each timeout in the program's timeline."""

    def run(policy, trace, device, *options, clock=24e6, simulator=False, vhdl=True):
        timeline = tmp_path / "timeline.csv"
        name = {"learn": "learn-small", "sarsa": "sarsa-fixed"}[policy]
        common = ["--device", device, "--policy", name, *options]
        if simulator:
            values = power("registers", *common, "--clock", clock)
            result = power("simulate", trace, *common, "--timeline", timeline)
        else:
            traced = ["--trace", trace, "--timeline", timeline]
            values = power("registers", *common, "--clock", clock, *traced)
            result = values["simulation"]
        registers = [values[key] for key in ("tick_clocks", "min_timeout_ticks", "budget")]
        summary = cosimulate(policy, "timeline", *registers, clock, timeline, vhdl=vhdl)
        assert summary["sleeps"] == result["policies"][name]["wakeups"]
        return result["policies"]

    return run


@POLICIES
@pytest.mark.parametrize("seed", [1, 2])
def test_random_workloads_match(cosimulate, policy, seed):
    assert cosimulate(policy, "periods", seed, 50_000)["periods"] >= 50_000


def test_the_verilog_matches_100000_whole_decisions(cosimulate):
    # Most periods end before learn has decided, and GHDL would take ten minutes over so many.
    assert cosimulate("learn", "periods", 3, 1_000_000, vhdl=False)["decisions"] >= 100_000


@POLICIES
def test_corner_cases_match(cosimulate, policy):
    cosimulate(policy, "corners")


@POLICIES
def test_random_pins_and_transfers_match(cosimulate, policy):
    cosimulate(policy, "pins", 1, 3000)
    cosimulate(policy, "pins", 2, 30_000, vhdl=False)


@pytest.mark.parametrize("device", [path.stem for path in sorted(ROOT.glob("devices/*.toml"))])
def test_it_does_what_the_simulator_shows(follow, device):
    # The simulator's tick is in nanoseconds unless break-even is over 1.024 s.
    clock = 24e6 if device in ("fujitsu", "hp", "ibm", "nas") else 1e9
    follow("learn", SAMPLE, device, clock=clock, simulator=True, vhdl=device == "ibm")
    for cycles in ("inf", 5000) if device != "mcu" else ():
        options = ["--cycles-per-day", cycles, "--delay-price", 0.5]
        follow("learn", SAMPLE, device, *options, clock=clock, simulator=True, vhdl=False)


@POLICIES
def test_it_does_what_registers_shows(follow, policy):
    options = ["--state", "sleep", "--min-timeout", 20, "--cycles-per-day", 12]
    follow(policy, SAMPLE, "fujitsu", *options, clock=32768 * 16, vhdl=False)


@POLICIES
@pytest.mark.parametrize("cycles", [2, 27, 328])
def test_a_device_that_invites_sleep_keeps_its_budget(follow, tmp_path, policy, cycles):
    dice, times = random.Random(cycles), [0.0]
    while times[-1] < 4 * 86_400:
        times.append(times[-1] + dice.uniform(0.4, 0.8) * 86_400 / max(cycles, 10))
    trace = tmp_path / "trace.csv"
    trace.write_text("time_s\n" + "".join(f"{time}\n" for time in times))
    policies = follow(policy, trace, "ibm", "--cycles-per-day", cycles, vhdl=cycles == 27)
    assert 0.75 * cycles < next(iter(policies.values()))["most_cycles_in_a_day"] <= cycles


GENERICS = ["-greset_enable=true", "-greset_tick=5", "-greset_min_timeout=4500"]
GENERICS += ["-greset_budget=200"]


@POLICIES
def test_it_runs_from_its_generics_alone(vhdl_bench, tmp_path, policy):
    assert write_vectors(tmp_path / "vectors", policy, "alone", 5, 4500, 200)["periods"] == 2
    assert run_vhdl(vhdl_bench, policy, tmp_path / "vectors", *GENERICS).endswith(": matched\n")


def test_the_verilog_follows_its_generics_when_they_change(tmp_path):
    for target, generics in (("poise_power_sarsa.v", []), ("verilated_sarsa/bench", GENERICS)):
        make = ["make", "-C", ROOT / "rtl", f"OUT={tmp_path}", f"GENERICS={' '.join(generics)}"]
        subprocess.run([*make, "OPT_FAST=-O0", tmp_path / target], check=True)
    write_vectors(tmp_path / "vectors", "sarsa", "alone", 5, 4500, 200)
    assert output(tmp_path / "verilated_sarsa/bench", tmp_path / "vectors") == "matched\n"


@POLICIES
def test_the_verilog_marks_the_synchroniser(policy):
    verilog = (BUILD / f"rtl/poise_power_{policy}.v").read_text()
    first, second = re.findall(r'\(\* async_reg = "true" \*\) reg (\w+);', verilog)
    assert f"{first} <= active;" in verilog
    assert f"{second} <= sampled;" in verilog


DISK, FLASH, NETWORK = (2.4, 17.6, 64), (0.3, 2.4), (0.3, 1)
BREAK_EVENS_S = {
    "hp_workstation_week.csv": DISK,
    "msr_rsrch_1.csv": DISK,
    "msr_wdev_1.csv": DISK,
    "nexus5_idle.csv": DISK,
    "nexus5_facebook.csv": FLASH,
    "nexus5_youtube.csv": FLASH,
    "cloudphysics_busy.csv": FLASH,
    "energybox_chunks3.pcap": NETWORK,
    "skype_irc.pcap": NETWORK,
}
# GHDL is by far the slower simulator, so it takes one trace of each kind.
UNDER_GHDL = ("msr_wdev_1.csv", "nexus5_facebook.csv", "energybox_chunks3.pcap")


@pytest.mark.parametrize("name", BREAK_EVENS_S)
def test_real_traces_match_and_cost_what_learn_does(
    follow, shared, tmp_path, record_property, name
):
    trace, device = shared / "power/traces" / name, tmp_path / "device.toml"
    for seconds in BREAK_EVENS_S[name]:
        states = f"[[states]]\npower_w = 1\n[[states]]\npower_w = 0\nwake_j = {seconds}\n"
        device.write_text("active_w = 1\n" + states)
        vhdl = name in UNDER_GHDL and seconds == BREAK_EVENS_S[name][-1]
        policies = follow("learn", trace, device, vhdl=vhdl)
        idle_j = {name: row["energy_j"] - row["active_s"] for name, row in policies.items()}
        ratio = idle_j["learn-small"] / idle_j["learn"]
        record_property("energy", ratio)
        assert ratio < 1.05
        follow("sarsa", trace, device, vhdl=vhdl)


@pytest.mark.parametrize("name", ["hp_workstation_week.csv", "msr_rsrch_1.csv", "msr_wdev_1.csv"])
def test_real_weeks_match_within_the_disks_budgets(follow, shared, record_property, name):
    trace = shared / "power/traces" / name
    for device in ("fujitsu", "hp", "ibm", "nas"):
        block = follow("learn", trace, device, simulator=True, vhdl=False)["learn-small"]
        values = power("registers", "--device", device, "--clock", "24MHz", "--trace", trace)
        ratio = block["energy_j"] / values["simulation"]["policies"]["learn"]["energy_j"]
        record_property("budgeted energy", ratio)
        assert ratio < 1.2


@POLICIES
def test_it_fits_the_up5k(record_property, policy):
    report = json.loads((BUILD / f"rtl/ice40_{policy}.json").read_text())
    (clock,) = report["fmax"].values()
    cells, rams = (report["utilization"][f"ICESTORM_{kind}"]["used"] for kind in ("LC", "RAM"))
    record_property("fit", f"{policy}: {cells} cells, {rams} RAMs, {clock['achieved']:.1f} MHz")
    assert clock["achieved"] >= 24
    assert cells <= 2500


def test_a_decision_takes_at_most_256_clocks(tmp_path):
    stem = tmp_path / "vectors"
    write_vectors(stem, "learn", "corners")
    decisions = [line.split() for line in stem.with_suffix(".events").read_text().splitlines()]
    decided_at = {int(clock, 16) for letter, clock, _ in decisions if letter == "D"}
    clock, active, fell_at, waits = 0, 1, None, []
    for line in stem.with_suffix(".script").read_text().splitlines():
        letter, first, second = line.split()
        clocks = 0 if letter in "RW" else int(second, 16)
        if letter == "A" and clocks > 0:
            level = int(first, 16)
            fell_at, active = (clock if active and not level else fell_at), level
        if letter == "W":
            fell_at = None  # The block may have been disabled.
        if fell_at is not None and not active:
            waits += [at - fell_at for at in range(clock, clock + clocks) if at in decided_at]
        clock += clocks
    assert (min(waits), max(waits)) == (245, 256)


# One for each unit at least: the policy, the unit, some of its text, and a plausible slip.
FAULTS = [
    ("learn", "idle_time", "busy     <= sampled", "busy <= active"),
    ("learn", "idle_time", "saturating_add(length, advance)", "length + advance"),
    ("learn", "cost", "exceeds(timeout, length) = '0'", "length > timeout"),
    ("learn", "memory", "when sum(32)", "when false"),
    ("learn", "table", "forwards and", "false and"),
    ("learn", "command", "not exceeds(actual, length)", "exceeds(length, actual)"),
    ("learn", "budget", "number(limit_log) <= place", "number(limit_log) = place"),
    ("learn", "registers", "and not updating", ""),
    ("learn", "history", "rest_grade     : grade_t := 25", "rest_grade : grade_t := 24"),
    ("learn", "nearness", "age_distances(5)", "age_distances(4)"),
    ("learn", "cases", "< number(size)", "<= number(size)"),
    ("learn", "choice", "endless : natural := 3", "endless : natural := 2"),
    ("learn", "guard", "credit + 64 *", "credit + 63 *"),
    ("learn", "learn", "steps(0) and counts", "steps(0)"),
    ("sarsa", "reward", "cost < least", "cost > least"),
    ("sarsa", "winner", "q_value > best_value", "q_value >= best_value"),
    ("sarsa", "q_update", "x + 2 ** (places - 1)", "x"),
    ("sarsa", "sarsa", "prediction <= (others => '0')", "prediction <= (others => '1')"),
]


@pytest.mark.parametrize(("policy", "unit", "right", "wrong"), FAULTS)
def test_a_fault_is_caught(tmp_path, policy, unit, right, wrong):
    rtl = shutil.copytree(ROOT / "rtl", tmp_path / "rtl")
    (path,) = rtl.rglob(f"poise_{unit}.vhd")
    assert path.read_text().count(right) == 1
    path.write_text(path.read_text().replace(right, wrong))
    write_vectors(tmp_path / "vectors", policy, "corners")
    bench = build_bench(rtl, tmp_path)
    assert "mismatch: " in run_vhdl(bench, policy, tmp_path / "vectors", stop_at="failure")


@POLICIES
def test_the_verilog_bench_catches_a_wrong_bit_and_a_missing_event(tmp_path, policy):
    write_vectors(tmp_path / "vectors", policy, "corners")
    events = tmp_path / "vectors.events"
    right = events.read_text()
    for wrong in (right[:-2] + f"{int(right[-2], 16) ^ 1:X}\n", right + "S 7FFFFFFF 1\n"):
        events.write_text(wrong)
        assert "mismatch: " in run_verilog(policy, tmp_path / "vectors")
