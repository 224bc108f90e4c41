import csv
import signal
import statistics
import time

import pytest

SWEEP = [
    *["sweep", "rig", "--seeds=7", "--seed=20", "--eval-episodes=5", "--grid=algo=q,dqn"],
    *["--grid=dqn.hidden=[8],[8,8]", "--set=train.max_steps=300", "--set=episode.time_limit=40"],
    *["--set=train.validate_every=100", "--set=train.validation_episodes=3"],
    "--set=tabular.buckets=2",
]


def results(poise, folder):
    return (poise.folder / folder / "results.csv").read_text()


def test_the_summary_follows_from_the_runs(poise):
    summary = poise.json(*SWEEP, "--out", "all")
    rows = list(csv.DictReader(results(poise, "all").splitlines()))
    assert (summary["complete"], len(rows)) == (True, 28)
    for point in summary["points"]:
        mine = [row for row in rows if point["settings"].items() <= row.items()]
        returns = sorted(float(row["eval_mean_return"]) for row in mine)
        assert [int(row["seed"]) for row in mine] == list(range(20, 27))
        assert point["solved"] == sum(row["status"] == "solved" for row in mine)
        expected = {"median": statistics.median(returns), "low": returns[0], "high": returns[-1]}
        assert point["eval_return"] == expected

    settings = [flag for flag in SWEEP if flag.startswith("--set")]
    alone = poise.json("train", "rig", "--algo=q", "--seed=23", *settings, "--out", "one")
    score = poise.json("eval", "one", "--seed=23", "--episodes=5")
    assert alone["episodes"] == int(rows[3]["episodes"])
    assert score["mean_return"] == float(rows[3]["eval_mean_return"])


def test_threads_shards_and_run_folders_change_no_result(poise):
    poise.run(*SWEEP, "--threads=1", "--out", "plain")
    poise.run(*SWEEP, "--threads=5", "--keep-runs", "--out", "kept")
    assert poise.json("eval", "kept/runs/27")["episodes"] == 100

    assert not poise.json(*SWEEP, "--shard=1/3", "--out", "here")["complete"]
    poise.run(*SWEEP, "--shard=2/3", "--out", "here")
    poise.run(*SWEEP, "--shard=3/3", "--out", "there")
    assert poise.json("sweep", "--merge", "here", "there", "--out", "merged")["complete"]
    assert results(poise, "plain") == results(poise, "kept") == results(poise, "merged")


def test_a_torn_journal_costs_only_its_last_run(poise):
    poise.run(*SWEEP, "--out", "sweep")
    whole = results(poise, "sweep")
    (journal,) = (poise.folder / "sweep").glob("*.jsonl")
    journal.write_bytes(journal.read_bytes()[:-30])
    assert poise.json(*SWEEP, "--out", "sweep")["new_runs"] == 1
    assert results(poise, "sweep") == whole


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_goes_on_from_its_checkpoints(poise, sent):
    long = ["sweep", "rig", "--algo=q", "--seeds=4", "--threads=1", "--eval-episodes=2"]
    long += ["--set=train.stop_when_solved=false", "--set=train.max_steps=300000"]
    long += ["--set=tabular.buckets=2"]
    process = poise.start(*long, "--set=train.checkpoint_s=0.001", "--out", "broken")
    while process.poll() is None and not list(poise.folder.glob("broken/*.checkpoint")):
        time.sleep(0.001)
    process.send_signal(sent)
    process.communicate()
    assert poise.json("sweep", "--resume", "broken")["complete"]
    poise.run(*long, "--out", "unbroken")
    assert results(poise, "broken") == results(poise, "unbroken")
    assert not list(poise.folder.glob("broken/*.checkpoint"))


def test_sweeps_with_other_settings_are_kept_apart(poise):
    poise.run(*SWEEP, "--shard=0/28", "--out", "a")
    assert "other settings" in poise.refusal(*SWEEP, "--set=dqn.batch=3", "--out", "a")
    poise.run(*SWEEP, "--set=dqn.batch=3", "--shard=1/28", "--out", "b")
    assert "different settings" in poise.refusal("sweep", "--merge", "a", "b")


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--shard=4/3", "I from 0 to N"),
        ("--grid=dqn.batch=8,0", "dqn.batch must be"),
        ("--grid=dqn.hidden=[8,[8]", "brackets"),
        ("--grid=tabular.tilings=1,2", "no run of this sweep uses"),
    ],
)
def test_a_bad_plan_is_refused(poise, flag, cause):
    assert cause in poise.refusal("sweep", "rig", flag)
    assert not list(poise.folder.iterdir())


def test_the_study_runs_each_learner_on_each_back_end(poise):
    flags = ["--share=0.004", "--set=episode.time_limit=50", "--set=dqn.fits=1"]
    flags += ["--only=study-q,study-linear,study-dqn,study-dqn-target,sarsa"]
    runs = poise.json("study", *flags)["runs"]
    assert [run["episodes"] for run in runs[:8]] == [60, 60, 4, 4, 4, 4, 1, 1]
    for plain, optimised in [runs[:2], runs[-2:]]:
        assert (plain["backend"], optimised["backend"]) == ("scalar", "simd")
        assert plain["last_tenth_mean_return"] == optimised["last_tenth_mean_return"]
    assert "did not learn" in poise.run("study", "--only=study-q", "--share=0.004").stdout


def test_points_are_named_by_the_values_that_were_asked_for(poise):
    flags = ["--grid=rig.tolerance=0.1,0.5", "--seeds=1", "--set=train.max_steps=10"]
    table = poise.run("sweep", "rig", *flags).stdout.splitlines()
    assert [row.split()[0] for row in table[1:3]] == ["0.1", "0.5"]
