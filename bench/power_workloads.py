"""Synthetic request traces. Run by itself, it prints examples/power/home-nas.csv."""

import math
import random
from collections.abc import Callable, Iterable
from itertools import accumulate

HOUR = 3600


def bursts(rng: random.Random, starts: Iterable[float], size: float, gap_s: float) -> list[float]:
    times = []
    for time in starts:
        for _ in range(1 + int(rng.expovariate(1 / size))):
            times.append(time)
            time += rng.expovariate(1 / gap_s)
    return times


def timers(rng: random.Random) -> list[float]:
    """Two periodic jobs, and requests at random."""
    periods = [rng.uniform(3, 15), rng.uniform(3, 15)]
    starts = [(at + 0.5) * period for period in periods for at in range(int(900 / period))]
    return bursts(rng, starts, 1.5, 0.01) + [rng.uniform(0, 900) for _ in range(40)]


def phases(rng: random.Random) -> list[float]:
    """The typical gap changes abruptly, a dozen times."""
    centres = [c for _ in range(12) for c in [rng.gauss(-0.5, 1.5)] * rng.randint(20, 100)]
    return list(accumulate(rng.lognormvariate(centre, 0.4) for centre in centres))


def cycle(rng: random.Random) -> list[float]:
    """Seven gaps repeat, with jitter."""
    pattern = [rng.lognormvariate(-1, 1.8) for _ in range(7)]
    return list(accumulate(gap * rng.lognormvariate(0, 0.1) for gap in pattern * 70))


# Each gives the arrival times of a short trace, suited to a break-even of about a second.
SHORT: dict[str, Callable[[random.Random], list[float]]] = {
    "poisson": lambda rng: list(accumulate(rng.expovariate(0.7) for _ in range(500))),
    "pareto": lambda rng: list(
        accumulate(min(0.05 * rng.paretovariate(0.7), 500) for _ in range(800))
    ),
    "bursty": lambda rng: bursts(
        rng, accumulate(rng.expovariate(0.05) for _ in range(150)), 7, 0.1
    ),
    "timers": timers,
    "phases": phases,
    "cycle": cycle,
}


def home_nas(rng: random.Random, days: int = 7) -> list[float]:
    """A nightly backup, a sync every two hours, files by day and a film on most evenings."""
    times: list[float] = []
    for midnight in range(0, days * 24 * HOUR, 24 * HOUR):
        times += bursts(rng, [midnight + 3 * HOUR + 20 * at for at in range(12)], 3, 2)
        times += [midnight + hour * HOUR + step for hour in range(0, 24, 2) for step in (0, 1, 6)]
        for _ in range(rng.randint(3, 6)):
            start = midnight + rng.uniform(8, 19) * HOUR
            pauses = (rng.lognormvariate(math.log(150), 0.9) for _ in range(rng.randint(2, 12)))
            times += bursts(rng, accumulate(pauses, initial=start), 2, 0.5)
        if rng.random() < 0.7:
            start = midnight + rng.uniform(20, 21) * HOUR
            times += [start + 180 * at + rng.random() for at in range(rng.randint(25, 40))]
    return times


def as_csv(times: Iterable[float], duration_s: float = 0) -> str:
    return "time_s,duration_s\n" + "".join(f"{t:.3f},{duration_s:g}\n" for t in sorted(times))


if __name__ == "__main__":
    print(as_csv(home_nas(random.Random(1)), 0.02), end="")
