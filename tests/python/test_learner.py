import csv
import os
import signal
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

poise = pytest.importorskip("poise", reason="this build has no Python module")
SMALL = {"hidden": [16], "batch": 16, "validation_episodes": 10}


class Corridor(gym.Env):
    """Action 1 walks right and -1 left. The right end pays, and each step costs a tenth as much."""

    def __init__(self, scale=1.0, offset=0.0, prize=1.0, fault=None):
        self.observation_space = spaces.Box(-np.inf, np.inf, (1, 2), np.float64)
        self.action_space = spaces.Discrete(3, start=-1)
        self.scale, self.offset, self.prize, self.fault = scale, offset, prize, fault
        self.steps = 0

    def seen(self):
        return np.array([[self.offset + self.scale * self.place, 7.0]])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.age = int(self.np_random.integers(1, 9)), 0
        return self.seen(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.steps += 1
        self.age += 1
        self.place += action
        # Near the left end, leaving by it is the better way out.
        reward = self.prize * ({0: 0.5, 12: 1}.get(self.place, 0) - 0.1)
        result = self.seen(), reward, self.place in (0, 12), self.age == 30, {}
        return self.fault(self, result) if self.fault else result


def episodes_in(model):
    with (model.run_folder / "episodes.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("scale", "offset", "prize"), [(1e-6, 0, 1e6), (1e5, -1e8, 1e-6)])
def test_defaults_learn_at_any_scale(scale, offset, prize):
    model = poise.DQN(Corridor(scale, offset, prize)).learn(5000)
    observations = [[[offset + scale * place, 7]] for place in (1, 2, 5, 8, 11)]
    assert model.predict(observations)[0].tolist() == [-1, -1, 1, 1, 1]
    assert model.predict(observations[0]) == (-1, None)
    assert model.summary["status"] == "trained"
    assert model.evaluate(20)["successes"] is None


@pytest.mark.parametrize("kind", ["DQN", "QLearning", "SARSA"])
def test_numbered_states_are_solved_and_exported(kind, c_actions):
    env = gym.make("FrozenLake-v1", is_slippery=False)
    model = getattr(poise, kind)(env, validation_episodes=20, discount=0.9).learn()
    assert model.summary["solved"]
    assert model.evaluate(5)["successes"] == 5
    assert model.export("c", episodes=5)["successes"] == 5
    inputs = np.eye(16) if kind == "DQN" else np.arange(16)[:, None]
    assert c_actions("c", inputs) == model.predict(np.arange(16))[0].tolist()
    with pytest.raises(ValueError, match="states are 0 to 15"):
        model.predict(16)


def test_a_built_in_task_gives_the_programs_run(program):
    program.run("train", "CartPole-v1", "--algo", "q", "--seed", 3, "--out", "theirs")
    poise.QLearning("CartPole-v1", seed=3, out="ours").learn()
    assert {f.name for f in Path("ours").iterdir()} == {f.name for f in Path("theirs").iterdir()}
    for name in ("config.toml", "checkpoint.safetensors", "episodes.csv"):
        assert Path("ours", name).read_bytes() == Path("theirs", name).read_bytes()
    score = poise.load("theirs").evaluate(7, seed=2)
    assert score.items() <= program.json("eval", "ours", "--episodes", 7, "--seed", 2).items()
    assert poise.load("theirs", gym.make("CartPole-v1")).evaluate(3)["mean_return"] > 400


def test_the_program_takes_a_run_on_a_python_environment(program):
    model = poise.DQN(gym.make("CartPole-v1"), out="run", **SMALL).learn(1000)
    assert program.json("report", "run", "--out", "run.html")["warnings"] == []
    assert "CartPole-v1" in Path("run.html").read_text()
    assert "poise.load(RUN, env)" in program.refusal("eval", "run")
    report = program.json("export", "run", "--precision", "int8", "--out", "c")
    assert (report["closed_loop"], report["mean_return"]) == (False, None)
    assert 0.95 < report["agreement"] <= 1
    with pytest.warns(UserWarning, match="does not do its task"):
        assert model.export("c", precision="int8", episodes=10, force=True)["closed_loop"]


def test_a_seed_repeats_and_learning_goes_on_after_saving():
    first, second = (poise.DQN(gym.make("CartPole-v1"), seed=4, **SMALL).learn(600) for _ in "ab")
    assert episodes_in(first) == episodes_in(second)
    second.save("saved")
    loaded = poise.DQN.load("saved", gym.make("CartPole-v1")).learn(400)
    assert loaded.num_timesteps == first.learn(400).num_timesteps == 1000
    assert episodes_in(loaded) == episodes_in(first)
    assert poise.load("saved").num_timesteps == 600

    first.save("policy.safetensors")
    batch = np.random.default_rng(0).normal(0, 0.1, (200, 4))
    again = poise.load("policy.safetensors", "CartPole-v1")
    assert again.predict(batch)[0].tolist() == [first.predict(row)[0] for row in batch]
    assert again.learn(100).num_timesteps == 100
    with pytest.raises(ValueError, match="has 6 observed values and 3 actions"):
        poise.load("saved", gym.make("Acrobot-v1"))


def test_saving_never_loses_other_work():
    model = poise.SARSA("rig", validate_every=0).learn(100)
    model.save("kept")
    Path("kept/notes.txt").write_text("mine")
    model.learn(100).save("kept")
    assert poise.load("kept").num_timesteps == 200
    with pytest.warns(UserWarning, match="kept-replaced"):
        poise.SARSA("rig").save("kept")
    assert Path("kept-replaced/notes.txt").read_text() == "mine"
    assert poise.load("kept").num_timesteps == 0
    with pytest.raises(ValueError, match="is no run"):
        model.save("kept-replaced/notes.txt")


def broken(env, result):
    raise KeyError("the user's own")


@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        (broken, KeyError, "the user's own"),
        (lambda env, result: (result[0] * np.nan, *result[1:]), ValueError, "observation.* is nan"),
        (lambda env, result: (result[0], np.inf, *result[2:]), ValueError, "reward.* is inf"),
        (lambda env, result: (result[0], None, *result[2:]), TypeError, "reward.* no number"),
        (lambda env, result: ([1, 2, 3], *result[1:]), ValueError, "the 2 values"),
        (lambda env, result: result[:4], ValueError, "terminated, truncated"),
        (lambda env, result: signal.raise_signal(signal.SIGINT), KeyboardInterrupt, None),
    ],
)
def test_a_fault_in_the_environment_loses_no_step(fault, error, words):
    env = Corridor()
    model = poise.DQN(env, **SMALL)
    env.steps, env.fault = 0, lambda env, result: fault(env, result) if env.steps == 300 else result
    with pytest.raises(error, match=words):
        model.learn(1000)
    assert model.num_timesteps == poise.load(model.run_folder).num_timesteps == 299
    assert model.learn(100).num_timesteps == 399
    assert len(episodes_in(model)) == model.summary["episodes"]


