"""A full disk or a kill in the middle of a write. Training and sweeps have tests of their own.

A limit on the size of files stands for both: a write past it fails, or else its signal kills.
"""

import json
import os
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest

STORED = Path(__file__).parent.parent / "stored"
EXPORT = ["export", "run", "--episodes=2", "--force", "--out=out"]
SIMULATE = ["power", "simulate", "trace.csv", "--device=nas"]
REPORT = ["report", "run", "--out=out/page.html", "--tables=out"]
LOG = ["measure", "--log=log.csv"]
GIF = ["watch", "run", "--gif=out/a.gif", "--seconds=0.1"]
pytestmark = pytest.mark.native("a limit on the size of files applies to the emulator too")


def room_for(size, killed=False):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return {"preexec_fn": limit}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def has_nameless_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


@pytest.fixture
def out(tmp_path, no_sensors):
    """An empty folder, beside a run, a trace and a meter's log of the time of that run."""
    shutil.copytree(STORED / "dqn", tmp_path / "run")
    (tmp_path / "trace.csv").write_text("time_s\n0\n2\n100\n900\n")
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    summary["cost"] |= {"started_unix_s": 1_700_000_001, "seconds": 12}
    (tmp_path / "run/summary.json").write_text(json.dumps(summary))
    rows = (f"{1_700_000_000 + second},2\n" for second in range(15))
    (tmp_path / "log.csv").write_text("time_s,power_w\n" + "".join(rows))
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def assert_all_or_nothing(poise, folder, command, killed):
    """There is room for every file of the command but the last byte of its largest."""
    old = contents(folder)
    poise.run(*command)
    new = {name: data for name, data in contents(folder).items() if data != old.get(name)}
    for name, data in new.items():
        # An export replaces only what starts as an export does.
        (folder / name).write_bytes(old.get(name, data + b"old"))
    before = contents(folder)
    limit = room_for(max(map(len, new.values())) - 1, killed)
    failed = poise.start(*command, **limit)
    message = failed.communicate()[1]
    if not killed or failed.returncode != -signal.SIGXFSZ:
        assert failed.returncode == 1 and f"cannot write {folder.name}/" in message
    after = contents(folder)
    if killed and not has_nameless_files(folder):
        after = {name: data for name, data in after.items() if "poise-draft" not in name}
    assert after == before


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        EXPORT,
        [*EXPORT, "--format=onnx", "--precision=int8", "--no-fine-tune"],
        REPORT,
        GIF,
        [*SIMULATE, "--timeline=out/timeline.csv"],
        [*SIMULATE, "--report=out/page.html", "--tables=out"],
        [*LOG, "--out=out/cost.json"],
        [*LOG, "--telemetry=out/telemetry.csv"],
    ],
    ids=" ".join,
)
def test_the_old_files_stay_and_nothing_is_left(poise, out, command, killed, monkeypatch):
    if command is GIF and not (poise.path.parent / "poise-gif.so").exists():
        pytest.skip("this build has no GIF module")
    if command is GIF:
        monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # Fontconfig seems to leak.
    assert_all_or_nothing(poise, out, command, killed)


@pytest.mark.parametrize("killed", [False, True])
def test_a_log_is_attached_whole_or_not_at_all(poise, out, killed):
    assert_all_or_nothing(poise, out.parent / "run", [*LOG, "--run=run"], killed)


def test_a_measurement_that_cannot_be_saved_is_printed(poise, out):
    failed = poise.run("measure", "--out=out/cost.json", "--", "true", status=1, **room_for(100))
    assert json.loads(failed.stdout)["exit_status"] == 0
    assert contents(out) == {}


def test_telemetry_ends_at_a_whole_row(poise, out):
    command = ["measure", "--json", "--telemetry=out/t.csv", "--interval=0.01", "--", "sleep", 0.2]
    cost = json.loads(poise.run(*command, **room_for(200)).stdout)
    assert "telemetry is incomplete" in " ".join(cost["notes"])
    assert (out / "t.csv").read_text()[-1:] in ("", "\n")


def test_a_capture_ends_at_a_whole_row(poise, out):
    counters = out / "class/net/wlan9/statistics"
    counters.mkdir(parents=True)
    for name in ("rx_packets", "tx_packets"):
        (counters / name).write_text("0\n")
    command = ["power", "capture", "wlan9", "--sysfs=out", "--interval=0.001", "--out=out/t.csv"]
    process = poise.start(*command, **room_for(70))
    packets = 0
    while process.poll() is None:
        with (counters / "rx_packets").open("r+") as file:
            file.write(f"{(packets := packets + 1)}\n")
        time.sleep(0.002)
    assert "cannot write" in process.communicate()[1]
    header, *rows, rest = (out / "t.csv").read_text().split("\n")
    assert (header, len(rows), rest) == ("time_s,duration_s", 2, "")


def test_a_pipe_or_folder_is_not_replaced_and_costs_no_run(poise, out):
    os.mkfifo(out / "pipe")
    for path in ("out/pipe", "out"):
        refusal = poise.refusal("measure", "--out", path, "--", "touch", "ran")
        assert "not an ordinary file" in refusal
    assert (out / "pipe").is_fifo() and not (out.parent / "ran").exists()
