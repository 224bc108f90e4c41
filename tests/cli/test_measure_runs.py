"""What `train`, `eval`, `sweep` and `info` say about cost, on a fake machine."""

import json
import signal
import time

from pytest import approx

TRAIN = ("train", "rig", "--algo", "q")
SHORT = ("--set", "train.max_steps=2000", "--set", "train.stop_when_solved=false")


def stored(poise, name):
    return json.loads((poise.folder / name).read_text())


def test_info_says_why_energy_is_unavailable_and_what_to_do(poise, no_sensors):
    assert poise.json("info")["sensors"]["energy_available"] is False
    text = poise.run("info").stdout
    assert "no power sensor" in text and "poise measure --log" in text


def test_info_lists_the_sensors(poise, jetson):
    sensors = poise.json("info")["sensors"]
    assert sensors["scope"].startswith("VDD_IN")
    assert sensors["readings"]["power.VDD_SOC_w"] == approx(1)


def test_every_run_records_its_cost(poise, no_sensors):
    summary = poise.json(*TRAIN, "--out", "run")
    cost = summary["cost"]
    assert stored(poise, "run/summary.json")["cost"] == cost
    assert cost["work"] == {"episodes": summary["episodes"], "steps": summary["steps"], "solved": 1}
    assert cost["cpu_seconds"] > 0 and cost["peak_memory_bytes"] > 0
    assert cost["energy_j"] is cost["energy_to_solved_j"] is None
    rows = (poise.folder / "run/telemetry.csv").read_text().splitlines()
    assert len(rows) == cost["samples"] + 1

    score = poise.json("eval", "run", "--episodes", 3)
    assert score["cost"]["work"]["steps"] == score["steps"]
    assert (poise.folder / "run/telemetry-eval.csv").exists()
    assert poise.json("train", "rig", "--resume", "run")["cost"] == cost


def test_repeats_give_energy_and_change_no_result(poise, jetson):
    poise.run(*TRAIN, *SHORT, "--out", "once")
    options = ("--repeat", "--interval", 0.005, "--idle-power", 1)
    costs = [
        poise.json(*TRAIN, *SHORT, "--out", "run", *options)["cost"],
        poise.json("eval", "run", "--episodes", 2, *options)["cost"],
        poise.json("sweep", *TRAIN[1:], *SHORT, "--seeds", 2, "--out", "sweep", *options)["cost"],
    ]
    for cost in costs:
        assert cost["runs"] >= 5
        assert cost["first_run_unix_s"] < cost["started_unix_s"]
        assert cost["energy_per_decision_j"] == approx(
            5 * cost["seconds"] / cost["work"]["steps"], rel=0.1
        )
        assert cost["net"]["energy_j"] == approx(4 * cost["seconds"], rel=0.1)
    assert stored(poise, "sweep/cost.json") == costs[2]
    assert not list(poise.folder.glob("sweep/.repeat*"))
    policies = {path.read_bytes() for path in poise.folder.glob("*/policy.safetensors")}
    assert len(policies) == 1


def test_a_resumed_run_keeps_the_earlier_sitting(poise, no_sensors):
    first = poise.json(*TRAIN, *SHORT, "--out", "run")["cost"]
    telemetry = (poise.folder / "run/telemetry.csv").read_text()
    cost = poise.json("train", "rig", "--resume", "run", "--set", "train.max_steps=2500")["cost"]
    assert (cost["work"]["steps"], cost["telemetry"]) == (500, "telemetry-2.csv")
    assert stored(poise, "run/cost.json") == first
    assert (poise.folder / "run/telemetry.csv").read_text() == telemetry


def test_shards_and_finished_sweeps_replace_no_measurement(poise, no_sensors):
    sweep = ("sweep", *TRAIN[1:], *SHORT, "--seeds", 3, "--out", "sweep")
    steps = [poise.json(*sweep, "--shard", f"{i}/2")["cost"]["work"]["steps"] for i in range(2)]
    assert steps == [4000, 2000]
    assert poise.json(*sweep)["cost"] is None
    assert len(list(poise.folder.glob("sweep/telemetry*"))) == 2


def test_a_bad_rail_is_refused_before_anything_is_written(poise, jetson):
    assert "VDD_IN" in poise.refusal(*TRAIN, "--rail", "VDD")
    assert not list(poise.folder.iterdir())


def test_idling_can_be_interrupted(poise, jetson):
    process = poise.start(*TRAIN, "--idle", 3600, "--out", "run")
    while not (poise.folder / "run/config.toml").exists():
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate()[0]


def test_an_outside_meter_measures_a_run_and_a_sweep(poise, no_sensors):
    start = int(time.time())
    poise.run(*TRAIN, *SHORT, "--out", "run", "--repeat-for", 0.2, "--interval", 0.01)
    poise.run(
        "sweep",
        *TRAIN[1:],
        *SHORT,
        "--seeds",
        2,
        "--out",
        "sweep",
        "--repeat-for",
        0.2,
        "--interval",
        0.01,
    )
    rows = [f"{start + tick / 100:.2f},3\n" for tick in range(int(100 * (time.time() - start + 1)))]
    (poise.folder / "meter.csv").write_text("timestamp,power_w\n" + "".join(rows))
    cost = poise.json("measure", "--log", "meter.csv", "--run", "run")
    assert cost["energy_per_decision_j"] == approx(3 * cost["seconds"] / 2000)
    assert stored(poise, "run/summary.json")["cost"] == cost
    cost = poise.json("measure", "--log", "meter.csv", "--run", "sweep")
    assert stored(poise, "sweep/cost.json")["energy_j"] == approx(3 * cost["seconds"])
