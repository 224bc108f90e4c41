"""The learners. All that they compute is done by the C++ library, as for the program."""

import json
import tempfile
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from numpy.typing import ArrayLike

from . import _core
from ._folders import POLICY, copy_run, is_run, write_policy
from ._policy import History, Policy
from ._settings import StrPath, layered, settings_of, thread_count, warn_of_unused
from ._tasks import EnvLike, GymEnv, Task, task_of
from .progress import Callback, Listener

Self = TypeVar("Self", bound="Learner")


class Learner:
    """What DQN, QLearning and SARSA have in common."""

    algo: ClassVar[str]

    def __init__(
        self,
        env: EnvLike,
        *,
        out: StrPath | None = None,
        preset: str | None = None,
        config: StrPath | None = None,
        threads: int | None = None,
        **settings: Any,
    ) -> None:
        """Set a learner up. It plays `env` at random for some thousands of steps, to scale it.

        Args:
            env: A Gymnasium environment, a function that makes one, or its id; a built-in task's
                name, which then runs in C++; or the path of a shared library.
            out: The run folder, which must be new or empty; by default a new one under runs/.
            preset: As the program's --preset.
            config: A TOML file of settings, which override the preset.
            threads: The most to use. No result depends on it.
            settings: Any of `poise info --settings`, by its last name (`hidden=[32, 32]`) or in
                its section (`dqn={"batch": 128}`), and `seed`.
        """
        task = task_of(env)
        self._begin(
            task, task.settings_with(layered(preset, config, settings, self.algo)), out, threads
        )
        self._latest_policy()
        warn_of_unused(settings, self.algo)

    def _begin(
        self, task: Task, given: _core.Settings, out: StrPath | None, threads: int | None
    ) -> None:
        self._task = task
        self._given = given
        self._out = out
        self._threads = thread_count(threads)
        self._policy: Policy | None = None
        #: The weights that a new run starts from.
        self._start: bytes | None = None
        #: A run that was loaded is only read, and is copied before training goes on.
        self._folder: Path | None = None
        self._owns_folder = False
        self._training: _core.Training | None = None
        self._learning_thread = 0
        #: While it learns, as of the latest news.
        self._steps = 0
        #: Each folder that it was loaded from or saved to, with the summary that it left there.
        self._copies: dict[Path, dict[str, Any]] = {}

    @property
    def env(self) -> GymEnv | None:
        """The Gymnasium environment, unless it is built in or a library."""
        return self._task.env

    @property
    def run_folder(self) -> Path | None:
        """Where learn() keeps the run, which the program's commands also take."""
        return self._folder

    @property
    def summary(self) -> dict[str, Any]:
        """The run's summary.json: `status`, `solved`, the counts and the cost. Empty at first."""
        return _summary_in(self._folder) if self._folder else {}

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting, resolved, by its dotted key."""
        return self._settings().resolved()

    @property
    def num_timesteps(self) -> int:
        """The steps of training so far, without those of validation."""
        return self._steps if self._training else int(self.summary.get("steps", 0))

    def learn(
        self: Self,
        total_timesteps: int | None = None,
        callback: Callback | Sequence[Callback] = (),
        *,
        progress_bar: bool | None = None,
    ) -> Self:
        """Train, keeping the best validated policy. Each call goes on where the last one ended.

        Ctrl-C, or an exception in the environment or a callback, saves the run before it is raised.

        Args:
            total_timesteps: How many more steps to take. Without it, training ends when the task
                is solved or at `max_steps`.
            callback: Called with a Progress as episodes and validations end. Returning False
                stops training.
            progress_bar: By default there is one on a terminal or in a notebook.
        """
        if self._training is not None:
            raise RuntimeError("this learner is already learning")
        steps = self.num_timesteps
        given, limit = self._settings_to_learn(total_timesteps, steps)
        resume = self._folder is not None
        if self._folder is not None and not self._owns_folder:
            self._folder = self._copy_to_train(self._folder)
        self._owns_folder = True
        training = _core.Training(
            given,
            self._task.supplied,
            self._folder or self._out or "",
            resume,
            self._start,
            self._threads,
        )
        self._learning_thread = threading.get_ident()
        self._note_progress(steps)
        self._training, self._folder, self._start = training, training.folder().resolve(), None
        try:
            with Listener(callback, steps, limit, progress_bar, self._note_progress) as listener:
                training.train(listener, listener.period_s)
        finally:
            self._training = self._policy = None
            training.close()
        return self

    def predict(
        self,
        observation: Any,
        state: History | None = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = True,
    ) -> tuple[Any, History | None]:
        """The best action for an observation, or an array of them for a batch, and the next state.

        The state is None, unless the policy sees its own past actions. Then pass it back in at the
        next step, and start each episode with None or with `episode_start` true.
        """
        if not deterministic:
            raise _core.InputError("a policy always takes its best action; only learn() explores")
        if self._task.joined is not None:
            observation = self._task.joined(observation)
        return (self._policy or self._latest_policy()).act(observation, state, episode_start)

    def evaluate(
        self, episodes: int = 100, env: EnvLike | None = None, **changes: Any
    ) -> dict[str, Any]:
        """Score the policy on starts that training never saw, as `poise eval` does.

        Args:
            episodes: How many to play.
            env: Another environment than the learner's own.
            changes: `seed`, `time_limit` and a built-in rig's settings.

        Returns:
            `episodes`, `successes`, `mean_return`, `mean_return_error`, `worst_return` and `steps`.
        """
        return self._latest_policy().native.evaluate(
            self._supplied(env), settings_of(changes), _counted(episodes), self._threads
        )

    def save(self, path: StrPath) -> None:
        """Copy the whole run to a folder, or only the policy to a file that ends in .safetensors.

        Another run that is in the folder is moved aside, to PATH-replaced.
        """
        target = Path(path).resolve()
        if target.suffix == ".safetensors":
            write_policy(self._latest_policy().data, target)
        elif self._training is not None:
            raise _core.InputError(
                "while it learns, only its policy can be saved: name a .safetensors file"
            )
        elif self._folder is None:
            with tempfile.TemporaryDirectory() as scratch:
                training = _core.Training(
                    self._given, self._task.supplied, scratch, False, self._start, 1
                )
                training.save()
                training.close()
                copy_run(Path(scratch), target)
        else:
            copy_run(self._folder, target, over_own=self._copies.get(target) == _summary_in(target))
            self._copies[target] = self.summary

    @classmethod
    def load(
        cls: type[Self],
        path: StrPath,
        env: EnvLike | None = None,
        *,
        out: StrPath | None = None,
        threads: int | None = None,
    ) -> Self:
        """Open a run folder or a policy file, from Python or from the program.

        learn() then goes on from the run's checkpoint or the policy's weights, in a new folder,
        `out`. Unless the task is built in, it needs `env`, as does evaluate().
        """
        path = Path(path).resolve()
        file = path / POLICY if path.is_dir() else path
        learner = cls._of_policy(file.read_bytes(), str(file), env, out, threads)
        if is_run(path):
            learner._folder, learner._start = path, None
            learner._copies[path] = learner.summary
            if (stored := learner.settings)["train.stop_when_solved"]:
                learner._given += _core.Settings({"train.max_steps": stored["train.max_steps"]})
        return learner

    @classmethod
    def _of_policy(
        cls: type[Self],
        data: bytes,
        origin: str,
        env: EnvLike | Task | None,
        out: StrPath | None,
        threads: int | None,
    ) -> Self:
        given = _core.Policy(data, origin).settings()
        algo = given.resolved()["algo"]
        kind = next(kind for kind in (DQN, QLearning, SARSA) if kind.algo == algo)
        if getattr(cls, "algo", algo) != algo:
            raise _core.InputError(f"{origin} is a policy of {kind.__name__}, not {cls.__name__}")
        learner: Self = object.__new__(cls if hasattr(cls, "algo") else kind)  # type: ignore[assignment]
        task = (
            env
            if isinstance(env, Task)
            else Task()
            if env is None
            else task_of(env).for_policy(given)
        )
        learner._begin(task, given, out, threads)
        learner._start = data
        learner._policy = Policy(data, origin, task.shape)
        return learner

    def export(
        self,
        out: StrPath,
        *,
        name: str = "policy",
        format: str = "c",
        precision: str | None = None,
        prune: float = 0,
        distil: Sequence[int] | None = None,
        flash_bytes: int | None = None,
        fine_tune: bool = True,
        fallback: int | None = None,
        force: bool = False,
        episodes: int = 100,
        env: EnvLike | None = None,
        **changes: Any,
    ) -> dict[str, Any]:
        """Compress the policy and write it as C or ONNX in the folder `out`.

        The arguments and the result are those of `poise export --json`. A policy that has lost its
        skill is refused, unless forced. With no environment it is not played, but only compared
        with its original on random inputs.
        """
        if not 0 <= prune < 1 or (prune > 0 and distil is not None):
            raise _core.InputError("prune must be a share from 0 to below 1, and excludes distil")
        with tempfile.TemporaryDirectory() as scratch:
            policy = Path(scratch, POLICY)
            policy.write_bytes(self._latest_policy().data)
            job = _core.Export(policy, out, format, precision, prune, distil, fine_tune)
            job.name, job.flash_bytes, job.fallback, job.force = name, flash_bytes, fallback, force
            job.episodes, job.threads = _counted(episodes), self._threads
            report = job.run(self._supplied(env), settings_of(changes))
        if report["original_does_task"] is False:
            warnings.warn("the exported policy does not do its task yet", stacklevel=2)
        return report

    def _settings(self) -> _core.Settings:
        return _core.Settings.of_file(self._folder / "config.toml") if self._folder else self._given

    def _settings_to_learn(self, more: int | None, steps: int) -> tuple[_core.Settings, int]:
        """What to give the run, and the step at which it will end at the latest."""
        own = self._given.resolved()
        if own["env"] == "external" and self._task.supplied is None:
            raise _core.InputError("to go on learning, load it with its env")
        limit = (
            own["train.max_steps"] if more is None else steps + _counted(more, "total_timesteps")
        )
        stops = own["train.stop_when_solved"] and (
            more is None or "train.stop_when_solved" in self._given
        )
        limits = _core.Settings({"train.max_steps": limit, "train.stop_when_solved": stops})
        if self._folder is not None:
            return limits, limit
        # Validation goes on past the solving step, so it must not take all the time.
        validation = {"train.validate_every": own["train.validate_every"]}
        if not stops:
            validation["train.validation_ratio"] = min(own["train.validation_ratio"], 10)
        return _core.Settings(validation) + self._given + limits, limit

    def _copy_to_train(self, source: Path) -> Path:
        if self._out is None:
            folder = _core.make_numbered_folder(Path("runs", source.name))
        elif is_run(folder := Path(self._out)) and not folder.samefile(source):
            raise _core.InputError(f"{folder} holds another run; name another folder")
        copy_run(source, folder)
        return folder.resolve()

    def _supplied(self, env: EnvLike | None) -> _core.Supplied | None:
        task = self._task if env is None else task_of(env).for_policy(self._settings())
        return task.supplied

    def _note_progress(self, steps: int) -> None:
        self._steps, self._policy = steps, None

    def _latest_policy(self) -> Policy:
        if (policy := self._policy) is None:
            if not (data := self._policy_bytes()):
                raise RuntimeError("training diverged and left no policy; lower learning_rate")
            policy = self._policy = Policy(data, "the policy", self._task.shape)
        return policy

    def _policy_bytes(self) -> bytes:
        if self._training is not None:
            if threading.get_ident() != self._learning_thread:
                raise RuntimeError("while it learns, only its callbacks can use its policy")
            return self._training.policy()
        if self._folder is None:
            return self._start or self._given.untrained_policy(self._task.supplied)
        return (self._folder / POLICY).read_bytes() if (self._folder / POLICY).exists() else b""


class DQN(Learner):
    """Deep Q-learning. It sees a Discrete observation as a 1 among zeros."""

    algo = "dqn"


class QLearning(Learner):
    """Q-learning: a plain table for Discrete observations, and tile coding for a small Box."""

    algo = "q"


class SARSA(Learner):
    """SARSA, over the same tables as QLearning."""

    algo = "sarsa"


load = Learner.load


def _summary_in(folder: Path) -> dict[str, Any]:
    file = folder / "summary.json"
    return dict(json.loads(file.read_text())) if file.is_file() else {}


def _counted(count: int, name: str = "episodes") -> int:
    if not 1 <= count <= 1e15 or count != int(count):
        raise _core.InputError(f"{name} must be a whole number from 1 to 10^15, not {count}")
    return int(count)
