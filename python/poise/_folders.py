"""Copying run folders and policy files so that nothing is lost or seen half written."""

import shutil
import tempfile
import warnings
from pathlib import Path

from . import _core

POLICY = "policy.safetensors"


def is_run(path: Path) -> bool:
    return (path / "config.toml").is_file() and (path / "episodes.csv").is_file()


def write_policy(data: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _core.write_file(path, data)


def copy_run(source: Path, target: Path, *, over_own: bool = False) -> None:
    """A run that is at `target` is moved aside, unless it is an earlier state of this one."""
    target = target.resolve()
    if source.resolve() == target:
        return
    if target.is_relative_to(source.resolve()) or source.resolve().is_relative_to(target):
        raise _core.InputError(f"cannot save the run in {source} to {target}: one holds the other")
    if target.exists() and not is_run(target) and (target.is_file() or any(target.iterdir())):
        raise _core.InputError(f"{target} is not empty, and is no run; name another folder")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        draft = Path(shutil.copytree(source, Path(scratch, "new")))
        if is_run(target) and over_own:
            # Files that the user added stay. As in the program, the checkpoint follows its logs.
            for file in sorted(draft.iterdir(), key=lambda file: file.suffix != ".csv"):
                if file.is_file():
                    file.replace(target / file.name)
            return
        if is_run(target):
            aside = target.replace(_core.make_numbered_folder(f"{target}-replaced"))
            warnings.warn(f"the run that was in {target} is now in {aside}", stacklevel=3)
        draft.replace(target)
