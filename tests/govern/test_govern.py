"""`poise power govern` and `status` on the real clock, against a tree of fake devices."""

import json
import re
import resource
import signal
import time

import pytest

QUICKLY = ["--interval", 0.01]
RADIO = """
interval_s = 0.01
prometheus = "poise.prom"

[[devices]]
name = "wlan0"
timeout_s = 0
sleep = ["touch", "asleep; $POISE_DEVICE"]
wake = ["sh", "-c", "echo $POISE_DEVICE $POISE_STATE > woken"]
"""


@pytest.fixture(autouse=True)
def root(no_sensors):
    """A spinning disk that has no device node, and a wireless interface."""
    files = {
        "block/sda/stat": " ".join(["0"] * 17),
        "block/sda/device/vendor": "ATA",
        "block/sda/queue/rotational": 1,
        "net/wlan0/ifindex": 3,
        "net/wlan0/phy80211/name": "phy0",
        "net/wlan0/statistics/rx_packets": 0,
        "net/wlan0/statistics/tx_packets": 0,
        "net/wlan0/device/power/control": "on",
        "net/wlan0/device/power/autosuspend_delay_ms": 2000,
    }
    for name, value in files.items():
        path = no_sensors / "sys/class" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value}\n")
    return no_sensors


@pytest.fixture
def govern(poise):
    """Starts a governor, and gives it once `ready()` holds."""
    processes = []

    def start(*arguments, ready):
        processes.append(poise.start("power", "govern", *arguments))
        while not ready():
            assert processes[-1].poll() is None, processes[-1].communicate()
            time.sleep(0.01)
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_with_no_device_it_observes_and_reports(poise, root):
    result = poise.run("power", "govern", "--duration", 0.05, *QUICKLY)
    assert "only observes" in result.stderr
    assert re.search(r"^sda +sda +observe +nas .* 0 of 27 ", result.stdout, re.MULTILINE)
    assert re.search(r"^wlan0 +wlan0 +observe +wlan ", result.stdout, re.MULTILINE)
    assert "saved vs 600 s" in result.stdout
    assert not (root / "var").exists()
    assert poise.run("power", "status").stdout == result.stdout


def test_commands_run_without_a_shell_and_status_and_metrics_follow(poise, govern, root, tmp_path):
    (tmp_path / "govern.toml").write_text(RADIO)
    signs = [tmp_path / "asleep; $POISE_DEVICE", root / "run/poise/status.json"]
    process = govern(
        "--config", "govern.toml", "--json", ready=lambda: all(p.exists() for p in signs)
    )
    assert poise.json("power", "status")["devices"][0]["method"] == "command"
    assert "only one can run" in poise.refusal("power", "govern", "--config", "govern.toml")

    process.terminate()
    report = json.loads(process.communicate()[0])
    assert process.returncode == 0
    assert (tmp_path / "woken").read_text() == "wlan0 awake\n"
    assert report == poise.json("power", "status")
    (device,) = report["devices"]
    assert not report["running"]
    assert (device["sleeps"], device["timeout_s"], device["cycles_per_day"]) == (1, 0, None)

    text = (tmp_path / "poise.prom").read_text()
    samples = dict(
        re.findall(r'^(\w+){device="wlan0",method="command"} (\S+)$', text, re.MULTILINE)
    )
    assert len(samples) == sum(not line.startswith("#") for line in text.splitlines())
    assert all(f"# TYPE {name} " in text for name in samples)
    assert float(samples["poise_energy_joules_total"]) == device["energy_j"]
    assert "poise_cycles_allowed" not in samples


