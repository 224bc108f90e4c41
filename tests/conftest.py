"""Fixtures for the tests that run the built program as a user would."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EMULATED = "POISE_ARM64" in os.environ

# A shell's background jobs inherit these as ignored, and tests that send them would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
for inherited in (signal.SIGQUIT, signal.SIGHUP):
    signal.signal(inherited, signal.SIG_DFL)


def pytest_runtest_setup(item):
    if EMULATED and (mark := item.get_closest_marker("native")):
        pytest.skip(f"under QEMU, {mark.args[0]}")


class Program:
    """Runs `poise` in a test's own empty folder."""

    def __init__(self, folder):
        self.path = Path(os.environ.get("POISE", ROOT / "build" / "poise")).resolve()
        self.folder = folder

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [self.path, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, **pipes | options)

    def run(self, *arguments, status=0, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate()
        if EMULATED and re.search(r"this build has POISE_\w+ off", stderr):
            pytest.skip(stderr.strip())
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def refusal(self, *arguments, **options):
        """The one line with which bad input is refused."""
        result = self.run(*arguments, status=2, **options)
        assert result.stdout == ""
        (line,) = result.stderr.splitlines()
        return line


@pytest.fixture
def poise(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def program_in():
    """Makes the program for a folder that outlives one test."""
    return Program


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared, which is not ours to ship")
    return folder


@pytest.fixture
def no_sensors(tmp_path_factory, monkeypatch):
    """The program sees an empty /sys, in the folder that this gives."""
    root = tmp_path_factory.mktemp("root")
    monkeypatch.setenv("POISE_SYSTEM_ROOT", str(root))
    return root


@pytest.fixture
def jetson(no_sensors):
    """The program sees an Orin Nano that draws 5 W at 45 degrees."""
    rails = {"name": "ina3221", "in1_label": "VDD_IN", "in1_input": 5000, "curr1_input": 1000}
    rails |= {"in2_label": "VDD_SOC", "in2_input": 5000, "curr2_input": 200}
    zone = {"type": "cpu-thermal", "temp": 45000}
    for device, files in {"hwmon/hwmon1": rails, "thermal/thermal_zone0": zone}.items():
        folder = no_sensors / "sys/class" / device
        folder.mkdir(parents=True)
        for name, value in files.items():
            (folder / name).write_text(f"{value}\n")
