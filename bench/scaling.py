"""Time and peak memory at the usual size and at ten times it."""

import tempfile

from harness import poise, print_row, sets

ENDLESS = ["--set=train.stop_when_solved=false"]


def job(kind: str, scale: int) -> list[object]:
    if kind == "DQN steps":
        return ["train", "CartPole-v1", *ENDLESS, *sets({"train.max_steps": 30_000 * scale})]
    if kind == "Tabular steps":
        return ["train", "rig", "--algo=q", *ENDLESS, *sets({"train.max_steps": 10**6 * scale})]
    if kind == "Replay, filled":
        size = 500_000 * scale
        settings: dict[str, object] = {"dqn.replay": size, "train.max_steps": size}
        return ["train", "CartPole-v1", *ENDLESS, *sets(settings), "--set=dqn.train_every=50"]
    return ["sweep", "CartPole-v1", "--algo=q", f"--seeds={50 * scale}"]


def main() -> None:
    print_row(["What grows", "Seconds", "At ten times", "MB", "At ten times"], header=True)
    for kind in ("DQN steps", "Tabular steps", "Replay, filled", "Sweep size"):
        runs = []
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as out:
                runs.append(poise(*job(kind, scale), "--out", out))
        seconds = [f"{run.seconds:.2f}" for run in runs]
        print_row([kind, *seconds, *(f"{run.peak_bytes / 1e6:.0f}" for run in runs)])


if __name__ == "__main__":
    main()
