"""Sweeps on a Ray cluster of two nodes, where one worker is killed in the middle of a run.

test_sweeps.py runs this where there is no network but loopback.
"""

import os
import signal
from pathlib import Path

import gymnasium as gym
import poise
import ray
from ray.cluster_utils import Cluster

DRIVER = os.getpid()
KILLED = Path("killed").resolve()
SWEEP = {
    "grid": {"learning_rate": [0.1, 0.3]},
    "algo": "q",
    "seeds": 3,
    "max_steps": 3000,
    "eval_episodes": 5,
}


class Doomed(gym.Wrapper):
    steps = 0

    def step(self, action):
        self.steps += 1
        if self.steps == 1000 and os.getpid() != DRIVER and not KILLED.exists():
            KILLED.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().step(action)


node = {"num_cpus": 1, "num_gpus": 0, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
try:
    cluster.add_node(**node)
    ray.init(cluster.address)
    for on_ray, place in [(True, "ray"), (False, "local")]:
        poise.sweep("rig", out=f"rig-{place}", ray=on_ray, **SWEEP)
        poise.sweep(
            lambda: Doomed(gym.make("CartPole-v1")), out=f"gym-{place}", ray=on_ray, **SWEEP
        )
finally:
    ray.shutdown()
    cluster.shutdown()