def test_unsupported_environments_and_settings_are_named():
    with pytest.raises(ValueError, match="must be Discrete"):
        poise.DQN("Pendulum-v1")
    with pytest.raises(ValueError, match="`target_period`, which counts updates"):
        poise.DQN("rig", target_update_interval=10)
    with pytest.raises(ValueError, match=r"unknown setting 'colour'$"):
        poise.DQN("rig", colour=1)
    with pytest.warns(UserWarning, match="batch_size does not apply to q"):
        poise.QLearning("rig", batch_size=8)
    with pytest.raises(TypeError, match=r"one gymnasium\.Env"):
        poise.DQN(gym.make_vec("CartPole-v1", 2))
    with pytest.raises(ValueError, match=r"did you mean 'dqn\.learning_rate'"):
        poise.DQN("rig", learning_rat=0.1)
    model = poise.DQN("rig", gamma=0.5, dqn={"batch": 7})
    assert (model.settings["learn.discount"], model.settings["dqn.batch"]) == (0.5, 7)
    unfit = [([0, 0, 0], "shape"), ([0, 0, np.nan, 0], "value 2"), (([0] * 4, {}), "reset")]
    for observation, words in unfit:
        with pytest.raises(ValueError, match=words):
            model.predict(observation)
    assert not Path("runs").exists()


def test_callbacks_see_every_episode_and_may_stop(capsys):
    model = poise.QLearning(Corridor(), validate_every=200)
    news = []
    model.learn(
        1000, [news.append, lambda _: model.predict([[1, 7]]) is not None], progress_bar=True
    )
    assert [e.step for n in news for e in n.episodes] == [
        int(r["step"]) for r in episodes_in(model)
    ]
    assert [v.step for n in news for v in n.validations][-1] == news[-1].steps == 1000
    assert "/1000" in capsys.readouterr().err
    assert model.learn(10**9, lambda progress: progress.steps < 2000).num_timesteps < 10**6
    with pytest.raises(ZeroDivisionError):
        model.learn(10**9, lambda progress: 1 / 0)
    with pytest.raises(ValueError, match="second instance"):
        model.learn(10**9, lambda progress: model.evaluate(1))


def test_other_threads_run_and_ctrl_c_saves():
    model = poise.DQN("rig", stop_when_solved=False, out="run")

    def interrupt():
        while model.num_timesteps < 100:
            pass
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        model.learn(10**12)
    assert model.summary["status"] == "unfinished"
    assert model.summary["steps"] >= 100


def test_a_policy_with_past_actions_balances_through_its_state():
    rig = {"delay_s": 0.02, "time_limit": 200}
    model = poise.DQN("rig", validation_episodes=50, **rig).learn()
    env = gym.make("poise/Rig-v0", **rig)
    (observation, _), state, ended = env.reset(seed=0), None, (False, False)
    while not any(ended):
        action, state = model.predict(observation, state)
        observation, _, *ended, _ = env.step(action)
    assert ended == [False, True]
    assert state.tolist() == [2 * action - 1]
