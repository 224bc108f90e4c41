"""The wheel's `poise` command. It is outside the package, so that it need not import NumPy."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    """Become the program, with the signals that Python ignores as a shell would leave them."""
    program = Path(__file__).with_name("poise") / "bin" / "poise"
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, ["poise", *sys.argv[1:]])
