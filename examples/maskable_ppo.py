"""Train sb3-contrib's MaskablePPO against `gaur-2p`, and bring it back as a compiled strategy.

It needs the extra `rl` and sb3-contrib. Run it with `python examples/maskable_ppo.py [STEPS]`.
"""

import sys

import torch
from gymnasium.wrappers import TransformObservation
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import unolab
from unolab.environment import gym_env

# Counts such as the turn would saturate tanh. The scale is folded into the first layer below.
SCALE = gym_env().observation_space.high ** -0.5


def table():
    return TransformObservation(gym_env(["gaur-2p"]), lambda seen: seen * SCALE, None)


torch.set_num_threads(1)
tables = make_vec_env(table, n_envs=64)
model = MaskablePPO(
    "MlpPolicy", tables, learning_rate=1e-3, n_steps=256, batch_size=1024, n_epochs=3, seed=1
)
model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 1_500_000)

linear = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
layers = [(layer.weight, layer.bias) for layer in linear]
layers[0] = (linear[0].weight * torch.from_numpy(SCALE), linear[0].bias)
unolab.Policy.from_layers(layers, activation="tanh").save("ppo.json")
for opponent in ("random", "gaur-2p"):
    print(unolab.match("ppo.json", opponent, rounds=100_000, seed=1000, jobs=1).headline)
