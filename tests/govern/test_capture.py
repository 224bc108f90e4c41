"""`poise power capture` must record what the governor would see."""

import signal
import time

import pytest


@pytest.mark.parametrize("name", ["ata-DISK", "sdz1", "/dev/sdz1"])
def test_capture_sees_a_disk_as_the_governor_does(poise, no_sensors, name):
    disk = no_sensors / "sys/class/block/sdz"
    (disk / "sdz1").mkdir(parents=True)
    (disk / "sdz1/partition").touch()
    (disk.parent / "sdz1").symlink_to(disk / "sdz1")
    for stat in (disk / "stat", disk / "sdz1/stat"):
        stat.write_text("0 " * 11)
    (no_sensors / "dev/disk/by-id").mkdir(parents=True)
    for node in ("sdz", "sdz1"):
        (no_sensors / "dev" / node).touch()
    (no_sensors / "dev/disk/by-id/ata-DISK").symlink_to("../../sdz")

    def rows_after(counters):
        process = poise.start("power", "capture", name, "--interval", 3600)
        assert process.stdout.readline(), process.stderr.read()
        (disk / "stat").write_text(counters + " 0" * 6)
        while process.poll() is None:  # The first signal may come before it has begun to wait.
            process.send_signal(signal.SIGINT)
            time.sleep(0.01)
        return len(process.communicate()[0].splitlines())

    assert rows_after("2 0 1 0 0") == 0  # Two SMART commands.
    assert rows_after("2 0 1 0 1") == 1  # A write outside the partition.