def test_an_observer_keeps_out_of_a_governors_way(poise, govern, tmp_path):
    def reported():
        return poise.json("power", "status")["devices"][0]["method"]

    def metrics_of(method):
        metrics = tmp_path / "poise.prom"
        return lambda: metrics.exists() and f'method="{method}"' in metrics.read_text()

    (tmp_path / "govern.toml").write_text(RADIO)
    observer = govern("--config", "govern.toml", "--observe", ready=metrics_of("observe"))
    assert reported() == "observe"
    govern("--config", "govern.toml", ready=metrics_of("command"))
    observer.terminate()
    assert "is left to the governor" in observer.communicate()[1]
    poise.run("power", "govern", "--config", "govern.toml", "--observe", "--duration", 0)
    assert metrics_of("command")()
    assert reported() == "command"


def test_limits_are_taken_as_the_simulator_takes_them(poise):
    limits = ["--cycles-per-day", "inf", "--max-latency", 1, "--timeout", 0, "--min-timeout", 0.01]
    report = poise.json(
        "power", "govern", "wlan0", "--observe", "--duration", 0.5, *limits, *QUICKLY
    )
    (device,) = report["devices"]
    assert (device["cycles_per_day"], device["problem"]) == (None, None)
    assert device["timeout_s"] == 0.01


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_restores_runtime_pm(govern, root, ending):
    folder = root / "sys/class/net/wlan0/device/power"
    arguments = ["wlan0", "--method", "runtime-pm", *QUICKLY]
    process = govern(*arguments, ready=lambda: (folder / "control").read_text() == "auto\n")
    process.send_signal(ending)
    assert process.wait() == 0
    assert (folder / "control").read_text() == "on\n"
    assert (folder / "autosuspend_delay_ms").read_text() == "2000\n"


def test_a_full_disk_leaves_what_was_saved(poise, root, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    def saved():
        return {path.name: path.read_bytes() for path in (root / "var/lib/poise").iterdir()}

    (tmp_path / "govern.toml").write_text(RADIO)
    command = ["power", "govern", "--config", "govern.toml", "--duration", 0.05]
    poise.run(*command)
    before = saved()
    assert "cannot write" in poise.run(*command, preexec_fn=limit_file_size).stderr
    assert len(before) == 2 and saved() == before


def test_a_disk_that_cannot_be_opened_is_reported(poise):
    report = poise.json("power", "govern", "sda", "--rated-cycles", 10_000, "--duration", 0)
    (disk,) = report["devices"]
    assert "cannot open" in disk["problem"]
    assert (disk["method"], disk["cycles_per_day"]) == ("ata", 5)


def test_a_file_saved_on_windows_is_read(poise, tmp_path):
    text = '\ufeffbaseline_s = 900\r\n\r\n[[devices]]\r\nname = "sda"\r\nmethod = "Observe"\r\n'
    (tmp_path / "govern.toml").write_bytes(text.encode())
    report = poise.json("power", "govern", "--config", "govern.toml", "--duration", 0)
    assert (report["baseline_s"], report["devices"][0]["method"]) == (900, "observe")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2", "line 1: this file needs a later release"),
        ("interval_s = 0", "at least 0.01"),
        ('devices = ["sda"]', "[[devices]]"),
        ('[[devices]]\nname = "sda"\ntimeout = 5', "line 3: "),
        ('[[devices]]\nname = "sda"\nsleep = "hdparm -y /dev/sda"', "no shell is used"),
        ('[[devices]]\nname = "sda"\nmethod = "command"', "needs a sleep command"),
        ('[[devices]]\nname = "sda"\ncycles_per_day = inf', "must be from 0 to"),
    ],
)
def test_bad_settings_are_refused(poise, tmp_path, text, cause):
    (tmp_path / "govern.toml").write_text(text)
    assert cause in poise.refusal("power", "govern", "--config", "govern.toml")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["govern", "sdz"], "'sdz' is no disk or network interface"),
        (["govern", "wlan0"], "give it the method"),
        (["govern", "--timeout", 5], "requires DEVICE"),
        (["status"], "no governor has reported"),
    ],
)
def test_bad_arguments_are_refused(poise, arguments, cause):
    assert cause in poise.refusal("power", *arguments)
