"""IIO, counters, PWM and GPIO, as plain files. The clock is real, so the timeouts are long."""

import contextlib
import ctypes
import os
import signal
import struct
from pathlib import Path

import pytest

DRIVE = ["drive", "--lqr", "--rig=rig.toml"]
IIO = 'angle.iio = "iio/in_voltage0_raw"\nposition.iio = "iio/in_voltage1_raw"\n'
GPIO = 'motor.direction = "gpio/gpio17"\n'
PATIENT = "safety.timeout_periods = 1000\n"
UPRIGHT = 20000


class Tree:
    def __init__(self, folder):
        self.folder = folder
        channel = {"period": 0, "duty_cycle": 0, "enable": 0, "polarity": "normal"}
        counter = {"count": 0, "ceiling": 65535, "function": "", "enable": 0}
        adc = {"in_voltage0_raw": UPRIGHT + 20, "in_voltage1_raw": 10000, "in_voltage_scale": 2}
        for name, files in {
            "chip": {"export": ""},
            "chip/pwm0": channel,
            "chip/pwm2": channel,
            "gpio/gpio17": {"direction": "in", "value": 0},
            "iio": adc | {"in_voltage0_sampling_frequency": 128},
            "count0": counter,
        }.items():
            (folder / name).mkdir(parents=True)
            for file, value in files.items():
                (folder / name / file).write_text(f"{value}\n")
        (folder / "model.toml").write_text("")
        self.calibrate(position_zero=10000)

    def calibrate(self, position_zero):
        (self.folder / "rig.calibration.toml").write_text(
            f"angle = {{ zero = {UPRIGHT}, scale = 0.001 }}\n"
            "motor = { zero = 0.1, scale = 0.5 }\n"
            f"position = {{ zero = {position_zero}, scale = 0.001 }}"
        )

    def wire(self, text, stuck_s=1000):
        common = f'model = "model.toml"\nmotor.pwm = "chip/pwm0"\nsafety.stuck_s = {stuck_s}\n'
        (self.folder / "rig.toml").write_text(common + text)

    def __getitem__(self, name):
        """A shorter value leaves the end of a longer one behind in a plain file."""
        return (self.folder / name).read_text().split("\n")[0]

    def __setitem__(self, name, value):
        with (self.folder / name).open("r+") as file:
            file.write(f"{value}\n")

    def duty(self, channel=0):
        return int(self[f"chip/pwm{channel}/duty_cycle"])


@pytest.fixture
def tree(poise):
    tree = Tree(poise.folder)
    tree.wire(IIO + GPIO + PATIENT)
    return tree


@pytest.fixture
def start(poise, tree, eventually):
    """Starts a drive, and waits until the motor runs."""
    drives = []

    def start_drive(**options):
        drives.append(poise.start(*DRIVE, **options))
        eventually(lambda: tree.duty() > 0 or drives[-1].poll() is not None)
        return drives[-1]

    yield start_drive
    for drive in drives:
        drive.kill()
        drive.wait()


def supervisor_of(drive):
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if status.read_text().rpartition(")")[2].split()[1] == str(drive.pid):
                return int(status.parent.name)
    raise AssertionError("it has no supervisor")


def test_a_drive_reports_its_timing_and_leaves_the_motor_off(poise, tree):
    tree.wire(IIO + GPIO + PATIENT + "angle.sampling_hz = 860\nposition.iio_scale = 0.125")
    timing = poise.json(*DRIVE, "--seconds=0.2")["timing"]
    assert timing["commands"] == 10
    assert 0 < timing["jitter"]["median_s"] <= timing["jitter"]["max_s"]
    assert (tree.duty(), tree["chip/pwm0/period"], tree["chip/pwm0/enable"]) == (0, "50000", "1")
    assert tree["iio/in_voltage0_sampling_frequency"] == "860"
    assert tree["iio/in_voltage_scale"] == "0.125"


def test_pwm_is_set_up_in_an_order_that_the_kernel_accepts(poise, tree):
    for name, value in {"period": 900000, "duty_cycle": 800000, "polarity": "inversed"}.items():
        tree[f"chip/pwm0/{name}"] = value
    libc = ctypes.CDLL(None)
    modified = 2
    with os.fdopen(libc.inotify_init(), "rb", buffering=0) as watcher:
        libc.inotify_add_watch(watcher.fileno(), bytes(poise.folder / "chip/pwm0"), modified)
        poise.run(*DRIVE, "--seconds=0.02")
        events = watcher.read(4096)
    names = [name.rstrip(b"\0").decode() for (name,) in struct.iter_unpack("16x16s", events)]
    assert names == ["duty_cycle", "period", "enable", "polarity", "enable", "duty_cycle"]
    assert tree["chip/pwm0/polarity"] == "normal"


