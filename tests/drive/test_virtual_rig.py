"""Calibration, driving, faults and learning, over the serial link."""

import contextlib
import json
import os
import signal
from pathlib import Path

import pytest
import tomllib

RIG = "--rig=rig.toml"
PERIOD_S = 0.02
ENTERS = "\n" * 5


def answered(poise, *arguments, status=0):
    """Runs a command whose operator presses Enter at every prompt."""
    (poise.folder / "keys").write_text(ENTERS)
    with (poise.folder / "keys").open() as keys:
        return poise.run(*arguments, "--json", stdin=keys, status=status)


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def recalibrate(poise, key, function):
    path = poise.folder / "rig.calibration.toml"
    part, name = key.split(".")
    value = tomllib.loads(path.read_text())[part][name]
    change(path, f"{key} = {value}", f"{key} = {function(value)}")


@pytest.fixture(scope="module")
def policy(program_in, tmp_path_factory):
    poise = program_in(tmp_path_factory.mktemp("robust"))
    flags = ["--preset=robust", "--set=train.validation_episodes=100", "--seed=1", "--out=run"]
    assert poise.json("train", "rig", *flags)["solved"]
    return poise.folder / "run"


@pytest.mark.parametrize(("cart", "pole"), [(0.7, 0.7), (0.7, 1.3), (1.3, 0.7), (1.3, 1.3)])
def test_lqr_and_a_robust_policy_hold_rigs_whose_masses_are_off(poise, virtual, policy, cart, pole):
    virtual(cart_mass_kg=0.17 * cart, rod_mass_kg=0.17 * pole, weight_mass_kg=0.09 * pole)
    for controller in ["--lqr", policy]:
        summary = poise.json("drive", controller, RIG, "--seconds=20")
        assert (summary["outcome"], summary["steps"]) == ("held", 1000)
        assert summary["timing"] is None


def test_lqr_allows_for_the_delay_in_its_model(poise, virtual):
    virtual(delay_s=0.07, cart_mass_kg=0.17, rod_mass_kg=0.17, weight_mass_kg=0.09)
    poise.run("drive", "--lqr", RIG, "--seconds=20", status=1)
    (poise.folder / "model.toml").write_text("rig.delay_s = 0.07")
    assert poise.json("drive", "--lqr", RIG, "--seconds=20")["outcome"] == "held"


def test_nothing_moves_until_the_pole_is_held_upright_and_then_from_the_middle(poise, virtual):
    rig = virtual("--seed=1")
    poise.run("drive", "--lqr", RIG, "--seconds=1")
    trace = rig.finish().trace
    recentring = [row for row in trace if row["held"]]
    assert trace[0]["held"]
    assert abs(trace[0]["position_m"]) > 0.1
    assert all(abs(row["angle_rad"]) < 0.08 for row in recentring)
    assert abs(trace[len(recentring)]["position_m"]) < 0.07
    assert trace[-1]["duty"] == 0


def test_a_pole_that_never_reads_upright_is_never_driven(poise, virtual):
    rig = virtual()
    recalibrate(poise, "angle.zero", lambda zero: zero + 100)
    change(poise.folder / "model.toml", "\n", "\nrig.period_s = 0.2")
    assert "not held upright" in poise.run("drive", "--lqr", RIG, "--seconds=20", status=1).stderr
    assert rig.finish().trace == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("unplug", "disconnected"),
        ("garble", "checksum"),
        ("stale", "stale"),
        ("jump", "implausible"),
        ("sensor", "sensor failed"),
        ("restart", "restarted"),
    ],
)
def test_a_fault_stops_the_motor_within_two_periods(poise, virtual, fault, cause):
    rig = virtual(f"--fault={fault}", "--fault-after=0.505")
    result = poise.run("drive", "--lqr", RIG, "--json", "--log=log.csv", status=1)
    assert cause in result.stderr
    assert json.loads(result.stdout)["outcome"] == "fault"
    assert len((poise.folder / "log.csv").read_text().splitlines()) > 20
    faulty = [row for row in rig.finish().trace if row["faulty"]]
    assert faulty[0]["duty"] != 0
    assert faulty[-1]["duty"] == 0
    assert faulty[-1]["time_s"] - faulty[0]["time_s"] <= 2 * PERIOD_S


def test_a_frozen_sensor_stops_the_motor(poise, virtual):
    rig = virtual("--fault=freeze")
    poise.run("drive", "--lqr", RIG, "--seconds=10", status=1)
    assert rig.finish().trace[-1]["duty"] == 0


