"""The program of `make arm64` needs nothing that a Pi or a Jetson Nano lacks."""

import os
import re
import subprocess

import pytest

pytestmark = pytest.mark.skipif(
    "POISE_ARM64" not in os.environ, reason="`make arm64-test` runs these"
)


def inspect(tool, *flags):
    command = [f"aarch64-linux-gnu-{tool}", *flags, os.environ["POISE_ARM64"]]
    return subprocess.check_output(command, text=True)


def test_it_needs_no_library_and_no_kernel_newer_than_a_nanos():
    headers = inspect("readelf", "--program-headers", "--notes")
    assert "INTERP" not in headers
    kernel = re.search(r"OS: Linux, ABI: (\d+)\.(\d+)", headers)
    assert (int(kernel[1]), int(kernel[2])) <= (4, 9)


def test_it_sends_a_user_to_another_build_for_gifs(poise, trained):
    _, stderr = poise.start("watch", trained("linear"), "--gif=a.gif").communicate()
    assert "a plain `make`" in stderr


def test_it_uses_neon_without_the_crypto_extension(poise):
    assert "NEON" in poise.run("info").stdout
    assert not re.search(r"\t(aes|sha1|sha256|pmull2?\t\S+\.1q)", inspect("objdump", "-d"))
