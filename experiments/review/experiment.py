"""Playing a review, and adding up its disagreements by situation."""

from functools import partial

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.errors import require_range
from unolab.experiments.framework.execution.runner import Runner, require_repeatable
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.storage.ledger import EXAMPLES, Counts, earliest
from unolab.experiments.review.branches import COST, SITUATION, disagreements
from unolab.experiments.review.config import ReviewConfig
from unolab.experiments.review.result import ReviewResult
from unolab.strategies.framework.lineup import Lineup

MAX_HAND = 200  # `replay` shows no larger hands.


def play(config: ReviewConfig, runner: Runner) -> None:
    """Fill the tally `review`. The advisor takes the strategy's seat, or both seats of its team."""
    require_range("the size of a hand in a review", config.rules.largest_hand, 1, MAX_HAND)
    lineup = runner.lineup([*config.named, config.advisor], config.rules, len(config.seating))
    advised = [
        config.advisor if name == config.strategy and seat % config.sides == 0 else name
        for seat, name in enumerate(config.seating)
    ]
    require_repeatable(lineup, advised, "a review's advisor and opponents play a deal many times")
    pair = [list(map(lineup.names.index, names)) for names in (config.seating, advised)]
    seatings = np.array([np.roll(pair, shift, axis=1) for shift in range(len(config.rotations))])
    deals = -(-config.rounds // len(seatings))  # This division rounds up.
    runner.tally("review", partial(count, config, lineup, seatings), deals, "Reviewing")


def count(config: ReviewConfig, lineup: Lineup, seatings: Ints, deals: range) -> Counts:
    """Review these deals, and return how often each situation arose and the points that it cost.

    An example's key is its situation: positive if the choice lost points, negative if it gained.
    """
    rows = disagreements(lineup, seatings, config.rules, config.seed, deals)
    situations, costs = rows[:, SITUATION], rows[:, COST]
    return {
        "times": np.bincount(situations),
        "points": np.bincount(situations, costs).astype(np.int64),
        EXAMPLES: earliest(np.c_[situations * np.sign(costs), rows]),
    }


EXPERIMENT = Experiment(ReviewConfig, play, ReviewResult)
