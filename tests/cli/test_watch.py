"""Drives `watch` and `play` through a pseudo-terminal, and reads the GIFs that `watch` writes."""

import fcntl
import json
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path

import numpy as np
import pyte
import pytest
from PIL import Image

LEFT, RIGHT = "\x1b[D", "\x1b[C"
ENVIRONMENTS = ["rig", "rig-study", "CartPole-v1", "MountainCar-v0", "Acrobot-v1"]


class Session:
    """The program in a terminal of its own, and what that terminal shows."""

    def __init__(self, poise, *arguments, **options):
        self.master, self.slave = os.openpty()
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.resize(80, 24)
        self.modes = termios.tcgetattr(self.slave)
        ends = dict.fromkeys(["stdin", "stdout", "stderr"], self.slave)
        self.process = poise.start(
            *arguments,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **ends | options,
        )

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def read(self):
        while select.select([self.master], [], [], 0.01)[0]:
            data = os.read(self.master, 1 << 16)
            self.output += data
            self.stream.feed(data)

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.text()
            self.read()
        self.read()

    def text(self):
        return "\n".join(self.screen.display)

    def press(self, keys, then):
        os.write(self.master, keys.encode())
        self.until(lambda: then in self.text())

    def readings(self):
        return [float(number) for number in re.findall(r"[-+][\d.]+", self.screen.display[-2])]

    def clock(self):
        return float(re.search(r"([\d.]+) s ", self.text())[1])

    def is_restored(self):
        left_the_screen = self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h")
        same_modes = termios.tcgetattr(self.slave) == self.modes
        return left_the_screen and same_modes and not self.screen.cursor.hidden

    def end(self, keys=""):
        os.write(self.master, keys.encode())
        self.until(lambda: self.process.poll() is not None)
        assert self.is_restored()
        return self.process.returncode


@pytest.fixture
def terminal(poise):
    sessions = []

    def start(*arguments, **options):
        sessions.append(Session(poise, *arguments, **options))
        sessions[-1].press("", then="q quit")
        return sessions[-1]

    yield start
    for session in sessions:
        session.process.kill()
        session.process.communicate()
        os.close(session.master)
        os.close(session.slave)


def train(poise, env="rig"):
    poise.run("train", env, "--algo", "q", "--set", "train.max_steps=3000", "--out", "run")


def test_watch_pauses_steps_shoves_and_resizes(poise, terminal):
    train(poise)
    session = terminal("watch", "run", "--speed", 0.01)
    session.press(" ", then="paused")
    assert all(name in session.text() for name in ["angle", "angular velocity", "position"])
    assert re.search("[\u2801-\u28ff]", session.text())
    clock, before = session.clock(), session.readings()
    assert len(before) == 4

    session.press(".", then=f"{clock + 0.02:.2f} s")
    session.press("r", then="episode 2  0.00 s")
    spin = session.readings()[1]
    session.press(RIGHT + "+", then="speed 0.02x")
    assert session.readings()[1] == pytest.approx(spin + 29, abs=1.5)
    session.press(LEFT + LEFT + "-", then="speed 0.01x")
    assert session.readings()[1] == pytest.approx(spin - 29, abs=1.5)
    assert session.clock() == 0

    session.resize(120, 40)
    session.until(lambda: "q quit" in session.screen.display[39])
    session.resize(3, 2)
    session.until(lambda: session.screen.display[1] == " q ")
    assert session.end("q") == 0


def test_watch_plays_what_eval_scores(poise, terminal):
    train(poise)
    options = ["run", "--episodes", 3, "--seed", 5]
    session = terminal("watch", *options, "--speed", 100, "--json", stdout=subprocess.PIPE)
    assert session.end() == 0
    assert json.load(session.process.stdout).items() <= poise.json("eval", *options).items()


@pytest.mark.parametrize(("key", "sign"), [(LEFT, -1), (RIGHT, 1)])
def test_play_waits_for_a_key_and_pushes_its_way(terminal, key, sign):
    session = terminal("play", "rig", "--speed", 1, "--ascii")
    assert "press an arrow key" in session.text() and session.clock() == 0
    session.press(key, then="let the pole fall")
    angle, _, position, _ = session.readings()
    assert sign * position > 0 and sign * angle <= -25
    session.press("r", then="episode 2  0.00 s")
    assert session.output.isascii()
    assert session.end("q") == 0
    assert b"0 of 1 episodes succeeded" in session.output