def has_logged(process, folder):
    """The log's draft has no name, so it is found among the open files."""
    for file in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            target = file.readlink()
            is_draft = target.parent == folder and target.name.startswith(("#", ".log.csv"))
            if is_draft and file.stat().st_size:
                return True
    return False


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "SIGUSR1"])
def test_a_signal_stops_the_motor_within_two_periods(poise, virtual, eventually, name):
    rig = virtual()
    drive = poise.start("drive", "--lqr", "--shake", RIG, "--log=log.csv")
    eventually(lambda: has_logged(drive, poise.folder))
    number = getattr(signal, name)
    drive.send_signal(number)
    drive.communicate()
    caught = name in ["SIGINT", "SIGTERM", "SIGHUP"]
    assert drive.returncode == (128 + number if caught else -number)
    assert (poise.folder / "log.csv").exists() == caught
    *_, last_push, stop = rig.finish().trace
    assert stop["duty"] == 0
    assert stop["time_s"] - last_push["time_s"] <= 2 * PERIOD_S


def test_the_motor_stops_before_the_end_stop(poise, virtual):
    rig = virtual()
    # The controller then takes the middle to be far away.
    recalibrate(poise, "angle.zero", lambda zero: zero + 75)
    change(poise.folder / "rig.toml", "4096", "4096\nsafety.upright_rad = 0.2")
    assert "near an end stop" in poise.run("drive", "--lqr", RIG, "--seconds=20", status=1).stderr
    stop = rig.finish().trace[-1]
    assert stop["duty"] == 0
    assert 0.15 < abs(stop["position_m"]) < 0.235


@pytest.mark.parametrize("key", ["motor.scale", "angle.scale", "position.scale"])
def test_a_wrong_polarity_ends_short_of_the_stops(poise, virtual, key):
    rig = virtual("--seed=1")
    recalibrate(poise, key, lambda scale: -scale)
    poise.run("drive", "--lqr", RIG, "--seconds=10", status=1)
    trace = rig.finish().trace
    assert trace[-1]["duty"] == 0
    assert all(abs(row["position_m"]) < 0.245 for row in trace)


def test_the_duty_never_exceeds_its_limit(poise, virtual, policy):
    rig = virtual()
    change(poise.folder / "rig.toml", "4096", "4096\nmotor.max_duty = 0.3")
    poise.start("drive", policy, RIG, "--seconds=2").communicate()
    assert max(abs(row["duty"]) for row in rig.finish().trace) == pytest.approx(0.3, abs=1e-4)


@pytest.mark.parametrize(
    ("seed", "flags", "turns"), [(1, [], True), (2, [], False), (3, ["--encoders"], True)]
)
def test_calibration_finds_the_wiring(poise, virtual, seed, flags, turns):
    # The motor's scale rests on the total mass, so only its share-out is wrong here.
    virtual(f"--seed={seed}", *flags, calibrated=False, cart_mass_kg=0.194)
    if not turns:
        change(poise.folder / "rig.toml", "angle.counts_per_turn = 4096", "")
    assert "rig calibrate" in poise.refusal("drive", "--lqr", RIG)
    found = json.loads(answered(poise, "rig", "calibrate", RIG).stdout)
    exact = tomllib.loads((poise.folder / "exact.toml").read_text())
    assert (found["angle"]["zero"] - exact["angle"]["zero"] + 1) % 4096 < 2
    assert found["position"]["zero"] == pytest.approx(exact["position"]["zero"], abs=1)
    assert found["motor"]["zero"] == pytest.approx(exact["motor"]["zero"], abs=0.02)
    for part, share in {"angle": 0.005, "position": 0.001, "motor": 0.1}.items():
        assert found[part]["scale"] == pytest.approx(exact[part]["scale"], rel=share)
    assert answered(poise, "drive", "--lqr", RIG, "--seconds=10")


def test_calibration_names_what_is_wrong_and_keeps_the_old_one(poise, virtual):
    virtual()
    change(poise.folder / "rig.toml", "4096", "4096\nmotor.max_duty = 0.01")
    before = (poise.folder / "rig.calibration.toml").read_text()
    assert "did not move" in answered(poise, "rig", "calibrate", RIG, status=2).stderr
    change(poise.folder / "rig.toml", "4096", "1024")
    assert "counts_per_turn" in answered(poise, "rig", "calibrate", RIG, status=2).stderr
    with open(os.devnull) as nothing:  # noqa: PTH123
        assert "Enter was" in poise.run("rig", "calibrate", RIG, stdin=nothing, status=2).stderr
    assert (poise.folder / "rig.calibration.toml").read_text() == before


