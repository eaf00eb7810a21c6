"""Strategies whose parameters cannot be typed, so that their names hold hashes."""

import numpy as np

from unolab import Strategy


class Box:
    def __init__(self, weight):
        self.weight = weight


class Inner(Strategy):
    def score_card(self, view, card):
        return card.is_wild


class Holder(Strategy):
    held: object = None

    def score_card(self, view, card):
        if isinstance(self.held, Strategy):
            return self.held.score_card(view, card)
        if isinstance(self.held, Box):
            return self.held.weight * card.points
        return self.held(card) if callable(self.held) else self.held[card.rank % 3]


def weigher(sign):
    return lambda card: sign * card.points


HELD = Inner(), Box(-1), weigher(1), weigher(-1), np.arange(3.0)
STRATEGIES = [Holder(held=each) for each in HELD]
