"""`poise measure -- COMMAND`, on a fake machine."""

import csv
import json
import os
import pty
import signal
import sys

import pytest
from pytest import approx


def measure(poise, *arguments, **options):
    return json.loads(poise.run("measure", "--json", *arguments, **options).stdout)


def test_without_sensors_energy_is_unavailable(poise, no_sensors):
    cost = measure(poise, "--", "true")
    assert cost["energy_j"] is cost["mean_power_w"] is cost["scope"] is None
    assert "poise info" in cost["notes"][0]
    assert "unavailable" in poise.run("measure", "--", "true").stdout


def test_a_board_gives_energy_heat_and_telemetry(poise, jetson):
    cost = measure(poise, "--interval", 0.01, "--telemetry", "t.csv", "--", "sleep", 0.3)
    assert cost["energy_j"] == approx(5 * cost["seconds"], rel=0.2)
    assert cost["scope"].startswith("VDD_IN") and cost["peak_temperature_c"] == approx(45)
    rows = list(csv.DictReader((poise.folder / "t.csv").read_text().splitlines()))
    assert len(rows) == cost["samples"]
    assert {row["power.VDD_SOC_w"] for row in rows} - {""} == {"1"}


def test_a_short_command_can_be_repeated_until_sound(poise, jetson):
    assert "--repeat" in " ".join(measure(poise, "--interval", 30, "--", "true")["notes"])
    cost = measure(poise, "--repeat", "--interval", 0.005, "--idle-power", 2, "--", "sleep", 0.01)
    assert cost["runs"] >= 5 and cost["energy_spread_j"]["margin_95"] > 0
    assert cost["net"]["energy_j"] == approx(3 * cost["seconds"], rel=0.1)


def test_time_and_memory_are_the_commands_and_its_childrens(poise, no_sensors):
    work = "import time\nx = b'x' * 2**26\nwhile time.process_time() < 0.3: pass"
    cost = measure(
        poise, "--interval", 0.01, "--", "sh", "-c", '"$0" -c "$1"; true', sys.executable, work
    )
    assert cost["cpu_seconds"] >= 0.3
    assert cost["peak_memory_bytes"] > 2**26
    assert cost["readings"]["memory.process_mib"]["peak"] > 64
    assert cost["readings"]["load.process_one_core_pct"]["peak"] > 5


def test_arguments_and_output_pass_through(poise):
    words = ["measure", "--json", "a b", "--", "$HOME", "[1,2]", ""]
    result = poise.run("measure", "--out", "cost.json", "--", "printf", "%s|", *words)
    assert result.stdout == "|".join(words) + "|"
    assert json.loads((poise.folder / "cost.json").read_text())["exit_status"] == 0
    assert poise.run("measure", "--json", "--", "echo", "hello").stderr == "hello\n"


@pytest.mark.parametrize(("script", "status"), [("exit 7", 7), ("kill -KILL $$", 137)])
def test_the_exit_status_is_passed_on_and_ends_repeats(poise, script, status):
    cost = measure(poise, "--repeat", "--", "sh", "-c", script, status=status)
    assert (cost["exit_status"], cost["runs"]) == (status, 1)


@pytest.mark.native("posix_spawn cannot report a failure")
def test_a_command_that_cannot_start(poise):
    assert "after --" in poise.refusal("measure", "echo", "--json")
    assert "cannot run ./absent" in poise.run("measure", "--", "./absent", status=127).stderr
    poise.run("measure", "--", poise.folder, status=126)


COUNTS_SIGNALS = """
import signal, sys
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
first = signal.sigwait(wanted)
sys.exit(first + (100 if signal.sigtimedwait(wanted, 0.1) else 0))
"""


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_signals_are_passed_on(poise, jetson, sent):
    process = poise.start("measure", "--", sys.executable, "-c", COUNTS_SIGNALS)
    assert process.stdout.readline() == "ready\n"
    process.send_signal(sent)
    assert "energy" in process.communicate()[0]
    assert process.returncode == sent


def test_ctrl_c_arrives_once(poise):
    terminal, device = pty.openpty()
    process = poise.start(
        *("measure", "--", sys.executable, "-c", COUNTS_SIGNALS),
        start_new_session=True,
        preexec_fn=lambda: os.open(os.ttyname(device), os.O_RDWR),
    )
    process.stdout.readline()
    os.write(terminal, b"\x03")
    process.communicate()
    os.close(terminal)
    os.close(device)
    assert process.returncode == signal.SIGINT


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--interval 0", "interval must be"),
        ("--idle nan", "idling"),
        ("--rail VDD_INN", "did you mean 'VDD_IN'"),
        ("--log x", "excludes"),
        ("--intervall", "unknown option --intervall"),
    ],
)
def test_bad_options_are_refused_before_the_command_runs(poise, jetson, options, cause):
    assert cause in poise.refusal("measure", *options.split(), "--", "touch", "ran")
    assert not (poise.folder / "ran").exists()