def test_a_missing_channel_is_exported(poise, tree, eventually):
    (poise.folder / "chip/pwm0").rename(poise.folder / "later")
    drive = poise.start(*DRIVE, "--seconds=0.02")
    eventually(lambda: tree["chip/export"] == "0")
    (poise.folder / "later").rename(poise.folder / "chip/pwm0")
    assert drive.wait() == 0


def test_the_direction_line_follows_the_lean(tree, start, eventually):
    start()
    assert (tree["gpio/gpio17/direction"], tree["gpio/gpio17/value"]) == ("low", "0")
    tree["iio/in_voltage0_raw"] = UPRIGHT - 20
    eventually(lambda: tree["gpio/gpio17/value"] == "1" and tree.duty() > 0)


def test_a_second_channel_reverses_and_is_supervised(tree, start, eventually):
    tree.wire(IIO + PATIENT + 'motor.reverse_pwm = "chip/pwm2"')
    drive = start()
    tree["iio/in_voltage0_raw"] = UPRIGHT - 20
    eventually(lambda: tree.duty(2) > 0 and tree.duty(0) == 0)
    drive.kill()
    drive.communicate()
    assert tree.duty(2) == 0


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGKILL"])
def test_a_signal_to_the_whole_job_stops_the_motor(tree, start, name):
    drive = start(start_new_session=True)
    os.killpg(drive.pid, getattr(signal, name))
    # The supervisor shares the pipes, so they close once it has gone too.
    drive.communicate()
    assert drive.returncode != 0
    assert tree.duty() == 0


def test_the_supervisor_stops_the_motor_of_a_process_that_hangs(tree, start, eventually):
    tree.wire(IIO + GPIO + "safety.timeout_periods = 50")
    drive = start()
    drive.send_signal(signal.SIGSTOP)
    eventually(lambda: tree.duty() == 0)
    drive.send_signal(signal.SIGCONT)
    assert "late" in drive.communicate()[1]
    assert (drive.returncode, tree.duty()) == (1, 0)


def test_the_motor_stops_if_the_supervisor_is_killed(tree, start):
    drive = start()
    os.kill(supervisor_of(drive), signal.SIGKILL)
    assert "supervisor is gone" in drive.communicate()[1]
    assert tree.duty() == 0


@pytest.mark.parametrize(
    ("file", "value", "cause"),
    [
        ("in_voltage0_raw", "", "lost"),
        ("in_voltage0_raw", UPRIGHT + 1000, "the angle jumped"),
        ("in_voltage1_raw", 10150, "the position jumped"),
        ("in_voltage0_raw", UPRIGHT + 500, "the pole fell"),
    ],
)
def test_a_bad_reading_stops_the_motor(tree, start, file, value, cause):
    drive = start()
    tree[f"iio/{file}"] = value
    assert cause in drive.communicate()[1]
    assert (drive.returncode, tree.duty()) == (1, 0)


def test_a_sensor_that_never_moves_stops_the_motor(poise, tree):
    tree.wire(IIO + GPIO + PATIENT, stuck_s=0.2)
    tree["iio/in_voltage0_raw"] = UPRIGHT + 75
    assert "stayed at one count" in poise.run(*DRIVE, status=1).stderr
    assert tree.duty() == 0


def test_a_counter_is_homed_and_followed_through_its_wrap(poise, tree, start, eventually):
    tree.wire('angle.iio = "iio/in_voltage0_raw"\nposition.counter = "count0"\n' + GPIO + PATIENT)
    tree.calibrate(position_zero=0)
    tree["count0/count"] = 65530
    (poise.folder / "keys").write_text("\n")
    with (poise.folder / "keys").open() as keys:
        drive = start(stdin=keys)
    assert (tree["count0/function"], tree["count0/enable"]) == ("quadrature x4", "1")
    tree["count0/count"] = 30
    # A cart right of the middle is first pushed further right, to tip the pole back.
    eventually(lambda: tree.duty() > 15000)
    drive.terminate()
    assert "implausible" not in drive.communicate()[1]


def test_two_drives_cannot_share_a_motor(poise, start):
    start()
    assert "another process" in poise.refusal(*DRIVE)


@pytest.mark.parametrize(
    ("wiring", "cause"),
    [
        (IIO, "one of motor.direction and motor.reverse_pwm"),
        (IIO.replace("0_raw", "0_scale") + GPIO, "_raw file"),
        (IIO.replace("voltage1", "voltage3") + GPIO, "cannot open iio/in_voltage3_raw"),
        (IIO + GPIO.replace("17", "18"), "cannot open gpio/export"),
    ],
)
def test_bad_wiring_is_refused(poise, tree, wiring, cause):
    tree.wire(wiring)
    assert cause in poise.refusal(*DRIVE)
    assert tree.duty() == 0
