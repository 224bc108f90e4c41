import re
import shlex
import shutil
from pathlib import Path

import tomllib

PAGE = Path(__file__).resolve().parents[2] / "docs/rig.md"


def test_the_tutorial_balances_a_pole(poise):
    """Its files and commands as they stand, but in stepped time and with short validations."""
    tutorial = PAGE.read_text().split("\n## ")[1]
    files = re.findall(r"```toml\n(.*?)```", tutorial, re.DOTALL)
    for name, text in zip(["model.toml", "rig.toml"], files, strict=True):
        (poise.folder / name).write_text(text)
    (poise.folder / "keys").write_text("\n" * 5)
    script = "".join(re.findall(r"```shell\n(.*?)```", tutorial, re.DOTALL))
    serve, *commands = (shlex.split(line, comments=True) for line in script.splitlines())
    rig = poise.start(*serve[1:], "--stepped")
    try:
        assert "virtual rig is on" in rig.stderr.readline()
        for program, *arguments in commands:
            if program == "cp":
                shutil.copy(*(poise.folder / name for name in arguments))
                continue
            if arguments[0] == "train":
                arguments.append("--set=train.validation_episodes=50")
            with (poise.folder / "keys").open() as keys:
                assert poise.json(*arguments, stdin=keys).get("solved", True)
    finally:
        rig.kill()
        rig.communicate()
    assert (poise.folder / "adapted/policy.safetensors").exists()


def test_a_tolerance_widens_single_values_once(poise):
    flags = ["--set=rig.tolerance=0.5", "--set=rig.cart_mass_kg=2", "--set=rig.delay_s=[0,0.02]"]
    text = poise.run("info", "--settings", "rig", *flags).stdout
    rig = tomllib.loads(text)["rig"]
    assert (rig["cart_mass_kg"], rig["delay_s"]) == ([1, 3], [0, 0.02])
    (poise.folder / "resolved.toml").write_text(text)
    assert poise.run("info", "--settings", "--config=resolved.toml").stdout == text
