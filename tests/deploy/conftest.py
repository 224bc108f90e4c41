"""Policies to export, trained once for all of these tests."""

import functools

import pytest

BRIEF = {"train.max_steps": 400, "train.stop_when_solved": "false"}
NETWORK = BRIEF | {"dqn.average": 0, "dqn.train_every": 1}
TABLE = BRIEF | {"algo": "q", "train.max_steps": 20_000, "tabular.initial": "[-0.1,0]"}
SENSORS = {"rig.delay_s": 0.02, "rig.angle_resolution_rad": 0.002, "rig.velocity_smoothing": 0.3}

# One of every form. Only their arithmetic matters, not their skill.
FORMS = {
    "relu": ("rig", NETWORK | {"dqn.hidden": "[131,41,5]"}),
    "elu": ("Acrobot-v1", NETWORK | {"dqn.hidden": "[12,8]", "dqn.activation": "elu"}),
    "tanh": ("MountainCar-v0", NETWORK | {"dqn.hidden": "[10]", "dqn.activation": "tanh"}),
    "linear": ("CartPole-v1", NETWORK | {"dqn.hidden": "[]"}),
    "history": ("rig", NETWORK | SENSORS | {"dqn.hidden": "[16]", "rig.force_levels": 11}),
    "tiles": ("MountainCar-v0", TABLE | {"tabular.tilings": 8, "tabular.buckets": "[5,7]"}),
    "grid": ("rig", TABLE | SENSORS | {"tabular.tilings": 1, "tabular.buckets": 3}),
}
# Five seconds tell a controller from a falling pole.
SHORT = {"episode.time_limit": 250, "train.validation_episodes": 1000}
SKILLED = {
    "rig": ("rig", SHORT | {"dqn.hidden": "[32,16]"}),
    "rig table": ("rig", SHORT | {"algo": "q"}),
}


@pytest.fixture(scope="session")
def trained(program_in, tmp_path_factory):
    """Gives the run folder of a name in FORMS or SKILLED."""

    @functools.cache
    def train(name):
        env, settings = (FORMS | SKILLED)[name]
        poise = program_in(tmp_path_factory.mktemp("trained"))
        flags = [f"--set={key}={value}" for key, value in settings.items()]
        poise.run("train", env, "--out", "run", *flags)
        return poise.folder / "run"

    return train


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


@pytest.fixture(params=["f32", "int16", "int8", "binary"])
def precision(request):
    return request.param


@pytest.fixture
def translate(poise, trained):
    """Exports a form to out/ as it is, however it then scores, and gives the report."""

    def export(form, precision, *flags):
        as_it_is = ["--force", "--no-fine-tune", "--episodes=1", "--set=episode.time_limit=50"]
        policy = trained(form)
        return poise.json(
            "export", policy, "--out=out", "--precision", precision, *as_it_is, *flags
        )

    return export
