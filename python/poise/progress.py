"""What a callback of Learner.learn() is told."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from tqdm.auto import tqdm


class Episode(NamedTuple):
    """A finished training episode: a row of episodes.csv."""

    number: int
    step: int
    length: int
    total_reward: float
    epsilon: float
    loss: float


class Validation(NamedTuple):
    """The greedy policy's score after `step` steps of training."""

    step: int
    episodes: int
    mean_return: float
    passed: bool


class Progress(NamedTuple):
    """The steps of the whole run, and what has happened since the last call."""

    steps: int
    episodes: list[Episode]
    validations: list[Validation]


Callback = Callable[[Progress], bool | None]


class Listener:
    """Hands the core's news to the callbacks and the progress bar."""

    def __init__(
        self,
        callback: Callback | Sequence[Callback],
        first_step: int,
        last_step: int,
        progress_bar: bool | None,
        on_steps: Callable[[int], None],
    ) -> None:
        self._callbacks = [callback] if callable(callback) else list(callback or ())
        self._on_steps = on_steps
        self._bar = make_bar(progress_bar, last_step, "step", first_step)
        #: Taking the GIL may mean waiting for another thread, so the bar alone does it seldom.
        self.period_s = 0.0 if self._callbacks else 0.1

    def __enter__(self) -> "Listener":
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def __call__(self, steps: int, episodes: list[Any], validations: list[Any]) -> bool:
        self._on_steps(steps)
        if episodes:
            self._bar.set_postfix_str(f"return {episodes[-1][3]:.4g}", refresh=False)
        self._bar.update(steps - self._bar.n)
        if not self._callbacks:
            return True
        news = Progress(
            steps, list(map(Episode._make, episodes)), list(map(Validation._make, validations))
        )
        answers = [callback(news) for callback in self._callbacks]
        return all(answer is None or answer for answer in answers)


def make_bar(wanted: bool | None, total: int, unit: str, done: int = 0) -> "tqdm[NoReturn]":
    """With None, tqdm shows it on a terminal or in a notebook."""
    disable = None if wanted is None else not wanted
    return tqdm(total=total, initial=done, unit=unit, disable=disable, leave=False)
