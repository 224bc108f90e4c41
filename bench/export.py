#!/usr/bin/env python3
"""Measures exports: `techniques` scores each way to compress, `emlearn` counts instructions.

Needs `make firmware` to have run, and for `emlearn`: pip install emlearn jinja2 safetensors.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
POISE = ROOT / "build" / "poise"
CORTEX_M4F = "arm-none-eabi-gcc -Os -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"

TECHNIQUES = {
    "dqn": [
        "--precision f32",
        "--precision int16",
        "--precision int8",
        "--precision binary --no-fine-tune",
        "--precision binary",
        "--prune 0.75 --no-fine-tune",
        "--prune 0.75",
        "--prune 0.75 --precision int8",
        "--distil 16,16",
        "--distil 8 --precision int8",
        "--distil linear --precision int8",
        "--flash 1KB",
    ],
    "q": [
        "--precision f32",
        "--precision int8",
        "--precision binary --no-fine-tune",
        "--precision binary",
        "--distil 16,16 --precision int8",
        "--flash 1KB",
    ],
}


def poise(*arguments: object) -> Any:
    return json.loads(subprocess.check_output([POISE, *map(str, arguments), "--json"]))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def techniques(folder: Path, seeds: range) -> None:
    """Medians over the seeds, and how many of them kept their skill."""
    envs = ["rig", "Acrobot-v1"]
    columns = [
        f"{env}: {what}" for env in envs for what in ("kept", "successes", "return", "flash")
    ]
    print_header("learner", "flags", *columns)
    for algo, recipes in TECHNIQUES.items():
        runs = {env: [folder / f"{env}-{algo}-{seed}" for seed in seeds] for env in envs}
        for env in envs:
            for seed, run in zip(seeds, runs[env], strict=True):
                poise("train", env, "--algo", algo, "--seed", seed, "--out", run)
        for recipe in recipes:
            flags = [*recipe.split(), "--force", "--cc", CORTEX_M4F, "--out", folder / "out"]
            cells = []
            for env in envs:
                reports = [poise("export", run, *flags) for run in runs[env]]
                cells.append(f"{sum(report['keeps_skill'] for report in reports)}/{len(seeds)}")
                for key, form in ("successes", ""), ("mean_return", ".1f"), ("flash_bytes", ","):
                    cells.append(format(sorted(r[key] for r in reports)[len(seeds) // 2], form))
            print_row(algo, f"`{recipe}`", *cells)


def write_emlearn(run: Path, out: Path) -> None:
    """Gives emlearn the same network, with the input scaling folded in so that it costs nothing."""
    import emlearn
    from emlearn.net import c_generate_net_loadable
    from safetensors.numpy import load_file

    tensors = load_file(run / "policy.safetensors")
    weights = [tensors[f"layers.{layer}.weight"].T for layer in range(3)]
    biases = [tensors[f"layers.{layer}.bias"] for layer in range(3)]
    weights[0] = weights[0] * tensors["input.gain"][:, None]
    biases[0] = biases[0] - tensors["input.offset"] @ weights[0]
    code = c_generate_net_loadable(["relu", "relu", "identity"], weights, biases, prefix="net")

    out.mkdir()
    for header in Path(emlearn.includedir).glob("*.h"):
        (out / header.name).symlink_to(header)
    entry = "int policy_act(const float *observation)"
    rig = "#define POLICY_RIG {}\n#define POLICY_RIG_STEPS 3000\n"
    (out / "policy.h").write_text(f'{rig}extern "C" {{ {entry}; int policy_self_check(); }}\n')
    (out / "policy.c").write_text(f"{code}\n{entry} {{ return net_predict(observation, 4); }}\n")
    (out / "policy_check.c").write_text("int policy_self_check(void) { return 0; }\n")


def run_image(export: Path, core: str, level: str, starts: int, steps: int) -> dict[str, int]:
    out = export / f"build{level}"
    result = out / core / "exported.txt"
    settings = [f"EXPORT={export}", f"OUT={out}", f"OPTIMISE={level}"]
    settings.append(f"EXTRA_FLAGS=-w -DSTARTS={starts} -DSTEPS={steps}")
    subprocess.run(["make", "-sC", ROOT / "firmware", *settings, result], check=True)
    return {key: int(value) for key, value in map(str.split, result.read_text().splitlines())}


def against_emlearn(folder: Path, seeds: range) -> None:
    """Each gets its best optimisation level. The score is of its own C, compiled for this host."""
    print_header("network", "seed", "code", "starts held", "M4F mean", "most", "M3 mean", "most")
    for hidden in ("128,64", "64,64"):
        for seed in seeds:
            run = folder / f"{hidden}-{seed}".replace(",", "-")
            poise("train", "rig", f"--set=dqn.hidden=[{hidden}]", "--seed", seed, "--out", run)
            write_emlearn(run, run / "emlearn")
            for precision in ("f32", "int16", "int8"):
                out = run / f"poise-{precision}"
                poise("export", run, "--precision", precision, "--no-fine-tune", "--out", out)
            for export in sorted(path for path in run.iterdir() if path.is_dir()):
                cells = [run_image(export, "host", "-O3", 100, 3000)["starts_held"]]
                for core in ("m4f", "m3"):
                    counts = [
                        run_image(export, core, level, 4, 50) for level in ("-Os", "-O2", "-O3")
                    ]
                    best = min(counts, key=lambda count: count["mean_instructions"])
                    cells += [best["mean_instructions"], best["most_instructions"]]
                print_row(f"4,{hidden},2", seed, export.name, *(f"{cell:,}" for cell in cells))


def main() -> None:
    benchmarks = {"techniques": techniques, "emlearn": against_emlearn}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--seed", type=int, default=100, help="the first training seed")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benchmarks[options.benchmark](
            Path(folder), range(options.seed, options.seed + options.seeds)
        )


if __name__ == "__main__":
    main()
