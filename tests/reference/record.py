"""Records what Gymnasium and PyTorch compute, for the C++ tests to compare with.

Needs gymnasium and torch (`make bench-tools`). It rewrites the JSON files beside it.
"""

import copy
import itertools
import json
from pathlib import Path

import gymnasium
import numpy as np
import torch

MASK = 2**64 - 1
STRIDE = 0x9E3779B97F4A7C15
REPLAY_STREAM = 3 << 56


def rounded(values):
    return [float(f"{value:.9g}") for value in np.ravel(values)]


def record_steps(name, spread, centre=0.0):
    """Single steps from states all over the space, with its walls and limits."""
    env = gymnasium.make(name)
    env.reset(seed=0)
    task, random, steps = env.unwrapped, np.random.default_rng(0), []
    for _ in range(120):
        task.reset()
        state = np.float32(centre + np.clip(random.uniform(-1.1, 1.1, len(spread)), -1, 1) * spread)
        action = int(random.integers(env.action_space.n))
        task.state = np.float64(state)
        observation, reward, terminated, _, _ = task.step(action)
        steps.append([rounded(state), action, rounded(observation), reward, terminated])
    return {"time_limit": env.spec.max_episode_steps, "steps": steps}


def replay_draws(seed):
    """The core's random numbers, so that both sides sample the same batches."""

    def mix(x):
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
        x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
        return x ^ x >> 31

    counter = mix(mix(seed + STRIDE & MASK) + REPLAY_STREAM * STRIDE & MASK)
    while True:
        counter = counter + STRIDE & MASK
        yield mix(counter) >> 32


def n_step_return(history, first, horizon, gamma):
    """The summed reward, the discount on what follows, and the observation that follows."""
    total, discount = 0.0, 1.0
    for step in history[first : first + horizon]:
        total += discount * step["reward"]
        discount *= 0 if step["terminated"] else gamma
        if step["terminated"] or step["truncated"]:
            break
    return total, discount, step["next"]


def record_updates(hidden, activation, loss, optimizer, target_period, double, n_step, fits, gap):
    """Ten updates of textbook DQN, each on a batch of 5, from the fifth step on."""
    torch.manual_seed(0)
    kind = {"relu": torch.nn.ReLU, "elu": torch.nn.ELU, "tanh": torch.nn.Tanh}[activation]
    sizes, layers = [2, *hidden, 3], []
    for inputs, outputs in itertools.pairwise(sizes):
        layers += [torch.nn.Linear(inputs, outputs), kind()]
    online = torch.nn.Sequential(*layers[:-1])
    target = copy.deepcopy(online) if target_period else online
    descent = {
        "sgd": lambda: torch.optim.SGD(online.parameters(), 0.01),
        "rmsprop": lambda: torch.optim.RMSprop(online.parameters(), 0.01, alpha=0.9),
        "adam": lambda: torch.optim.Adam(online.parameters(), 0.01),
    }[optimizer]()
    criterion = torch.nn.MSELoss() if loss == "mse" else torch.nn.HuberLoss()

    def weights():
        return rounded(torch.nn.utils.parameters_to_vector(online.parameters()).detach())

    initial, random, draws = weights(), np.random.default_rng(1), replay_draws(0)
    history, losses = [], []
    while len(losses) < 10:
        history.append(
            {
                "observation": rounded(random.uniform(-1, 1, 2).round(3)),
                "action": int(random.integers(3)),
                "reward": round(random.uniform(-2, 2), 3),
                "next": rounded(random.uniform(-1, 1, 2).round(3)),
                "terminated": len(history) == 3,
                "truncated": len(history) == 6,
            }
        )
        if len(history) < 5:
            continue
        picks = [next(draws) * len(history) >> 32 for _ in range(5)]
        returns = [n_step_return(history, i, n_step, 0.9) for i in picks]
        rewards, discounts, afters = map(torch.tensor, zip(*returns, strict=True))
        with torch.no_grad():
            chosen = (online if double else target)(afters).argmax(1)
            goals = rewards + discounts * target(afters)[range(5), chosen]
        for _ in range(fits):
            values = online(torch.tensor([history[i]["observation"] for i in picks]))
            taken = values[range(5), [history[i]["action"] for i in picks]]
            error = criterion(taken, goals - gap * (values.amax(1) - taken).detach())
            descent.zero_grad()
            error.backward()
            descent.step()
            losses.append(error.item())
        if target_period and len(losses) % target_period == 0:
            target.load_state_dict(online.state_dict())

    settings = (
        f"dqn = {{ hidden = {hidden}, activation = '{activation}', loss = '{loss}', "
        f"optimizer = '{optimizer}', target_period = {target_period}, gap = {gap}, "
        f"double = {str(double).lower()}, n_step = {n_step}, fits = {fits} }}"
    )
    return {
        "settings": settings,
        "initial": initial,
        "steps": history,
        "last_loss": losses[-1],
        "final": weights(),
    }


def save(name, data):
    Path(__file__).with_name(name).write_text(json.dumps(data, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    tasks = {
        "CartPole-v1": record_steps("CartPole-v1", [2.4, 3, 0.21, 3]),
        "MountainCar-v0": record_steps("MountainCar-v0", [0.9, 0.07], np.array([-0.3, 0])),
        "Acrobot-v1": record_steps("Acrobot-v1", [np.pi, np.pi, 6, 12]),
    }
    save("gymnasium.json", {"version": gymnasium.__version__, **tasks})
    cases = [
        record_updates([7, 5], "relu", "mse", "adam", 4, False, 1, 1, 0),
        record_updates([6, 4], "elu", "huber", "rmsprop", 0, False, 1, 2, 0),
        record_updates([4, 5, 3], "tanh", "mse", "sgd", 3, True, 3, 1, 0),
        record_updates([6], "relu", "huber", "adam", 2, True, 2, 1, 0.5),
        record_updates([], "relu", "mse", "rmsprop", 0, False, 1, 1, 0),
    ]
    save("pytorch.json", {"version": torch.__version__, "cases": cases})
