"""The host against a second implementation of the protocol, written from docs/rig.md."""

import binascii
import os
import pty
import struct
import time

import pytest

HELLO, WELCOME, POLL, READING, COMMAND = range(1, 6)


def framed(kind, sequence, *words):
    body = struct.pack(f"<BBB{len(words)}i", 1, kind, sequence, *words)
    body += binascii.crc_hqx(body, 0xFFFF).to_bytes(2, "big")
    return b"".join(bytes([len(run) + 1]) + run for run in body.split(b"\0")) + b"\0"


def messages(descriptor):
    while True:
        frame = b""
        while (byte := os.read(descriptor, 1)) != b"\0":
            frame += byte
        runs = []
        while frame:
            runs.append(frame[1 : frame[0]])
            frame = frame[frame[0] :]
        if body := b"\0".join(runs):
            assert binascii.crc_hqx(body, 0xFFFF) == 0
            version, *message = struct.unpack(f"<BBB{len(body) // 4 - 1}i2x", body)
            assert version == 1
            yield message


@pytest.fixture
def board(poise):
    ours, theirs = pty.openpty()
    (poise.folder / "model.toml").write_text("")
    (poise.folder / "rig.toml").write_text(
        f'model = "model.toml"\nserial.port = "{os.ttyname(theirs)}"\nsafety.timeout_periods = 50'
    )
    (poise.folder / "rig.calibration.toml").write_text(
        "angle = { zero = -300, scale = 0.001 }\nposition = { zero = 70000, scale = 0.001 }\n"
        "motor = { zero = 0, scale = -1 }"
    )
    yield ours
    os.close(ours)
    os.close(theirs)


def test_the_host_waits_out_a_reset_and_stops_the_motor_when_replies_cease(poise, board):
    drive = poise.start("drive", "--lqr", "--rig=rig.toml")
    received = messages(board)
    assert next(received) == [HELLO, 0, 20_000, 1_000_000]
    os.write(board, b"boot loader\r\n\0")
    for clock, (kind, sequence, *words) in enumerate(received):
        if kind == HELLO:
            os.write(board, framed(WELCOME, sequence, 0))
        elif kind == POLL:
            os.write(board, framed(READING, sequence, clock, -280, 70000, 0))
        elif words != [0]:
            break
    # The pole leans right, and this motor is wired in reverse.
    assert kind == COMMAND
    assert -32767 < words[0] < 0
    kind, sequence, _ = next(received)
    # An answer to an earlier poll is no answer.
    os.write(board, framed(READING, sequence - 1, clock + 1, -280, 70000, 0))
    assert (kind, next(received)[::2]) == (POLL, [COMMAND, 0])
    assert "did not answer in time" in drive.communicate()[1]
    assert drive.returncode == 1


def test_sensors_slower_than_the_period_never_drive_the_motor(poise, board):
    wiring = poise.folder / "rig.toml"
    wiring.write_text(wiring.read_text().replace("safety.timeout_periods = 50", ""))
    drive = poise.start("drive", "--lqr", "--rig=rig.toml")
    previous = None
    for clock, (kind, sequence, *words) in enumerate(messages(board)):
        if kind == HELLO:
            os.write(board, framed(WELCOME, sequence, 0))
        elif kind == POLL:
            time.sleep(0.025)
            os.write(board, framed(READING, sequence, clock, -280, 70000, 0))
        else:
            assert words == [0]
            if previous == COMMAND:
                break
        previous = kind
    assert "stale" in drive.communicate()[1]
