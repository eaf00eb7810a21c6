"""Random networks, and the plain way to ask one."""

import numpy as np

HOUSE = {
    "preset": "official",
    "stacking": "any",
    "seven_zero": True,
    "draw_until_playable": True,
    "multiples": True,
    "last_card": "number",
    "opening": "number",
}


def random_layers(inputs=231, seed=0, hidden=(24, 8)):
    luck, sizes = np.random.default_rng(seed), (inputs, *hidden, 69)
    shapes = zip(sizes[1:], sizes, strict=False)
    return [(luck.normal(0, n**-0.5, (m, n)), luck.normal(0, 0.1, m)) for m, n in shapes]


def scores_of(layers, seen, activation="tanh"):
    for weights, bias in layers[:-1]:
        sums = seen @ weights.T + bias
        seen = np.tanh(sums) if activation == "tanh" else np.maximum(sums, 0)
    return seen @ layers[-1][0].T + layers[-1][1]


def best(scores, masks):
    return np.where(masks, scores, -np.inf).argmax(-1)


def at_random(masks, luck):
    return best(luck.random(masks.shape), masks)
