"""Training any strategy's numeric parameters with the evolution strategy CMA-ES.

In each generation the optimizer proposes points in the strategy's `Space`. These candidates play
the opponents on the same deals, and the optimizer moves toward those that won most. Each generation
meets fresh deals.

The *ledger* is what a run stores: *tallies* of wins, and free-form notes. Until the training ends,
it keeps each generation's points and wins. A resumed run feeds both to a new optimizer. The points
are stored because, on another processor, the optimizer would propose slightly different ones.
"""

import numpy as np

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.execution.staleness import Stale
from unolab.experiments.learning.space import Space
from unolab.experiments.learning.trials import Task, Trial, seed_for, win_rates
from unolab.strategies.framework.base import Strategy

GENERATION = "generation "  # With a generation's number, this is the key of its tally.
REFUSED = -1.0  # A candidate gets this win rate if the class does not accept its values.
MIN_POPULATION = 12  # Win rates are noisy, so the optimizer's own default of 4 and up is too few.


def evolve(task: Task, runner: Runner) -> Strategy:
    """Run the generations, leave their win rates in the ledger's notes, and return the strategy."""
    from cmaes import CMA

    config, latest, notes = task.config, task.start, runner.ledger.notes
    space = Space(task.start, config.parameters, config.bounds)
    optimizer = CMA(
        mean=np.zeros(space.dimensions),
        sigma=config.spread,
        seed=task.seed % 2**32,
        population_size=config.population or max(MIN_POPULATION, 4 * int(space.dimensions**0.5)),
    )
    curve, tested = [], notes.setdefault("points", {})
    for generation in range(config.generations):
        key = f"{GENERATION}{generation + 1}"
        asked = [optimizer.mean, *(optimizer.ask() for _ in range(optimizer.population_size))]
        mean, *points = np.array(tested.setdefault(key, np.array(asked)))
        if generation:
            latest = space.strategy_at(mean) or latest
        # A scratch catalog names each candidate after its parameters. So a failure can be replayed,
        # and equal candidates play only once.
        scratch = runner.catalog.scratch()
        scratch.name(latest)
        names = [scratch.name(found) if found else "" for found in map(space.strategy_at, points)]
        trial = Trial(config.rules, task.players, seed_for(task.seed, generation), config.rounds)
        try:
            tally = trial.play(runner, key, scratch.named, task.rivals(latest))
        except Stale:
            # The stored counts are those of other candidates, and nothing rests on them yet.
            del runner.ledger.tallies[key]
            tally = trial.play(runner, key, scratch.named, task.rivals(latest))
        rates = win_rates(tally, trial.sides) @ task.weights
        fitness = dict(zip(scratch.named, rates, strict=True))
        optimizer.tell([(p, -fitness.get(n, REFUSED)) for p, n in zip(points, names, strict=True)])
        curve.append(float(rates[0]))
        # The best candidate stands in for the next mean, should the class refuse that.
        latest = scratch[max(fitness, key=fitness.__getitem__)]
    notes["curve"] = curve
    return space.strategy_at(optimizer.mean) or latest
