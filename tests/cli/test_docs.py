"""The commands that the docs show.

A page's `sh` blocks are run in order, and a `console` block must print what it shows. A `shell`
block needs hardware, a terminal or the reader's own files, so only its options are checked.
"""

import itertools
import os
import re
import shlex
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```$", page.read_text(), re.M | re.S)
    return [(kind, textwrap.dedent(text)) for kind, text in found]


def pages_with(*kinds):
    pages = [page for page in PAGES if any(kind in kinds for kind, _ in blocks(page))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.mark.slow
@pages_with("sh", "console")
def test_examples_run(poise, page):
    for folder in ("examples", "include"):
        (poise.folder / folder).symlink_to(ROOT / folder)
    path = f"{poise.path.parent}:{os.environ['PATH']}"

    def run(script):
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=poise.folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, script + done.stderr
        return done.stdout

    for kind, text in blocks(page):
        if kind == "sh":
            run(text)
        elif kind == "console":
            command, shown = text.removeprefix("$ ").split("\n", 1)
            assert run(command) == shown


@pages_with("shell")
def test_other_examples_use_options_that_exist(poise, page):
    text = "".join(text for kind, text in blocks(page) if kind == "shell").replace("\\\n", "")
    for line in re.findall(r"^(?:sudo )?(?:build/)?poise (.*)", text, re.M):
        words = list(itertools.takewhile("--".__ne__, shlex.split(line, comments=True)))
        usage = poise.run(words[0], "--help").stdout
        if re.search(rf"^Subcommands:.*^  {re.escape(words[1])} ", usage, re.M | re.S):
            usage = poise.run(*words[:2], "--help").stdout
        assert f"Usage: poise {words[0]}" in usage, line
        for option in (word.split("=")[0] for word in words if word.startswith("--")):
            assert re.search(rf"{option}(?![\w-])", usage), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_escapes_the_checks_and_no_link_is_broken(page):
    for kind, text in blocks(page):
        assert kind or not re.search(r"^(\$ |sudo )?poise ", text, re.M), text
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
