"""Virtual rigs on pseudo-terminals, and fake sysfs trees."""

import csv
import json
import time

import pytest

# Rigs differ from this tape-measure model by what the tests say.
MODEL = 'env = "rig"\n'
WIRING = 'model = "model.toml"\nserial.port = "port"\nangle.counts_per_turn = 4096\n'
REAL = {
    "cart_mass_kg": 0.17 * 1.3,
    "rod_mass_kg": 0.17 * 0.7,
    "weight_mass_kg": 0.09 * 1.3,
    "delay_s": 0.02,
    "cart_friction_n": 0.2,
    "cart_damping_n_s_m": 0.6,
    "pivot_damping_n_m_s": 0.0003,
    "angle_noise_rad": 0.0005,
    "position_noise_m": 0.00005,
}


class VirtualRig:
    """Its clock is stepped, so no result depends on the machine's speed."""

    def __init__(self, poise, *flags, calibrated=True, wiring=WIRING, **settings):
        self.folder = poise.folder
        (self.folder / "model.toml").write_text(MODEL)
        (self.folder / "rig.toml").write_text(wiring)
        (self.folder / "rig.calibration.toml").unlink(missing_ok=True)
        exact = "rig.calibration.toml" if calibrated else "exact.toml"
        sets = [f"--set=rig.{key}={value}" for key, value in (REAL | settings).items()]
        command = ["rig", "virtual", "--port=port", "--stepped", "--trace=trace.csv", "--json"]
        self.process = poise.start(*command, f"--calibration={exact}", *sets, *flags)
        assert "virtual rig is on" in self.process.stderr.readline()

    def finish(self):
        """Ends it, and keeps its true values and every change of the motor's duty."""
        self.process.terminate()
        stdout, stderr = self.process.communicate()
        assert self.process.returncode == 0, stderr
        self.truth = json.loads(stdout)
        with (self.folder / "trace.csv").open() as file:
            self.trace = [{k: float(v) for k, v in row.items()} for row in csv.DictReader(file)]
        return self


@pytest.fixture
def virtual(poise):
    rigs = []

    def start(*flags, **options):
        rigs.append(VirtualRig(poise, *flags, **options))
        return rigs[-1]

    yield start
    for rig in rigs:
        rig.process.kill()
        rig.process.wait()


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.002)

    return wait
