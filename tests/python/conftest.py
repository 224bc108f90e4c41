"""The package is taken from the build folder of the program under test."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("POISE", Path(__file__).parents[2] / "build/poise")).resolve().parent
sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("POISE", str(BUILD / "poise"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))


@pytest.fixture
def program(program_in, tmp_path):
    """The `poise` fixture, under a name that leaves the package's free."""
    return program_in(tmp_path)


@pytest.fixture
def c_actions(tmp_path):
    """Compiles an export, and gives its action for each observation."""

    def actions(folder, observations):
        library = tmp_path / folder / "policy.so"
        subprocess.run(["cc", "-shared", "-fPIC", f"{folder}/policy.c", "-o", library], check=True)
        act = ctypes.CDLL(library).policy_act
        return [act(ctypes.c_void_p(row.ctypes.data)) for row in observations.astype("float32")]

    return actions
