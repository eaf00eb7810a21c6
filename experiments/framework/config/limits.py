"""Limits that are known before any deal is played."""

import math

from unolab.engine.rules import Rules

MAX_DEPTH = 20  # of a config's keys


def most_turns(rules: Rules, players: int) -> float:
    """Of a round or, under `target_score`, of a whole game."""
    return math.inf if rules.target_score else rules.turn_limit(players)
