"""Fixtures for the tests that run the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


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


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared, which is not ours to ship")
    return folder
