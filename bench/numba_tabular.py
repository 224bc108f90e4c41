"""Poise's tabular loop on `rig`, compiled whole with Numba. Prints its steps a second.

It is written for speed: single precision, fast maths, no allocation in the loop, sizes known at
compile time, and each observation's tiles found once.
"""

import argparse
import json
import math
import time
from collections.abc import Callable

import numba
import numpy as np

F = np.float32
MASS, MOMENT = F(0.43), F(0.17 * 0.305 / 2 + 0.09 * 0.305 * 7 / 8)
INERTIA = F(0.17 * 0.305**2 / 3 + 0.09 * (0.305 * 7 / 8) ** 2)
GRAVITY, PERIOD, ANGLE_LIMIT = F(9.81), F(0.02), F(math.radians(25))


@numba.njit(fastmath=True, inline="always", error_model="numpy")
def accelerations(angle: F, spin: F, force: F) -> tuple[F, F]:
    sin, cos = np.sin(angle), np.cos(angle)
    coupling = MOMENT * cos
    on_cart, on_pole = force + MOMENT * spin * spin * sin, MOMENT * GRAVITY * sin
    inverse = F(1) / (MASS * INERTIA - coupling * coupling)
    return (MASS * on_pole - coupling * on_cart) * inverse, (
        INERTIA * on_cart - coupling * on_pole
    ) * inverse


@numba.njit(fastmath=True, inline="always", error_model="numpy")
def advance(angle: F, spin: F, position: F, speed: F, force: F) -> tuple[F, F, F, F]:
    half, sixth = PERIOD / F(2), PERIOD / F(6)
    a1, c1 = accelerations(angle, spin, force)
    a2, c2 = accelerations(angle + half * spin, spin + half * a1, force)
    a3, c3 = accelerations(angle + half * (spin + half * a1), spin + half * a2, force)
    a4, c4 = accelerations(angle + PERIOD * (spin + half * a2), spin + PERIOD * a3, force)
    return (
        angle + PERIOD * (spin + sixth * (a1 + a2 + a3)),
        spin + sixth * (a1 + F(2) * (a2 + a3) + a4),
        position + PERIOD * (speed + sixth * (c1 + c2 + c3)),
        speed + sixth * (c1 + F(2) * (c2 + c3) + c4),
    )


def compile_learner(buckets: int, tilings: int, rate: F) -> Callable[[int, int], float]:
    """Q-learning with epsilon 0.1 and gamma 0.98, on values scaled to [-1, 0]."""
    side = buckets + (tilings > 1)
    reach = (ANGLE_LIMIT, F(3.03), F(0.25), F(1.034))
    fine = buckets * tilings

    @numba.njit(fastmath=True, inline="always", error_model="numpy")
    def locate(state: tuple[F, F, F, F], tiles: np.ndarray) -> None:
        tiles[:] = 0
        for i in range(4):
            scaled = (state[i] + reach[i]) * (F(fine / 2) / reach[i])
            step = np.uint32(min(max(scaled, F(0)), F(fine - 1)))
            for t in range(tilings):
                shifted = np.uint32(step + t * (2 * i + 1) % tilings)
                tiles[t] = tiles[t] * np.uint32(side) + shifted // np.uint32(tilings)

    @numba.njit(fastmath=True, inline="always", error_model="numpy")
    def values(table: np.ndarray, tiles: np.ndarray) -> tuple[F, F]:
        left = right = F(0)
        for t in range(tilings):
            left += table[tiles[t], t, 0]
            right += table[tiles[t], t, 1]
        return left, right

    @numba.njit(fastmath=True, error_model="numpy")
    def learn(seed: int, steps: int) -> float:
        np.random.seed(seed)
        table = np.zeros((side**4, tilings, 2), F)
        tiles, following = np.zeros(tilings, np.uint32), np.zeros(tilings, np.uint32)
        state, length, total, episodes = (F(0), F(0), F(0), F(0)), 0, 0.0, 0
        for _ in range(steps):
            if length == 0:
                state = (F(0), F(np.random.random() - 0.5), F(0), F(0))
                locate(state, tiles)
                episodes += 1
            left, right = values(table, tiles)
            action = (
                int(np.random.random() < 0.5) if np.random.random() < 0.1 else int(right > left)
            )
            force = F(2.3) if action else F(-2.3)
            state = advance(state[0], state[1], state[2], state[3], force)
            at_stop = abs(state[2]) >= F(0.25)
            ended = at_stop or abs(state[0]) >= ANGLE_LIMIT
            reward = F(1) / (F(1) + abs(state[0])) - (F(5) if at_stop else F(0))
            locate(state, following)
            best = F(-1) if ended else min(max(max(values(table, following)), F(-1)), F(0))
            error = (reward - F(1)) * F(0.02) + F(0.98) * best - (right if action else left)
            for t in range(tilings):
                table[tiles[t], t, action] += error * (rate / F(tilings))
            tiles, following = following, tiles
            total += reward
            length = 0 if ended or length == 2999 else length + 1
        return total / episodes

    return learn  # type: ignore[no-any-return, unused-ignore]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("buckets", "tilings", "seeds", "steps"):
        parser.add_argument(name, type=int)
    arguments = parser.parse_args()
    learn = compile_learner(arguments.buckets, arguments.tilings, F(0.3))
    learn(0, 10)
    start = time.perf_counter()
    returns = [learn(seed, arguments.steps) for seed in range(arguments.seeds)]
    rate = arguments.seeds * arguments.steps / (time.perf_counter() - start)
    print(json.dumps({"steps_per_second": rate, "training_return": float(np.mean(returns))}))


if __name__ == "__main__":
    main()