@pytest.mark.parametrize("env", ENVIRONMENTS)
def test_ctrl_c_restores_the_terminal(terminal, env):
    assert terminal("play", env).end("\x03") == -signal.SIGINT


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGPIPE])
def test_signals_restore_the_terminal(terminal, number):
    session = terminal("play", "rig")
    session.process.send_signal(number)
    assert session.end() == -number


def test_suspending_gives_the_terminal_back_until_it_continues(terminal):
    session = terminal("play", "rig")
    session.process.send_signal(signal.SIGTSTP)
    os.waitpid(session.process.pid, os.WUNTRACED)
    session.until(session.is_restored)
    session.screen.reset()
    session.process.send_signal(signal.SIGCONT)
    session.press("", then="q quit")
    assert not session.is_restored()
    assert session.end("q") == 0


def test_without_a_terminal_they_say_what_to_do(poise):
    train(poise)
    assert "--gif" in poise.refusal("watch", "run", stdin=subprocess.DEVNULL)
    assert "ssh -t" in poise.refusal("play", "rig", stdin=subprocess.DEVNULL)
    assert "CartPole-v1" in poise.refusal("play", "cartpol")
    assert "nan" in poise.refusal("play", "rig", "--speed", "nan")
    assert ".gif" in poise.refusal("watch", "run", "--gif", "run/policy.safetensors")


@pytest.fixture
def gifs(poise, tmp_path, monkeypatch):
    if not (poise.path.parent / "poise-gif.so").exists():
        pytest.skip("this build has no GIF module")
    # Fontconfig keeps offsets in place of pointers, which LeakSanitizer takes for leaks.
    (tmp_path / "leaks").write_text("leak:libfontconfig\n")
    monkeypatch.setenv("LSAN_OPTIONS", f"suppressions={tmp_path / 'leaks'}:print_suppressions=0")


@pytest.mark.parametrize("env", ENVIRONMENTS)
def test_a_gif_moves_smoothly_in_real_time(poise, gifs, tmp_path, env):
    train(poise, env)
    result = poise.json("watch", "run", "--gif", "a.gif", "--seconds", 1, "--width", 300)
    steps = poise.json("eval", "run", "--episodes", 1)["steps"]
    period_s = {"Acrobot-v1": 0.2, "MountainCar-v0": 1 / 30}.get(env, 0.02)
    assert result["episode_s"] == pytest.approx(min(1, steps * period_s), abs=1e-3)

    centres, milliseconds = [], 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.width, gif.info["loop"]) == (300, 0)
        for frame in range(gif.n_frames):
            gif.seek(frame)
            milliseconds += gif.info["duration"]
            body = (np.array(gif.convert("RGB")) == (0x00, 0x72, 0xB2)).all(axis=2)
            centres.append(np.argwhere(body).mean(axis=0))
    assert milliseconds == round(1000 * result["episode_s"]) + (1200 if result["ending"] else 20)
    assert 0 < np.abs(np.diff(centres, axis=0)).max() < 12


def test_only_a_gif_loads_cairo(terminal):
    session = terminal("play", "rig")
    libraries = Path(f"/proc/{session.process.pid}/maps").read_text()
    assert "poise" in libraries and "cairo" not in libraries


def test_the_demo_names_a_report_and_a_gif_that_it_made(poise, gifs, tmp_path):
    (tmp_path / "runs/demo").mkdir(parents=True)
    script = Path(__file__).resolve().parents[2] / "scripts/demo"
    output = subprocess.check_output([script, poise.path], cwd=tmp_path, text=True)
    report, animation = (tmp_path / line.split()[-1] for line in output.splitlines()[-2:])
    assert report.parent.name == "demo-2"
    assert report.read_text().startswith("<!DOCTYPE html>")
    assert animation.read_bytes().startswith(b"GIF89a")