def test_learning_from_nothing_takes_minutes_and_never_drives_a_fallen_pole(poise, virtual):
    rig = virtual()
    summary = poise.json("rig", "learn", RIG, "--out=run", "--seed=1")
    assert summary["solved"]
    assert summary["rig"]["validation_s"] >= 60
    assert summary["rig"]["seconds"] < 420
    trace = rig.finish().trace
    assert trace[-1]["time_s"] == pytest.approx(summary["rig"]["seconds"], abs=0.1)
    assert all(
        abs(r["angle_rad"]) < 0.44 and abs(r["position_m"]) <= 0.25 for r in trace if r["duty"]
    )
    assert poise.json("eval", "run", "--episodes=1")["episodes"] == 1


def test_a_simulated_policy_that_holds_is_kept_without_learning(poise, virtual, policy):
    virtual()
    summary = poise.json("rig", "learn", RIG, "--from", policy, "--set=episode.time_limit=500")
    assert (summary["solved"], summary["steps"]) == (True, 0)
    assert summary["cost"]["seconds"] > 0
    assert "does not apply to dqn" in poise.refusal("rig", "learn", RIG, "--set=tabular.buckets=3")


@pytest.mark.parametrize("algo", ["dqn", "sarsa"])
def test_learning_survives_a_fault(poise, virtual, algo):
    rig = virtual("--fault=garble", "--fault-after=15")
    flags = [RIG, f"--algo={algo}", "--set=train.max_steps=400"]
    assert "checksum" in poise.run("rig", "learn", *flags, "--out=run", status=1).stderr
    assert rig.finish().trace[-1]["duty"] == 0
    before = (poise.folder / "run/episodes.csv").read_text()
    assert before.count("\n") > 2
    virtual()
    assert poise.json("rig", "learn", RIG, "--resume=run")["steps"] == 400
    assert (poise.folder / "run/episodes.csv").read_text().startswith(before)


@pytest.mark.parametrize(
    ("training", "cause"),
    [
        (["rig", "--set=rig.period_s=0.01"], "acts every 0.01 s"),
        (["rig", "--set=rig.force_n=20"], "pushes with 20 N"),
        (["rig-study"], "rig-study"),
        (["CartPole-v1"], "but a rig gives angle, angular_velocity, position, velocity"),
    ],
)
def test_a_policy_for_something_else_is_refused(poise, virtual, training, cause):
    rig = virtual()
    quick = ["--set=train.max_steps=1", "--set=train.stop_when_solved=false"]
    poise.run("train", *training, *quick, "--out=other")
    assert cause in poise.refusal("drive", "other", RIG)
    assert cause in poise.refusal("rig", "learn", RIG, "--from=other")
    assert rig.finish().trace == []


def test_other_firmware_is_refused(poise, virtual):
    virtual("--fault=version")
    assert "speaks version 2" in poise.refusal("drive", "--lqr", RIG)


def test_one_process_has_the_rig_at_a_time(poise, virtual):
    virtual()
    first = poise.start("drive", "--lqr", RIG)
    assert "Hold the pole" in first.stderr.readline()
    assert "another process" in poise.refusal("drive", "--lqr", RIG)
    first.terminate()
    first.communicate()


def test_the_virtual_rig_replaces_nothing(poise):
    (poise.folder / "mine.toml").write_text("kept")
    assert "exists" in poise.refusal("rig", "virtual", "--port=mine.toml")
    assert "exists" in poise.refusal("rig", "virtual", "--port=port", "--calibration=mine.toml")
    assert (poise.folder / "mine.toml").read_text() == "kept"


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "rig.toml",
            "serial.port",
            "serial.prot",
            "line 2: unknown setting 'serial.prot'; did you",
        ),
        ("rig.toml", '"port"', '"model.toml"', "not a serial port"),
        ("rig.toml", '"port"', '"absent"', "cannot open absent"),
        ("rig.toml", '"port"', "3", "must be a path"),
        ("rig.toml", 'serial.port = "port"', "", "needs serial.port, or one of angle.iio"),
        ("rig.toml", 'model = "model.toml"', "", "needs `model`"),
        ("rig.toml", "4096", '4096\nmotor.pwm = "pwm0"', "keep one link"),
        ("rig.toml", "4096", "4096\nrig.force_n = 3", "belong in the file"),
        ("rig.toml", "4096", "4096\nserial.baud = 12345", "not a standard rate"),
        ("rig.toml", "4096", "4096\nsafety.end_margin_m = nan", "must be a number"),
        ("model.toml", '"rig"', '"Acrobot-v1"', "must be for rig"),
        ("rig.calibration.toml", "motor.zero", "# motor.zero", "lacks motor.zero"),
        ("rig.calibration.toml", "format = 1", "format = 2", "a later Poise"),
    ],
)
def test_a_bad_file_is_refused(poise, virtual, file, old, new, cause):
    virtual()
    change(poise.folder / file, old, new)
    assert cause in poise.refusal("drive", "--lqr", RIG)
