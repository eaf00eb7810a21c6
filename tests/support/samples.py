"""Samples of games whose true win rates are known."""

import numpy as np

from unolab.experiments.analysis.sample import Sample

ROCK_PAPER_SCISSORS = np.array([[0.5, 0, 1], [1, 0.5, 0], [0, 1, 0.5]])


def ladder(*strengths):
    """A game without cycles: the row wins by the gap in strength."""
    return 0.5 + np.subtract.outer(strengths, strengths)


def sampled(truth, rounds, seed=0, players=2, blocks=64):
    each = rounds // blocks
    wins = np.random.default_rng(seed).binomial(each, truth, (blocks, *truth.shape)).astype(float)
    if players == 2:
        wins = np.triu(wins, 1) + np.tril(each - wins.transpose(0, 2, 1), -1)
    wins[:, range(len(truth)), range(len(truth))] = each / players
    names = [f"s{index}" for index in range(len(truth))]
    return Sample(names, wins, np.full(blocks, float(each)), players)


def allowance(trials, rate=0.95):
    """Three standard errors of a share."""
    return 3 * (rate * (1 - rate) / trials) ** 0.5
